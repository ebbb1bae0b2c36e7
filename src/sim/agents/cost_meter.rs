//! The cost that a policy observes, in a game that no env is counting it for.

use engine::episode::Episode;
use engine::game::{Input, Rules};
use engine::simd;

use super::Policy;
use crate::options::Options;
use crate::replay::MAX_TICKS;

/// Plays a game's inputs again, as an episode that counts costs.
#[derive(Clone, Debug)]
pub struct CostMeter(Box<Episode>);

impl CostMeter {
    /// One at the start of a game, if `policy` observes a cost.
    pub fn of(policy: &Policy, rules: &Rules, seed: u64) -> Option<Self> {
        let weights = policy.options().observed_cost()?;
        let settings = Options::of_every_tick(MAX_TICKS).step_settings();
        let mut episode = Box::new(Episode::new(rules, settings, seed));
        episode.count_cost(Some(weights));
        Some(Self(episode))
    }

    /// The tick that it has reached.
    pub fn tick(&self) -> u64 {
        self.0.game().tick()
    }

    /// A player's cost so far, after the `inputs` of the next ticks.
    pub fn cost_after(&mut self, inputs: &[Input], player: usize) -> f64 {
        for tick in inputs.chunks_exact(self.0.game().players().len()) {
            if !self.0.has_ended() {
                self.0.step_all(simd::level(), tick, |_, _| {});
            }
        }
        self.0.cost_of(player)
    }
}
