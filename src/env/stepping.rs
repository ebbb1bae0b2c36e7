//! A batch's step, and what follows an episode's end.

use super::error::require;
use super::{Batch, EnvError, Observed, Report, Slot, Statistics};
use crate::fast::lanes;
use crate::game::Input;
use crate::{seeds, simd};

/// Slots that are stepped and then observed together, while they are in the fastest cache.
const SLOTS_IN_CACHE: usize = 16;
/// About as many slots as a core's own cache holds.
const MOST_CACHED_SLOTS: usize = 512;
/// How far ahead a large batch is prefetched.
const SLOTS_AHEAD: usize = 4;
/// A step reads about this much of a slot from its start, and then the first rocks.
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

impl Batch {
    /// Steps every slot. `observations` is overwritten whole.
    pub fn step<T: Observed>(
        &mut self,
        actions: &[Input],
        observations: &mut [T],
    ) -> Result<&[Report], EnvError> {
        let count = self.slots.len();
        let observations = self.as_observations(observations, count)?;
        require(actions.len() == count, || {
            format!("expected {count} actions, not {}", actions.len())
        })?;
        self.require_started()?;
        if self.autoreset != Autoreset::NextStep && self.may_have_ended {
            self.refuse_ended_slots()?;
        }
        if let Some(recording) = &mut self.recording {
            recording.check()?;
        }

        let (threads, size) = self.split_work(count, 1);
        let (observation_bytes, autoreset) = (self.observation_bytes, self.autoreset);
        let stepping = Stepping {
            observation_bytes,
            autoreset,
            is_recording: self.recording.is_some(),
            prefetches: count > MOST_CACHED_SLOTS,
        };
        let (slots, reports) = (&mut self.slots[..], &mut self.reports[..]);
        self.finished.clear();
        if threads == 1 {
            let finished = std::mem::take(&mut self.finished);
            let mut whole = Piece { first: 0, slots, actions, observations, reports, finished };
            stepping.run(&mut whole);
            self.finished = whole.finished;
        } else {
            let outputs =
                observations.chunks_mut(size * observation_bytes).zip(reports.chunks_mut(size));
            let pieces = slots.chunks_mut(size).zip(actions.chunks(size)).zip(outputs).enumerate();
            let mut pieces: Vec<_> = pieces
                .map(|(index, ((slots, actions), (observations, reports)))| Piece {
                    first: index * size,
                    slots,
                    actions,
                    observations,
                    reports,
                    finished: Vec::new(),
                })
                .collect();
            self.workers.run(threads, &mut pieces, |piece| stepping.run(piece));
            self.finished.extend(pieces.into_iter().flat_map(|piece| piece.finished));
        }
        self.may_have_ended = autoreset == Autoreset::Disabled && !self.finished.is_empty();
        if let Some(recording) = &mut self.recording {
            recording.stepped(self.finished.iter_mut().filter_map(|it| it.episode.take()));
        }
        Ok(&self.reports)
    }

    /// Under same-step autoreset, only a restored state can have left a slot ended.
    #[cold]
    fn refuse_ended_slots(&self) -> Result<(), EnvError> {
        let Some(index) = self.slots.iter().position(Slot::has_ended) else { return Ok(()) };
        Err(EnvError::ResetNeeded(match self.slots.len() {
            1 => "the episode has ended: call reset() before step()".into(),
            _ => format!("the episode of env {index} has ended: reset it before step()"),
        }))
    }
}

/// Some slots' share of a step.
struct Piece<'a> {
    first: usize,
    slots: &'a mut [Slot],
    actions: &'a [Input],
    observations: &'a mut [u8],
    reports: &'a mut [Report],
    finished: Vec<Finished>,
}

/// What every piece of a step is stepped with.
#[derive(Clone, Copy)]
struct Stepping {
    observation_bytes: usize,
    autoreset: Autoreset,
    is_recording: bool,
    /// Whether the batch is too large for a core's own cache.
    prefetches: bool,
}

impl Stepping {
    #[inline(never)]
    fn run(self, piece: &mut Piece) {
        let bytes = self.observation_bytes;
        for start in (0..piece.slots.len()).step_by(SLOTS_IN_CACHE) {
            let end = piece.slots.len().min(start + SLOTS_IN_CACHE);
            for index in start..end {
                if self.prefetches
                    && let Some(coming) = piece.slots.get(index + SLOTS_AHEAD)
                {
                    simd::prefetch::<BUSY_BYTES, _>(coming);
                    lanes::first_rocks(coming.game()).into_iter().for_each(simd::prefetch::<1, _>);
                }
                let slot = &mut piece.slots[index];
                let reward = if slot.has_ended() {
                    slot.restart(seeds::derive(slot.episode().seed()));
                    0.0
                } else {
                    slot.step(piece.actions[index])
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
