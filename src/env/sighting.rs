//! The whole numbers that a `"state"` observation is made from.

use std::hint::select_unpredictable;

use crate::game::lanes::LANES;
use crate::game::units::{DIRECTION_SCALE, TICKS_PER_SECOND, UNITS_PER_PX};
use crate::game::{Angle, Body, Game, MAX_ROCKS, Owner, Position, Timer, Vector};

/// The saucer, three of its shots and four of the ship's.
pub const OTHERS: usize = 8;
/// Nearness is one half at this distance, and a radius of this is 1.
pub const LENGTH_SCALE: i32 = 128 * UNITS_PER_PX;
/// A speed of 512 px/s is 1.
pub const SPEED_SCALE: i32 = 512 * UNITS_PER_PX / TICKS_PER_SECOND as i32;
const MOST_LIVES_SHOWN: u32 = 10;

/// The ship, or where it will emerge.
#[derive(Clone, Copy)]
pub struct Eye {
    pub position: Position,
    pub velocity: Vector,
    pub facing: Vector,
}

#[repr(C, align(64))]
pub struct Sighting {
    /// Each value of the status row is a part of a whole.
    pub parts: [i32; LANES],
    pub wholes: [i32; LANES],
    pub eye: Eye,
    pub saucer: Body,
    /// For each of the [`OTHERS`] after the saucer, its index among the shots.
    pub shots: [u8; OTHERS],
    /// A bit for each of the [`OTHERS`].
    pub others_present: u32,
    /// The radius that stands for one tick of a shot's life, times 2¹⁶.
    pub length_per_tick: i32,
}

impl Sighting {
    #[inline(always)]
    pub fn of(game: &Game) -> Self {
        let eye = match game.ship() {
            Some(ship) => Eye {
                position: ship.position(),
                velocity: ship.velocity(),
                facing: ship.heading.direction(),
            },
            None => Eye {
                position: Position::CENTRE,
                velocity: Vector::default(),
                facing: Angle::UP.direction(),
            },
        };
        let status = status(game, eye);
        let (saucers, mut shots) = (u32::from(game.shots.saucers), [0; OTHERS]);
        first_set_bits(saucers, &mut shots[1..4]);
        first_set_bits(!saucers, &mut shots[4..]);
        let [theirs, ours] = [Owner::Saucer, Owner::Ship].map(|owner| game.shots.count(owner));
        Self {
            parts: status.map(|(part, _)| part),
            wholes: status.map(|(_, whole)| whole),
            eye,
            saucer: game.saucer().unwrap_or_default().body,
            shots,
            others_present: u32::from(game.saucer().is_some())
                | ((2 << theirs) - 2) & 0b1110
                | ((16 << ours) - 16) & 0b1111_0000,
            length_per_tick: (LENGTH_SCALE << 16) / i32::from(game.numbers().shot_life),
        }
    }
}

#[inline(always)]
fn status(game: &Game, eye: Eye) -> [(i32, i32); LANES] {
    let (numbers, timers, now) = (game.numbers(), game.timers(), game.tick());
    let wait = |timer: Timer, delay: u16| (timer.ticks_to_wait(now).into(), delay.into());
    let along = |product: i64, scale: i32| (product as i32, scale * DIRECTION_SCALE);
    let free_shots = numbers.ship_shots - game.shots.count(Owner::Ship);
    let can_fire = timers.gun.is_due(now + 1) & game.is_gun_loaded();
    let saucer_delay =
        select_unpredictable(game.saucer().is_some(), numbers.saucer_stay, numbers.saucer_away);
    let centre = Position::CENTRE - eye.position;
    [
        (game.ship().is_some().into(), 1),
        along(eye.facing.dot(eye.velocity), SPEED_SCALE),
        along(eye.facing.cross(eye.velocity), SPEED_SCALE),
        along(eye.facing.dot(centre), 8 * LENGTH_SCALE),
        along(eye.facing.cross(centre), 8 * LENGTH_SCALE),
        (can_fire.into(), 1),
        (free_shots.into(), numbers.ship_shots.into()),
        (game.ammo().unwrap_or(1).into(), numbers.ammo.unwrap_or(1).into()),
        wait(timers.gun, numbers.gun_cooldown),
        wait(timers.hyperspace, numbers.hyperspace_recharge),
        wait(timers.ship, numbers.ship_delay),
        wait(timers.wave, numbers.wave_delay),
        wait(timers.saucer, saucer_delay),
        wait(timers.saucer_gun, numbers.saucer_fire_interval),
        (game.rocks.len() as i32, MAX_ROCKS as i32),
        (game.lives().min(MOST_LIVES_SHOWN) as i32, MOST_LIVES_SHOWN as i32),
    ]
}

/// Fills `indices` with those of the lowest set bits.
#[inline(always)]
fn first_set_bits(mut bits: u32, indices: &mut [u8]) {
    for index in indices {
        *index = bits.trailing_zeros() as u8;
        bits &= bits.wrapping_sub(1);
    }
}
