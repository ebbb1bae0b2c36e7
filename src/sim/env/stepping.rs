//! A batch's step, and what follows an episode's end.

use engine::game::{Input, MAX_PLAYERS};
use engine::simd;

use super::workers::SLOTS_IN_CACHE;
use super::{
    Batch, Columns, EnvError, Observed, Report, STATE_LEN, Slot, Statistics, Workers, uncached,
};
use crate::error::require;

/// About as many slots as a core's own cache holds.
const MOST_CACHED_SLOTS: usize = 512;
/// How far ahead a large batch is prefetched.
const SLOTS_AHEAD: usize = 4;
/// The place of an observation this short is prefetched too, while its slot is stepped.
const STATE_BYTES: usize = 4 * STATE_LEN;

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
    /// Its row: with one seat, which slot played it.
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
        self.step_with_columns(actions, observations, None)
    }

    /// As [`Batch::step`], and overwrites `columns` too.
    pub fn step_with_columns<T: Observed>(
        &mut self,
        actions: &[Input],
        observations: &mut [T],
        columns: Option<&mut Columns>,
    ) -> Result<&[Report], EnvError> {
        let (count, seats, rows) = (self.slots.len(), self.seats, self.reports.len());
        let observations = self.as_observations(observations, rows)?;
        require(actions.len() == rows, || {
            format!("expected {rows} actions, not {}", actions.len())
        })?;
        require(columns.as_ref().is_none_or(|it| it.fit(count, seats)), || {
            format!("the columns must be for {count} environments of {seats} seats")
        })?;
        self.require_started()?;
        if self.autoreset != Autoreset::NextStep && self.may_have_ended {
            self.refuse_ended_slots()?;
        }
        if let Some(recording) = &mut self.recording {
            recording.check()?;
        }
        if let Some(connections) = &mut self.connections {
            connections.ask(&mut self.slots, &mut || true)?;
        }

        let (threads, size) = self.split_work(count, 1);
        let (observation_bytes, autoreset) = (self.observation_bytes, self.autoreset);
        let stepping = Stepping {
            seats,
            observation_bytes,
            autoreset,
            is_recording: self.recording.is_some(),
            prefetches: count > MOST_CACHED_SLOTS,
            bypasses_cache: uncached::pays(observation_bytes, observations.len()),
        };
        let (slots, reports) = (&mut self.slots[..], &mut self.reports[..]);
        self.finished.clear();
        let finished = &mut self.finished;
        let mut whole =
            Piece { first: 0, slots, actions, observations, reports, columns, finished };
        match threads {
            1 => stepping.run(&mut whole),
            _ => stepping.share(whole, size, threads, &mut self.workers),
        }
        self.may_have_ended = autoreset == Autoreset::Disabled && !self.finished.is_empty();
        if let Some(recording) = &mut self.recording {
            recording.stepped(self.finished.iter_mut().filter_map(|it| it.episode.take()));
        }
        Ok(&self.reports)
    }

    /// Whether a step is enough work to be shared among threads.
    pub fn is_step_shared(&self) -> bool {
        self.split_work(self.slots.len(), 1).0 > 1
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
struct Piece<'a, 'columns> {
    first: usize,
    slots: &'a mut [Slot],
    actions: &'a [Input],
    observations: &'a mut [u8],
    reports: &'a mut [Report],
    columns: Option<&'a mut Columns<'columns>>,
    finished: &'a mut Vec<Finished>,
}

/// What every piece of a step is stepped with.
#[derive(Clone, Copy)]
struct Stepping {
    seats: usize,
    observation_bytes: usize,
    autoreset: Autoreset,
    is_recording: bool,
    /// Whether the batch is too large for a core's own cache.
    prefetches: bool,
    bypasses_cache: bool,
}

impl Stepping {
    /// Runs `whole` in pieces of `size` slots.
    #[inline(never)]
    fn share(self, whole: Piece, size: usize, threads: usize, workers: &mut Workers) {
        let Piece { slots, actions, observations, reports, mut columns, finished, .. } = whole;
        let mut results: Vec<_> = (0..slots.len().div_ceil(size))
            .map(|_| (columns.as_mut().map(|it| it.split_off(size, self.seats)), Vec::new()))
            .collect();
        let rows = size * self.seats;
        let inputs = slots.chunks_mut(size).zip(actions.chunks(rows)).zip((0..).step_by(size));
        let outputs = observations.chunks_mut(rows * self.observation_bytes);
        let outputs = outputs.zip(reports.chunks_mut(rows)).zip(&mut results);
        let mut pieces: Vec<_> = inputs
            .zip(outputs)
            .map(|(((slots, actions), first), ((observations, reports), (columns, finished)))| {
                let columns = columns.as_mut();
                Piece { first, slots, actions, observations, reports, columns, finished }
            })
            .collect();
        workers.run(threads, &mut pieces, |piece| self.run(piece));
        finished.extend(results.into_iter().flat_map(|(_, finished)| finished));
    }

    #[inline]
    fn run(self, piece: &mut Piece) {
        if let Some(columns) = &mut piece.columns {
            columns.blanks.iter_mut().for_each(|blank| blank.fill(0));
        }
        if self.seats == 1 { self.run_seats::<true>(piece) } else { self.run_seats::<false>(piece) }
    }

    #[inline(never)]
    fn run_seats<const ONE: bool>(self, piece: &mut Piece) {
        let (seats, bytes) = (if ONE { 1 } else { self.seats }, self.observation_bytes);
        for start in (0..piece.slots.len()).step_by(SLOTS_IN_CACHE) {
            let end = piece.slots.len().min(start + SLOTS_IN_CACHE);
            if ONE && piece.slots[start].game().is_multiplayer() {
                Slot::ask_policies(&mut piece.slots[start..end]);
            }
            for index in start..end {
                if self.prefetches
                    && let Some(coming) = piece.slots.get(index + SLOTS_AHEAD)
                {
                    coming.prefetch();
                    if bytes <= STATE_BYTES {
                        simd::prefetch::<STATE_BYTES, _>(
                            &piece.observations[index * seats * bytes],
                        );
                    }
                }
                let (slot, rows) = (&mut piece.slots[index], index * seats..(index + 1) * seats);
                if slot.has_ended() {
                    slot.restart(slot.episode().next_seed());
                    report(slot, &mut piece.reports[rows], &[0.0; MAX_PLAYERS]);
                    continue;
                } else if ONE {
                    let reward = slot.step(piece.actions[index]);
                    piece.reports[index] = slot.report(reward);
                } else {
                    slot.step_all(&piece.actions[rows.clone()]);
                    let mut rewards = [0.0; MAX_PLAYERS];
                    slot.options().rewards(slot.episode(), &mut rewards[..seats]);
                    report(slot, &mut piece.reports[rows.clone()], &rewards);
                }
                if slot.has_ended() {
                    let reports = &mut piece.reports[rows];
                    self.finish(piece.first + index, slot, reports, piece.finished);
                }
            }
            if let Some(columns) = &mut piece.columns {
                for index in start..end {
                    columns.put(index, &piece.reports[index * seats..][..seats]);
                }
            }
            let out = &mut piece.observations[start * seats * bytes..];
            match self.bypasses_cache {
                true => Slot::observe_all_uncached(&mut piece.slots[start..end], out, bytes),
                false => Slot::observe_all(&mut piece.slots[start..end], out, bytes),
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn finish(
        self,
        index: usize,
        slot: &mut Slot,
        reports: &mut [Report],
        finished: &mut Vec<Finished>,
    ) {
        let mut episode = self.is_recording.then(|| Box::new(slot.clone()));
        let restarts = self.autoreset == Autoreset::SameStep;
        for (player, &report) in reports.iter().enumerate() {
            let mut observation = Vec::new();
            if restarts {
                observation.resize(self.observation_bytes, 0);
                slot.observe_as(player, &mut observation);
            }
            let (index, statistics) = (index * self.seats + player, slot.statistics_of(player));
            let episode = episode.take();
            finished.push(Finished { index, report, statistics, observation, episode });
        }
        if restarts {
            slot.restart(slot.episode().next_seed());
            for (player, report) in reports.iter_mut().enumerate() {
                let Report { terminated, truncated, reward, .. } = *report;
                *report = Report { terminated, truncated, ..slot.report_of(player, reward) };
            }
        }
    }
}

#[inline(always)]
fn report(slot: &Slot, reports: &mut [Report], rewards: &[f64; MAX_PLAYERS]) {
    for (player, (report, &reward)) in reports.iter_mut().zip(rewards).enumerate() {
        *report = slot.report_of(player, reward);
    }
}
