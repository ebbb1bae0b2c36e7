//! What a state observation adds where there are several players: how the game stands, and the
//! others' shots and ships. Their order depends on where they are, and not on their seats.

use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::layout::players::{SHIP_FEATURES, STATUS};
use super::layout::state::FEATURES;
use super::state::{Eyes, Viewpoint, features, shots_by_life};
use super::status::{Eye, MOST_LIVES_SHOWN};
use crate::fast::lanes::{self, LANES};
use crate::game::units::DIRECTION_SCALE;
use crate::game::{Game, MAX_PLAYERS, MAX_SHOTS, Players, Position, Standing, indices};

/// A lead of this many ships is ½, and so is one of this many points.
const HALF_LEADS: [f32; 2] = [1.0, 500.0];

/// `out` has an observation for each of `viewpoints`. Overwrites each from byte `start` on, with the
/// status, `SHOT_ROWS` shots, and as many ships as fit after them.
#[inline(never)]
pub(super) fn write<const SHOT_ROWS: usize>(
    level: Level,
    viewpoints: &[Viewpoint],
    out: &mut [u8],
    start: usize,
) {
    let outs = out.chunks_exact_mut(out.len() / viewpoints.len());
    dispatch!(level, simd => for (&viewpoint, out) in viewpoints.iter().zip(outs) {
        write_with::<_, SHOT_ROWS>(simd, viewpoint, out[start..].as_chunks_mut().0);
    });
}

/// Enough blocks for every shot, and then every other ship.
const BLOCKS: usize = (MAX_SHOTS + MAX_PLAYERS).div_ceil(LANES);

type Float = [u8; 4];

#[inline(always)]
fn put<const N: usize>(out: &mut [Float], values: &[f32; N]) {
    for (out, value) in out[..N].iter_mut().zip(values) {
        *out = value.to_ne_bytes();
    }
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
fn write_with<S: Simd, const SHOT_ROWS: usize>(simd: S, viewpoint: Viewpoint, out: &mut [Float]) {
    let Viewpoint { game, player, .. } = viewpoint;
    let (params, eye) = (game.params(), Eye::of(game.player_at(player)));
    let (all, count) = (game.shot_columns(), game.players().len());
    let seat = |after: usize| player + after - if player + after < count { 0 } else { count };

    // Every shot is seen in its own lane, and the ships in the lanes after theirs.
    let (mut blocks, mut threats) = (ArrayVec::<_, BLOCKS>::new(), 0);
    let (ships_place, deadly) = (|after| all.len() + after - 1, params.deadly_to(player));
    for block in 0..ships_place(count).div_ceil(LANES) {
        let of_shots = block.min(MAX_SHOTS / LANES - 1);
        let mut circles = shots_by_life(simd, game, all, of_shots);
        threats |= lanes::shots_of_any(simd, all, of_shots, deadly - Players::only(player))
            << (of_shots * LANES);
        for after in (1..count).filter(|&after| ships_place(after) / LANES == block) {
            let (ship, lane) = (game.player_at(seat(after)).ship, ships_place(after) % LANES);
            circles.set(lane, ship.unwrap_or_default().body());
            circles.live = circles.live & !(1 << lane) | u64::from(ship.is_some()) << lane;
        }
        blocks.push(features(&circles, &Eyes::of(simd, eye)).map(|row| row.to_array()));
    }
    let seen = |place: usize| blocks[place / LANES].each_ref().map(|row| row[place % LANES]);

    let (head, out) = out.split_at_mut(STATUS.end);
    let (shots_out, ships_out) = out.split_at_mut(SHOT_ROWS * FEATURES);
    put(head, &status(game, player));
    shots_out.fill(Float::default());

    // Each key has an index in its low byte, and what it is sorted by above that.
    let square = |position: Position| (position - eye.position).length_squared() as u64;
    let mut ships = ArrayVec::<_, MAX_PLAYERS>::new();
    for after in 1..count {
        let side = u64::from(params.team_with(player).contains(seat(after)));
        let far = game.player_at(seat(after)).ship.map_or(1 << 32, |ship| square(ship.position()));
        insert(&mut ships, side << 56 | far << 8 | after as u64);
    }
    let mut shots = ArrayVec::<_, MAX_SHOTS>::new();
    for index in indices(threats) {
        insert(&mut shots, square(all.positions[index]) << 8 | index as u64);
    }
    let index = |key: u64| usize::from(key as u8);

    for (&key, out) in shots.iter().zip(shots_out.as_chunks_mut::<FEATURES>().0) {
        put(out, &seen(index(key)));
    }
    for (&key, out) in ships.iter().zip(ships_out.as_chunks_mut::<SHIP_FEATURES>().0) {
        let (seen, other) = (seen(ships_place(index(key))), seat(index(key)));
        put(out, &seen);
        put(&mut out[FEATURES..], &about(game, other, key >> 56 == 1, &eye, [seen[0], seen[1]]));
    }
    if let Some(unused @ [_, ..]) = ships_out.get_mut(ships.len() * SHIP_FEATURES..) {
        unused.fill(Float::default());
    }
}

#[inline(always)]
fn share(part: u16, whole: u16) -> f32 {
    f32::from(part) / f32::from(whole.max(1))
}

/// The shield, the time left, and the team's leads over the best of the others in ships and points.
#[inline(always)]
fn status(game: &Game, player: usize) -> [f32; STATUS.end] {
    let (params, now) = (game.params(), game.tick());
    let (mut own, mut best) = (Standing::default(), [0; 2]);
    for team in 0..params.teams.into() {
        let standing = game.standing(team);
        match params.team_with(team).contains(player) {
            true => own = standing,
            false => best = [best[0].max(standing.lives), best[1].max(standing.score)],
        }
    }
    let lead = |index: usize, own: u64| {
        let lead = own.wrapping_sub(best[index]) as i64 as f32;
        if params.teams > 1 { lead / (lead.abs() + HALF_LEADS[index]) } else { 0.0 }
    };
    [
        share(game.player_at(player).shield_ticks(now), params.shield_time),
        share(game.timers().time_limit.ticks_to_wait(now), params.time_limit.unwrap_or(1)),
        lead(0, own.lives),
        lead(1, own.score),
    ]
}

/// The rest of another player's row: its aim at the eye, its side, shield, gun and ships.
#[inline(always)]
fn about(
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
    [
        (0.0 - ahead * cos - aside * sin).clamp(-1.0, 1.0),
        (aside * cos - ahead * sin + 0.0).clamp(-1.0, 1.0),
        u8::from(is_teammate).into(),
        share(player.shield_ticks(now), game.params().shield_time),
        u8::from(game.timers_of(other).gun.is_due(now + 1)).into(),
        share(player.lives.min(MOST_LIVES_SHOWN) as u16, MOST_LIVES_SHOWN as u16),
    ]
}
