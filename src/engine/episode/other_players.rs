//! What a state observation adds where there are several players: how the game stands, and the
//! others' shots and ships. Their order depends on where they are, and not on their seats.

use core::ops::Range;

use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, f32x16};

use super::features::{Sighting, length_per_tick};
use super::layout::players::{SHIP_FEATURES, STATUS};
use super::layout::state::FEATURES;
use super::status::{Eye, Eyes, MOST_LIVES_SHOWN};
use crate::fast::lanes::{self, Circles, LANES};
use crate::game::units::DIRECTION_SCALE;
use crate::game::{Body, Game, MAX_PLAYERS, MAX_SHOTS, Players, Position, indices};

/// A lead of this many ships is ½, and so is one of this many points.
const HALF_LEADS: [f32; 2] = [1.0, 500.0];

/// Shots are shown this many at a time, in a vector's first lanes. The ships take the lanes after.
const SHOT_LANES: usize = LANES - MAX_PLAYERS;

/// `out` has an observation for some `players` of each game. Overwrites each from byte
/// `start` on, with the status, `SHOT_ROWS` shots, and as many ships as fit after them.
#[inline(never)]
pub(super) fn write<const SHOT_ROWS: usize>(
    level: Level,
    games: &[&Game],
    players: Range<usize>,
    out: &mut [u8],
    start: usize,
) {
    let mut outs = out.chunks_exact_mut(out.len() / (games.len() * players.len()));
    dispatch!(level, simd => for &game in games {
        for (player, out) in players.clone().zip(&mut outs) {
            let out = out[start..].as_chunks_mut().0;
            match game.players().len() {
                2 => write_with::<_, 2, SHOT_ROWS>(simd, game, player, out),
                _ => write_with::<_, MAX_PLAYERS, SHOT_ROWS>(simd, game, player, out),
            }
        }
    });
}

type Float = [u8; 4];

#[inline(always)]
fn put<const N: usize>(out: &mut [Float], values: &[f32; N]) {
    out[..N].as_flattened_mut().copy_from_slice(bytemuck::cast_slice(values));
}

/// Keeps a short list in order, with no call and few branches.
#[inline(always)]
fn insert<const N: usize>(sorted: &mut ArrayVec<u64, N>, mut key: u64) {
    for earlier in sorted.iter_mut() {
        (*earlier, key) = (key.min(*earlier), key.max(*earlier));
    }
    sorted.push(key);
}

#[inline(always)]
fn features_in<S: Simd>(rows: &[f32x16<S>; FEATURES], lane: usize) -> [f32; FEATURES] {
    core::array::from_fn(|feature| rows[feature][lane % LANES])
}

#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn write_with<S: Simd, const N: usize, const SHOT_ROWS: usize>(
    simd: S,
    game: &Game,
    player: usize,
    out: &mut [Float],
) {
    let (params, all, count) =
        (game.params(), game.shot_columns(), game.first_players::<N>().len());
    let eye = Eye::of(game.player_at(player));
    let (head, out) = out.split_at_mut(STATUS.end);
    let (shots_out, ships_out) = out.split_at_mut(SHOT_ROWS * FEATURES);
    put(head, &status::<S, N>(simd, game, player));

    // Each key has an index in its low byte, and what it is sorted by above that.
    let square = |position: Position| (position - eye.position).length_squared() as u64;
    let seat = |after: usize| player + after - if player + after < count { 0 } else { count };
    let mut ships = [0; N];
    for after in 1..count {
        let side = u64::from(params.team_with(player).contains(seat(after)));
        let ship = game.player_at(seat(after)).ship.as_ref().filter(|_| count > 2);
        let far = ship.map_or(1 << 32, |ship| square(ship.position()));
        ships[after - 1] = side << 56 | far << 8 | after as u64;
        for place in (1..after).rev() {
            let (one, other) = (ships[place - 1], ships[place]);
            (ships[place - 1], ships[place]) = (one.min(other), one.max(other));
        }
    }
    let (ships, index) = (&ships[..count - 1], |key: u64| usize::from(key as u8));
    let (mut shots, deadly) = (ArrayVec::<_, MAX_SHOTS>::new(), params.deadly_to(player));
    for block in 0..lanes::block_count(all) {
        for lane in indices(lanes::shots_of_any(simd, all, block, deadly - Players::only(player))) {
            let index = block * LANES + lane;
            insert(&mut shots, square(all.positions[index]) << 8 | index as u64);
        }
    }

    let mut circles = Circles::of(simd, all, 0);
    for (&key, lane) in ships.iter().zip(SHOT_LANES as i32..) {
        let ship = Circles::of_ship(simd, game.player_at(seat(index(key))));
        circles.replace(lanes::indices(simd).simd_eq(lane), &ship);
    }
    circles.live = lanes::indices(simd).simd_ge(0);
    shots_out.fill(Float::default());
    let shots = &shots[..shots.len().min(SHOT_ROWS)];
    for first in (0..shots.len().max(1)).step_by(SHOT_LANES) {
        let shots = &shots[first..shots.len().min(first + SHOT_LANES)];
        for (&key, lane) in shots.iter().zip(0..) {
            let shot = game.shot(index(key));
            let life = i32::from(shot.ticks_left).wrapping_mul(length_per_tick(game)) >> 16;
            let shot = Circles::of_body(simd, &Body { radius: life as u16, ..shot.body });
            circles.replace(lanes::indices(simd).simd_eq(lane), &shot);
        }
        let rows = Sighting::of(&circles, &Eyes::of(simd, &eye)).features();
        // A loop with a plain count would be compiled to scatter instructions, which are slow.
        for lane in indices((1 << shots.len()) - 1) {
            put(&mut shots_out[(first + lane) * FEATURES..], &features_in(&rows, lane));
        }
        if first > 0 {
            continue;
        }
        let outs = ships_out.as_chunks_mut::<SHIP_FEATURES>().0;
        for (place, (&key, out)) in ships.iter().zip(outs).enumerate() {
            let other = seat(index(key));
            let mask = 0u32.wrapping_sub(game.player_at(other).ship.is_some().into());
            let seen = features_in(&rows, SHOT_LANES + place);
            let seen = seen.map(|value| f32::from_bits(value.to_bits() & mask));
            put(out, &seen);
            let more = ship_features(simd, game, other, key >> 56 == 1, &eye, [seen[0], seen[1]]);
            put(&mut out[FEATURES..], &more);
        }
    }
    if let Some(unused @ [_, ..]) = ships_out.get_mut(ships.len() * SHIP_FEATURES..) {
        unused.fill(Float::default());
    }
}

/// Each numerator over its denominator. Left to itself, the compiler fills a vector's spare lanes
/// with leftovers, and dividing those can take a hundred cycles.
#[inline(always)]
fn quotients<S: Simd>(simd: S, fractions: [(f32, f32); 4]) -> [f32; 4] {
    let numerators = f32x4::from_fn(simd, |lane| fractions[lane].0);
    (numerators / f32x4::from_fn(simd, |lane| fractions[lane].1)).to_array()
}

#[inline(always)]
fn share(part: u16, whole: u16) -> (f32, f32) {
    (part.into(), whole.max(1).into())
}

/// The shield, the time left, and the team's leads over the best of the others in ships and points.
#[inline(always)]
fn status<S: Simd, const N: usize>(simd: S, game: &Game, player: usize) -> [f32; STATUS.end] {
    let (params, now, players) = (game.params(), game.tick(), game.first_players::<N>());
    let (mut own, mut best) = ([0; 2], [0; 2]);
    for team in (0..players.len()).take_while(|&team| team < params.teams.into()) {
        let (members, mut sums) = (params.team_with(team), [0; 2]);
        for (member, state) in players.iter().enumerate().skip(team) {
            let is_member = u64::from(members.contains(member));
            sums =
                [sums[0] + is_member * u64::from(state.lives), sums[1] + is_member * state.score];
        }
        match members.contains(player) {
            true => own = sums,
            false => best = [best[0].max(sums[0]), best[1].max(sums[1])],
        }
    }
    let lead = |index: usize| {
        let lead = own[index].wrapping_sub(best[index]) as i64 as f32;
        (if params.teams > 1 { lead } else { 0.0 }, lead.abs() + HALF_LEADS[index])
    };
    quotients(
        simd,
        [
            share(game.player_at(player).shield_ticks(now), params.shield_time),
            share(game.timers().time_limit.ticks_to_wait(now), params.time_limit.unwrap_or(1)),
            lead(0),
            lead(1),
        ],
    )
}

/// The rest of another player's row: its aim at the eye, its side, shield, gun and ships.
#[inline(always)]
fn ship_features<S: Simd>(
    simd: S,
    game: &Game,
    other: usize,
    is_teammate: bool,
    eye: &Eye,
    [cos, sin]: [f32; 2],
) -> [f32; SHIP_FEATURES - FEATURES] {
    let (player, now) = (game.player_at(other), game.tick());
    let facing = Eye::of(player).facing;
    let [ahead, aside] = [eye.facing.dot(facing), eye.facing.cross(facing)]
        .map(|part| part as f32 * (1.0 / (DIRECTION_SCALE * DIRECTION_SCALE) as f32));
    let shield = share(player.shield_ticks(now), game.params().shield_time);
    let lives = share(player.lives.min(MOST_LIVES_SHOWN) as u16, MOST_LIVES_SHOWN as u16);
    let [shield, lives, ..] = quotients(simd, [shield, lives, shield, lives]);
    [
        (0.0 - ahead * cos - aside * sin).clamp(-1.0, 1.0),
        (aside * cos - ahead * sin + 0.0).clamp(-1.0, 1.0),
        u8::from(is_teammate).into(),
        shield,
        u8::from(game.timers_of(other).gun.is_due(now + 1)).into(),
        lives,
    ]
}
