//! The rules for each size of rock and saucer.

use super::{MilliPx, MilliPxPerSecond, RuleValues, Thousandths};
use crate::game::{RockSize, SaucerSize};

/// A rule's key and value.
pub(super) type Keyed<T> = (&'static str, T);

macro_rules! keyed {
    ($values:ident.$key:ident) => {
        (stringify!($key), $values.$key)
    };
}
pub(super) use keyed;

#[derive(Clone, Copy)]
pub(super) struct RockValues {
    pub radius: Keyed<MilliPx>,
    pub min_speed: Keyed<MilliPxPerSecond>,
    pub max_speed: Keyed<MilliPxPerSecond>,
    pub points: u32,
}

#[derive(Clone, Copy)]
pub(super) struct SaucerValues {
    /// A size that is off is not checked, so that its numbers cannot refuse older rules.
    pub is_on: bool,
    pub radius: Keyed<MilliPx>,
    pub points: u32,
    pub aimed: Thousandths,
}

impl RuleValues {
    pub(super) fn of_rock(&self, size: RockSize) -> RockValues {
        match size {
            RockSize::Large => RockValues {
                radius: keyed!(self.large_rock_radius),
                min_speed: keyed!(self.large_rock_min_speed),
                max_speed: keyed!(self.large_rock_max_speed),
                points: self.large_rock_points,
            },
            RockSize::Medium => RockValues {
                radius: keyed!(self.medium_rock_radius),
                min_speed: keyed!(self.medium_rock_min_speed),
                max_speed: keyed!(self.medium_rock_max_speed),
                points: self.medium_rock_points,
            },
            RockSize::Small => RockValues {
                radius: keyed!(self.small_rock_radius),
                min_speed: keyed!(self.small_rock_min_speed),
                max_speed: keyed!(self.small_rock_max_speed),
                points: self.small_rock_points,
            },
        }
    }

    pub(super) fn of_saucer(&self, size: SaucerSize) -> SaucerValues {
        match size {
            SaucerSize::Large => SaucerValues {
                is_on: self.saucer,
                radius: keyed!(self.large_saucer_radius),
                points: self.large_saucer_points,
                aimed: self.large_saucer_aimed,
            },
            SaucerSize::Small => SaucerValues {
                is_on: self.saucer,
                radius: keyed!(self.small_saucer_radius),
                points: self.small_saucer_points,
                aimed: self.small_saucer_aimed,
            },
        }
    }
}
