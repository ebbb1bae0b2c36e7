//! Objects in the order of their distance from a place, by a sorting network: no branch depends on a distance.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::status::Eyes;
use crate::fast::lanes::{self, Circles, LANES, block_count};
use crate::fast::shuffle::pick;
use crate::game::{Game, MAX_ROCKS};

/// Each key ends in its rock's index, so that of two equally near the older comes first.
const INDEX_MASK: i32 = 63;

// More bits for the index would take them from the distance, and change the order.
const _: () = assert!(MAX_ROCKS <= INDEX_MASK as usize + 1);

/// The key of a lane that holds nothing, which comes last.
const UNUSED: i32 = i32::MAX;

/// What one block of rocks is sorted by.
#[inline(always)]
pub(super) fn rock_keys<S: Simd>(game: &Game, block: usize, eyes: &Eyes<S>) -> i32x16<S> {
    keys(&Circles::of(eyes.positions.token(), game.rock_columns(), block), block, eyes)
}

/// What the circles of one block are sorted by.
#[inline(always)]
pub(super) fn keys<S: Simd>(circles: &Circles<S>, block: usize, eyes: &Eyes<S>) -> i32x16<S> {
    let simd = circles.radii.token();
    let indices = lanes::indices(simd) + (block * LANES) as i32;
    let keys = (circles.squares_from(eyes.positions) >> 1).cast_signed() & !INDEX_MASK | indices;
    circles.live.select(keys, i32x16::splat(simd, UNUSED))
}

/// The circles of one block that have these keys.
#[inline(always)]
pub(super) fn picked<S: Simd>(circles: &Circles<S>, keys: i32x16<S>) -> Circles<S> {
    Circles { live: keys.simd_lt(UNUSED - INDEX_MASK), ..circles.picked(keys) }
}

/// The sorted keys of all the rocks, given those of the first block.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn order_of_all<S: Simd>(
    game: &Game,
    eyes: &Eyes<S>,
    first: i32x16<S>,
) -> [i32x16<S>; MAX_ROCKS / LANES] {
    let mut order = [first; MAX_ROCKS / LANES];
    for block in 1..block_count(game.rock_columns()) {
        let mut rest = [rock_keys(game, block, eyes)];
        sort(&mut rest);
        for nearer in &mut order[..block] {
            let falling = rest[0].reverse();
            let mut halves = [nearer.min(falling), nearer.max(falling)];
            merge::<S, 2, 8>(&mut halves);
            [*nearer, rest[0]] = halves;
        }
        order[block] = rest[0];
    }
    order
}

/// The rocks that have these keys.
#[inline(always)]
pub(super) fn rocks_of<S: Simd>(game: &Game, keys: i32x16<S>) -> Circles<S> {
    let (simd, rocks) = (keys.token(), game.rock_columns());
    let mut found = picked(&Circles::of(simd, rocks, 0), keys);
    for block in 1..block_count(rocks) {
        let is_from_here = (keys & INDEX_MASK & -(LANES as i32)).simd_eq((block * LANES) as i32);
        found.replace(is_from_here, &Circles::of(simd, rocks, block).picked(keys));
    }
    found
}

/// The sixteen nearest rocks, nearest first, given the sorted keys of the first block.
#[inline(always)]
pub(super) fn rocks<S: Simd>(game: &Game, eyes: &Eyes<S>, first: i32x16<S>) -> Circles<S> {
    let rocks = game.rock_columns();
    if rocks.len as usize <= LANES {
        return picked(&Circles::of(first.token(), rocks, 0), first);
    }
    let mut best = [first];
    for block in 1..block_count(rocks) {
        let mut more = [rock_keys(game, block, eyes)];
        sort(&mut more);
        best[0] = best[0].min(more[0].reverse());
        merge::<S, 1, 8>(&mut best);
    }
    rocks_of(game, best[0])
}

/// Sorts the lanes of each of `all`, by Batcher's bitonic sort: runs of 2, 4, 8 and then 16.
#[inline(always)]
pub(super) fn sort<S: Simd, const N: usize>(all: &mut [i32x16<S>; N]) {
    exchange::<S, N, 1>(all);
    exchange::<S, N, 3>(all);
    exchange::<S, N, 1>(all);
    exchange::<S, N, 7>(all);
    exchange::<S, N, 2>(all);
    exchange::<S, N, 1>(all);
    merge::<S, N, 15>(all);
}

/// Sorts keys that rise and then fall if `FIRST` is 8, or whose halves both rise if it is 15.
#[inline(always)]
fn merge<S: Simd, const N: usize, const FIRST: usize>(all: &mut [i32x16<S>; N]) {
    exchange::<S, N, FIRST>(all);
    exchange::<S, N, 4>(all);
    exchange::<S, N, 2>(all);
    exchange::<S, N, 1>(all);
}

/// Puts each lane in order with the one whose index differs by the bits of `PARTNER`.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn exchange<S: Simd, const N: usize, const PARTNER: usize>(all: &mut [i32x16<S>; N]) {
    for keys in all {
        let lanes = lanes::indices(keys.token());
        let partners = pick(*keys, lanes ^ PARTNER as i32);
        let is_upper = (lanes ^ PARTNER as i32).simd_lt(lanes);
        *keys = is_upper.select(keys.max(partners), keys.min(partners));
    }
}
