//! The `"state"` observation: the world as the ship sees it.
//!
//! Objects are given by bearing and nearness, and their velocities along and across the line of
//! sight. In those terms "am I leading it rightly?" and "will it hit me?" are close to linear.
//!
//! Only operations that IEEE 754 rounds exactly are used, and none is fused, so the bytes are the
//! same on every processor.

use core::ops::Range;

use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i16x32, i32x16};

use super::layout::state::{
    FEATURES, LEN, OTHER_COLUMNS, OTHERS, ROCK_COLUMNS, ROCKS, SAUCER_SHOTS, SHIP_SHOTS, STATUS,
};
use super::status::{self, Eye, LENGTH_SCALE, SPEED_SCALE};
use super::{layout, nearest, other_players};
use crate::fast::lanes::{self, Circles, LANES, Pair};
use crate::game::units::DIRECTION_SCALE;
use crate::game::{Game, Owner, Shots};

/// One player of a game, with that player's shots and the saucer's in one block.
#[derive(Clone, Copy)]
pub(crate) struct Viewpoint<'a> {
    pub(super) game: &'a Game,
    pub(super) player: usize,
    pub(super) shots: &'a Shots,
}

impl<'a> Viewpoint<'a> {
    /// The viewpoint of `player`, unless the game has more shots than a block holds.
    #[inline(always)]
    pub fn of(game: &'a Game, player: usize) -> Option<Self> {
        let shots = game.shot_columns();
        (shots.len() <= LANES).then_some(Self { game, player, shots })
    }

    /// Gives `observer` the first player's viewpoint, however many shots there are.
    #[inline(always)]
    pub(super) fn with(game: &Game, observer: impl FnOnce(Viewpoint)) {
        let shots;
        observer(match Viewpoint::of(game, 0) {
            Some(viewpoint) => viewpoint,
            None => {
                shots = game.shots_without_others(0);
                Viewpoint { game, player: 0, shots: &shots }
            }
        });
    }

    /// A bit for each of the saucer's shots, and for each of the player's.
    #[inline(always)]
    pub(super) fn sides<S: Simd>(self, simd: S) -> [u64; 2] {
        [
            lanes::shots_of(simd, self.shots, Owner::Saucer, 0),
            lanes::shots_of(simd, self.shots, Owner::Ship, self.player),
        ]
    }
}

/// The numerators and the denominators of the status row.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Status([[i32; STATUS.end]; 2]);

impl Status {
    /// `own` has a bit for each of the player's shots.
    #[inline(always)]
    pub fn of(Viewpoint { game, player, .. }: Viewpoint, eye: Eye, own: u64) -> Self {
        let status = status::fractions(game, player, eye, own.count_ones() as usize);
        Self([status.map(|(numerator, _)| numerator), status.map(|(_, denominator)| denominator)])
    }

    #[inline(always)]
    pub fn row<S: Simd>(&self, simd: S) -> f32x16<S> {
        let denominators = i32x16::load_array_ref(simd, &self.0[1]).max(1);
        let numerators =
            i32x16::load_array_ref(simd, &self.0[0]).min(denominators).max(-denominators);
        numerators.to_float::<f32x16<S>>() / denominators.to_float::<f32x16<S>>()
    }
}

/// The indices of the four lowest of sixteen set bits, a byte for each.
#[inline(always)]
fn first_set_bits(bits: u64) -> u32 {
    const fn search(bits: u32) -> u32 {
        let second = bits & bits.wrapping_sub(1);
        let third = second & second.wrapping_sub(1);
        let fourth = third & third.wrapping_sub(1);
        bits.trailing_zeros()
            | second.trailing_zeros() << 8
            | third.trailing_zeros() << 16
            | fourth.trailing_zeros() << 24
    }
    // The presets have no more than six shots.
    const USUAL: &[u32; 64] = &{
        let (mut table, mut bits) = ([0; 64], 0);
        while bits < table.len() {
            table[bits] = search(bits as u32);
            bits += 1;
        }
        table
    };
    match USUAL.get(bits as usize) {
        Some(&indices) => indices,
        None => search(bits as u32),
    }
}

/// Overwrites `out` with the first player's observation. If `out` is longer than one ship's, the
/// rest shows the other players.
pub fn write(level: Level, game: &Game, out: &mut [u8]) {
    Viewpoint::with(game, |viewpoint| write_group(level, &[viewpoint], out));
}

/// Observes the first `seats` players of each holder's game, four at a time and with no copy of the
/// games, as far as it can. Says how many observations that was.
#[inline(always)]
pub fn write_games<T>(
    level: Level,
    holders: &[T],
    game_of: impl Fn(&T) -> &Game,
    seats: usize,
    out: &mut [u8],
    bytes_each: usize,
) -> usize {
    match seats {
        // The usual number is compiled as a constant.
        1 => write_seats(level, holders, game_of, 1, out, bytes_each),
        _ => write_seats(level, holders, game_of, seats, out, bytes_each),
    }
}

#[inline(always)]
fn write_seats<T>(
    level: Level,
    holders: &[T],
    game_of: impl Fn(&T) -> &Game,
    seats: usize,
    out: &mut [u8],
    bytes_each: usize,
) -> usize {
    let (mut done, mut next, rows) = (0, (0, 0), holders.len() * seats);
    let mut take = || {
        let (holder, player) = next;
        next =
            if seats == 1 || player + 1 == seats { (holder + 1, 0) } else { (holder, player + 1) };
        Viewpoint::of(game_of(&holders[holder]), player)
    };
    while done + 4 <= rows {
        let (Some(a), Some(b), Some(c), Some(d)) = (take(), take(), take(), take()) else {
            return done;
        };
        write_group(level, &[a, b, c, d], &mut out[done * bytes_each..][..4 * bytes_each]);
        done += 4;
    }
    while done < rows
        && let Some(viewpoint) = take()
    {
        write_group(level, &[viewpoint], &mut out[done * bytes_each..][..bytes_each]);
        done += 1;
    }
    done
}

/// Overwrites `out` with the observations from `viewpoints`, one after another.
///
/// Each stage is a long chain of steps that wait on each other. Taking a few games through a stage
/// together keeps the processor busy meanwhile.
#[inline(never)]
pub(crate) fn write_group<const N: usize>(
    level: Level,
    viewpoints: &[Viewpoint; N],
    out: &mut [u8],
) {
    dispatch!(level, simd => write_with(simd, viewpoints, out));
    if out.len() > N * 4 * LEN {
        other_players::write::<{ layout::players::STATE_SHOTS }>(level, viewpoints, out, 4 * LEN);
    }
}

#[inline(always)]
fn write_with<S: Simd, const N: usize>(simd: S, viewpoints: &[Viewpoint; N], out: &mut [u8]) {
    let (mut eyes, mut keys) = ([Eye::default(); N], [i32x16::splat(simd, 0); N]);
    for (index, &Viewpoint { game, player, .. }) in viewpoints.iter().enumerate() {
        eyes[index] = Eye::of(game.player_at(player));
        keys[index] = nearest::keys(simd, game, 0, eyes[index].position);
    }
    nearest::sort(&mut keys);

    let (bytes, mut statuses) = (out.len() / N, ArrayVec::<_, N>::new());
    let mut all_others = ArrayVec::<_, N>::new();
    for (index, &viewpoint) in viewpoints.iter().enumerate() {
        let (eye, sides) = (eyes[index], viewpoint.sides(simd));
        let rocks = nearest::rocks(viewpoint.game, eye.position, keys[index]);
        let rows = features(&rocks, &Eyes::of(simd, eye));
        let out = &mut out[index * bytes..][4 * ROCKS.start..4 * ROCKS.end];
        for (row, out) in rows.into_iter().zip(out.chunks_exact_mut(4 * ROCK_COLUMNS)) {
            row.to_bytes().store_slice(out);
        }
        // This is integer work, which runs while the square roots and divisions do.
        statuses.push(Status::of(viewpoint, eye, sides[1]));
        all_others.push(others(simd, viewpoint, sides));
    }
    // One observation's others fill half of a vector.
    for first in (0..N).step_by(2) {
        let second = (first + 1).min(N - 1);
        let both = all_others[first].beside(&all_others[second]);
        let eyes = Eyes::of(simd, eyes[first]).beside(&Eyes::of(simd, eyes[second]));
        let rows = features(&both, &eyes);
        for index in first..second + 1 {
            let out = &mut out[index * bytes..][..4 * OTHERS.end];
            let (status_out, others_out) = out.split_at_mut(4 * STATUS.end);
            statuses[index].row(simd).to_bytes().store_slice(status_out);
            for (row, out) in rows.iter().zip(others_out.chunks_exact_mut(4 * OTHER_COLUMNS)) {
                let (low, high) = row.split();
                if index == first { low } else { high }.to_bytes().store_slice(out);
            }
        }
    }
}

/// One block of a game's shots, each with its life left in place of its radius.
#[inline(always)]
pub(super) fn shots_by_life<S: Simd>(
    simd: S,
    game: &Game,
    shots: &Shots,
    block: usize,
) -> Circles<S> {
    let length_per_tick = (LENGTH_SCALE << 16) / i32::from(game.params().shot_life);
    let radii = (lanes::shots_ticks_left(simd, shots, block, game.tick()) * length_per_tick) >> 16;
    Circles { radii, ..Circles::of(simd, shots, block) }
}

/// The saucer, then its shots and the ship's, oldest first.
#[inline(always)]
fn others<S: Simd>(simd: S, viewpoint: Viewpoint, [saucers, own]: [u64; 2]) -> Circles<S> {
    const _: () = assert!(SAUCER_SHOTS.start == 1 && SHIP_SHOTS.start == 4 && SHIP_SHOTS.end == 8);
    let indices = u64::from(first_set_bits(saucers) << 8) | u64::from(first_set_bits(own)) << 32;
    let indices = indices.to_le_bytes();
    let indices = i32x16::from_fn(simd, |lane| indices[lane % OTHER_COLUMNS].into());
    let filled = |columns: Range<usize>, shots: u64| {
        (((1 << shots.count_ones()) - 1) & ((1 << columns.len()) - 1)) << columns.start
    };
    let saucer = viewpoint.game.saucer();
    let mut others = shots_by_life(simd, viewpoint.game, viewpoint.shots, 0).picked(indices);
    others.live =
        u64::from(saucer.is_some()) | filled(SAUCER_SHOTS, saucers) | filled(SHIP_SHOTS, own);
    others.set(0, saucer.unwrap_or_default().body);
    others
}

/// For each lane, the eye that it is seen from.
pub(super) struct Eyes<S: Simd> {
    positions: i16x32<S>,
    velocities: i16x32<S>,
    facings: i16x32<S>,
}

impl<S: Simd> Eyes<S> {
    #[inline(always)]
    pub fn of(simd: S, eye: Eye) -> Self {
        Self {
            positions: eye.position.in_lanes(simd),
            velocities: eye.velocity.in_lanes(simd),
            facings: eye.facing.in_lanes(simd),
        }
    }

    /// The low half of these, and then that of `other`.
    #[inline(always)]
    fn beside(&self, other: &Self) -> Self {
        Self {
            positions: self.positions.split().0.combine(other.positions.split().0),
            velocities: self.velocities.split().0.combine(other.velocities.split().0),
            facings: self.facings.split().0.combine(other.facings.split().0),
        }
    }
}

/// The x and y of each pair.
#[inline(always)]
fn floats<S: Simd>(pairs: i16x32<S>) -> (f32x16<S>, f32x16<S>) {
    let pairs: i32x16<S> = pairs.bitcast();
    (((pairs << 16) >> 16).to_float(), (pairs >> 16).to_float())
}

/// Cosine and sine of the bearing, nearness, closing speed, sideways speed, and size.
#[inline(always)]
pub(super) fn features<S: Simd>(objects: &Circles<S>, eyes: &Eyes<S>) -> [f32x16<S>; FEATURES] {
    let simd = objects.radii.token();
    let (x, y) = floats(objects.positions - eyes.positions);
    let (vx, vy) = floats(objects.velocities - eyes.velocities);
    let (cos, sin) = floats(eyes.facings);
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
    let is_live = objects.live_lanes();
    for row in &mut rows {
        *row = is_live.select(*row, f32x16::splat(simd, 0.0));
    }
    rows
}
