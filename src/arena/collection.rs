//! Games to learn from: any agent's, on training seeds and rules.

use std::sync::Arc;

use engine::seeds;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sim::agents::Lineup;
use sim::env::{EnvError, Slot};
use sim::replay::Replay;
use sim::tasks::Task;

use crate::portable;
use crate::runner::{Forfeit, Series};

/// The runner sizes a batched agent's groups as if there were this many episodes.
const NOMINAL_EPISODES: u64 = 512;
/// A round has at most this many times the episodes before it, whose mean length may mislead.
const MOST_GROWTH: u64 = 8;
const MOST_IN_ROUND: u64 = 1 << 16;

/// An endless series of episodes.
#[derive(Serialize, Deserialize)]
pub struct Collection {
    #[serde(with = "portable::task")]
    task: Task,
    #[serde(with = "crate::hosts::portable::lineup")]
    lineup: Arc<Lineup>,
    collection_seed: u64,
}

impl Series for Collection {
    fn count(&self) -> u64 {
        NOMINAL_EPISODES
    }

    fn start(&self, index: u64) -> Slot {
        self.task.start_with(&self.lineup, seeds::mix(self.collection_seed, index))
    }

    fn replay(&self, _: u64, slot: &Slot, _: &[Forfeit]) -> Result<Replay, EnvError> {
        let mut replay = self.task.replay_of(slot)?;
        if self.lineup.random_share > 0.0 {
            replay.metadata.insert("random_actions".into(), json!(self.lineup.random_share));
        }
        Ok(replay)
    }

    fn lineup(&self) -> Option<&Lineup> {
        Some(&self.lineup)
    }
}

impl Collection {
    /// An agent leads `lineup`.
    pub fn new(task: Task, lineup: Lineup, seed: u64) -> Result<Self, EnvError> {
        Ok(Self { lineup: task.seat(lineup)?, task, collection_seed: seed })
    }

    /// Plays episodes from 0 up, in rounds, until they have `steps`. `play` is given a round's indices,
    /// and gives each episode's ticks. Returns the episodes and their steps.
    ///
    /// A round's size follows from the rounds before it alone, so the threads change nothing.
    pub fn play<E: From<EnvError>>(
        &self,
        steps: u64,
        mut play: impl FnMut(&[u64]) -> Result<Vec<u64>, E>,
    ) -> Result<(u64, u64), E> {
        let options = self.task.options();
        let steps_in = |ticks: u64| ticks.div_ceil(options.frameskip.into());
        let (longest, mut episodes, mut done) =
            (steps_in(options.step_settings().tick_limit.into()), 0u64, 0);
        while done < steps {
            let (left, mean) = (steps - done, done.checked_div(episodes).unwrap_or(longest).max(1));
            let likely = (left / mean * 9 / 10).min(MOST_GROWTH * episodes);
            let count = likely.max(left.div_ceil(longest)).min(MOST_IN_ROUND);
            let ticks = play(&Vec::from_iter(episodes..episodes + count))?;
            (episodes, done) =
                (episodes + count, done + ticks.into_iter().map(steps_in).sum::<u64>());
            if done == 0 {
                return Err(
                    EnvError::Invalid("these games end before their first step".into()).into()
                );
            }
        }
        Ok((episodes, done))
    }
}
