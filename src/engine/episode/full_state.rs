//! The `"full_state"` observation: the features of `"state"`, for every object on the field.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask32x16};

use super::features::{Sighting, shots_by_life};
use super::layout::full_state::{ENEMIES, LEN, OWN_SHOTS, ROCK_COLUMNS, ROCKS};
use super::status::{Eye, Eyes, Status};
use super::{layout, nearest, other_players};
use crate::fast::lanes::{self, Circles, LANES, block_count};
use crate::fast::shuffle::pick;
use crate::game::{Game, MAX_ROCKS, Owner};

const _: () = assert!(MAX_ROCKS == ROCK_COLUMNS);

/// Overwrites `out` with the first player's observation. If `out` is longer than one ship's, the
/// rest shows the other players.
pub fn write(level: Level, game: &Game, out: &mut [u8]) {
    let (own, rest) = out.split_first_chunk_mut().expect("there is room for an observation");
    match game.shot_columns().len() {
        ..=LANES => write_own(level, game, own),
        _ => write_own(level, &game.without_others_shots(0), own),
    }
    if !rest.is_empty() {
        other_players::write::<{ layout::players::ALL_SHOTS }>(level, &[game], 0..1, rest, 0);
    }
}

#[inline(always)]
fn write_own(level: Level, game: &Game, out: &mut [u8; 4 * LEN]) {
    dispatch!(level, simd => write_with(simd, game, out));
}

#[inline(always)]
fn write_with<S: Simd>(simd: S, game: &Game, out: &mut [u8; 4 * LEN]) {
    let (eye, mut status) = (Eye::of(game.player()), Status::default());
    let (eyes, shots) = (Eyes::of(simd, &eye), shots_by_life(simd, game));
    let own = Circles { live: lanes::lanes_of(simd, game.shot_columns(), Owner::Ship, 0), ..shots };
    let mut keys = [nearest::keys(&own, 0, &eyes), nearest::rock_keys(game, 0, &eyes)];
    nearest::sort(&mut keys);
    let own_count = own.live.to_bitmask().count_ones() as usize;
    status.set(game, 0, eye, own_count);
    let mut rocks = nearest::picked(&Circles::of(simd, game.rock_columns(), 0), keys[1]);
    let (blocks, rocks_out) = (block_count(game.rock_columns()), &mut out[4 * ROCKS.start..]);
    for block in 1..ROCK_COLUMNS / LANES {
        for row in rocks_out.chunks_exact_mut(4 * ROCK_COLUMNS) {
            row[4 * block * LANES..][..4 * LANES].fill(0);
        }
    }
    if blocks > 1 {
        let order = nearest::order_of_all(game, &eyes, keys[1]);
        rocks = nearest::rocks_of(game, order[0]);
        for (block, &keys) in order[..blocks].iter().enumerate().skip(1) {
            let further = Sighting::of(&nearest::rocks_of(game, keys), &eyes);
            further.write(ROCK_COLUMNS, &mut rocks_out[4 * block * LANES..]);
        }
    }
    let own = Sighting::of(&nearest::picked(&shots, keys[0]), &eyes);
    let rocks = Sighting::of(&rocks, &eyes);

    let enemies_out = &mut out[4 * ENEMIES.start..4 * ENEMIES.end];
    if game.saucer.is_some() | (own_count < game.shot_columns().len()) {
        let live = lanes::lanes_of(simd, game.shot_columns(), Owner::Saucer, 0);
        let mut keys = [nearest::keys(&Circles { live, ..shots }, 0, &eyes)];
        nearest::sort(&mut keys);
        // The saucer comes first, and so its shots move up a lane.
        let mut enemies = nearest::picked(&shots, pick(keys[0], lanes::indices(simd) - 1));
        let (is_first, saucer) = (mask32x16::from_bitmask(simd, 1), Circles::of_saucer(simd, game));
        enemies.replace(is_first, &saucer);
        enemies.live = is_first & saucer.live | !is_first & enemies.live;
        Sighting::of(&enemies, &eyes).write(LANES, enemies_out);
    } else {
        enemies_out.fill(0);
    }
    own.write(LANES, &mut out[4 * OWN_SHOTS.start..]);
    rocks.write(ROCK_COLUMNS, &mut out[4 * ROCKS.start..]);
    status.write(simd, out);
}
