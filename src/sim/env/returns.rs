//! What an episode earns, and what it costs.

use super::transitions::dry_run;
use super::{EnvError, Options, Slot};
use crate::replay::Replay;

/// The sums over an episode's steps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Returns {
    /// Of the rewards.
    pub reward: f64,
    /// Of the costs.
    pub cost: f64,
    /// Of the rewards before the step that first took the cost past its limit, if one has.
    before_limit: Option<f64>,
}

impl Returns {
    /// One player's in a replay that has been verified, and the env after its last step.
    #[doc(hidden)]
    pub fn of_replay(
        replay: &Replay,
        options: &Options,
        player: usize,
    ) -> Result<(Self, Slot), EnvError> {
        let mut returns = Self::default();
        let last = dry_run(replay, options, player, |slot, _| {
            returns.add_step(options, slot.reward_of(player), slot.cost_of(player));
        })?;
        Ok((returns, last))
    }

    /// As [`Returns::of_replay`], for each player.
    #[doc(hidden)]
    pub fn of_players(replay: &Replay, options: &Options) -> Result<(Vec<Self>, Slot), EnvError> {
        let mut all = vec![Self::default(); replay.players()];
        let last = dry_run(replay, options, 0, |slot, _| {
            for (player, returns) in all.iter_mut().enumerate() {
                returns.add_step(options, slot.reward_of(player), slot.cost_of(player));
            }
        })?;
        Ok((all, last))
    }

    /// Those of an episode that earned `reward`, and had no costs.
    pub fn of_reward(reward: f64) -> Self {
        Self { reward, ..Self::default() }
    }

    /// Adds the step that `slot` has just played, which earned `reward`.
    pub fn add(&mut self, slot: &Slot, reward: f64) {
        self.add_step(slot.options(), reward, slot.cost());
    }

    fn add_step(&mut self, options: &Options, reward: f64, cost: f64) {
        self.cost += cost;
        if options.cost_limit.is_some_and(|limit| self.cost > limit) {
            self.before_limit.get_or_insert(self.reward);
        }
        self.reward += reward;
    }

    /// The reward that was earned before the cost passed its limit: all of it, if it never did.
    pub fn within_limit(&self) -> f64 {
        self.before_limit.unwrap_or(self.reward)
    }
}
