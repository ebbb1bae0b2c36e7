//! Saving and restoring environments.

use std::cell::Cell;
use std::sync::Arc;

use super::limits::room_for_slots;
use super::{Batch, Connections, EnvError, Observed, Options, Slot, Transitions};
use crate::error::require;
use crate::replay::{Replay, ReplayError};

/// Everything about some environments. Its cost does not grow with their episodes' lengths.
#[derive(Clone, Debug)]
pub struct Snapshot {
    options: Arc<Options>,
    #[doc(hidden)]
    pub slots: Vec<Slot>,
}

thread_local! {
    /// The slot of the last snapshot of one environment that this thread dropped. A search takes and
    /// drops many, and copying into a slot is quicker than allocating and making one.
    static SPARE: Cell<Vec<Slot>> = const { Cell::new(Vec::new()) };
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        // Agents are not kept alive: one may hold a process.
        if matches!(&self.slots[..], [slot] if slot.agents().is_empty()) {
            _ = SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.slots)));
        }
    }
}

impl Snapshot {
    /// The number of environments in it.
    pub fn num_envs(&self) -> usize {
        self.slots.len()
    }

    /// The stored form: a replay for each environment.
    pub fn replays(&self) -> impl Iterator<Item = Result<Replay, ReplayError>> {
        self.slots.iter().map(Slot::replay)
    }

    /// Rebuilds a snapshot from [`Snapshot::replays`], by playing them again.
    pub fn from_replays(
        replays: impl Iterator<Item = Result<Replay, EnvError>>,
    ) -> Result<Self, EnvError> {
        let (mut options, mut slots) = (None, Vec::new());
        for replay in replays {
            let replay = replay?;
            let own = Options::of(&replay)?;
            let first: &Arc<_> = options.get_or_insert_with(|| Arc::new(own.clone()));
            require(**first == own, || {
                "the environments of a state differ in their options".into()
            })?;
            let mut steps = Transitions::new(&replay, first.clone())?;
            steps.by_ref().for_each(drop);
            slots.try_reserve(1).map_err(|_| EnvError::OutOfMemory("this state".into()))?;
            slots.push(steps.into_slot()?);
        }
        Ok(Self {
            options: options.ok_or(EnvError::Invalid("a state holds no environment".into()))?,
            slots,
        })
    }
}

impl Batch {
    /// Copies the chosen slots, or all of them.
    pub fn snapshot(&self, indices: Option<&[usize]>) -> Result<Snapshot, EnvError> {
        self.require_started()?;
        if let ([only], None) = (&self.slots[..], indices)
            && let mut slots = SPARE.take()
            && let [spare] = &mut slots[..]
        {
            spare.clone_from(only);
            return Ok(Snapshot { options: self.options.clone(), slots });
        }
        let mut slots =
            room_for_slots(indices.map_or(self.slots.len(), <[_]>::len), &self.options)?;
        match indices {
            None => slots.extend_from_slice(&self.slots),
            Some(indices) => {
                self.check_indices(indices)?;
                slots.extend(indices.iter().map(|&index| self.slots[index].clone()));
            }
        }
        Ok(Snapshot { options: self.options.clone(), slots })
    }

    fn check_indices(&self, indices: &[usize]) -> Result<(), EnvError> {
        let count = self.slots.len();
        require(!indices.is_empty() && indices.iter().all(|&index| index < count), || {
            format!("slots must be one or more numbers from 0 to {}", count - 1)
        })
    }

    /// Restores the chosen slots, or all of them, and observes every slot.
    ///
    /// The snapshot holds one environment for all of those slots, one for each in order, or a
    /// whole batch from which the same slots are taken.
    pub fn restore<T: Observed>(
        &mut self,
        snapshot: &Snapshot,
        indices: Option<&[usize]>,
        observations: &mut [T],
    ) -> Result<(), EnvError> {
        let observations = self.as_observations(observations, self.reports.len())?;
        self.require_players(snapshot.options.players, "the state has")?;
        if !Arc::ptr_eq(&snapshot.options, &self.options)
            && let Some((key, theirs, ours)) = snapshot.options.first_difference(&self.options)
        {
            let message =
                format!("the state was made with {key} = {theirs}, but this env has {ours}");
            return Err(EnvError::Invalid(message));
        }
        if let Some(indices) = indices {
            self.require_started()?;
            self.check_indices(indices)?;
        }
        let (given, count) = (snapshot.slots.len(), self.slots.len());
        let wanted = indices.map_or(count, <[_]>::len);
        require([1, wanted, count].contains(&given), || {
            format!("a state of {given} environments does not fit {wanted} slots")
        })?;
        for place in 0..wanted {
            let index = indices.map_or(place, |indices| indices[place]);
            let source = if given == wanted { place } else { index.min(given - 1) };
            self.slots[index].clone_from(&snapshot.slots[source]);
            self.slots[index].set_lineup(self.lineup.clone());
            if self.connections.is_some() || self.slots[index].has_externals() {
                self.connections.get_or_insert_with(|| Connections::new(count)).mark_stale();
            }
        }
        (self.has_started, self.may_have_ended) = (true, true);
        self.visit_and_observe(observations, |_, _| {});
        Ok(())
    }
}
