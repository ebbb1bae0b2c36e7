//! What a state observation adds where there are several players: how the game stands, and the
//! others' shots and ships. Their order depends on where they are, and not on their seats.

use arrayvec::ArrayVec;
use fearless_simd::{Level, dispatch, i16x32, i32x16, prelude::*};

use super::layout::players::{SHIP_FEATURES, STATUS};
use super::layout::state::FEATURES;
use super::state::{Seen, Viewpoint, features, length_per_tick};
use super::status::{Eye, MOST_LIVES_SHOWN};
use crate::fast::lanes::{Circles, LANES};
use crate::game::units::DIRECTION_SCALE;
use crate::game::{Body, Game, MAX_PLAYERS, MAX_SHOTS, Owner, Players, Position, Standing, Vector};

/// A lead of this many ships is ½, and so is one of this many points.
const HALF_LEADS: [f32; 2] = [1.0, 500.0];

/// Overwrites `out` with the status, `shot_rows` shots, and as many ships as fit after them.
#[inline(never)]
pub(super) fn write(level: Level, viewpoint: Viewpoint, shot_rows: usize, out: &mut [u8]) {
    out.fill(0);
    dispatch!(level, simd => write_with(simd, viewpoint, shot_rows, out.as_chunks_mut().0));
}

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
fn write_with<S: Simd>(simd: S, viewpoint: Viewpoint, shot_rows: usize, out: &mut [Float]) {
    let Viewpoint { game, player, .. } = viewpoint;
    let (params, eye) = (game.params(), Eye::of(game.player_at(player)));
    let (head, out) = out.split_at_mut(STATUS.end);
    let (shots_out, ships_out) = out.split_at_mut(shot_rows * FEATURES);
    let shots_out = shots_out.as_chunks_mut::<FEATURES>().0;
    let ships_out = ships_out.as_chunks_mut::<SHIP_FEATURES>().0;
    put(head, &status(game, player));

    // Each key has an index in its low byte, and what it is sorted by above that.
    let square = |position: Position| (position - eye.position).length_squared() as u64;
    let (all, threats) = (game.shot_columns(), params.deadly_to(player) - Players::only(player));
    let mut shots = ArrayVec::<_, MAX_SHOTS>::new();
    for (index, tag) in all.tags[..all.len()].iter().enumerate() {
        if (tag.owner == Owner::Ship) & threats.contains(usize::from(tag.player) % MAX_PLAYERS) {
            insert(&mut shots, square(all.positions[index]) << 8 | index as u64);
        }
    }
    let (mut ships, count) = (ArrayVec::<_, MAX_PLAYERS>::new(), game.players().len());
    for after in 1..count {
        let other = player + after - if player + after < count { 0 } else { count };
        let side = u64::from(params.team_with(player).contains(other));
        let far = game.player_at(other).ship.map_or(1 << 32, |ship| square(ship.position()));
        insert(&mut ships, side << 56 | far << 16 | (after << 8 | other) as u64);
    }
    let index = |key: u64| usize::from(key as u8);

    // The ships share the first block with the nearest shots.
    let mut ships = &ships[..ships.len().min(ships_out.len())];
    let shots = &shots[..shots.len().min(shots_out.len())];
    let mut shots = shots.iter().zip(shots_out);
    while !ships.is_empty() || shots.len() > 0 {
        let mut block = Block::default();
        for (lane, &key) in ships.iter().enumerate() {
            if let Some(ship) = &game.player_at(index(key)).ship {
                block.set(lane, ship.body());
            }
        }
        let mut places = ArrayVec::<_, LANES>::new();
        for (lane, (&key, out)) in (ships.len()..LANES).zip(&mut shots) {
            let shot = game.shot(index(key));
            // It wraps as the lanes do, which only a forged packed episode can make it.
            let radius = i32::from(shot.ticks_left).wrapping_mul(length_per_tick(game)) >> 16;
            block.set(lane, Body { radius: radius as u16, ..shot.body });
            places.push(out);
        }
        let rows = features(&Seen::new(block.circles(simd), &eye), &eye).map(|row| row.to_array());
        let seen =
            |lane: usize| -> [f32; FEATURES] { core::array::from_fn(|it| rows[it][lane % LANES]) };
        for (lane, (&key, out)) in ships.iter().zip(ships_out.iter_mut()).enumerate() {
            let seen = seen(lane);
            put(out, &seen);
            put(
                &mut out[FEATURES..],
                &about(game, index(key), key >> 56 == 1, &eye, [seen[0], seen[1]]),
            );
        }
        for (lane, out) in (ships.len()..).zip(&mut places) {
            put(&mut out[..], &seen(lane));
        }
        ships = &[];
    }
}

/// Up to sixteen bodies, on their way into lanes.
#[derive(Default)]
struct Block {
    positions: [Position; LANES],
    velocities: [Vector; LANES],
    radii: [i32; LANES],
    live: u64,
}

impl Block {
    #[inline(always)]
    fn set(&mut self, lane: usize, body: Body) {
        (self.positions[lane], self.velocities[lane]) = (body.position, body.velocity);
        self.radii[lane] = body.radius.into();
        self.live |= 1 << lane;
    }

    #[inline(always)]
    fn circles<S: Simd>(&self, simd: S) -> Circles<S> {
        Circles {
            positions: i16x32::from_slice(simd, bytemuck::cast_slice(&self.positions)),
            velocities: i16x32::from_slice(simd, bytemuck::cast_slice(&self.velocities)),
            radii: i32x16::load_array_ref(simd, &self.radii),
            live: self.live,
        }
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
