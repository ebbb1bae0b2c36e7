//! Rewards, made from a step's events.

use serde::Serialize;

use super::Terms;

/// What each of a step's events is worth. A weight that is not given is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Reward {
    /// For each point scored.
    pub points: f64,
    /// For each rock that the ship's shots destroy.
    pub rocks_hit: f64,
    /// For each ship lost.
    pub ships_lost: f64,
    /// For each shot that the ship fires.
    pub shots_fired: f64,
    /// For each tick that ends with a ship in play.
    pub ticks_alive: f64,
}

impl Reward {
    /// Each weight, in the order of [`Terms::NAMES`].
    pub fn weights_mut(&mut self) -> [&mut f64; Terms::NAMES.len()] {
        let Self { points, rocks_hit, ships_lost, shots_fired, ticks_alive } = self;
        [points, rocks_hit, ships_lost, shots_fired, ticks_alive]
    }

    /// The reward for a step.
    #[inline(always)]
    pub fn of(mut self, terms: &Terms) -> f64 {
        let products = self.weights_mut().into_iter().zip(terms.counts());
        // Adding to −0 changes nothing, not even a zero's sign.
        products.fold(-0.0, |sum, (weight, count)| sum + *weight * count as f64)
    }
}
