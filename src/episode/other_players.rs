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
use crate::game::{Body, Game, MAX_PLAYERS, MAX_SHOTS, Position, Vector};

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
fn put(out: &mut [Float], at: usize, values: &[f32]) {
    out[at..][..values.len()].copy_from_slice(bytemuck::cast_slice(values));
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
    let (params, count, eye) =
        (game.params(), game.players().len(), Eye::of(game.player_at(player)));
    put(out, 0, &status(game, player));

    // Each key has an index in its low byte, and what it is sorted by above that.
    let square = |position: Position| (position - eye.position).length_squared() as u64;
    let mut shots = ArrayVec::<_, MAX_SHOTS>::new();
    for (index, shot) in game.shots().enumerate() {
        if game.is_threat_to(player, &shot) {
            insert(&mut shots, square(shot.body.position) << 8 | index as u64);
        }
    }
    let seat = |after: usize| player + after - if player + after < count { 0 } else { count };
    let mut ships = ArrayVec::<_, MAX_PLAYERS>::new();
    for after in 1..count {
        let is_teammate = params.team_of(after) == 0;
        let far = game.player_at(seat(after)).ship.map_or(1 << 32, |ship| square(ship.position()));
        insert(&mut ships, u64::from(is_teammate) << 48 | far << 8 | after as u64);
    }
    let first_ship = STATUS.end + shot_rows * FEATURES;
    ships.truncate((out.len() - first_ship) / SHIP_FEATURES);
    shots.truncate(shot_rows);

    let (life_scale, total) = (length_per_tick(game), ships.len() + shots.len());
    for first in (0..total).step_by(LANES) {
        let places = first..total.min(first + LANES);
        let mut block = Block::default();
        for place in places.clone() {
            let body = match ships.get(place) {
                Some(&key) => game.player_at(seat(key as u8 as usize)).ship.map(|it| it.body()),
                None => {
                    let shot = game.shot(shots[place - ships.len()] as u8 as usize);
                    let radius = (i32::from(shot.ticks_left) * life_scale) >> 16;
                    Some(Body { radius: radius as u16, ..shot.body })
                }
            };
            body.into_iter().for_each(|body| block.set(place % LANES, body));
        }
        let rows = features(&Seen::new(block.circles(simd), &eye), &eye).map(|row| row.to_array());
        for place in places {
            let seen: [f32; FEATURES] = core::array::from_fn(|row| rows[row][place % LANES]);
            let Some(&key) = ships.get(place) else {
                put(out, STATUS.end + (place - ships.len()) * FEATURES, &seen);
                continue;
            };
            let (at, other) = (first_ship + place * SHIP_FEATURES, seat(key as u8 as usize));
            put(out, at, &seen);
            put(out, at + FEATURES, &about(game, other, key >> 48 == 1, &eye, [seen[0], seen[1]]));
        }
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
    let (team, mut best) = (params.team_of(player), [0; 2]);
    let own = game.standing(team);
    for other in (0..params.teams.into()).filter(|&other| other != team) {
        let standing = game.standing(other);
        best = [best[0].max(standing.lives), best[1].max(standing.score)];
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
        (ahead * sin - aside * cos + 0.0).clamp(-1.0, 1.0),
        u8::from(is_teammate).into(),
        share(player.shield_ticks(now), game.params().shield_time),
        u8::from(game.timers_of(other).gun.is_due(now + 1)).into(),
        share(player.lives.min(MOST_LIVES_SHOWN) as u16, MOST_LIVES_SHOWN as u16),
    ]
}
