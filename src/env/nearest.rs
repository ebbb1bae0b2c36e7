//! The sixteen rocks nearest a place, by a sorting network: no branch depends on a distance.

use fearless_simd::{i32x16, mask32x16, prelude::*};

use crate::game::lanes::{Circles, LANES};
use crate::game::shuffle::pick;
use crate::game::{Game, Position};

/// Each key ends in its rock's index, so that of two equally near the older comes first.
const INDEX_MASK: i32 = 63;

/// What one block of rocks is sorted by.
#[inline(always)]
pub(super) fn keys<S: Simd>(simd: S, game: &Game, block: usize, centre: Position) -> i32x16<S> {
    let circles = game.rocks.circles(simd, block, game.tick());
    let indices = i32x16::from_fn(simd, |lane| (block * LANES + lane) as i32);
    let keys = (circles.squares_from(centre) >> 1).cast_signed() & !INDEX_MASK | indices;
    mask32x16::from_bitmask(simd, circles.live).select(keys, i32x16::splat(simd, i32::MAX))
}

/// The rocks nearest `centre`, nearest first, given the sorted keys of the first block.
#[inline(always)]
pub(super) fn rocks<S: Simd>(game: &Game, centre: Position, first: i32x16<S>) -> Circles<S> {
    let (simd, rocks, tick) = (first.token(), &game.rocks, game.tick());
    if rocks.block_count() == 1 {
        return rocks.circles(simd, 0, tick).picked(first);
    }
    let mut best = [first];
    for block in 1..rocks.block_count() {
        let mut more = [keys(simd, game, block, centre)];
        sort(&mut more);
        best[0] = best[0].min(more[0].reverse());
        merge::<S, 1, 8>(&mut best);
    }
    let [best] = best;
    let mut nearest = rocks.circles(simd, 0, tick).picked(best);
    for block in 1..rocks.block_count() {
        let is_from_here = (best & INDEX_MASK & -(LANES as i32)).simd_eq((block * LANES) as i32);
        nearest.replace(is_from_here, &rocks.circles(simd, block, tick).picked(best));
    }
    nearest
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
#[inline(always)]
fn exchange<S: Simd, const N: usize, const PARTNER: usize>(all: &mut [i32x16<S>; N]) {
    for keys in all {
        let simd = keys.token();
        let lanes = i32x16::from_fn(simd, |lane| lane as i32);
        let partners = pick(*keys, lanes ^ PARTNER as i32);
        let is_upper = (lanes ^ PARTNER as i32).simd_lt(lanes);
        *keys = is_upper.select(keys.max(partners), keys.min(partners));
    }
}
