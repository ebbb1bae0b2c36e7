//! The sixteen circles nearest a place, by a sorting network: no branch depends on a distance.

use fearless_simd::{i32x16, mask32x16, prelude::*};

use crate::game::Position;
use crate::game::lanes::{Circles, LANES, Swarm};

/// Each key ends in its circle's index, so that of two equally near the older comes first.
const INDEX_MASK: i32 = 63;

/// Nearest first.
#[inline(always)]
pub(super) fn nearest<S: Simd, Tag: Copy, const BLOCKS: usize>(
    simd: S,
    swarm: &Swarm<Tag, BLOCKS>,
    tick: u64,
    centre: Position,
) -> Circles<S> {
    let first = swarm.circles(simd, 0, tick);
    let mut keys = sorted_keys(&first, 0, centre);
    for block in 1..swarm.block_count() {
        let more = sorted_keys(&swarm.circles(simd, block, tick), block, centre);
        keys = merged(keys.min(more.reverse()));
    }
    let mut nearest = first.picked(keys);
    for block in 1..swarm.block_count() {
        let is_from_here = (keys & INDEX_MASK & -(LANES as i32)).simd_eq((block * LANES) as i32);
        nearest.replace(is_from_here, &swarm.circles(simd, block, tick).picked(keys));
    }
    nearest
}

#[inline(always)]
fn sorted_keys<S: Simd>(circles: &Circles<S>, block: usize, centre: Position) -> i32x16<S> {
    let simd = circles.radii.token();
    let indices = i32x16::from_fn(simd, |lane| (block * LANES + lane) as i32);
    let keys = (circles.squares_from(centre) >> 1).cast_signed() & !INDEX_MASK | indices;
    let keys =
        mask32x16::from_bitmask(simd, circles.live).select(keys, i32x16::splat(simd, i32::MAX));
    // Batcher's bitonic sort: runs of 2, 4, 8 and then 16.
    let keys = exchange::<S, 1>(keys);
    let keys = exchange::<S, 1>(exchange::<S, 3>(keys));
    let keys = exchange::<S, 1>(exchange::<S, 2>(exchange::<S, 7>(keys)));
    exchange::<S, 1>(exchange::<S, 2>(exchange::<S, 4>(exchange::<S, 15>(keys))))
}

/// Sorts keys that rise and then fall.
#[inline(always)]
fn merged<S: Simd>(keys: i32x16<S>) -> i32x16<S> {
    exchange::<S, 1>(exchange::<S, 2>(exchange::<S, 4>(exchange::<S, 8>(keys))))
}

/// Puts each lane in order with the one whose index differs by the bits of `PARTNER`.
#[inline(always)]
fn exchange<S: Simd, const PARTNER: usize>(keys: i32x16<S>) -> i32x16<S> {
    let simd = keys.token();
    let partners = i32x16::from_fn(simd, |lane| keys[lane ^ PARTNER]);
    let is_upper = i32x16::from_fn(simd, |lane| (lane ^ PARTNER) as i32)
        .simd_lt(i32x16::from_fn(simd, |lane| lane as i32));
    is_upper.select(keys.max(partners), keys.min(partners))
}
