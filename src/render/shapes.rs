//! The outlines of things, in hundredths of their radius. The ship's nose points along x.

use arrayvec::ArrayVec;

use super::Point;
use crate::game::Angle;

/// The corners of a closed outline.
pub(super) type Outline = &'static [(i8, i8)];

pub(super) const SHIP: Outline = &[(120, 0), (-88, 76), (-52, 0), (-88, -76)];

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
    &[(104, 10), (84, 62), (44, 70), (20, 103), (-42, 96), (-92, 52), (-82, 8), (-98, -38),
      (-52, -92), (6, -104), (66, -82), (76, -36)],
    &[(102, -26), (98, 38), (52, 92), (-8, 104), (-32, 74), (-78, 70), (-106, 8), (-84, -62),
      (-34, -100), (14, -80), (60, -86)],
    &[(82, 4), (94, 48), (40, 98), (-30, 100), (-84, 62), (-104, -4), (-70, -42), (-62, -84),
      (0, -106), (62, -84), (100, -34)],
    &[(106, 0), (74, 44), (62, 86), (0, 104), (-64, 84), (-72, 40), (-104, 14), (-92, -50),
      (-46, -70), (-20, -104), (44, -96), (90, -54)],
    &[(100, 30), (62, 84), (12, 84), (-28, 102), (-86, 60), (-104, -14), (-72, -76), (-14, -104),
      (42, -96), (52, -60), (98, -36)],
    &[(104, -14), (94, 46), (34, 100), (-26, 100), (-50, 62), (-96, 42), (-102, -26), (-60, -86),
      (-16, -80), (26, -102), (78, -70)],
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
