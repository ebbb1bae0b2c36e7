//! The `"state"` observation: the world as the ship sees it.
//!
//! Objects are given by bearing and nearness, and their velocities along and across the line of
//! sight. In those terms "am I leading it rightly?" and "will it hit me?" are close to linear.
//!
//! Only operations that IEEE 754 rounds exactly are used, and none is fused, so the bytes are the
//! same on every processor.

use arrayvec::ArrayVec;
use fearless_simd::{dispatch, f32x16, i16x32, i32x16, mask32x16, prelude::*};

use super::nearest;
use super::sighting::{Eye, LENGTH_SCALE, OTHERS, SPEED_SCALE, Sighting};
use crate::game::Game;
use crate::game::lanes::{Circles, LANES, Pair};
use crate::game::units::DIRECTION_SCALE;

const FEATURES: usize = 6;
/// Floats in a `"state"` observation.
pub const STATE_LEN: usize = LANES + FEATURES * (OTHERS + LANES);

/// Writes the observations of `games`, one after another.
///
/// Each stage is a long chain of steps that wait on each other. Taking a few games through a stage
/// together keeps the processor busy meanwhile.
#[inline(never)]
pub(super) fn write<const N: usize>(games: [&Game; N], out: &mut [u8]) {
    dispatch!(crate::simd::level(), simd => write_with(simd, games, out));
}

#[inline(always)]
fn write_with<S: Simd, const N: usize>(simd: S, games: [&Game; N], out: &mut [u8]) {
    let mut sightings = ArrayVec::<_, N>::new();
    for game in games {
        sightings.push(Sighting::of(game));
    }
    let mut keys = [i32x16::splat(simd, 0); N];
    for index in 0..N {
        keys[index] = nearest::keys(simd, games[index], 0, sightings[index].eye.position);
    }
    nearest::sort(&mut keys);
    let out = &mut out.as_chunks_mut::<{ 4 * STATE_LEN }>().0[..N];
    let mut seen = ArrayVec::<_, N>::new();
    for index in 0..N {
        let (game, sighting) = (games[index], &sightings[index]);
        let rocks = nearest::rocks(game, sighting.eye.position, keys[index]);
        let others = others(simd, game, sighting);
        seen.push([Seen::new(others, &sighting.eye), Seen::new(rocks, &sighting.eye)]);
    }
    for index in 0..N {
        let (sighting, [others, rocks]) = (&sightings[index], &seen[index]);
        let (status_out, out) = out[index].split_at_mut(4 * LANES);
        let (others_out, rocks_out) = out.split_at_mut(4 * FEATURES * OTHERS);
        status(simd, sighting).to_bytes().store_slice(status_out);
        let others = features(others, &sighting.eye);
        for (row, out) in others.into_iter().zip(others_out.chunks_exact_mut(4 * OTHERS)) {
            row.split().0.to_bytes().store_slice(out);
        }
        let rocks = features(rocks, &sighting.eye);
        for (row, out) in rocks.into_iter().zip(rocks_out.chunks_exact_mut(4 * LANES)) {
            row.to_bytes().store_slice(out);
        }
    }
}

/// Circles, with their places measured from the eye.
#[derive(Clone, Copy)]
struct Seen<S: Simd> {
    circles: Circles<S>,
    x: f32x16<S>,
    y: f32x16<S>,
    distance: f32x16<S>,
}

impl<S: Simd> Seen<S> {
    #[inline(always)]
    fn new(circles: Circles<S>, eye: &Eye) -> Self {
        let (x, y) = floats(circles.positions - eye.position.in_lanes(circles.radii.token()));
        Self { circles, x, y, distance: (x * x + y * y).sqrt() }
    }
}

#[inline(always)]
fn status<S: Simd>(simd: S, sighting: &Sighting) -> f32x16<S> {
    let wholes = i32x16::load_array_ref(simd, &sighting.wholes).max(1);
    let parts = i32x16::load_array_ref(simd, &sighting.parts).min(wholes).max(-wholes);
    parts.to_float::<f32x16<S>>() / wholes.to_float::<f32x16<S>>()
}

/// The saucer, then its shots and the ship's, oldest first. A shot's radius is its life left.
#[inline(always)]
fn others<S: Simd>(simd: S, game: &Game, sighting: &Sighting) -> Circles<S> {
    let (swarm, now) = (&game.shots.swarm, game.tick());
    let mut shots = swarm.circles(simd, 0, now);
    let ticks_left = i32x16::from_fn(simd, |lane| swarm.tag(lane).wrapping_sub(now as u16).into());
    shots.radii = (ticks_left * sighting.length_per_tick) >> 16;
    let mut others =
        shots.picked(i32x16::from_fn(simd, |lane| sighting.shots[lane % OTHERS].into()));
    others.live = sighting.others_present.into();
    others.set_first(sighting.saucer);
    others
}

/// The x and y of each pair.
#[inline(always)]
fn floats<S: Simd>(pairs: i16x32<S>) -> (f32x16<S>, f32x16<S>) {
    let pairs: i32x16<S> = pairs.bitcast();
    (((pairs << 16) >> 16).to_float(), (pairs >> 16).to_float())
}

/// Cosine and sine of the bearing, nearness, closing speed, sideways speed, and size.
#[inline(always)]
fn features<S: Simd>(seen: &Seen<S>, eye: &Eye) -> [f32x16<S>; FEATURES] {
    let Seen { circles: objects, x, y, distance } = *seen;
    let simd = x.token();
    let (vx, vy) = floats(objects.velocities - eye.velocity.in_lanes(simd));
    let (cos, sin) = floats(eye.facing.in_lanes(simd));
    let (cos, sin) = (cos * (1.0 / DIRECTION_SCALE as f32), sin * (1.0 / DIRECTION_SCALE as f32));

    let distance = distance.max(1.0);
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
