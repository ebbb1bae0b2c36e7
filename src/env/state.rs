//! The `"state"` observation: the world as the ship sees it.
//!
//! Objects are given by bearing and nearness, and their velocities along and across the line of
//! sight. In those terms "am I leading it rightly?" and "will it hit me?" are close to linear.
//!
//! Only operations that IEEE 754 rounds exactly are used, and none is fused, so the bytes are the
//! same on every processor.

use fearless_simd::{dispatch, f32x16, i16x32, i32x16, prelude::*, u32x16};

use crate::game::lanes::{LANES, lengths_squared, pack};
use crate::game::units::{DIRECTION_SCALE, TICKS_PER_SECOND, UNITS_PER_PX};
use crate::game::{Angle, Game, MAX_ROCKS, Owner, Position, Timer, Vector};

const FEATURES: usize = 6;
/// The saucer, three of its shots and four of the ship's.
const OTHERS: usize = 8;
const FIRST_SHIP_SHOT: usize = 4;
/// Floats in a `"state"` observation.
pub const STATE_LEN: usize = LANES + FEATURES * (OTHERS + LANES);

/// Nearness is one half at this distance, and a radius of this is 1.
const LENGTH_SCALE: i32 = 128 * UNITS_PER_PX;
/// A speed of 512 px/s is 1.
const SPEED_SCALE: i32 = 512 * UNITS_PER_PX / TICKS_PER_SECOND as i32;
const MOST_LIVES_SHOWN: i32 = 10;

/// The ship, or where it will emerge.
#[derive(Clone, Copy)]
struct Eye {
    position: Position,
    velocity: Vector,
    facing: Vector,
}

/// Up to sixteen objects, with a spare column for those that do not fit. Size 0 marks an empty one.
struct Columns {
    positions: [u32; LANES + 1],
    velocities: [u32; LANES + 1],
    sizes: [i32; LANES + 1],
}

impl Columns {
    const EMPTY: Self =
        Self { positions: [0; LANES + 1], velocities: [0; LANES + 1], sizes: [0; LANES + 1] };

    #[inline(always)]
    fn set(&mut self, column: usize, position: u32, velocity: u32, size: i32) {
        let column = column.min(LANES);
        (self.positions[column], self.velocities[column], self.sizes[column]) =
            (position, velocity, size);
    }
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
    let (rocks, others) = (nearest_rocks(simd, game, eye), others(simd, game));
    let (status_out, out) = out[..4 * STATE_LEN].split_at_mut(4 * LANES);
    let (others_out, rocks_out) = out.split_at_mut(4 * FEATURES * OTHERS);
    status(simd, game, eye).to_bytes().store_slice(status_out);
    for (row, out) in
        features(simd, &others, eye).into_iter().zip(others_out.chunks_exact_mut(4 * OTHERS))
    {
        row.split().0.to_bytes().store_slice(out);
    }
    for (row, out) in
        features(simd, &rocks, eye).into_iter().zip(rocks_out.chunks_exact_mut(4 * LANES))
    {
        row.to_bytes().store_slice(out);
    }
}

#[inline(always)]
fn status<S: Simd>(simd: S, game: &Game, eye: Eye) -> f32x16<S> {
    let (numbers, timers) = (game.numbers(), game.timers());
    let wait = |timer: Timer, delay: u16| {
        (timer.ticks_left(game.tick()).unwrap_or(0).into(), delay.into())
    };
    let ahead = |vector: Vector| eye.facing.dot(vector) as i32;
    let rightwards = |vector: Vector| eye.facing.cross(vector) as i32;
    let free_shots = numbers.ship_shots - game.shots.count(Owner::Ship);
    let can_fire = timers.gun.is_due(game.tick() + 1) & (free_shots > 0) & (game.ammo() != Some(0));
    let saucer_delay =
        if game.saucer().is_some() { numbers.saucer_stay } else { numbers.saucer_away };
    let centre = Position::CENTRE - eye.position;
    let fractions: [(i32, i32); LANES] = [
        (game.ship().is_some().into(), 1),
        (ahead(eye.velocity), SPEED_SCALE * DIRECTION_SCALE),
        (rightwards(eye.velocity), SPEED_SCALE * DIRECTION_SCALE),
        (ahead(centre), 6 * LENGTH_SCALE * DIRECTION_SCALE),
        (rightwards(centre), 6 * LENGTH_SCALE * DIRECTION_SCALE),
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
        (game.lives().min(MOST_LIVES_SHOWN as u32) as i32, MOST_LIVES_SHOWN),
    ];
    let parts: f32x16<S> = i32x16::from_fn(simd, |lane| fractions[lane].0).to_float();
    let wholes: f32x16<S> = i32x16::from_fn(simd, |lane| fractions[lane].1).max(1).to_float();
    (parts / wholes).clamp(-1.0, 1.0)
}

/// The saucer, then its shots and the ship's, oldest first. A shot's size is its life left.
#[inline(always)]
fn others<S: Simd>(simd: S, game: &Game) -> Columns {
    let mut columns = Columns::EMPTY;
    let saucer = game.saucer().unwrap_or_default().body;
    let velocity = pack(saucer.velocity.x as u16, saucer.velocity.y as u16);
    columns.set(0, pack(saucer.position.x, saucer.position.y), velocity, saucer.radius.into());

    let numbers = game.numbers();
    let shots = game.shots.swarm.circles(simd, 0, game.tick());
    let (positions, velocities) =
        (shots.centres(), shots.velocities.bitcast::<u32x16<S>>().to_array());
    let ticks_left = i32x16::from_fn(simd, |lane| {
        game.shots.swarm.tag(lane).wrapping_sub(game.tick() as u16).into()
    });
    let life_left =
        ticks_left.to_float::<f32x16<S>>() * (LENGTH_SCALE as f32 / f32::from(numbers.shot_life));
    let sizes = life_left.to_int::<i32x16<S>>().clamp(1, LENGTH_SCALE).to_array();
    let mut saucers = 0;
    for lane in 0..usize::from(numbers.ship_shots + numbers.saucer_shots).min(LANES) {
        let is_saucers = game.shots.owner(lane) == Owner::Saucer;
        saucers += usize::from(is_saucers);
        let column =
            std::hint::select_unpredictable(is_saucers, saucers, FIRST_SHIP_SHOT + lane - saucers);
        let fits = (lane < game.shots.swarm.len()) & (!is_saucers | (saucers < FIRST_SHIP_SHOT));
        let column = std::hint::select_unpredictable(fits, column, LANES);
        columns.set(column, positions[lane], velocities[lane], sizes[lane]);
    }
    columns
}

/// Sorts by counting, for each rock, the rocks that are nearer: no branch depends on a distance.
#[inline(always)]
fn nearest_rocks<S: Simd>(simd: S, game: &Game, eye: Eye) -> Columns {
    let lanes = i32x16::from_fn(simd, |lane| lane as i32);
    let blocks = game.rocks.block_count();
    // The low bits hold the rock's index, so that of two equally near the older comes first.
    let mut keys = [[0; LANES]; MAX_ROCKS / LANES];
    for (block, keys) in keys.iter_mut().enumerate().take(blocks) {
        let rocks = game.rocks.circles(simd, block, game.tick());
        let squares = lengths_squared(rocks.offsets_from(pack(eye.position.x, eye.position.y)));
        let indices = lanes + (block * LANES) as i32;
        let key = (squares >> 1).cast_signed() & -(MAX_ROCKS as i32) | indices;
        indices
            .simd_lt(game.rocks.len() as i32)
            .select(key, i32x16::splat(simd, i32::MAX))
            .store_array(keys);
    }

    let mut columns = Columns::EMPTY;
    for block in 0..blocks {
        let own = i32x16::load_array_ref(simd, &keys[block]);
        let mut ranks = i32x16::splat(simd, 0);
        for keys in &keys[..blocks] {
            for &key in keys {
                ranks -= own.simd_gt(key).to_vector();
            }
        }
        let ranks =
            own.simd_eq(i32::MAX).select(i32x16::splat(simd, LANES as i32), ranks).to_array();
        let rocks = game.rocks.circles(simd, block, game.tick());
        let (positions, velocities) =
            (rocks.centres(), rocks.velocities.bitcast::<u32x16<S>>().to_array());
        let radii = rocks.radii.to_array();
        for lane in 0..LANES {
            columns.set(ranks[lane] as usize, positions[lane], velocities[lane], radii[lane]);
        }
    }
    columns
}

/// The x and y of each packed pair, less `origin`'s, the short way round.
#[inline(always)]
fn relative<S: Simd>(simd: S, pairs: &[u32], origin: u32) -> (f32x16<S>, f32x16<S>) {
    let pairs: i16x32<S> = u32x16::from_slice(simd, &pairs[..LANES]).bitcast();
    let pairs: i32x16<S> = (pairs - u32x16::splat(simd, origin).bitcast::<i16x32<S>>()).bitcast();
    (((pairs << 16) >> 16).to_float(), (pairs >> 16).to_float())
}

/// Cosine and sine of the bearing, nearness, closing speed, sideways speed, and size.
#[inline(always)]
fn features<S: Simd>(simd: S, columns: &Columns, eye: Eye) -> [f32x16<S>; FEATURES] {
    let (x, y) = relative(simd, &columns.positions, pack(eye.position.x, eye.position.y));
    let (vx, vy) =
        relative(simd, &columns.velocities, pack(eye.velocity.x as u16, eye.velocity.y as u16));
    let sizes = i32x16::from_slice(simd, &columns.sizes[..LANES]);
    let [cos, sin] =
        [eye.facing.x, eye.facing.y].map(|part| f32::from(part) / DIRECTION_SCALE as f32);

    let distance = (x * x + y * y).sqrt().max(1.0);
    let per_distance = distance.recip();
    let (towards_x, towards_y) = (x * per_distance, y * per_distance);
    let length_scale = f32x16::splat(simd, LENGTH_SCALE as f32);
    let mut rows = [
        (towards_x * cos + towards_y * sin).clamp(-1.0, 1.0),
        (towards_y * cos - towards_x * sin).clamp(-1.0, 1.0),
        length_scale / (length_scale + distance),
        ((vx * towards_x + vy * towards_y) * (-1.0 / SPEED_SCALE as f32)).clamp(-1.0, 1.0),
        ((vy * towards_x - vx * towards_y) * (1.0 / SPEED_SCALE as f32)).clamp(-1.0, 1.0),
        sizes.to_float::<f32x16<S>>() * (1.0 / LENGTH_SCALE as f32),
    ];
    for row in &mut rows {
        *row = sizes.simd_gt(0).select(*row, f32x16::splat(simd, 0.0));
    }
    rows
}
