//! Rewards, made from a step's events.

use serde::{Deserialize, Serialize};

use crate::game::{Event, Kind, Listener, Owner};

/// What each of a step's events is worth. A weight that is not given is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table of weights")]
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
    #[inline(always)]
    pub(super) fn weights(&self) -> [f64; 5] {
        [self.points, self.rocks_hit, self.ships_lost, self.shots_fired, self.ticks_alive]
    }

    #[inline(always)]
    pub(super) fn of(&self, tally: &Tally) -> f64 {
        let counts = [tally.rocks_hit, tally.ships_lost, tally.shots_fired, tally.ticks_alive]
            .map(f64::from);
        let [points, others @ ..] = self.weights();
        others
            .iter()
            .zip(counts)
            .fold(points * tally.points as f64, |sum, (weight, count)| sum + weight * count)
    }
}

/// Counts a step's events.
#[derive(Default)]
pub(crate) struct Tally {
    pub points: i64,
    pub rocks_hit: u32,
    pub ships_lost: u32,
    pub shots_fired: u32,
    pub ticks_alive: u32,
    /// The ship's shots that ended on a rock or the saucer.
    pub hits: u32,
}

impl Listener for Tally {
    fn hear(&mut self, event: Event) {
        match event {
            Event::RockDestroyed { by, points, .. } => {
                self.points += i64::from(points);
                self.rocks_hit += u32::from(by == Kind::Shot(Owner::Ship));
            }
            Event::SaucerDestroyed { points, .. } => self.points += i64::from(points),
            Event::ShipLost { .. } => self.ships_lost += 1,
            Event::ShotFired { owner: Owner::Ship, .. } => self.shots_fired += 1,
            Event::ShotHit { owner: Owner::Ship, target: Kind::Rock | Kind::Saucer, .. } => {
                self.hits += 1
            }
            _ => {}
        }
    }
}
