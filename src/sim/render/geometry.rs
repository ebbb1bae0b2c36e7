//! Places on a canvas. x grows to the right and y downwards.

use std::ops::{Add, Sub};

use engine::game::units::{DIRECTION_SCALE, FIELD_PX, UNITS_PER_PX};
use engine::game::{Angle, Position};

/// One pixel, in the units of [`Point`], radii and pen widths.
pub const PX: i32 = 256;

const FIELD_UNITS: i64 = FIELD_PX as i64 * UNITS_PER_PX as i64;

/// A place or an offset, in 1/256 px.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

impl Point {
    /// The top left corner of a pixel.
    pub const fn px(x: i32, y: i32) -> Self {
        Self { x: x * PX, y: y * PX }
    }

    /// The offset of this length in this direction.
    pub fn polar(length: i32, angle: Angle) -> Self {
        Self { x: length, y: 0 }.rotated(angle)
    }

    /// This offset turned clockwise.
    pub fn rotated(self, by: Angle) -> Self {
        let direction = by.direction();
        let [x, y, cos, sin] =
            [self.x, self.y, direction.x.into(), direction.y.into()].map(i64::from);
        let scale = i64::from(DIRECTION_SCALE);
        Self { x: ((x * cos - y * sin) / scale) as i32, y: ((x * sin + y * cos) / scale) as i32 }
    }

    /// This offset times a fraction.
    pub fn scaled(self, numerator: i32, denominator: i32) -> Self {
        let part = |it| (i64::from(it) * i64::from(numerator) / i64::from(denominator)) as i32;
        Self { x: part(self.x), y: part(self.y) }
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

/// A rectangle of whole pixels. It is empty unless its width and height are positive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    /// From its top left corner and its size.
    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width, height }
    }

    /// The first column beyond it.
    pub const fn right(self) -> i32 {
        self.x + self.width
    }

    /// The first row beyond it.
    pub const fn bottom(self) -> i32 {
        self.y + self.height
    }

    /// The pixels that are in both.
    pub fn intersection(self, other: Self) -> Self {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        if right <= x || bottom <= y {
            Self::default()
        } else {
            Self::new(x, y, right - x, bottom - y)
        }
    }
}

/// The square of a canvas that shows the field, in whole pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Viewport {
    pub x: i32,
    pub y: i32,
    pub size: i32,
}

impl Viewport {
    /// Its pixels.
    pub fn rect(self) -> Rect {
        Rect::new(self.x, self.y, self.size, self.size)
    }

    /// A length in the game's units, in those of [`Point`].
    pub fn length(self, units: i32) -> i32 {
        (i64::from(units) * i64::from(self.size * PX) / FIELD_UNITS) as i32
    }

    /// Where a place on the field is shown.
    pub fn point(self, position: Position) -> Point {
        Point::px(self.x, self.y)
            + Point { x: self.length(position.x.into()), y: self.length(position.y.into()) }
    }

    /// Every centre at which something within `reach` of `position` shows: up to four, at a corner.
    pub fn copies(self, position: Position, reach: i32) -> impl Iterator<Item = Point> {
        let (centre, span) = (self.point(position), self.size * PX);
        let along = move |centre: i32, edge: i32| {
            [centre, centre - span, centre + span]
                .into_iter()
                .filter(move |at| at + reach > edge * PX && at - reach < edge * PX + span)
        };
        along(centre.y, self.y)
            .flat_map(move |y| along(centre.x, self.x).map(move |x| Point { x, y }))
    }
}
