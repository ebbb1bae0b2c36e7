//! Every rule: its tag in replays, its name, unit, range and value in each preset.
//!
//! Tags and preset values are frozen. A new rule takes a new tag, and its value in both presets
//! must give the game as it was without it, because a replay that lacks a tag gets `classic`'s.
//! `docs/architecture.md` has the steps.

use crate::game::{RockSize, SaucerSize};

/// The value of an optional rule that is turned off.
pub const NONE: i64 = -1;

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
    pub fn decimal(self, value: i64) -> String {
        let (sign, size) = (if value < 0 { "-" } else { "" }, value.unsigned_abs());
        let scale = self.scale() as u64;
        let text = format!("{sign}{}.{:03}", size / scale, size % scale);
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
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

    const fn or_none(self) -> Self {
        Self { optional: true, ..self }
    }

    /// Whether a stored value is allowed.
    pub fn contains(&self, value: i64) -> bool {
        (self.min..=self.max).contains(&value) || (self.optional && value == NONE)
    }
}

impl std::fmt::Display for Range {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (min, max) = (self.unit.decimal(self.min), self.unit.decimal(self.max));
        match self.unit {
            Unit::Flag => write!(out, "true or false")?,
            Unit::Count => write!(out, "a whole number from {min} to {max}")?,
            unit => write!(out, "from {min} to {max}{}", unit.suffix())?,
        }
        out.write_str(if self.optional { ", or \"none\"" } else { "" })
    }
}

/// One row of the table.
#[derive(Debug)]
#[non_exhaustive]
pub struct Rule {
    /// Its number in replays.
    pub tag: u16,
    /// Its name in rule files and keywords.
    pub key: &'static str,
    /// The values it may take.
    pub range: Range,
    /// One line about it.
    pub about: &'static str,
}

const FLAG: Range = Range::new(Unit::Flag, 0, 1);
const SHARE: Range = Range::new(Unit::Share, 0, 1000);
const RADIUS: Range = Range::new(Unit::Px, 1000, 128_000);
const SPEED: Range = Range::new(Unit::PxPerSecond, 0, 2_000_000);
const DELAY: Range = Range::new(Unit::Seconds, 0, 1_000_000);
/// At least one tick.
const PERIOD: Range = Range::new(Unit::Seconds, 16, 1_000_000);
const POINTS: Range = count(0, 1_000_000);

const fn count(min: i64, max: i64) -> Range {
    Range::new(Unit::Count, min, max)
}

macro_rules! rules {
    ($($tag:literal $key:ident: $range:expr, $classic:expr, $arcade:expr, $about:literal;)*) => {
        /// Every rule, in the order of rule files.
        pub const RULES: &[Rule] =
            &[$(Rule { tag: $tag, key: stringify!($key), range: $range, about: $about }),*];

        /// Each rule's stored value: thousandths of its unit, but whole for counts and flags.
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Values {
            $(#[doc = $about] pub $key: i64,)*
        }

        impl Values {
            pub(super) const CLASSIC: Self = Self { $($key: $classic),* };
            pub(super) const ARCADE: Self = Self { $($key: $arcade),* };

            /// Each rule with its value.
            pub fn iter(&self) -> impl Iterator<Item = (&'static Rule, i64)> {
                RULES.iter().zip([$(self.$key),*])
            }

            /// Each rule with its value, to change.
            pub fn iter_mut(&mut self) -> impl Iterator<Item = (&'static Rule, &mut i64)> {
                RULES.iter().zip([$(&mut self.$key),*])
            }
        }
    };
}

rules! {
//  tag, key: range, classic, arcade, about
    1 ships: count(0, 1000), 4, 3, "Ships at the start. With none, the game is over at once";
    2 extra_ship_every: count(1, 1_000_000_000).or_none(), 10_000, 10_000, "Points for each extra ship";
    3 ship_radius: RADIUS, 12_000, 10_000, "The ship's radius";
    4 ship_turn_rate: Range::new(Unit::DegreesPerSecond, 0, 3_600_000), 200_000, 260_000, "How fast the ship turns";
    5 ship_thrust: Range::new(Unit::PxPerSecondSquared, 0, 10_000_000), 120_000, 235_000, "The ship's acceleration";
    6 ship_top_speed: SPEED, 500_000, 492_000, "The ship's top speed";
    7 drag_half_life: Range::new(Unit::Seconds, 100, 1_000_000).or_none(), 1400, 2900, "Time in which a coasting ship's speed halves";
    8 ship_delay: DELAY, 3000, 3400, "Time before a lost ship may return";
    9 ship_wait_limit: DELAY, 60_000, 60_000, "Time from a loss after which the ship returns, safe or not";
    10 clear_space: Range::new(Unit::Px, 0, 256_000), 96_000, 96_000, "Room that a returning ship needs, and that newcomers leave it";
    11 hyperspace: FLAG, 1, 1, "Whether the ship can jump";
    12 hyperspace_recharge: PERIOD, 5000, 800, "Time between jumps";
    13 hyperspace_luck: count(0, 63), 44, 44, "A jump fails if a draw from 0 to 62 is at least this plus the rocks";
    14 gun: FLAG, 1, 1, "Whether the ship can fire";
    15 gun_cooldown: PERIOD, 167, 133, "Time between the ship's shots";
    16 ammo: count(0, 60_000).or_none(), NONE, NONE, "Shots that each new ship and each new wave bring";
    17 ship_shots: count(1, 16), 4, 4, "The ship's shots in flight at once";
    18 shot_radius: Range::new(Unit::Px, 500, 32_000), 2000, 2000, "A shot's radius";
    19 shot_speed: Range::new(Unit::PxPerSecond, 1000, 2_000_000), 200_000, 484_000, "A shot's speed. The ship's shots add the ship's velocity";
    20 shot_life: PERIOD, 3000, 1150, "How long a shot flies";
    21 own_shots_kill: FLAG, 1, 0, "Whether a shot can kill its firer";
    22 shots_collide: FLAG, 0, 0, "Whether the ship's and the saucer's shots end each other";
    23 ramming_scores: FLAG, 0, 1, "Whether hitting something with the ship earns its points";
    24 large_rock_radius: RADIUS, 64_000, 33_000, "A large rock's radius";
    25 medium_rock_radius: RADIUS, 32_000, 18_000, "A medium rock's radius";
    26 small_rock_radius: RADIUS, 16_000, 10_500, "A small rock's radius";
    27 large_rock_min_speed: SPEED, 100_000, 46_000, "The slowest large rock";
    28 large_rock_max_speed: SPEED, 100_000, 123_000, "The fastest large rock";
    29 medium_rock_min_speed: SPEED, 100_000, 46_000, "The slowest medium rock";
    30 medium_rock_max_speed: SPEED, 100_000, 238_000, "The fastest medium rock";
    31 small_rock_min_speed: SPEED, 100_000, 46_000, "The slowest small rock";
    32 small_rock_max_speed: SPEED, 100_000, 238_000, "The fastest small rock";
    33 large_rock_points: POINTS, 20, 20, "Points for a large rock";
    34 medium_rock_points: POINTS, 50, 50, "Points for a medium rock";
    35 small_rock_points: POINTS, 100, 100, "Points for a small rock";
    36 first_wave_rocks: count(1, 64), 4, 4, "Rocks in the first wave";
    37 more_rocks_per_wave: count(0, 64), 2, 2, "Rocks that each wave adds to the one before";
    38 max_wave_rocks: count(1, 64), 11, 11, "Waves stop growing at this many rocks";
    39 max_rocks: count(1, 64), 64, 26, "The most rocks at once. A split yields what fits";
    40 wave_delay: DELAY, 4000, 2100, "Time from the last rock to the next wave";
    41 last_wave: count(1, 60_000).or_none(), NONE, NONE, "Clearing this wave wins the game";
    42 saucer: FLAG, 1, 1, "Whether the saucer comes";
    43 saucer_away: PERIOD, 7000, 9000, "Time between the saucer's visits";
    44 saucer_stay: PERIOD, 7000, 8300, "The length of a visit";
    45 saucer_speed: SPEED, 150_000, 123_000, "The saucer's speed";
    46 saucer_course_interval: PERIOD, 1500, 2100, "Time between its changes of course";
    47 large_saucer_radius: RADIUS, 20_000, 18_000, "The large saucer's radius";
    48 small_saucer_radius: RADIUS, 10_000, 10_500, "The small saucer's radius";
    49 large_saucer_points: POINTS, 200, 200, "Points for the large saucer";
    50 small_saucer_points: POINTS, 1000, 1000, "Points for the small saucer";
    51 small_saucer_from: count(0, 1_000_000_000).or_none(), 3000, 10_000, "The score from which saucers are small";
    52 saucer_fire_interval: PERIOD, 500, 650, "Time between the saucer's shots";
    53 saucer_shots: count(0, 15), 2, 2, "The saucer's shots in flight at once";
    54 large_saucer_aimed: SHARE, 250, 0, "The share of the large saucer's shots that are aimed";
    55 small_saucer_aimed: SHARE, 1000, 1000, "The share of the small saucer's shots that are aimed";
    56 saucer_aim_error: Range::new(Unit::Degrees, 0, 90_000), 6000, 22_000, "An aimed shot strays by up to this, either way";
}

/// The rules for one size of rock.
#[derive(Clone, Copy)]
pub(super) struct RockValues {
    pub radius: i64,
    pub min_speed: i64,
    pub max_speed: i64,
    pub points: i64,
}

/// The rules for one size of saucer.
#[derive(Clone, Copy)]
pub(super) struct SaucerValues {
    /// A size that is off is not checked, so that its numbers cannot refuse older rules.
    pub is_on: bool,
    pub radius: i64,
    pub points: i64,
    pub aimed: i64,
}

impl Values {
    pub(super) fn of_rock(&self, size: RockSize) -> RockValues {
        match size {
            RockSize::Large => RockValues {
                radius: self.large_rock_radius,
                min_speed: self.large_rock_min_speed,
                max_speed: self.large_rock_max_speed,
                points: self.large_rock_points,
            },
            RockSize::Medium => RockValues {
                radius: self.medium_rock_radius,
                min_speed: self.medium_rock_min_speed,
                max_speed: self.medium_rock_max_speed,
                points: self.medium_rock_points,
            },
            RockSize::Small => RockValues {
                radius: self.small_rock_radius,
                min_speed: self.small_rock_min_speed,
                max_speed: self.small_rock_max_speed,
                points: self.small_rock_points,
            },
        }
    }

    pub(super) fn of_saucer(&self, size: SaucerSize) -> SaucerValues {
        match size {
            SaucerSize::Large => SaucerValues {
                is_on: self.saucer == 1,
                radius: self.large_saucer_radius,
                points: self.large_saucer_points,
                aimed: self.large_saucer_aimed,
            },
            SaucerSize::Small => SaucerValues {
                is_on: self.saucer == 1,
                radius: self.small_saucer_radius,
                points: self.small_saucer_points,
                aimed: self.small_saucer_aimed,
            },
        }
    }
}
