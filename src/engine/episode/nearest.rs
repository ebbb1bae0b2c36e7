//! Objects in the order of their distance from a place, by a sorting network: no branch depends on a distance.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use crate::fast::lanes::{Circles, LANES, block_count};
use crate::fast::shuffle::pick;
use crate::game::{Game, MAX_ROCKS, Position};

/// Each key ends in its rock's index, so that of two equally near the older comes first.
const INDEX_MASK: i32 = 63;

// More bits for the index would take them from the distance, and change the order.
const _: () = assert!(MAX_ROCKS <= INDEX_MASK as usize + 1);

/// What one block of rocks is sorted by.
#[inline(always)]
pub(super) fn keys<S: Simd>(simd: S, game: &Game, block: usize, centre: Position) -> i32x16<S> {
    keys_of(&Circles::of(simd, game.rock_columns(), block), block, centre)
}

/// What the circles of one block are sorted by. Lanes that are not live come last.
#[inline(always)]
pub(super) fn keys_of<S: Simd>(circles: &Circles<S>, block: usize, centre: Position) -> i32x16<S> {
    let simd = circles.radii.token();
    let indices = i32x16::from_fn(simd, |lane| (block * LANES + lane) as i32);
    let keys = (circles.squares_from(centre) >> 1).cast_signed() & !INDEX_MASK | indices;
    circles.live_lanes().select(keys, i32x16::splat(simd, i32::MAX))
}

/// The sorted keys of all the rocks, in as many blocks as they take.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn order_of_all<S: Simd>(
    simd: S,
    game: &Game,
    centre: Position,
) -> [i32x16<S>; MAX_ROCKS / LANES] {
    let mut order = [i32x16::splat(simd, i32::MAX); MAX_ROCKS / LANES];
    for block in 0..block_count(game.rock_columns()) {
        let mut rest = [keys(simd, game, block, centre)];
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

/// The rocks that have these keys, which are block `place` of the sorted ones.
#[inline(always)]
pub(super) fn rocks_of<S: Simd>(game: &Game, keys: i32x16<S>, place: usize) -> Circles<S> {
    let (simd, rocks) = (keys.token(), game.rock_columns());
    let mut found = Circles::of(simd, rocks, 0).picked(keys);
    for block in 1..block_count(rocks) {
        let is_from_here = (keys & INDEX_MASK & -(LANES as i32)).simd_eq((block * LANES) as i32);
        found.replace(is_from_here, &Circles::of(simd, rocks, block).picked(keys));
    }
    Circles { live: Circles::of(simd, rocks, place).live, ..found }
}

/// The sixteen rocks nearest `centre`, nearest first, given the sorted keys of the first block.
#[inline(always)]
pub(super) fn rocks<S: Simd>(game: &Game, centre: Position, first: i32x16<S>) -> Circles<S> {
    let (simd, rocks) = (first.token(), game.rock_columns());
    if block_count(rocks) == 1 {
        return Circles::of(simd, rocks, 0).picked(first);
    }
    let mut best = [first];
    for block in 1..block_count(rocks) {
        let mut more = [keys(simd, game, block, centre)];
        sort(&mut more);
        best[0] = best[0].min(more[0].reverse());
        merge::<S, 1, 8>(&mut best);
    }
    rocks_of(game, best[0], 0)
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
        let simd = keys.token();
        let lanes = i32x16::from_fn(simd, |lane| lane as i32);
        let partners = pick(*keys, lanes ^ PARTNER as i32);
        let is_upper = (lanes ^ PARTNER as i32).simd_lt(lanes);
        *keys = is_upper.select(keys.max(partners), keys.min(partners));
    }
}
