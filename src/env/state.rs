//! The `"state"` observation: the world as the ship sees it.
//!
//! Objects are given by bearing and nearness, and their velocities along and across the line of
//! sight. In those terms "am I leading it rightly?" and "will it hit me?" are close to linear.
//!
//! Only operations that IEEE 754 rounds exactly are used, and none is fused, so the bytes are the
//! same on every processor.

use std::hint::select_unpredictable;

use fearless_simd::{dispatch, f32x16, i16x32, i32x16, mask32x16, prelude::*};

use super::nearest::nearest;
use crate::game::lanes::{Circles, LANES, Pair};
use crate::game::units::{DIRECTION_SCALE, TICKS_PER_SECOND, UNITS_PER_PX};
use crate::game::{Angle, Game, MAX_ROCKS, Owner, Position, Timer, Vector};

const FEATURES: usize = 6;
/// The saucer, three of its shots and four of the ship's.
const OTHERS: usize = 8;
/// Floats in a `"state"` observation.
pub const STATE_LEN: usize = LANES + FEATURES * (OTHERS + LANES);

/// Nearness is one half at this distance, and a radius of this is 1.
const LENGTH_SCALE: i32 = 128 * UNITS_PER_PX;
/// A speed of 512 px/s is 1.
const SPEED_SCALE: i32 = 512 * UNITS_PER_PX / TICKS_PER_SECOND as i32;
const MOST_LIVES_SHOWN: u16 = 10;

/// The ship, or where it will emerge.
#[derive(Clone, Copy)]
struct Eye {
    position: Position,
    velocity: Vector,
    facing: Vector,
}

#[inline(never)]
pub(super) fn write(game: &Game, out: &mut [u8]) {
    dispatch!(crate::simd::level(), simd => write_with(simd, game, out));
}

#[inline(always)]
fn write_with<S: Simd>(simd: S, game: &Game, out: &mut [u8]) {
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
    let (status_out, out) = out[..4 * STATE_LEN].split_at_mut(4 * LANES);
    let (others_out, rocks_out) = out.split_at_mut(4 * FEATURES * OTHERS);
    let rocks = nearest(simd, &game.rocks, game.tick(), eye.position);
    for (value, out) in status(game, eye).into_iter().zip(status_out.as_chunks_mut().0) {
        *out = value.to_ne_bytes();
    }
    for (row, out) in
        features(others(simd, game), eye).into_iter().zip(others_out.chunks_exact_mut(4 * OTHERS))
    {
        row.split().0.to_bytes().store_slice(out);
    }
    for (row, out) in features(rocks, eye).into_iter().zip(rocks_out.chunks_exact_mut(4 * LANES)) {
        row.to_bytes().store_slice(out);
    }
}

#[inline(always)]
fn status(game: &Game, eye: Eye) -> [f32; LANES] {
    let (numbers, timers, now) = (game.numbers(), game.timers(), game.tick());
    let share = |part: u16, whole: u16| f32::from(part) / f32::from(whole.max(1));
    let wait = |timer: Timer, delay: u16| share(timer.ticks_left(now).unwrap_or(0), delay);
    let scaled = |product: i64, scale: i32| {
        let limit = scale * DIRECTION_SCALE;
        (product as i32).clamp(-limit, limit) as f32 / limit as f32
    };
    let free_shots = numbers.ship_shots - game.shots.count(Owner::Ship);
    let can_fire = timers.gun.is_due(now + 1) & (free_shots > 0) & (game.ammo() != Some(0));
    let saucer_delay =
        select_unpredictable(game.saucer().is_some(), numbers.saucer_stay, numbers.saucer_away);
    let centre = Position::CENTRE - eye.position;
    [
        game.ship().is_some().into(),
        scaled(eye.facing.dot(eye.velocity), SPEED_SCALE),
        scaled(eye.facing.cross(eye.velocity), SPEED_SCALE),
        scaled(eye.facing.dot(centre), 8 * LENGTH_SCALE),
        scaled(eye.facing.cross(centre), 8 * LENGTH_SCALE),
        can_fire.into(),
        share(free_shots.into(), numbers.ship_shots.into()),
        share(game.ammo().unwrap_or(1), numbers.ammo.unwrap_or(1)),
        wait(timers.gun, numbers.gun_cooldown),
        wait(timers.hyperspace, numbers.hyperspace_recharge),
        wait(timers.ship, numbers.ship_delay),
        wait(timers.wave, numbers.wave_delay),
        wait(timers.saucer, saucer_delay),
        wait(timers.saucer_gun, numbers.saucer_fire_interval),
        share(game.rocks.len() as u16, MAX_ROCKS as u16),
        share(game.lives().min(MOST_LIVES_SHOWN.into()) as u16, MOST_LIVES_SHOWN),
    ]
}

/// The saucer, then its shots and the ship's, oldest first. A shot's radius is its life left.
#[inline(always)]
fn others<S: Simd>(simd: S, game: &Game) -> Circles<S> {
    let (swarm, now) = (&game.shots.swarm, game.tick());
    let mut shots = swarm.circles(simd, 0, now);
    let ticks_left = i32x16::from_fn(simd, |lane| swarm.tag(lane).wrapping_sub(now as u16).into());
    let per_tick = (LENGTH_SCALE << 16) / i32::from(game.numbers().shot_life);
    shots.radii = (ticks_left * per_tick) >> 16;

    let saucers = u64::from(game.shots.saucers);
    let [theirs, ours] = [Owner::Saucer, Owner::Ship].map(|owner| game.shots.count(owner));
    let order = first_lanes::<3>(saucers) << 8 | first_lanes::<4>(!saucers) << 32;
    let mut others =
        shots.picked(i32x16::from_fn(simd, |lane| i32::from((order >> (lane % OTHERS * 8)) as u8)));
    others.live = u64::from(game.saucer().is_some())
        | ((1 << theirs.min(3)) - 1) << 1
        | ((1 << ours.min(4)) - 1) << 4;
    others.set_first(game.saucer().unwrap_or_default().body);
    others
}

/// The indices of the lowest `N` set bits, a byte each.
#[inline(always)]
fn first_lanes<const N: usize>(mut bits: u64) -> u64 {
    (0..N).fold(0, |lanes, place| {
        let lane = u64::from(bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        lanes | lane << (8 * place)
    })
}

/// The x and y of each pair.
#[inline(always)]
fn floats<S: Simd>(pairs: i16x32<S>) -> (f32x16<S>, f32x16<S>) {
    let pairs: i32x16<S> = pairs.bitcast();
    (((pairs << 16) >> 16).to_float(), (pairs >> 16).to_float())
}

/// Cosine and sine of the bearing, nearness, closing speed, sideways speed, and size.
#[inline(always)]
fn features<S: Simd>(objects: Circles<S>, eye: Eye) -> [f32x16<S>; FEATURES] {
    let simd = objects.radii.token();
    let (x, y) = floats(objects.positions - eye.position.in_lanes(simd));
    let (vx, vy) = floats(objects.velocities - eye.velocity.in_lanes(simd));
    let (cos, sin) = floats(eye.facing.in_lanes(simd));
    let (cos, sin) = (cos * (1.0 / DIRECTION_SCALE as f32), sin * (1.0 / DIRECTION_SCALE as f32));

    let distance = (x * x + y * y).sqrt().max(1.0);
    let (per_distance, per_speed) = (distance.recip(), 1.0 / SPEED_SCALE as f32);
    let length_scale = f32x16::splat(simd, LENGTH_SCALE as f32);
    let mut rows = [
        ((x * cos + y * sin) * per_distance).clamp(-1.0, 1.0),
        ((y * cos - x * sin) * per_distance).clamp(-1.0, 1.0),
        length_scale / (length_scale + distance),
        ((vx * x + vy * y) * -per_speed * per_distance).clamp(-1.0, 1.0),
        ((vy * x - vx * y) * per_speed * per_distance).clamp(-1.0, 1.0),
        objects.radii.to_float::<f32x16<S>>() * (1.0 / LENGTH_SCALE as f32),
    ];
    let is_live = mask32x16::from_bitmask(simd, objects.live);
    for row in &mut rows {
        *row = is_live.select(*row, f32x16::splat(simd, 0.0));
    }
    rows
}
