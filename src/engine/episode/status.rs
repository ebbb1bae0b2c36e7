//! The ship's point of view, and the status row of the `"state"` observation.

use core::hint::select_unpredictable;

use super::layout::state::STATUS;
use crate::game::units::{DIRECTION_SCALE, TICKS_PER_SECOND, UNITS_PER_PX};
use crate::game::{Angle, FineAxis, Game, Player, Position, Ship, Timer, Vector};

/// Nearness is one half at this distance, and a radius of this is 1.
pub const LENGTH_SCALE: i32 = 128 * UNITS_PER_PX;
/// A speed of 511.875 px/s is 1.
pub const SPEED_SCALE: i32 = 512 * UNITS_PER_PX / TICKS_PER_SECOND as i32;
pub const MOST_LIVES_SHOWN: u32 = 10;
const MOST_ROCKS_SHOWN: i32 = 64;

/// The ship, or without one the centre of the field.
#[derive(Clone, Copy, Default)]
pub struct Eye {
    pub position: Position,
    pub velocity: Vector,
    pub facing: Vector,
}

impl Eye {
    #[inline(always)]
    pub fn of(player: &Player) -> Self {
        const CENTRE: FineAxis = FineAxis { position: 1 << 31, velocity: 0 };
        const STAND_IN: &Ship = &Ship { id: 0, axes: [CENTRE; 2], heading: Angle::UP, radius: 0 };
        // Whether each of many games has a ship cannot be predicted.
        let ship = player.ship.as_ref();
        let ship = select_unpredictable(ship.is_some(), ship, Some(STAND_IN)).unwrap_or(STAND_IN);
        Self {
            position: ship.position(),
            velocity: ship.velocity(),
            facing: ship.heading.direction(),
        }
    }
}

/// Each value of the status row, as a numerator and a denominator.
#[inline(always)]
pub fn fractions(
    game: &Game,
    player: usize,
    eye: Eye,
    ships_shots: usize,
) -> [(i32, i32); STATUS.end] {
    let (params, timers, now) = (game.params(), game.timers_of(player), game.tick());
    let player = game.player_at(player);
    let wait = |timer: Timer, delay: u16| (timer.ticks_to_wait(now).into(), delay.into());
    let along = |product: i64, scale: i32| (product as i32, scale * DIRECTION_SCALE);
    let free_shots = i32::from(params.ship_shots) - ships_shots as i32;
    let can_fire = timers.gun.is_due(now + 1) & player.is_gun_loaded(ships_shots, params);
    let saucer_delay =
        select_unpredictable(game.saucer().is_some(), params.saucer_stay, params.saucer_away);
    let centre = Position::CENTRE - eye.position;
    [
        (player.ship.is_some().into(), 1),
        along(eye.facing.dot(eye.velocity), SPEED_SCALE),
        along(eye.facing.cross(eye.velocity), SPEED_SCALE),
        along(eye.facing.dot(centre), 8 * LENGTH_SCALE),
        along(eye.facing.cross(centre), 8 * LENGTH_SCALE),
        (can_fire.into(), 1),
        (free_shots, params.ship_shots.into()),
        (player.ammo.unwrap_or(1).into(), params.ammo.unwrap_or(1).into()),
        wait(timers.gun, params.gun_cooldown),
        wait(timers.hyperspace, params.hyperspace_recharge),
        wait(timers.ship, params.ship_delay),
        wait(timers.wave, params.wave_delay),
        wait(timers.saucer, saucer_delay),
        wait(timers.saucer_gun, params.saucer_fire_interval),
        (game.rocks().len() as i32, MOST_ROCKS_SHOWN),
        (player.lives.min(MOST_LIVES_SHOWN) as i32, MOST_LIVES_SHOWN as i32),
    ]
}
