//! Many environments, stepped in one call.

use std::sync::Arc;

use engine::game::Rules;
use engine::seeds;

use super::limits::room_for_slots;
use super::recording::Recording;
use super::workers::{SLOTS_IN_CACHE, Workers};
use super::{
    Autoreset, Connections, EnvError, Finished, Lineup, MAX_ENVS, MAX_THREADS, Observed, Options,
    Report, Slot, Statistics, require_observations_fit,
};
use crate::error::require;

/// How [`Batch::reset`] starts one slot's next episode.
#[derive(Clone, Debug, Default)]
pub struct Restart {
    /// With none, the seed is derived from the slot's last.
    pub seed: Option<u64>,
    /// The slot's rules from now on. With none, they stay.
    pub rules: Option<Arc<Rules>>,
}

/// A batch of environments. The number of threads never changes a result.
///
/// Actions, observations and reports have a row for each seat of each environment. That is one seat
/// for each player, or only the first player's if a [`Lineup`] plays the rest.
pub struct Batch {
    pub(super) options: Arc<Options>,
    pub(super) slots: Vec<Slot>,
    pub(super) has_started: bool,
    /// False if no slot has ended, which saves looking at each.
    pub(super) may_have_ended: bool,
    pub(super) workers: Workers,
    pub(super) lineup: Option<Arc<Lineup>>,
    /// There are none until an external agent has had a seat.
    pub(super) connections: Option<Connections>,
    pub(super) seats: usize,
    /// Of one seat.
    pub(super) observation_bytes: usize,
    pub(super) autoreset: Autoreset,
    /// Whether the tallies have near misses, although no reward or cost needs them.
    counts_all_terms: bool,
    pub(super) reports: Vec<Report>,
    pub(super) finished: Vec<Finished>,
    pub(super) recording: Option<Recording>,
}

impl Batch {
    /// Makes `count` environments, which step on the calling thread. They need a reset first.
    pub fn new(
        rules: impl Into<Arc<Rules>>,
        options: Options,
        count: usize,
        autoreset: Autoreset,
    ) -> Result<Self, EnvError> {
        Self::with_lineup(rules, options, None, count, autoreset)
    }

    /// As [`Batch::new`], with `lineup` playing every seat but the first.
    pub fn with_lineup(
        rules: impl Into<Arc<Rules>>,
        options: Options,
        lineup: Option<Arc<Lineup>>,
        count: usize,
        autoreset: Autoreset,
    ) -> Result<Self, EnvError> {
        let rules = rules.into();
        let (options, seats) =
            (options.for_rules(&rules), lineup.as_ref().map_or(rules.players(), |_| 1));
        options.check_with(&rules)?;
        require((1..=MAX_ENVS).contains(&count), || {
            format!("num_envs must be from 1 to {MAX_ENVS}, not {count}")
        })?;
        let observation_bytes = options.observation_bytes();
        require_observations_fit(count * seats, observation_bytes)?;
        let mut slots = room_for_slots(count, &options)?;
        let options = Arc::new(options);
        lineup.iter().try_for_each(|lineup| lineup.check(&rules, &options))?;
        // A lone player's env has no seat for an agent, and so takes the faster path.
        let lineup = lineup.filter(|_| rules.players() > 1);
        slots.resize(count, Slot::with_lineup(rules, options.clone(), lineup.clone(), 0));
        Ok(Self {
            connections: lineup
                .as_ref()
                .is_some_and(|it| it.has_externals())
                .then(|| Connections::new(count)),
            options,
            slots,
            has_started: false,
            may_have_ended: false,
            workers: Workers::new(1),
            lineup,
            seats,
            observation_bytes,
            autoreset,
            counts_all_terms: false,
            reports: vec![Report::default(); count * seats],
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

    /// Replaces the lineup of a batch that has one, from each environment's next episode on.
    pub fn set_lineup(&mut self, lineup: Arc<Lineup>) -> Result<(), EnvError> {
        require(self.lineup.is_some(), || "this env has no seats for opponents".into())?;
        lineup.check(self.slots[0].rules(), &self.options)?;
        if lineup.has_externals() {
            self.connections.get_or_insert_with(|| Connections::new(self.slots.len()));
        }
        self.slots.iter_mut().for_each(|slot| slot.set_lineup(Some(lineup.clone())));
        self.lineup = Some(lineup);
        Ok(())
    }

    /// Has every reward term counted from the next reset on. Near misses slow a step down, so they
    /// are otherwise counted only if the reward or the cost has them.
    pub fn count_all_terms(&mut self) {
        self.counts_all_terms = true;
    }

    /// Resets every slot, slot `i` with the seed [`seeds::mix`]`(seed, i)`.
    pub fn reset_all<T: Observed>(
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
    pub fn reset<T: Observed>(
        &mut self,
        restart: impl Fn(usize) -> Option<Restart> + Sync,
        observations: &mut [T],
    ) -> Result<&[Report], EnvError> {
        let observations = self.as_observations(observations, self.reports.len())?;
        let is_seeded = |index| restart(index).is_some_and(|it| it.seed.is_some());
        if !self.has_started && !(0..self.slots.len()).all(is_seeded) {
            return Err(EnvError::ResetNeeded(
                "the first reset must reset every environment".into(),
            ));
        }
        let mut given: Vec<_> = (0..self.slots.len()).flat_map(|it| restart(it)?.rules).collect();
        given.dedup_by(|one, other| Arc::ptr_eq(one, other));
        for rules in given {
            self.require_players(rules.players(), "these rules have")?;
            self.options.check_with(&rules)?;
        }
        if let Some(recording) = &mut self.recording {
            recording.check()?;
            let is_restarted = |&(index, _): &(usize, &Slot)| restart(index).is_some();
            recording.cut_short(self.slots.iter().enumerate().filter(is_restarted).map(|it| it.1));
        }
        let (options, lineup) = (self.options.clone(), self.lineup.clone());
        self.visit_and_observe(observations, |index, slot| {
            let Some(Restart { seed, rules }) = restart(index) else { return };
            let seed = seed.unwrap_or_else(|| slot.episode().next_seed());
            match rules {
                Some(rules) => {
                    *slot = Slot::with_lineup(rules, options.clone(), lineup.clone(), seed)
                }
                None => slot.restart(seed),
            }
        });
        self.has_started = true;
        self.finished.clear();
        for (reports, slot) in self.reports.chunks_mut(self.seats).zip(&self.slots) {
            reports.iter_mut().zip(0..).for_each(|(it, player)| *it = slot.report_of(player, 0.0));
        }
        Ok(&self.reports)
    }

    pub(super) fn require_players(&self, players: usize, whose: &str) -> Result<(), EnvError> {
        require(players == self.options.players, || {
            format!("{whose} players = {players}, but this env has {}", self.options.players)
        })
    }

    pub(super) fn visit_and_observe(
        &mut self,
        observations: &mut [u8],
        visit: impl Fn(usize, &mut Slot) + Sync,
    ) {
        let (threads, size) = self.split_work(self.slots.len(), 0);
        let (bytes_each, bytes) = (self.observation_bytes, self.seats * self.observation_bytes);
        let counts_all_terms = self.counts_all_terms;
        let work = |first: usize, slots: &mut [Slot], observations: &mut [u8]| {
            let outs = observations.chunks_mut(SLOTS_IN_CACHE * bytes);
            for (group, (slots, out)) in slots.chunks_mut(SLOTS_IN_CACHE).zip(outs).enumerate() {
                for (slot, index) in slots.iter_mut().zip(first + group * SLOTS_IN_CACHE..) {
                    visit(index, slot);
                    if counts_all_terms {
                        slot.count_near_misses();
                    }
                }
                Slot::observe_all(slots, out, bytes_each);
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
    pub(super) fn as_observations<'a, T: Observed>(
        &self,
        out: &'a mut [T],
        count: usize,
    ) -> Result<&'a mut [u8], EnvError> {
        require(self.options.observes_floats() || size_of::<T>() == 1, || {
            "pictures are u8, not f32".into()
        })?;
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

    /// The rows of each environment.
    pub fn seats(&self) -> usize {
        self.seats
    }

    /// Whether it has been reset or restored yet.
    pub fn has_started(&self) -> bool {
        self.has_started
    }

    /// The environments.
    pub fn slots(&mut self) -> Result<&mut [Slot], EnvError> {
        self.require_started().map(|()| &mut self.slots[..])
    }

    /// One row's episode so far, in figures. Panics if there is no such row.
    pub fn statistics(&self, row: usize) -> Statistics {
        self.slots[row / self.seats].statistics_of(row % self.seats)
    }

    /// One environment.
    pub fn slot(&mut self, index: usize) -> Result<&mut Slot, EnvError> {
        let count = self.slots.len();
        self.slots()?
            .get_mut(index)
            .ok_or_else(|| EnvError::Invalid(format!("there is no slot {index} among {count}")))
    }

    /// What the last step or reset told of each row.
    pub fn reports(&self) -> &[Report] {
        &self.reports
    }

    /// The episodes that the last step ended, once for each of their rows, in order.
    pub fn finished(&self) -> &[Finished] {
        &self.finished
    }
}

impl Batch {
    #[inline]
    pub(super) fn split_work(&self, count: usize, steps: usize) -> (usize, usize) {
        self.workers.split_work(&self.options, self.seats, count, steps)
    }
}
