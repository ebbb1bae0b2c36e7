//! Trying action sequences without moving the environment.

use engine::game::Input;

use super::{Batch, Connections, EnvError, Observed, Slot};
use crate::error::require;

/// How one action sequence turned out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rollout {
    /// The sum of its rewards.
    pub total_reward: f64,
    /// The steps it took. Actions after the episode's end are ignored.
    pub steps: u32,
    /// Whether the game or task ended.
    pub terminated: bool,
    /// Whether the time limit was reached.
    pub truncated: bool,
}

/// The random events, and the opponents' random choices, that rollouts meet. All the sequences of a call meet the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Future {
    /// Made-up ones, which are the same whenever the state is.
    #[default]
    Hidden,
    /// Made-up ones, from this seed.
    Seeded(u64),
    /// Those that the environment itself will meet.
    True,
}

impl Batch {
    #[doc(hidden)]
    pub fn require_one_seat(&self) -> Result<(), EnvError> {
        require(self.seats == 1, || "rollouts need opponents in the other seats".into())
    }

    /// Plays one sequence for each of `results`, on copies of slot `index`. `actions` holds the
    /// sequences one after another.
    pub fn rollouts<T: Observed>(
        &mut self,
        index: usize,
        actions: &[Input],
        future: Future,
        results: &mut [Rollout],
        last_observations: &mut [T],
    ) -> Result<(), EnvError> {
        let count = results.len();
        self.require_one_seat()?;
        let observations = self.as_observations(last_observations, count)?;
        require(count > 0 && actions.len().is_multiple_of(count), || {
            format!("{} actions do not make {count} equal sequences", actions.len())
        })?;
        let mut start = self.slot(index)?.clone();
        match future {
            Future::Hidden => start.reseed(start.game().hash()),
            Future::Seeded(seed) => start.reseed(seed),
            Future::True => {}
        }
        let (length, bytes) = (actions.len() / count, self.observation_bytes);
        let has_externals = start.has_externals();
        let (threads, size) =
            if has_externals { (1, count) } else { self.split_work(count, length) };
        let outputs = results.chunks_mut(size).zip(observations.chunks_mut(size * bytes));
        let mut pieces = Vec::from_iter(outputs.enumerate().map(|piece| (piece, Ok(()))));
        self.workers.run(threads, &mut pieces, |((piece, (results, observations)), outcome)| {
            let mut slot = start.clone();
            let outputs = results.iter_mut().zip(observations.chunks_exact_mut(bytes));
            *outcome = outputs.enumerate().try_for_each(|(offset, (result, out))| {
                if offset > 0 {
                    slot.clone_from(&start);
                }
                let mut connections = has_externals.then(|| Connections::new(1));
                // A reseeded game cannot be played again, so there an agent starts with no memory.
                if future == Future::True {
                    connections.iter_mut().for_each(Connections::mark_stale);
                }
                let actions = &actions[(*piece * size + offset) * length..][..length];
                *result = roll_out(&mut slot, actions, connections)?;
                slot.observe(out);
                Ok(())
            });
        });
        pieces.into_iter().try_for_each(|(_, outcome)| outcome)
    }
}

#[inline(always)]
fn roll_out(
    slot: &mut Slot,
    actions: &[Input],
    mut connections: Option<Connections>,
) -> Result<Rollout, EnvError> {
    let (mut total_reward, mut steps) = (0.0, 0);
    for &action in actions {
        if slot.has_ended() {
            break;
        } else if let Some(connections) = &mut connections {
            connections.ask(std::slice::from_mut(slot), &mut || true)?;
        }
        total_reward += slot.step(action);
        steps += 1;
    }
    let end = slot.report(0.0);
    Ok(Rollout { total_reward, steps, terminated: end.terminated, truncated: end.truncated })
}
