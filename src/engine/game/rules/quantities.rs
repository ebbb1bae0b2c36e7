//! The types of rules' values: their units, their stored form, and the engine's units for them.

use core::fmt::{self, Display};

use crate::game::units::{FINE_BITS, TICKS_PER_SECOND, UNITS_PER_PX, divide_rounded};

/// The stored value of an optional rule that is turned off.
pub const NONE: i64 = -1;

const TICK_RATE: i64 = TICKS_PER_SECOND as i64;
const PX: i64 = UNITS_PER_PX as i64;
const TURN: i64 = 1 << 16;

/// What a rule's value means. All but `Flag` and `Count` are kept in thousandths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Unit {
    Flag,
    Count,
    Px,
    PxPerSecond,
    PxPerSecondSquared,
    Seconds,
    Degrees,
    DegreesPerSecond,
    /// From 0 to 1.
    Share,
}

impl Unit {
    /// Stored values in one of this unit.
    pub const fn scale(self) -> i64 {
        if matches!(self, Self::Flag | Self::Count) { 1 } else { 1000 }
    }

    /// What follows a number in this unit.
    fn suffix(self) -> &'static str {
        match self {
            Self::Flag | Self::Count | Self::Share => "",
            Self::Px => " px",
            Self::PxPerSecond => " px/s",
            Self::PxPerSecondSquared => " px/s²",
            Self::Seconds => " s",
            Self::Degrees => "°",
            Self::DegreesPerSecond => "°/s",
        }
    }

    /// A stored value as a decimal number.
    pub fn decimal(self, value: i64) -> impl Display {
        let (sign, scale) = (if value < 0 { "-" } else { "" }, self.scale() as u64);
        let (whole, part) = (value.unsigned_abs() / scale, value.unsigned_abs() % scale);
        fmt::from_fn(move |out| match part {
            0 => write!(out, "{sign}{whole}"),
            _ if part % 100 == 0 => write!(out, "{sign}{whole}.{}", part / 100),
            _ if part % 10 == 0 => write!(out, "{sign}{whole}.{:02}", part / 10),
            _ => write!(out, "{sign}{whole}.{part:03}"),
        })
    }
}

/// The values that a number may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    /// What it measures.
    pub unit: Unit,
    /// The lowest stored value.
    pub min: i64,
    /// The highest stored value.
    pub max: i64,
    /// Whether it may be [`NONE`].
    pub optional: bool,
}

impl Range {
    pub(super) const fn new(unit: Unit, min: i64, max: i64) -> Self {
        Self { unit, min, max, optional: false }
    }

    /// Whether a stored value is allowed.
    pub fn contains(&self, value: i64) -> bool {
        (self.min..=self.max).contains(&value) || (self.optional && value == NONE)
    }
}

impl Display for Range {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (min, max) = (self.unit.decimal(self.min), self.unit.decimal(self.max));
        match self.unit {
            Unit::Flag => write!(out, "true or false")?,
            Unit::Count => write!(out, "a whole number from {min} to {max}")?,
            unit => write!(out, "from {min} to {max}{}", unit.suffix())?,
        }
        out.write_str(if self.optional { ", or \"none\"" } else { "" })
    }
}

/// A type that a rule can have. Replays store each as one integer.
pub(super) trait Quantity: Copy {
    const UNIT: Unit;
    const IS_OPTIONAL: bool = false;
    fn stored(self) -> i64;
    /// `stored` must be within the rule's range.
    fn from_stored(stored: i64) -> Self;
}

impl<T: Quantity> Quantity for Option<T> {
    const UNIT: Unit = T::UNIT;
    const IS_OPTIONAL: bool = true;
    fn stored(self) -> i64 {
        // `Some` of a negative number must be out of range, and not pass for `None`.
        self.map_or(NONE, |value| if value.stored() == NONE { NONE - 1 } else { value.stored() })
    }
    fn from_stored(stored: i64) -> Self {
        (stored != NONE).then(|| T::from_stored(stored))
    }
}

macro_rules! quantities {
    ($($type:ty: $unit:ident, $stored:expr, $from_stored:expr;)*) => {$(
        impl Quantity for $type {
            const UNIT: Unit = Unit::$unit;
            fn stored(self) -> i64 {
                $stored(self)
            }
            fn from_stored(stored: i64) -> Self {
                $from_stored(stored)
            }
        }
    )*};
}

macro_rules! thousandths {
    ($($name:ident: $unit:ident, $about:literal;)*) => {$(
        #[doc = $about]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(pub i64);
        quantities!($name: $unit, |Self(stored)| stored, Self;);
    )*};
}

quantities! {
    bool: Flag, i64::from, |stored| stored != 0;
    u32: Count, i64::from, |stored| stored as u32;
}

thousandths! {
    MilliPx: Px, "A length, in thousandths of a pixel.";
    MilliPxPerSecond: PxPerSecond, "A speed, in thousandths of a px/s.";
    MilliPxPerSecondSquared: PxPerSecondSquared, "An acceleration, in thousandths of a px/s².";
    Milliseconds: Seconds, "A time.";
    Millidegrees: Degrees, "An angle.";
    MillidegreesPerSecond: DegreesPerSecond, "A rate of turn.";
    Thousandths: Share, "A share, out of 1,000.";
}

impl MilliPx {
    pub(super) fn units(self) -> u16 {
        divide_rounded(self.0 * PX, 1000) as u16
    }
}

impl MilliPxPerSecond {
    pub(super) fn units_per_tick(self) -> i16 {
        divide_rounded(self.0 * PX, 1000 * TICK_RATE) as i16
    }

    pub(super) fn fine_units_per_tick(self) -> u32 {
        divide_rounded((self.0 * PX) << FINE_BITS, 1000 * TICK_RATE) as u32
    }
}

impl MilliPxPerSecondSquared {
    pub(super) fn fine_units_per_tick_squared(self) -> u32 {
        divide_rounded((self.0 * PX) << FINE_BITS, 1000 * TICK_RATE.pow(2)) as u32
    }
}

impl Milliseconds {
    pub(super) fn ticks(self) -> u16 {
        divide_rounded(self.0 * TICK_RATE, 1000) as u16
    }
}

impl Millidegrees {
    pub(super) fn units(self) -> u16 {
        divide_rounded(self.0 * TURN, 360_000) as u16
    }
}

impl MillidegreesPerSecond {
    pub(super) fn units_per_tick(self) -> u16 {
        divide_rounded(self.0 * TURN, 360_000 * TICK_RATE) as u16
    }
}
