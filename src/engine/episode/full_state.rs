//! The `"full_state"` observation: the features of `"state"`, for every object on the field.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i32x16};

use super::layout::full_state::{ENEMIES, LEN, OWN_SHOTS, ROCK_COLUMNS, ROCKS, STATUS};
use super::layout::state::FEATURES;
use super::state::{Eyes, Status, Viewpoint, features, shots_by_life};
use super::status::Eye;
use super::{layout, nearest, other_players};
use crate::fast::lanes::{Circles, LANES, block_count};
use crate::fast::shuffle::pick;
use crate::game::{Game, MAX_ROCKS};

const _: () = assert!(MAX_ROCKS <= ROCK_COLUMNS);

/// Overwrites `out` with the first player's observation. If `out` is longer than one ship's, the
/// rest shows the other players.
#[inline(never)]
pub fn write(level: Level, game: &Game, out: &mut [u8]) {
    let (out, rest) = out.split_at_mut(4 * LEN);
    Viewpoint::with(game, |viewpoint| {
        dispatch!(level, simd => write_with(simd, viewpoint, out));
        if !rest.is_empty() {
            other_players::write::<{ layout::players::ALL_SHOTS }>(level, &[viewpoint], rest, 0);
        }
    });
}

#[inline(always)]
fn write_with<S: Simd>(simd: S, viewpoint: Viewpoint, out: &mut [u8]) {
    let (game, sides) = (viewpoint.game, viewpoint.sides(simd));
    let eye = Eye::of(game.player_at(viewpoint.player));
    let status = Status::of(viewpoint, eye, sides[1]);
    out.fill(0);
    status.row(simd).to_bytes().store_slice(&mut out[..4 * STATUS.end]);

    let shots = shots_by_life(simd, game, viewpoint.shots, 0);
    let mut orders = [i32x16::splat(simd, 0); 2];
    for side in 0..2 {
        orders[side] = nearest::keys_of(&Circles { live: sides[side], ..shots }, 0, eye.position);
    }
    nearest::sort(&mut orders);
    let [theirs, ours] = sides.map(|bits| (1 << bits.count_ones()) - 1);
    // The saucer comes first, and so its shots move up a lane.
    let mut enemies = shots.picked(pick(orders[0], i32x16::from_fn(simd, |it| it as i32 - 1)));
    enemies.set(0, game.saucer().unwrap_or_default().body);
    enemies.live = theirs << 1 | u64::from(game.saucer().is_some());
    let own = Circles { live: ours, ..shots.picked(orders[1]) };
    for (circles, start) in [(enemies, ENEMIES.start), (own, OWN_SHOTS.start)] {
        put(circles, eye, LANES, &mut out[4 * start..]);
    }

    let order = nearest::order_of_all(simd, game, eye.position);
    for (block, &keys) in order[..block_count(game.rock_columns())].iter().enumerate() {
        let rocks = nearest::rocks_of(game, keys, block);
        put(rocks, eye, ROCK_COLUMNS, &mut out[4 * (ROCKS.start + block * LANES)..]);
    }
}

/// Writes sixteen of the `columns` of each feature's row.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn put<S: Simd>(circles: Circles<S>, eye: Eye, columns: usize, out: &mut [u8]) {
    if circles.live != 0 {
        let rows: [f32x16<S>; FEATURES] = features(&circles, &Eyes::of(circles.radii.token(), eye));
        for (index, row) in rows.into_iter().enumerate() {
            row.to_bytes().store_slice(&mut out[4 * index * columns..][..4 * LANES]);
        }
    }
}
