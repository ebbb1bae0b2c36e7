//! Every rule: its tag in replays, its name, type, range and value in each preset.
//!
//! Tags and preset values are frozen. A new rule takes a new tag, and its value in both presets
//! must give the game as it was without it, because a replay that lacks a tag gets `classic`'s.
//! `docs/architecture.md` has the steps.

use core::ops::RangeInclusive;

use super::InvalidRules;
use super::quantities::*;
use crate::game::MAX_PLAYERS;

/// What a rule is: one row of the table.
#[derive(Debug)]
pub struct RuleSpec {
    /// Its number in replays.
    pub tag: u16,
    /// Its name in rule files and keywords.
    pub key: &'static str,
    /// The stored values it may take.
    pub range: Range,
    /// One line about it.
    pub about: &'static str,
}

const FLAG: RangeInclusive<i64> = 0..=1;
const SHARE: RangeInclusive<i64> = 0..=1000;
const RADIUS: RangeInclusive<i64> = 1000..=128_000;
const SPEED: RangeInclusive<i64> = 0..=2_000_000;
const DELAY: RangeInclusive<i64> = 0..=1_000_000;
/// At least one tick.
const PERIOD: RangeInclusive<i64> = 16..=1_000_000;
const POINTS: RangeInclusive<i64> = 0..=1_000_000;

const fn range_of<T: Quantity>(stored: RangeInclusive<i64>) -> Range {
    Range { unit: T::UNIT, min: *stored.start(), max: *stored.end(), optional: T::IS_OPTIONAL }
}

macro_rules! rules {
    ($($tag:literal $key:ident: $type:ty, $range:expr, $classic:expr, $arcade:expr, $about:literal;)*) => {
        impl RuleSpec {
            /// Every rule, in the order of rule files.
            pub const ALL: &[Self] = &[$(
                Self { tag: $tag, key: stringify!($key), range: range_of::<$type>($range), about: $about }
            ),*];
        }

        /// Each rule's value, as users state it. [`Rules`](super::Rules) checks them.
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct RuleValues {
            $(#[doc = $about] pub $key: $type,)*
        }

        impl RuleValues {
            pub(super) fn classic() -> Self {
                Self { $($key: Quantity::from_stored($classic)),* }
            }

            pub(super) fn arcade() -> Self {
                Self { $($key: Quantity::from_stored($arcade)),* }
            }

            /// Each rule with its stored value.
            pub fn iter(&self) -> impl Iterator<Item = (&'static RuleSpec, i64)> + use<> {
                RuleSpec::ALL.iter().zip([$(self.$key.stored()),*])
            }

            /// Gives a rule a stored value, if that is within its range.
            pub fn set(&mut self, rule: &RuleSpec, stored: i64) -> Result<(), InvalidRules> {
                rule.range.require(rule.key, stored)?;
                $(if rule.tag == $tag {
                    self.$key = Quantity::from_stored(stored);
                })*
                Ok(())
            }

            /// A bit at the tag of each rule that differs from `classic`'s.
            pub(crate) fn changed_tags(&self) -> u128 {
                $((u128::from(self.$key.stored() != $classic) << $tag))|*
            }
        }
    };
}

rules! {
//  tag, key: type, stored range, classic, arcade, about
    1 ships: u32, 0..=1000, 4, 3, "Ships at the start. With none, the game is over at once";
    2 extra_ship_every: Option<u32>, 1..=1_000_000_000, 10_000, 10_000, "Points for each extra ship";
    3 ship_radius: MilliPx, RADIUS, 12_000, 10_000, "The ship's radius";
    4 ship_turn_rate: MillidegreesPerSecond, 0..=3_600_000, 200_000, 260_000, "How fast the ship turns";
    5 ship_thrust: MilliPxPerSecondSquared, 0..=10_000_000, 120_000, 235_000, "The ship's acceleration";
    6 ship_top_speed: MilliPxPerSecond, SPEED, 500_000, 492_000, "The ship's top speed";
    7 drag_half_life: Option<Milliseconds>, 100..=1_000_000, 1400, 2900, "Time in which a coasting ship's speed halves";
    8 ship_delay: Milliseconds, DELAY, 3000, 3400, "Time before a lost ship may return";
    9 ship_wait_limit: Milliseconds, DELAY, 60_000, 60_000, "Time from a loss after which the ship returns, safe or not";
    10 clear_space: MilliPx, 0..=256_000, 96_000, 96_000, "Room that a returning ship needs, and that newcomers leave it";
    11 hyperspace: bool, FLAG, 1, 1, "Whether the ship can jump";
    12 hyperspace_recharge: Milliseconds, PERIOD, 5000, 800, "Time between jumps";
    13 hyperspace_luck: u32, 0..=63, 44, 44, "A jump fails if a draw from 0 to 62 is at least this plus the rocks";
    14 gun: bool, FLAG, 1, 1, "Whether the ship can fire";
    15 gun_cooldown: Milliseconds, PERIOD, 167, 133, "Time between the ship's shots";
    16 ammo: Option<u32>, 0..=60_000, NONE, NONE, "Shots that each new ship and each new wave bring";
    17 ship_shots: u32, 1..=16, 4, 4, "The ship's shots in flight at once";
    18 shot_radius: MilliPx, 500..=32_000, 2000, 2000, "A shot's radius";
    19 shot_speed: MilliPxPerSecond, 1000..=2_000_000, 200_000, 484_000, "A shot's speed. The ship's shots add the ship's velocity";
    20 shot_life: Milliseconds, PERIOD, 3000, 1150, "How long a shot flies";
    21 own_shots_kill: bool, FLAG, 1, 0, "Whether a shot can kill its firer";
    22 shots_collide: bool, FLAG, 0, 0, "Whether the ship's and the saucer's shots end each other";
    23 ramming_scores: bool, FLAG, 0, 1, "Whether hitting something with the ship earns its points";
    24 large_rock_radius: MilliPx, RADIUS, 64_000, 33_000, "A large rock's radius";
    25 medium_rock_radius: MilliPx, RADIUS, 32_000, 18_000, "A medium rock's radius";
    26 small_rock_radius: MilliPx, RADIUS, 16_000, 10_500, "A small rock's radius";
    27 large_rock_min_speed: MilliPxPerSecond, SPEED, 100_000, 46_000, "The slowest large rock";
    28 large_rock_max_speed: MilliPxPerSecond, SPEED, 100_000, 123_000, "The fastest large rock";
    29 medium_rock_min_speed: MilliPxPerSecond, SPEED, 100_000, 46_000, "The slowest medium rock";
    30 medium_rock_max_speed: MilliPxPerSecond, SPEED, 100_000, 238_000, "The fastest medium rock";
    31 small_rock_min_speed: MilliPxPerSecond, SPEED, 100_000, 46_000, "The slowest small rock";
    32 small_rock_max_speed: MilliPxPerSecond, SPEED, 100_000, 238_000, "The fastest small rock";
    33 large_rock_points: u32, POINTS, 20, 20, "Points for a large rock";
    34 medium_rock_points: u32, POINTS, 50, 50, "Points for a medium rock";
    35 small_rock_points: u32, POINTS, 100, 100, "Points for a small rock";
    36 first_wave_rocks: u32, 1..=64, 4, 4, "Rocks in the first wave";
    37 more_rocks_per_wave: u32, 0..=64, 2, 2, "Rocks that each wave adds to the one before";
    38 max_wave_rocks: u32, 1..=64, 11, 11, "Waves stop growing at this many rocks";
    39 max_rocks: u32, 1..=64, 64, 26, "The most rocks at once. A split yields what fits";
    40 wave_delay: Milliseconds, DELAY, 4000, 2100, "Time from the last rock to the next wave";
    41 last_wave: Option<u32>, 1..=60_000, NONE, NONE, "Clearing this wave wins the game";
    42 saucer: bool, FLAG, 1, 1, "Whether the saucer comes";
    43 saucer_away: Milliseconds, PERIOD, 7000, 9000, "Time between the saucer's visits";
    44 saucer_stay: Milliseconds, PERIOD, 7000, 8300, "The length of a visit";
    45 saucer_speed: MilliPxPerSecond, SPEED, 150_000, 123_000, "The saucer's speed";
    46 saucer_course_interval: Milliseconds, PERIOD, 1500, 2100, "Time between its changes of course";
    47 large_saucer_radius: MilliPx, RADIUS, 20_000, 18_000, "The large saucer's radius";
    48 small_saucer_radius: MilliPx, RADIUS, 10_000, 10_500, "The small saucer's radius";
    49 large_saucer_points: u32, POINTS, 200, 200, "Points for the large saucer";
    50 small_saucer_points: u32, POINTS, 1000, 1000, "Points for the small saucer";
    51 small_saucer_from: Option<u32>, 0..=1_000_000_000, 3000, 10_000, "The score from which saucers are small";
    52 saucer_fire_interval: Milliseconds, PERIOD, 500, 650, "Time between the saucer's shots";
    53 saucer_shots: u32, 0..=15, 2, 2, "The saucer's shots in flight at once";
    54 large_saucer_aimed: Thousandths, SHARE, 250, 0, "The share of the large saucer's shots that are aimed";
    55 small_saucer_aimed: Thousandths, SHARE, 1000, 1000, "The share of the small saucer's shots that are aimed";
    56 saucer_aim_error: Millidegrees, 0..=90_000, 6000, 22_000, "An aimed shot strays by up to this, either way";
    57 players: u32, 1..=MAX_PLAYERS as i64, 1, 1, "Players, each with ships, a score and shots of its own";
    58 teams: Option<u32>, 1..=MAX_PLAYERS as i64, NONE, NONE, "Equal teams: player i is in team i mod this. With none, each is a team";
    59 shots_kill_opponents: bool, FLAG, 1, 1, "Whether a ship's shots destroy other teams' ships";
    60 shots_kill_teammates: bool, FLAG, 0, 0, "Whether a ship's shots destroy its team-mates' ships";
    61 hulls_kill_opponents: bool, FLAG, 0, 0, "Whether ships of different teams destroy each other on touching";
    62 hulls_kill_teammates: bool, FLAG, 0, 0, "Whether ships of one team destroy each other on touching";
    63 ship_points: u32, POINTS, 500, 500, "Points for another team's ship";
    64 shield_time: Milliseconds, DELAY, 2000, 2000, "With several players, how long nothing touches a ship that has returned, unless it fires";
    65 last_team_wins: bool, FLAG, 1, 1, "Whether teams are ranked by ships before score, and the last with any wins at once";
    66 time_limit: Option<Milliseconds>, PERIOD, NONE, NONE, "When the game ends, and the leading team wins";
    67 waves_revive: bool, FLAG, 0, 0, "Whether each new wave gives a ship to every player who has none left";
    68 shots_outlive_ship: bool, FLAG, 1, 1, "Whether a player's shots in flight go on when its ship is lost";
}
