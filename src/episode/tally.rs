//! Counts events: for a step's reward, and for an episode's figures.

use core::ops::AddAssign;

use crate::game::{Event, Input, Kind, Listener, Owner};

/// What a step's reward is made from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct Terms {
    pub points: i64,
    pub rocks_hit: u32,
    pub ships_lost: u32,
    pub shots_fired: u32,
    pub ticks_alive: u32,
    /// 0 unless [`StepSettings::counts_near_misses`](super::StepSettings::counts_near_misses).
    pub near_misses: u32,
    pub waves_cleared: u32,
    /// The sum of [`Input::thrust`] over the ticks alive.
    pub thrust_levels: u32,
}

impl Terms {
    /// The names of the terms that are whole numbers, as [`Reward`](super::Reward) has them.
    pub const COUNTED: [&str; 7] = [
        "points",
        "rocks_hit",
        "ships_lost",
        "shots_fired",
        "ticks_alive",
        "near_misses",
        "waves_cleared",
    ];

    /// Those terms, in the order of their names.
    #[inline(always)]
    pub fn counts(&self) -> [i64; Self::COUNTED.len()] {
        [
            self.points,
            self.rocks_hit.into(),
            self.ships_lost.into(),
            self.shots_fired.into(),
            self.ticks_alive.into(),
            self.near_misses.into(),
            self.waves_cleared.into(),
        ]
    }

    /// The thrust, in ticks at its limit.
    #[inline(always)]
    pub fn thrust(&self) -> f64 {
        f64::from(self.thrust_levels) / f64::from(Input::LIMIT)
    }
}

/// The ships lost to each of [`Deaths::CAUSES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Deaths<Count = u32>(pub [Count; 5]);

impl Deaths {
    /// What can destroy a ship, as [`Event::ShipLost`] has it.
    pub const CAUSES: [Option<Kind>; 5] = [
        Some(Kind::Rock),
        Some(Kind::Saucer),
        Some(Kind::Shot(Owner::Saucer)),
        Some(Kind::Shot(Owner::Ship)),
        None,
    ];

    /// A cause's name.
    pub fn name(cause: Option<Kind>) -> &'static str {
        cause.map_or("hyperspace", Kind::name)
    }
}

impl<Count: Copy> Deaths<Count> {
    /// Each cause's name, with its count.
    pub fn named(&self) -> impl Iterator<Item = (&'static str, Count)> + use<Count> {
        Deaths::CAUSES.map(Deaths::name).into_iter().zip(self.0)
    }
}

impl AddAssign<Deaths> for Deaths<u64> {
    fn add_assign(&mut self, more: Deaths) {
        self.0.iter_mut().zip(more.0).for_each(|(count, more)| *count += u64::from(more));
    }
}

impl<Count: Copy + serde::Serialize> serde::Serialize for Deaths<Count> {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.named())
    }
}

/// The events of an episode so far, and of its latest step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// The latest step's.
    pub step: Terms,
    /// Shots that the ship has fired.
    pub shots: u32,
    /// Those of them that hit a rock or the saucer.
    pub hits: u32,
    /// Ships lost, by cause.
    pub deaths: Deaths,
}

impl Listener for Tally {
    fn hear(&mut self, event: Event) {
        match event {
            Event::RockDestroyed { by, points, .. } => {
                self.step.points += i64::from(points);
                self.step.rocks_hit += u32::from(by == Kind::Shot(Owner::Ship));
            }
            Event::SaucerDestroyed { points, .. } => self.step.points += i64::from(points),
            Event::ShipLost { by, .. } => {
                self.step.ships_lost += 1;
                for (count, cause) in self.deaths.0.iter_mut().zip(Deaths::CAUSES) {
                    *count += u32::from(cause == by);
                }
            }
            Event::WaveCleared { .. } => self.step.waves_cleared += 1,
            Event::ShotFired { owner: Owner::Ship, .. } => {
                self.step.shots_fired += 1;
                self.shots += 1;
            }
            Event::ShotHit { owner: Owner::Ship, target: Kind::Rock | Kind::Saucer, .. } => {
                self.hits += 1
            }
            _ => {}
        }
    }
}
