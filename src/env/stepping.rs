//! One step of some slots, and what follows an episode's end.

use super::{Options, Report, Slot, Statistics};
use crate::game::Input;
use crate::{seeds, simd};

/// Slots that are stepped and then observed together, while they are in the fastest cache.
const SLOTS_IN_CACHE: usize = 16;
/// How far ahead a large batch is prefetched.
const SLOTS_AHEAD: usize = 4;
/// A step reads about this much of a slot, from its start.
const BUSY_BYTES: usize = 960;

/// What follows the end of an episode. These are Gymnasium's three modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Autoreset {
    /// The next step ignores its action and starts a new episode.
    NextStep,
    /// The step that ends an episode returns the first observation of the next.
    SameStep,
    /// Stepping is refused until the caller resets the slot.
    Disabled,
}

/// An episode that the last step ended.
#[derive(Clone, Debug)]
pub struct Finished {
    /// Which slot played it.
    pub index: usize,
    /// Its last step.
    pub report: Report,
    /// Its figures.
    pub statistics: Statistics,
    /// Its last observation under [`Autoreset::SameStep`]; otherwise empty.
    pub observation: Vec<u8>,
    /// Kept only while the batch records.
    pub(super) episode: Option<Box<Slot>>,
}

/// Some slots' share of a step.
pub(super) struct Piece<'a> {
    pub first: usize,
    pub slots: &'a mut [Slot],
    pub actions: &'a [Input],
    pub observations: &'a mut [u8],
    pub reports: &'a mut [Report],
    pub finished: Vec<Finished>,
}

/// What every piece of a step is stepped with.
#[derive(Clone, Copy)]
pub(super) struct Stepping<'a> {
    pub options: &'a Options,
    pub observation_bytes: usize,
    pub autoreset: Autoreset,
    pub is_recording: bool,
    /// Whether the batch is too large for a core's own cache.
    pub prefetches: bool,
}

impl Stepping<'_> {
    #[inline(never)]
    pub fn run(self, piece: &mut Piece) {
        let bytes = self.observation_bytes;
        for start in (0..piece.slots.len()).step_by(SLOTS_IN_CACHE) {
            let end = piece.slots.len().min(start + SLOTS_IN_CACHE);
            for index in start..end {
                if self.prefetches
                    && let Some(coming) = piece.slots.get(index + SLOTS_AHEAD)
                {
                    simd::prefetch::<BUSY_BYTES, _>(coming);
                }
                let slot = &mut piece.slots[index];
                let reward = if slot.has_ended() {
                    slot.restart(seeds::derive(slot.session().seed()));
                    0.0
                } else {
                    slot.step(self.options, piece.actions[index])
                };
                piece.reports[index] = slot.report(reward);
                if slot.has_ended() {
                    self.finish(
                        piece.first + index,
                        slot,
                        &mut piece.reports[index],
                        &mut piece.finished,
                    );
                }
            }
            Slot::observe_all(
                &mut piece.slots[start..end],
                &mut piece.observations[start * bytes..],
                bytes,
            );
        }
    }

    #[cold]
    #[inline(never)]
    fn finish(
        self,
        index: usize,
        slot: &mut Slot,
        report: &mut Report,
        finished: &mut Vec<Finished>,
    ) {
        let episode = self.is_recording.then(|| Box::new(slot.clone()));
        let mut ended = Finished {
            index,
            report: *report,
            statistics: slot.statistics(),
            observation: Vec::new(),
            episode,
        };
        if self.autoreset == Autoreset::SameStep {
            ended.observation.resize(self.observation_bytes, 0);
            slot.observe(&mut ended.observation);
            slot.restart(seeds::derive(report.seed));
            *report = Report {
                terminated: report.terminated,
                truncated: report.truncated,
                ..slot.report(report.reward)
            };
        }
        finished.push(ended);
    }
}
