//! Many environments, stepped in one call.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytemuck::Pod;

use super::error::require;
use super::recording::Recording;
use super::stepping::{Piece, Stepping};
use super::workers::Workers;
use super::{Autoreset, EnvError, Finished, ObsType, Options, Report, Slot};
use crate::game::{Input, Rules};
use crate::render::View;
use crate::seeds;

/// The most environments in a batch.
pub const MAX_ENVS: usize = 1 << 20;
/// The most threads for a batch.
pub const MAX_THREADS: usize = 1024;
/// The most that one call's observations may take.
const MAX_OBSERVATION_BYTES: u64 = 16 << 30;
/// About as many slots as a core's own cache holds.
const MOST_CACHED_SLOTS: usize = 512;
/// Work is handed out in pieces of about this long.
const PIECE: Duration = Duration::from_micros(6);

/// How [`Batch::reset`] starts one slot's next episode.
#[derive(Clone, Debug, Default)]
pub struct Restart {
    /// With none, the seed is derived from the slot's last.
    pub seed: Option<u64>,
    /// The slot's rules from now on. With none, they stay.
    pub rules: Option<Arc<Rules>>,
}

/// A batch of environments. The number of threads never changes a result.
pub struct Batch {
    pub(super) options: Arc<Options>,
    pub(super) slots: Vec<Slot>,
    pub(super) has_started: bool,
    /// False if no slot has ended, which saves looking at each.
    pub(super) may_have_ended: bool,
    pub(super) workers: Workers,
    pub(super) observation_bytes: usize,
    autoreset: Autoreset,
    reports: Vec<Report>,
    finished: Vec<Finished>,
    recording: Option<Recording>,
}

impl Batch {
    /// Makes `count` environments, which step on the calling thread. They need a reset first.
    pub fn new(
        rules: impl Into<Arc<Rules>>,
        options: Options,
        count: usize,
        autoreset: Autoreset,
    ) -> Result<Self, EnvError> {
        options.check()?;
        require((1..=MAX_ENVS).contains(&count), || {
            format!("num_envs must be from 1 to {MAX_ENVS}, not {count}")
        })?;
        let observation_bytes = options.observation_bytes();
        require_observations_fit(count, observation_bytes)?;
        let mut slots = room_for_slots(count, &options)?;
        slots.resize(count, Slot::new(rules.into(), &options, 0));
        Ok(Self {
            options: Arc::new(options),
            slots,
            has_started: false,
            may_have_ended: false,
            workers: Workers::new(1),
            observation_bytes,
            autoreset,
            reports: vec![Report::default(); count],
            finished: Vec::new(),
            recording: None,
        })
    }

    /// Uses up to `threads` threads, where a call has enough work to gain by them.
    pub fn set_threads(&mut self, threads: usize) -> Result<(), EnvError> {
        require((1..=MAX_THREADS).contains(&threads), || {
            format!("num_threads must be from 1 to {MAX_THREADS}, not {threads}")
        })?;
        self.workers = Workers::new(threads);
        Ok(())
    }

    /// Writes the first of every `every` episodes into `folder`, on a thread of its own.
    pub fn record_into(&mut self, folder: &Path, every: u64) -> Result<(), EnvError> {
        self.flush()?;
        self.recording = Some(Recording::new(folder, every, self.options.clone())?);
        Ok(())
    }

    /// Waits until every episode that has ended is written.
    pub fn flush(&mut self) -> Result<(), EnvError> {
        self.recording.as_mut().map_or(Ok(()), Recording::flush)
    }

    /// Whether the next step or reset would wait for episodes to be written.
    #[cfg(feature = "python")]
    #[inline]
    pub(crate) fn is_writer_behind(&self) -> bool {
        self.recording.as_ref().is_some_and(Recording::is_behind)
    }

    /// Waits as a flush does, or as a step does. False if `limit` passes first.
    #[cfg(feature = "python")]
    pub(crate) fn wait_for_writer(
        &mut self,
        for_all: bool,
        limit: Duration,
    ) -> Result<bool, EnvError> {
        self.recording.as_mut().map_or(Ok(true), |recording| recording.wait(for_all, limit))
    }

    /// Resets every slot, slot `i` with the seed [`seeds::mix`]`(seed, i)`.
    pub fn reset_all<T: Pod>(
        &mut self,
        seed: u64,
        observations: &mut [T],
    ) -> Result<&[Report], EnvError> {
        let restart =
            |index| Some(Restart { seed: Some(seeds::mix(seed, index as u64)), rules: None });
        self.reset(restart, observations)
    }

    /// Resets the slots for which `restart` gives something, and observes all of them.
    /// The first reset must seed every slot.
    pub fn reset<T: Pod>(
        &mut self,
        restart: impl Fn(usize) -> Option<Restart> + Sync,
        observations: &mut [T],
    ) -> Result<&[Report], EnvError> {
        let observations = self.as_observations(observations, self.slots.len())?;
        let is_seeded = |index| restart(index).is_some_and(|it| it.seed.is_some());
        if !self.has_started && !(0..self.slots.len()).all(is_seeded) {
            return Err(EnvError::ResetNeeded(
                "the first reset must reset every environment".into(),
            ));
        }
        if let Some(recording) = &mut self.recording {
            recording.check()?;
            // A time-limit wrapper ends episodes by resetting them.
            for (index, slot) in self.slots.iter().enumerate() {
                if !slot.has_ended() && slot.game().tick() > 0 && restart(index).is_some() {
                    recording.offer(|| Box::new(slot.clone()));
                }
            }
        }
        let options = self.options.clone();
        self.visit_and_observe(observations, |index, slot| {
            let Some(Restart { seed, rules }) = restart(index) else { return };
            let seed = seed.unwrap_or_else(|| seeds::derive(slot.session().seed()));
            match rules {
                Some(rules) => *slot = Slot::new(rules, &options, seed),
                None => slot.restart(seed),
            }
        });
        self.has_started = true;
        self.finished.clear();
        self.reports
            .iter_mut()
            .zip(&self.slots)
            .for_each(|(report, slot)| *report = slot.report(0.0));
        Ok(&self.reports)
    }

    /// Steps every slot. `observations` is `u8` or `f32`, and is overwritten whole.
    pub fn step<T: Pod>(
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

        let (threads, size) = self.division(count, 1);
        let (options, observation_bytes, autoreset) =
            (&*self.options, self.observation_bytes, self.autoreset);
        let stepping = Stepping {
            options,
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
            for episode in self.finished.iter_mut().filter_map(|it| it.episode.take()) {
                recording.offer(|| episode);
            }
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

    /// The threads to use, and the slots in a piece, when each of `count` slots takes `steps` steps.
    #[inline]
    pub(super) fn division(&self, count: usize, steps: usize) -> (usize, usize) {
        if count == 1 {
            return (1, 1);
        }
        let observing = match self.options.obs_type {
            ObsType::State => 30,
            ObsType::Objects | ObsType::Pixels => self.observation_bytes / 32,
            ObsType::Rgb => 10_000 + self.observation_bytes / 8,
        };
        let nanoseconds =
            observing as u64 + steps as u64 * (10 + 10 * u64::from(self.options.frameskip));
        match self.workers.threads_for(Duration::from_nanos(nanoseconds * count as u64)) {
            1 => (1, count),
            threads => (threads, ((PIECE.as_nanos() as u64 / nanoseconds) as usize).max(1)),
        }
    }

    pub(super) fn visit_and_observe(
        &mut self,
        observations: &mut [u8],
        visit: impl Fn(usize, &mut Slot) + Sync,
    ) {
        let ((threads, size), bytes) = (self.division(self.slots.len(), 0), self.observation_bytes);
        let work = |first: usize, slots: &mut [Slot], observations: &mut [u8]| {
            for (index, (slot, out)) in
                slots.iter_mut().zip(observations.chunks_exact_mut(bytes)).enumerate()
            {
                visit(first + index, slot);
                slot.observe(out);
            }
        };
        if threads == 1 {
            return work(0, &mut self.slots, observations);
        }
        let mut pieces: Vec<_> = self
            .slots
            .chunks_mut(size)
            .zip(observations.chunks_mut(size * bytes))
            .enumerate()
            .collect();
        self.workers
            .run(threads, &mut pieces, |(index, (slots, out))| work(*index * size, slots, out));
    }

    #[inline]
    pub(super) fn as_observations<'a, T: Pod>(
        &self,
        out: &'a mut [T],
        count: usize,
    ) -> Result<&'a mut [u8], EnvError> {
        let (bytes, wanted) = (size_of_val(out), count * self.observation_bytes);
        require(bytes == wanted, || format!("the observations take {wanted} bytes, not {bytes}"))?;
        Ok(bytemuck::cast_slice_mut(out))
    }

    #[inline]
    pub(super) fn require_started(&self) -> Result<(), EnvError> {
        if self.has_started {
            Ok(())
        } else {
            Err(EnvError::ResetNeeded("call reset() first".into()))
        }
    }

    /// The options.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// What follows the end of an episode.
    pub fn autoreset(&self) -> Autoreset {
        self.autoreset
    }

    /// The number of environments.
    pub fn num_envs(&self) -> usize {
        self.slots.len()
    }

    /// Whether it has been reset or restored yet.
    pub fn has_started(&self) -> bool {
        self.has_started
    }

    /// The environments.
    pub fn slots(&mut self) -> Result<&mut [Slot], EnvError> {
        self.require_started().map(|()| &mut self.slots[..])
    }

    /// One environment.
    pub fn slot(&mut self, index: usize) -> Result<&mut Slot, EnvError> {
        let count = self.slots.len();
        self.slots()?
            .get_mut(index)
            .ok_or_else(|| EnvError::Invalid(format!("there is no slot {index} among {count}")))
    }

    /// What the last step or reset told of each slot.
    pub fn reports(&self) -> &[Report] {
        &self.reports
    }

    /// The episodes that the last step ended, in the order of their slots.
    pub fn finished(&self) -> &[Finished] {
        &self.finished
    }
}

/// An empty list with room for `count` slots, if there is memory for what they point to as well:
/// running out of it later would abort the process.
pub(super) fn room_for_slots(count: usize, options: &Options) -> Result<Vec<Slot>, EnvError> {
    // Roughly: an input history's first chunks, and the tiles of each frame or a view.
    let extra = 256
        + match options.obs_type {
            ObsType::State | ObsType::Objects => 0,
            ObsType::Pixels => 512 * options.stack_depth(),
            ObsType::Rgb => size_of::<View>(),
        };
    let (mut slots, mut trial) = (Vec::new(), Vec::<u8>::new());
    let trial_bytes = if count > MOST_CACHED_SLOTS { count.saturating_mul(extra) } else { 0 };
    (slots.try_reserve_exact(count).and_then(|()| trial.try_reserve_exact(trial_bytes)))
        .map_err(|_| EnvError::OutOfMemory(format!("{count} environments")))?;
    std::hint::black_box(trial);
    Ok(slots)
}

/// Refuses a call whose observations no machine should be asked to hold.
pub fn require_observations_fit(count: usize, each: usize) -> Result<(), EnvError> {
    require((count as u64).saturating_mul(each as u64) <= MAX_OBSERVATION_BYTES, || {
        format!(
            "{count} observations of {each} bytes exceed the limit of {} GiB",
            MAX_OBSERVATION_BYTES >> 30
        )
    })
}
