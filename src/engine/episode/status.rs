//! The ship's point of view, and the status row of the `"state"` observation.

use core::hint::{black_box, select_unpredictable};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i16x32, i32x16};

use super::layout::state::STATUS;
use crate::fast::lanes::{self, ship_or_stand_in};
use crate::game::units::{DIRECTION_SCALE, TICKS_PER_SECOND, UNITS_PER_PX};
use crate::game::{Game, Player, Position, Timer, Vector};

/// Nearness is one half at this distance, and a radius of this is 1.
pub const LENGTH_SCALE: i32 = 128 * UNITS_PER_PX;
/// A speed of 511.875 px/s is 1.
pub const SPEED_SCALE: i32 = 512 * UNITS_PER_PX / TICKS_PER_SECOND as i32;
pub const MOST_LIVES_SHOWN: u32 = 10;
const MOST_ROCKS_SHOWN: i32 = 64;

/// Where a player looks from.
#[derive(Clone, Copy, Default)]
pub struct Eye {
    pub position: Position,
    pub velocity: Vector,
    pub facing: Vector,
}

impl Eye {
    #[inline(always)]
    pub fn of(player: &Player) -> Self {
        let ship = ship_or_stand_in(player);
        Self {
            position: ship.position(),
            velocity: ship.velocity(),
            facing: ship.heading.direction(),
        }
    }
}

/// For each lane, the [`Eye`] that it is seen from.
#[derive(Clone, Copy)]
pub(super) struct Eyes<S: Simd> {
    pub positions: i16x32<S>,
    pub velocities: i16x32<S>,
    /// Of the facing.
    pub cos: f32x16<S>,
    pub sin: f32x16<S>,
}

impl<S: Simd> Eyes<S> {
    #[inline(always)]
    pub fn of(simd: S, eye: &Eye) -> Self {
        let part = |part: i16| f32::from(part) * (1.0 / DIRECTION_SCALE as f32);
        Self {
            positions: lanes::splat(simd, &eye.position),
            velocities: lanes::splat(simd, &eye.velocity),
            cos: f32x16::splat(simd, part(eye.facing.x)),
            sin: f32x16::splat(simd, part(eye.facing.y)),
        }
    }
}

/// The numerators and the denominators of a player's status row.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Status {
    numerators: [i32; STATUS.end],
    denominators: [i32; STATUS.end],
}

impl Status {
    /// For a player who has `shots` in flight.
    #[inline(always)]
    pub fn set(&mut self, game: &Game, player: usize, eye: Eye, shots: usize) {
        for (index, &fraction) in fractions(game, player, eye, shots).iter().enumerate() {
            (self.numerators[index], self.denominators[index]) = fraction;
        }
        // Stores are cheaper than the lane-by-lane inserts that the compiler would choose.
        black_box(self);
    }

    #[inline(always)]
    pub fn write<S: Simd>(&self, simd: S, out: &mut [u8]) {
        let denominators = i32x16::load_array_ref(simd, &self.denominators).max(1);
        let numerators = i32x16::load_array_ref(simd, &self.numerators);
        let numerators = numerators.min(denominators).max(-denominators);
        let row = numerators.to_float::<f32x16<S>>() / denominators.to_float::<f32x16<S>>();
        row.to_bytes().store_slice(&mut out[..4 * STATUS.end]);
    }
}

/// Each value of the status row, as a numerator and a denominator.
#[inline(always)]
fn fractions(game: &Game, player: usize, eye: Eye, ships_shots: usize) -> [(i32, i32); STATUS.end] {
    let (params, timers, now) = (game.params(), game.timers_of(player), game.tick());
    let player = game.player_at(player);
    let wait = |timer: Timer, delay: u16| (timer.ticks_to_wait(now).into(), delay.into());
    let along = |product: i64, scale: i32| (product as i32, scale * DIRECTION_SCALE);
    let free_shots = i32::from(params.ship_shots) - ships_shots as i32;
    let can_fire = timers.gun.is_due(now + 1) & player.is_gun_loaded(ships_shots, params);
    let saucer_delay =
        select_unpredictable(game.saucer.is_some(), params.saucer_stay, params.saucer_away);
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
