//! The rules in the engine's own units.

use super::table::{NONE, Values};
use crate::game::units::{FINE_BITS, TICKS_PER_SECOND, UNITS_PER_PX, divide_rounded};
use crate::game::{RockSize, SaucerSize};

/// The value of [`Numbers::drag_kept`] that keeps all of the ship's speed.
pub const DRAG_SCALE: u32 = 1 << 24;

const TICK_RATE: i64 = TICKS_PER_SECOND as i64;
const TURN: i64 = 1 << 16;

/// The rules as a game carries them: lengths in 1/64 px, times in ticks, angles in 1/65,536 turn.
///
/// Each field is the rule of that name in [`Values`]. Arrays have an item for each [`RockSize`]
/// or [`SaucerSize`], in its order.
// In C order, with what every tick reads first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
#[repr(C)]
pub struct Numbers {
    /// In the ship's fine units, as is its top speed.
    pub ship_thrust: u32,
    pub ship_top_speed: u32,
    /// The part of a coasting ship's speed that a tick leaves, out of [`DRAG_SCALE`].
    pub drag_kept: u32,
    pub ship_turn_rate: u16,
    pub ship_radius: u16,
    pub shot_radius: u16,
    pub saucer_speed: u16,
    pub gun_cooldown: u16,
    pub hyperspace_recharge: u16,
    pub ship_delay: u16,
    pub wave_delay: u16,
    pub saucer_away: u16,
    pub saucer_stay: u16,
    pub ammo: Option<u16>,
    pub ship_shots: u8,
    pub saucer_shots: u8,
    pub shots_collide: bool,
    pub own_shots_kill: bool,
    pub ships: u16,
    pub ship_wait_limit: u16,
    pub clear_space: u16,
    pub shot_speed: u16,
    pub shot_life: u16,
    pub saucer_course_interval: u16,
    pub saucer_fire_interval: u16,
    pub saucer_aim_error: u16,
    pub saucer_radius: [u16; SaucerSize::ALL.len()],
    /// In thousandths.
    pub saucer_aimed: [u16; SaucerSize::ALL.len()],
    pub rock_radius: [u16; RockSize::ALL.len()],
    /// The slowest and the fastest.
    pub rock_speed: [[u16; 2]; RockSize::ALL.len()],
    pub last_wave: Option<u16>,
    pub first_wave_rocks: u8,
    pub more_rocks_per_wave: u8,
    pub max_wave_rocks: u8,
    pub max_rocks: u8,
    pub hyperspace_luck: u8,
    pub hyperspace: bool,
    pub gun: bool,
    pub saucer: bool,
    pub ramming_scores: bool,
    pub rock_points: [u32; RockSize::ALL.len()],
    pub saucer_points: [u32; SaucerSize::ALL.len()],
    pub extra_ship_every: Option<u32>,
    pub small_saucer_from: Option<u32>,
}

pub(super) fn length(milli_px: i64) -> i64 {
    divide_rounded(milli_px * i64::from(UNITS_PER_PX), 1000)
}

pub(super) fn speed(milli_px_per_second: i64) -> i64 {
    divide_rounded(milli_px_per_second * i64::from(UNITS_PER_PX), 1000 * TICK_RATE)
}

pub(super) fn angle(milli_degrees: i64) -> i64 {
    divide_rounded(milli_degrees * TURN, 360_000)
}

fn ticks(milliseconds: i64) -> u16 {
    divide_rounded(milliseconds * TICK_RATE, 1000) as u16
}

/// 2^(-1 / half-life), as (1 - x/2) / (1 + x/2) with x = ln 2 / half-life.
fn drag_kept(half_life_ticks: u16) -> u32 {
    const LN_2: i64 = 11_629_080;
    let scale = i64::from(DRAG_SCALE);
    let twice = 2 * i64::from(half_life_ticks) * scale;
    (scale - divide_rounded(2 * LN_2 * scale, twice + LN_2)) as u32
}

impl Numbers {
    /// Converts values that are each within their range.
    pub(super) fn new(values: &Values) -> Self {
        let optional = |value: i64| (value != NONE).then_some(value);
        let length = |value| length(value) as u16;
        let speed = |value| speed(value) as u16;
        let fine = |value: i64| (value * i64::from(UNITS_PER_PX)) << FINE_BITS;
        let rocks = RockSize::ALL.map(|size| values.of_rock(size));
        let saucers = SaucerSize::ALL.map(|size| values.of_saucer(size));
        Self {
            ship_thrust: divide_rounded(fine(values.ship_thrust), 1000 * TICK_RATE.pow(2)) as u32,
            ship_top_speed: divide_rounded(fine(values.ship_top_speed), 1000 * TICK_RATE) as u32,
            drag_kept: optional(values.drag_half_life).map(ticks).map_or(DRAG_SCALE, drag_kept),
            ship_turn_rate: divide_rounded(values.ship_turn_rate * TURN, 360_000 * TICK_RATE)
                as u16,
            ship_radius: length(values.ship_radius),
            shot_radius: length(values.shot_radius),
            saucer_speed: speed(values.saucer_speed),
            gun_cooldown: ticks(values.gun_cooldown),
            hyperspace_recharge: ticks(values.hyperspace_recharge),
            ship_delay: ticks(values.ship_delay),
            wave_delay: ticks(values.wave_delay),
            saucer_away: ticks(values.saucer_away),
            saucer_stay: ticks(values.saucer_stay),
            ammo: optional(values.ammo).map(|shots| shots as u16),
            ship_shots: values.ship_shots as u8,
            saucer_shots: if values.saucer == 1 { values.saucer_shots as u8 } else { 0 },
            shots_collide: values.shots_collide == 1,
            own_shots_kill: values.own_shots_kill == 1,
            ships: values.ships as u16,
            ship_wait_limit: ticks(values.ship_wait_limit),
            clear_space: length(values.clear_space),
            shot_speed: speed(values.shot_speed),
            shot_life: ticks(values.shot_life),
            saucer_course_interval: ticks(values.saucer_course_interval),
            saucer_fire_interval: ticks(values.saucer_fire_interval),
            saucer_aim_error: angle(values.saucer_aim_error) as u16,
            saucer_radius: saucers.map(|saucer| length(saucer.radius)),
            saucer_aimed: saucers.map(|saucer| saucer.aimed as u16),
            rock_radius: rocks.map(|rock| length(rock.radius)),
            rock_speed: rocks.map(|rock| [rock.min_speed, rock.max_speed].map(speed)),
            last_wave: optional(values.last_wave).map(|wave| wave as u16),
            first_wave_rocks: values.first_wave_rocks as u8,
            more_rocks_per_wave: values.more_rocks_per_wave as u8,
            max_wave_rocks: values.max_wave_rocks as u8,
            max_rocks: values.max_rocks as u8,
            hyperspace_luck: values.hyperspace_luck as u8,
            hyperspace: values.hyperspace == 1,
            gun: values.gun == 1,
            saucer: values.saucer == 1,
            ramming_scores: values.ramming_scores == 1,
            rock_points: rocks.map(|rock| rock.points as u32),
            saucer_points: saucers.map(|saucer| saucer.points as u32),
            extra_ship_every: optional(values.extra_ship_every).map(|points| points as u32),
            small_saucer_from: optional(values.small_saucer_from).map(|points| points as u32),
        }
    }

    /// The rocks that a wave brings. A first wave above `max_wave_rocks` keeps its size.
    pub fn rocks_in_wave(&self, wave: u32) -> u8 {
        let growth = wave.saturating_sub(1).saturating_mul(self.more_rocks_per_wave.into());
        let most = self.max_wave_rocks.max(self.first_wave_rocks).min(self.max_rocks);
        growth.saturating_add(self.first_wave_rocks.into()).min(most.into()) as u8
    }
}
