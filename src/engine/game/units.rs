//! Integer lengths, angles and trigonometry.
//!
//! x grows to the right and y downwards. The field is 2¹⁶ units wide, so wrapping is overflow.

use core::ops::{Add, Sub};

use bytemuck::{Pod, Zeroable};

/// The fixed clock.
pub const TICKS_PER_SECOND: u32 = 60;
/// The field's width and height in pixels.
pub const FIELD_PX: u32 = 1024;
/// Length units in a pixel.
pub const UNITS_PER_PX: i32 = 64;
/// The ship's own position and velocity have this many more bits.
pub const FINE_BITS: u32 = 16;
/// The length of [`Angle::direction`].
pub const DIRECTION_SCALE: i32 = 1 << 14;

/// A place on the field, in 1/64 px.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[allow(missing_docs)]
#[repr(C)]
pub struct Position {
    pub x: u16,
    pub y: u16,
}

/// An offset in 1/64 px, or a velocity in 1/64 px per tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[allow(missing_docs)]
#[repr(C)]
pub struct Vector {
    pub x: i16,
    pub y: i16,
}

/// A direction in 1/65,536 of a turn, clockwise on the screen from "right".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Angle(pub u16);

/// What every object is: a moving circle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Body {
    /// Its birth serial.
    pub id: u32,
    /// Its centre.
    pub position: Position,
    /// Its movement in a tick.
    pub velocity: Vector,
    /// In 1/64 px.
    pub radius: u16,
}

impl Body {
    /// Whether it touches a circle, measuring the short way round the field.
    #[inline]
    pub fn touches(&self, centre: Position, radius: u16) -> bool {
        let reach = i64::from(self.radius) + i64::from(radius);
        (self.position - centre).length_squared() <= reach * reach
    }
}

impl Position {
    /// The middle of the field.
    pub const CENTRE: Self = Self { x: 1 << 15, y: 1 << 15 };

    /// Where something here is after `ticks` at `velocity`.
    #[inline]
    pub fn after(self, velocity: Vector, ticks: u64) -> Self {
        self + velocity.times(ticks as i16)
    }
}

impl Add<Vector> for Position {
    type Output = Self;

    fn add(self, by: Vector) -> Self {
        Self { x: self.x.wrapping_add_signed(by.x), y: self.y.wrapping_add_signed(by.y) }
    }
}

/// The short way round from the right-hand position to the left-hand one.
impl Sub for Position {
    type Output = Vector;

    fn sub(self, from: Self) -> Vector {
        Vector { x: self.x.wrapping_sub(from.x) as i16, y: self.y.wrapping_sub(from.y) as i16 }
    }
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x.wrapping_add(other.x), y: self.y.wrapping_add(other.y) }
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x.wrapping_sub(other.x), y: self.y.wrapping_sub(other.y) }
    }
}

impl Vector {
    fn times(self, factor: i16) -> Self {
        Self { x: self.x.wrapping_mul(factor), y: self.y.wrapping_mul(factor) }
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> i64 {
        i64::from(self.x) * i64::from(other.x) + i64::from(self.y) * i64::from(other.y)
    }

    /// Positive when `other` lies clockwise of this.
    #[inline]
    pub fn cross(self, other: Self) -> i64 {
        i64::from(self.x) * i64::from(other.y) - i64::from(self.y) * i64::from(other.x)
    }

    /// The square of its length.
    #[inline]
    pub fn length_squared(self) -> i64 {
        self.dot(self)
    }

    /// This direction, of length [`DIRECTION_SCALE`], brought to `length`.
    pub fn with_length(self, length: u16) -> Self {
        let scale =
            |part: i16| divide_rounded(i64::from(part) * i64::from(length), DIRECTION_SCALE.into());
        Self { x: scale(self.x) as i16, y: scale(self.y) as i16 }
    }

    /// This direction turned clockwise.
    pub fn rotated(self, by: Angle) -> Self {
        let Self { x: cos, y: sin } = by.direction();
        let part = |row: Self| divide_rounded(self.dot(row), DIRECTION_SCALE.into()) as i16;
        Self { x: part(Self { x: cos, y: -sin }), y: part(Self { x: sin, y: cos }) }
    }
}

impl Angle {
    /// Towards the top of the screen.
    pub const UP: Self = Self(3 << 14);

    /// The nearest of 1,024 directions, as (cos, sin) × [`DIRECTION_SCALE`].
    #[inline]
    pub fn direction(self) -> Vector {
        DIRECTIONS[usize::from(self.0.wrapping_add(32) >> 6)]
    }
}

/// The direction in which to fire at a target `offset` away that moves at `velocity`, with a shot
/// that starts `muzzle` out. Straight at the target where no lead can catch it.
pub fn lead(offset: Vector, velocity: Vector, muzzle: u16, shot_speed: u16) -> Vector {
    // Solves |offset + velocity·t| = muzzle + speed·t, whose first root is t = c / closing.
    let (muzzle, speed) = (i64::from(muzzle), i64::from(shot_speed));
    let a = velocity.length_squared() - speed * speed;
    let b = offset.dot(velocity) - muzzle * speed;
    let c = offset.length_squared() - muzzle * muzzle;
    let closing = (b * b - a * c).checked_isqrt().map_or(0, |root| root - b);
    let (closing, c) = if c > 0 && closing > 0 { (closing, c) } else { (1, 0) };
    let x = i64::from(offset.x) * closing + i64::from(velocity.x) * c;
    let y = i64::from(offset.y) * closing + i64::from(velocity.y) * c;
    let length = length(x, y);
    if length == 0 {
        return Angle::UP.direction();
    }
    let part = |value: i64| divide_rounded(value * i64::from(DIRECTION_SCALE), length) as i16;
    Vector { x: part(x), y: part(y) }
}

/// The length of (x, y), rounded down.
pub(super) fn length(x: i64, y: i64) -> i64 {
    (i128::from(x).pow(2) + i128::from(y).pow(2)).isqrt() as i64
}

/// Divides by a positive number, to the nearest, with halves away from zero.
pub const fn divide_rounded(value: i64, divisor: i64) -> i64 {
    (value + value.signum() * (divisor / 2)) / divisor
}

static DIRECTIONS: [Vector; 1024] = {
    let mut table = [Vector { x: 0, y: 0 }; 1024];
    let mut index = 0;
    while index < 1024 {
        table[index] = Vector { x: sine((index + 256) % 1024), y: sine(index) };
        index += 1;
    }
    table
};

/// round(2¹⁴ · sin(2π · index / 1024)), by Taylor's series with 40 fractional bits.
const fn sine(index: usize) -> i16 {
    const PI: i128 = 3_454_217_652_358;
    let x = PI * (index % 512) as i128 / 512;
    let (mut term, mut sum, mut power) = (x, x, 1);
    while term != 0 {
        term = -term * ((x * x) >> 40) / (1 << 40) / ((power + 1) * (power + 2));
        sum += term;
        power += 2;
    }
    let magnitude = divide_rounded(sum as i64, 1 << 26) as i16;
    if index < 512 { magnitude } else { -magnitude }
}
