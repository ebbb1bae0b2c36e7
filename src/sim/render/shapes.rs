//! The outlines of things, in hundredths of their radius. The ship's nose points along x.

use arrayvec::ArrayVec;
use engine::game::Angle;

use super::Point;

/// The corners of a closed outline.
pub(super) type Outline = &'static [(i8, i8)];

pub(super) const SHIP: Outline = &[(120, 0), (-88, 76), (-52, 0), (-88, -76)];

/// A few pixels across, [`SHIP`] is nearly equilateral. This still has one clear point.
pub(super) const SLIM_SHIP: Outline = &[(120, 0), (-104, 56), (-90, 0), (-104, -56)];

/// The radius of the ring round a ship that has a shield.
pub(super) const SHIELD: i32 = 170;

/// Where the flame leaves the ship.
pub(super) const FLAME_BASE: Outline = &[(-82, 30), (-66, 0), (-82, -30)];

#[rustfmt::skip]
pub(super) const SAUCER: Outline = &[
    (-112, 16), (-50, -22), (-30, -66), (30, -66), (50, -22), (112, 16), (54, 58), (-54, 58),
];

/// Pairs of points: the saucer's rim, and the foot of its dome.
pub(super) const SAUCER_BANDS: Outline = &[(-112, 16), (112, 16), (-50, -22), (50, -22)];

/// Every corner lies from 75 to 108 out, so that what looks like a hit is one.
#[rustfmt::skip]
pub(super) const ROCKS: [Outline; 6] = [
    &[(106, 10), (80, 70), (42, 64), (20, 105), (-58, 90), (-100, 36), (-78, 4), (-96, -46),
      (-28, -103), (60, -88), (70, -38)],
    &[(102, -32), (92, 54), (10, 107), (-30, 70), (-76, 74), (-107, 4), (-72, -79), (-26, -102),
      (12, -76), (58, -90)],
    &[(76, 2), (96, 48), (34, 101), (-62, 86), (-106, -8), (-64, -42), (-60, -88), (28, -103),
      (100, -38)],
    &[(107, 0), (68, 42), (60, 88), (-8, 100), (-66, 84), (-68, 38), (-105, 14), (-90, -58),
      (-44, -66), (-20, -105), (70, -81)],
    &[(102, 32), (58, 90), (14, 78), (-30, 103), (-98, 42), (-96, -46), (-24, -104), (44, -97),
      (50, -58), (98, -40)],
    &[(105, -20), (84, 26), (76, 74), (-18, 106), (-48, 60), (-98, 44), (-100, -30), (-56, -91),
      (-14, -76), (42, -98)],
];

/// Where an outline is drawn, how large, and how far turned.
#[derive(Clone, Copy)]
pub(super) struct Pose {
    pub centre: Point,
    pub radius: i32,
    pub angle: Angle,
}

impl Pose {
    pub fn point(self, x: i32, y: i32) -> Point {
        self.centre + Point { x, y }.scaled(self.radius, 100).rotated(self.angle)
    }

    pub fn corners(self, outline: Outline) -> ArrayVec<Point, 12> {
        outline.iter().map(|&(x, y)| self.point(x.into(), y.into())).collect()
    }
}
