//! A chosen opening: where the first ships and the first rocks are.

use arrayvec::ArrayVec;

use super::{MilliPx, MilliPxPerSecond, Millidegrees, Range, Unit};
use crate::game::units::length;
use crate::game::{Angle, MAX_PLAYERS, MAX_ROCKS, Position, RockSize, Vector};

/// The values of `x` and `y`.
pub const PLACE: Range = Range::new(Unit::Px, 0, 1_024_000);
/// The values of `vx` and `vy`.
pub const VELOCITY: Range = Range::new(Unit::PxPerSecond, -2_000_000, 2_000_000);
/// The values of the ship's `heading`.
pub const HEADING: Range = Range::new(Unit::Degrees, -360_000, 360_000);

/// The opening of a game. The default is the usual one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scenario {
    /// Each player's first ship, unless this is empty. Later ones emerge as usual.
    pub ships: ArrayVec<PlacedShip, MAX_PLAYERS>,
    /// The first wave, unless this is empty.
    pub rocks: ArrayVec<PlacedRock, MAX_ROCKS>,
}

/// A place and a velocity, in thousandths of px and of px/s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Motion {
    pub x: i64,
    pub y: i64,
    pub vx: i64,
    pub vy: i64,
}

/// A ship of a scenario.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlacedShip {
    /// Where it is and goes.
    pub motion: Motion,
    /// In thousandths of a degree, clockwise from "right".
    pub heading: i64,
}

/// A rock of a scenario.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlacedRock {
    /// Where it is and goes.
    pub motion: Motion,
    /// Its size.
    pub size: RockSize,
}

impl Default for PlacedShip {
    fn default() -> Self {
        Self { motion: Motion { x: 512_000, y: 512_000, vx: 0, vy: 0 }, heading: 270_000 }
    }
}

impl PlacedShip {
    pub(crate) fn angle(&self) -> Angle {
        Angle(Millidegrees(self.heading).units())
    }
}

impl Motion {
    /// Each number with its key and range.
    pub fn fields(&self) -> [(&'static str, Range, i64); 4] {
        [
            ("x", PLACE, self.x),
            ("y", PLACE, self.y),
            ("vx", VELOCITY, self.vx),
            ("vy", VELOCITY, self.vy),
        ]
    }

    pub(crate) fn position(&self) -> Position {
        Position { x: MilliPx(self.x).units(), y: MilliPx(self.y).units() }
    }

    pub(crate) fn velocity(&self) -> Vector {
        let [x, y] = [self.vx, self.vy].map(|part| MilliPxPerSecond(part).units_per_tick());
        Vector { x, y }
    }

    /// Rounded down.
    pub(super) fn speed(&self) -> MilliPxPerSecond {
        MilliPxPerSecond(length(self.vx, self.vy))
    }
}
