//! The shots and rocks of a packed episode: blocks of sixteen, each with a column for each field.
//!
//! Unused lanes are zeros, so equal games have equal bytes. Unused blocks of rocks are never read.

use core::hint::select_unpredictable;

use bytemuck::{NoUninit, Pod, cast_slice, cast_slice_mut, checked};
use fearless_simd::prelude::*;
use fearless_simd::{i8x16, i32x16, u8x64, u32x16};

use crate::fast::lanes::{LANES, for_each_block};
use crate::game::{
    Bodies, Game, MAX_PLAYERS, MAX_ROCKS, MAX_SHOTS, MovingParts, Owner, Params, Reader, RockSize,
    Rocks, ShotTag, Shots,
};

/// A column of 32-bit values.
const COLUMN_BYTES: usize = 4 * LANES;
/// Positions, velocities and ids, which every block starts with.
const MOTION_BYTES: usize = 3 * COLUMN_BYTES;
const SHOT_BLOCK_BYTES: usize = MOTION_BYTES + LANES * size_of::<ShotTag>();
const ROCK_BLOCK_BYTES: usize = MOTION_BYTES + LANES * size_of::<RockSize>();

const fn shot_blocks(players: usize) -> usize {
    if players == 1 { 1 } else { MAX_SHOTS / LANES }
}

/// The size of the shots and of so many rocks, in whole cache lines.
pub const fn bytes(players: usize, rocks: usize) -> usize {
    let rocks = if rocks > MAX_ROCKS { MAX_ROCKS } else { rocks };
    let rock_blocks = 1 + rocks.saturating_sub(1) / LANES;
    shot_blocks(players) * SHOT_BLOCK_BYTES + (rock_blocks * ROCK_BLOCK_BYTES).next_multiple_of(64)
}

#[inline(always)]
fn lanes_of<T: NoUninit>(column: &[T], block: usize) -> &[u8] {
    cast_slice(&column[block * LANES..][..LANES])
}

#[inline(always)]
fn pack_column<S: Simd>(simd: S, lanes: &[u8], count: usize, out: &mut [u8]) {
    let is_used = i32x16::from_fn(simd, |lane| lane as i32).simd_lt(count as i32);
    let used = is_used.select(u8x64::from_slice(simd, lanes).bitcast(), i32x16::splat(simd, 0));
    used.to_bytes().store_slice(&mut out[..COLUMN_BYTES]);
}

/// Says how many bodies there are from this block on.
#[inline(always)]
fn pack_motion<S: Simd, Tag: Copy, const N: usize>(
    simd: S,
    bodies: &Bodies<Tag, N>,
    block: usize,
    out: &mut [u8],
) -> usize {
    let count = bodies.len().saturating_sub(block * LANES);
    pack_column(simd, lanes_of(&bodies.positions, block), count, out);
    pack_column(simd, lanes_of(&bodies.velocities, block), count, &mut out[COLUMN_BYTES..]);
    pack_column(simd, lanes_of(&bodies.ids, block), count, &mut out[2 * COLUMN_BYTES..]);
    count
}

#[inline(always)]
fn unpack_motion<Tag, const N: usize>(bodies: &mut Bodies<Tag, N>, block: usize, from: &[u8]) {
    #[inline(always)]
    fn copy<T: Pod>(column: &mut [T], block: usize, from: &[u8]) {
        cast_slice_mut(&mut column[block * LANES..][..LANES])
            .copy_from_slice(&from[..COLUMN_BYTES]);
    }
    copy(&mut bodies.positions, block, from);
    copy(&mut bodies.velocities, block, &from[COLUMN_BYTES..]);
    copy(&mut bodies.ids, block, &from[2 * COLUMN_BYTES..]);
}

#[inline(always)]
pub fn pack<S: Simd>(simd: S, game: &Game, players: usize, out: &mut [u8]) {
    let (shots, rocks) = (game.shot_columns(), game.rock_columns());
    let (for_shots, for_rocks) = out.split_at_mut(shot_blocks(players) * SHOT_BLOCK_BYTES);
    for (block, out) in for_shots.as_chunks_mut::<SHOT_BLOCK_BYTES>().0.iter_mut().enumerate() {
        let count = pack_motion(simd, shots, block, out);
        pack_column(simd, lanes_of(&shots.tags, block), count, &mut out[MOTION_BYTES..]);
    }
    for_each_block(
        rocks.len(),
        #[inline(always)]
        |block| {
            let out = &mut for_rocks[block * ROCK_BLOCK_BYTES..][..ROCK_BLOCK_BYTES];
            let count = pack_motion(simd, rocks, block, out);
            let is_used = i8x16::from_fn(simd, |lane| lane as i8).simd_lt(count as i8);
            let sizes = i8x16::from_slice(simd, cast_slice(lanes_of(&rocks.tags, block)));
            let used = is_used.select(sizes, i8x16::splat(simd, 0));
            used.to_bytes().store_slice(&mut out[MOTION_BYTES..]);
        },
    );
}

/// Zeroes the blocks that held `before` rocks, and that `now` rocks leave unused.
#[inline(always)]
pub fn clear_vacated(players: usize, before: usize, now: usize, out: &mut [u8]) {
    if before > LANES && before > now {
        let rock_bytes = now.div_ceil(LANES).max(1) * ROCK_BLOCK_BYTES;
        out[shot_blocks(players) * SHOT_BLOCK_BYTES + rock_bytes..].fill(0);
    }
}

/// Says whether the rules allow so many rocks, and so many shots of each firer.
#[inline(always)]
pub fn unpack<S: Simd>(
    simd: S,
    game: &mut Game,
    players: usize,
    [shot_count, rock_count]: [u8; 2],
    from: &[u8],
) -> bool {
    let MovingParts { shots, rocks, params, .. } = game.moving_parts();
    let (for_shots, for_rocks) = from.split_at(shot_blocks(players) * SHOT_BLOCK_BYTES);
    (shots.len, rocks.len) = (shot_count.into(), rock_count.into());
    unpack_rocks(rocks, params, for_rocks);
    unpack_shots(simd, shots, params, players, for_shots) & (rock_count <= params.max_rocks)
}

#[inline(always)]
fn unpack_rocks(rocks: &mut Rocks, params: &Params, from: &[u8]) {
    let [large, medium, small] = params.rock_radius;
    for_each_block(
        rocks.len(),
        #[inline(always)]
        |block| {
            let from = &from[block * ROCK_BLOCK_BYTES..][..ROCK_BLOCK_BYTES];
            unpack_motion(rocks, block, from);
            let sizes: [u8; LANES] = Reader(&from[MOTION_BYTES..]).take();
            let tags = &mut rocks.tags[block * LANES..][..LANES];
            let radii = &mut rocks.radii[block * LANES..][..LANES];
            for (lane, size) in sizes.into_iter().enumerate() {
                tags[lane] = match size {
                    0 => RockSize::Large,
                    1 => RockSize::Medium,
                    _ => RockSize::Small,
                };
                let smaller = select_unpredictable(size == 1, medium, small);
                radii[lane] = select_unpredictable(size == 0, large, smaller);
            }
        },
    );
}

#[inline(always)]
fn unpack_shots<S: Simd>(
    simd: S,
    shots: &mut Shots,
    params: &Params,
    players: usize,
    from: &[u8],
) -> bool {
    let word = |expiry, owner, player| bytemuck::cast::<_, u32>(ShotTag { expiry, owner, player });
    let (mut saucers, mut ships) = (0, [0; MAX_PLAYERS]);
    for (block, from) in from.as_chunks::<SHOT_BLOCK_BYTES>().0.iter().enumerate() {
        unpack_motion(shots, block, from);
        shots.radii[block * LANES..][..LANES].fill(params.shot_radius);
        // With no other bits, any word is a tag.
        let words: u32x16<S> = u8x64::from_slice(simd, &from[MOTION_BYTES..]).bitcast();
        let tags = words & word(u16::MAX, Owner::Saucer, u8::MAX);
        shots.tags[block * LANES..][..LANES].copy_from_slice(checked::cast_slice(&tags.to_array()));

        let firers = words & word(0, Owner::Saucer, u8::MAX);
        let live = (1 << shots.len().saturating_sub(block * LANES)) - 1;
        saucers += (firers.simd_eq(word(0, Owner::Saucer, 0)).to_bitmask() & live).count_ones();
        for (player, count) in ships[..players].iter_mut().enumerate() {
            let is_theirs = firers.simd_eq(word(0, Owner::Ship, player as u8));
            *count += (is_theirs.to_bitmask() & live).count_ones();
        }
    }
    let ships = ships[..players].iter();
    (saucers <= params.saucer_shots.into())
        & ships.clone().all(|&count| count <= params.ship_shots.into())
        & (saucers + ships.sum::<u32>() == shots.len)
}
