//! Rewards and costs, made from a step's events.

use bytemuck::{Pod, Zeroable};
use serde::Serialize;

use super::Terms;

/// What each of a step's events is worth, as a reward or as a cost. A weight that is not given is 0.
///
/// Later versions may add fields, so end a literal with `..Default::default()`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Serialize, Zeroable)]
#[repr(C)]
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
    /// For each rock, saucer or deadly shot of another's that comes within 32 px of the ship.
    #[serde(skip_serializing_if = "is_zero")]
    pub near_misses: f64,
    /// For each wave whose last rock is destroyed.
    #[serde(skip_serializing_if = "is_zero")]
    pub waves_cleared: f64,
    /// For each tick of full thrust. Less thrust counts in proportion.
    #[serde(skip_serializing_if = "is_zero")]
    pub thrust: f64,
    /// For each ship of another team that the player destroys.
    #[serde(skip_serializing_if = "is_zero")]
    pub kills: f64,
    /// For the step in which the player's team wins.
    #[serde(skip_serializing_if = "is_zero")]
    pub wins: f64,
}

/// How much of the other players' rewards is added to each player's own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sharing {
    /// Of the sum of its team-mates'.
    pub teammates: f64,
    /// Of the mean of the other teams' sums.
    pub opponents: f64,
}

fn is_zero(weight: &f64) -> bool {
    *weight == 0.0
}

impl Reward {
    /// The weights' names.
    pub fn names() -> impl Iterator<Item = &'static str> + Clone {
        Terms::COUNTED.into_iter().chain(["thrust"])
    }

    /// Each weight, in the order of [`Reward::names`].
    pub fn weights_mut(&mut self) -> [&mut f64; Terms::COUNTED.len() + 1] {
        [
            &mut self.points,
            &mut self.rocks_hit,
            &mut self.ships_lost,
            &mut self.shots_fired,
            &mut self.ticks_alive,
            &mut self.near_misses,
            &mut self.waves_cleared,
            &mut self.kills,
            &mut self.wins,
            &mut self.thrust,
        ]
    }

    /// The weighted sum of a step's terms.
    #[inline(always)]
    pub fn of(&self, terms: &Terms) -> f64 {
        // The usual reward is only of points. Adding 0 gives a zero the sign that the whole sum would.
        let weights: &[u64; Terms::COUNTED.len() + 1] = bytemuck::cast_ref(self);
        if weights[1..].iter().fold(0, |bits, weight| bits | weight) == 0 {
            return self.points * terms.points as f64 + 0.0;
        }
        self.whole_sum(terms)
    }

    #[inline(never)]
    fn whole_sum(mut self, terms: &Terms) -> f64 {
        let thrust = self.thrust * terms.thrust();
        let products = self.weights_mut().into_iter().zip(terms.counts());
        let mut products = products.map(|(weight, count)| *weight * count as f64);
        // Adding to −0 changes nothing, not even a zero's sign.
        let sum =
            products.by_ref().take(Terms::OF_ONE_SHIP).fold(-0.0, |sum, it| sum + it) + thrust;
        if terms.kills | terms.wins == 0 { sum } else { products.fold(sum, |sum, it| sum + it) }
    }
}
