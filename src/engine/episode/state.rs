//! The `"state"` observation: the world as the ship sees it.

use core::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x16};

use super::features::{Sighting, shots_by_life};
use super::layout::state::{
    LEN, OTHER_COLUMNS, OTHERS, ROCK_COLUMNS, ROCKS, SAUCER_SHOTS, SHIP_SHOTS,
};
use super::status::{Eye, Eyes, Status};
use super::{layout, nearest, other_players};
use crate::fast::lanes::{self, Circles, LANES};
use crate::game::{Game, Owner};

/// A game of at most one block of shots, and the player who sees it.
type Viewpoint<'a> = (&'a Game, usize);

/// Overwrites `out` with the first player's observation. If `out` is longer than one ship's, the
/// rest shows the other players.
pub fn write(level: Level, game: &Game, out: &mut [u8]) {
    write_players(level, &[game], 0..1, out, out.len());
}

/// Observes the first `seats` players of each holder's game, with no copy of the games.
#[inline(always)]
pub fn write_games<T>(
    level: Level,
    holders: &[T],
    game_of: impl Fn(&T) -> &Game,
    seats: usize,
    mut out: &mut [u8],
    bytes_each: usize,
) {
    for holders in holders.chunks(16) {
        let mut games = [game_of(&holders[0]); 16];
        games.iter_mut().zip(holders).for_each(|(game, holder)| *game = game_of(holder));
        let games = &games[..holders.len()];
        let own;
        (own, out) = out.split_at_mut(games.len() * seats * bytes_each);
        write_players(level, games, 0..seats, own, bytes_each);
    }
}

/// Observes some `players` of each of one or more games, in order.
pub fn write_players(
    level: Level,
    games: &[&Game],
    players: Range<usize>,
    out: &mut [u8],
    bytes_each: usize,
) {
    let (first, seats) = (players.start, players.len());
    let mut rest = &mut *out;
    let mut take = |rows: usize| rest.split_off_mut(..rows * bytes_each).expect("there is room");
    let viewpoint = |row: usize| match seats {
        1 => (games[row], first),
        2 => (games[row / 2], first + row % 2),
        _ => (games[row / seats], first + row % seats),
    };
    // Only several ships can have more shots than a block holds.
    let is_crowded = |game: &Game| game.shots().len() > LANES;
    let is_any_crowded = games[0].is_multiplayer() && games.iter().any(|game| is_crowded(game));
    let groups = if is_any_crowded { 0 } else { games.len() * seats / 4 };
    for row in (0..groups).map(|group| 4 * group) {
        write_group(level, &[0, 1, 2, 3].map(|place| viewpoint(row + place)), take(4));
    }
    for (game, player) in (4 * groups..games.len() * seats).map(viewpoint) {
        match is_crowded(game) {
            true => write_group(level, &[(&game.without_others_shots(player), player)], take(1)),
            false => write_group(level, &[(game, player)], take(1)),
        }
    }
    if bytes_each > 4 * LEN {
        other_players::write::<{ layout::players::STATE_SHOTS }>(
            level,
            games,
            players,
            out,
            4 * LEN,
        );
    }
}

/// Overwrites the start of each of `N` equal parts of `out` with what one ship sees.
///
/// Each stage is a long chain of steps that wait on each other. Taking a few games through it together
/// keeps the processor busy meanwhile.
#[inline(always)]
fn write_group<const N: usize>(level: Level, viewpoints: &[Viewpoint; N], out: &mut [u8]) {
    dispatch!(level, simd => write_with(simd, viewpoints, out));
}

#[inline(always)]
fn write_with<S: Simd, const N: usize>(simd: S, viewpoints: &[Viewpoint; N], out: &mut [u8]) {
    let bytes = out.len() / N;
    assert!(bytes >= 4 * LEN, "there is room for an observation");
    let (mut eyes, mut keys) = ([Eye::default(); N], [i32x16::splat(simd, 0); N]);
    for (index, &(game, player)) in viewpoints.iter().enumerate() {
        eyes[index] = Eye::of(game.player_at(player));
        keys[index] = nearest::rock_keys(game, 0, &Eyes::of(simd, &eyes[index]));
    }
    nearest::sort(&mut keys);

    // One observation's saucer and shots fill half of a vector, so two share one.
    let (mut statuses, is_high) =
        ([Status::default(); 2], lanes::indices(simd).simd_ge(OTHER_COLUMNS as i32));
    for first in (0..N).step_by(2) {
        let mut both: Option<(Circles<S>, Eyes<S>)> = None;
        for (half, status) in statuses[..N.min(2)].iter_mut().enumerate() {
            let index = first + half;
            let ((game, player), own_eyes) = (viewpoints[index], Eyes::of(simd, &eyes[index]));
            let rocks = Sighting::of(&nearest::rocks(game, &own_eyes, keys[index]), &own_eyes);
            let (own, shots) = others(simd, (game, player));
            status.set(game, player, eyes[index], shots);
            rocks.write(ROCK_COLUMNS, &mut out[index * bytes..][4 * ROCKS.start..4 * ROCKS.end]);
            let Some((others, eyes)) = &mut both else {
                both = Some((own, own_eyes));
                continue;
            };
            others.replace(is_high, &own);
            others.live = is_high & own.live | !is_high & others.live;
            eyes.positions = lanes::select(is_high, own_eyes.positions, eyes.positions);
            eyes.velocities = lanes::select(is_high, own_eyes.velocities, eyes.velocities);
            eyes.cos = is_high.select(own_eyes.cos, eyes.cos);
            eyes.sin = is_high.select(own_eyes.sin, eyes.sin);
        }
        let Some((others, eyes)) = &both else { return };
        let rows = Sighting::of(others, eyes).features();
        for (half, status) in statuses[..N.min(2)].iter().enumerate() {
            let out = &mut out[(first + half) * bytes..][..4 * OTHERS.end];
            for (row, out) in
                rows.iter().zip(out[4 * OTHERS.start..].chunks_exact_mut(4 * OTHER_COLUMNS))
            {
                let (low, high) = row.split();
                if half == 0 { low } else { high }.to_bytes().store_slice(out);
            }
            status.write(simd, out);
        }
    }
}

/// In each half of a vector: the saucer, then its shots and the player's, oldest first. Also says
/// how many shots the player has.
#[inline(always)]
fn others<S: Simd>(simd: S, (game, player): Viewpoint) -> (Circles<S>, usize) {
    const _: () = assert!(SAUCER_SHOTS.start == 1 && SHIP_SHOTS.start == 4 && SHIP_SHOTS.end == 8);
    let saucers = lanes::shots_of(simd, game.shot_columns(), Owner::Saucer, 0);
    let own = lanes::shots_of(simd, game.shot_columns(), Owner::Ship, player);
    let saucer = u32::from(game.saucer.is_none()) * 32;
    let sources =
        [saucer | first_set_bits(saucers) << 8, first_set_bits(own)].map(u32::to_le_bytes);
    let sources = i32x16::from_fn(simd, |lane| sources.as_flattened()[lane % OTHER_COLUMNS].into());
    let mut others = shots_by_life(simd, game).picked(sources);
    others.live = sources.simd_lt(LANES as i32);
    let is_first = (lanes::indices(simd) & (OTHER_COLUMNS as i32 - 1)).simd_eq(0);
    others.replace(is_first, &Circles::of_saucer(simd, game));
    (others, own.count_ones() as usize)
}

/// The indices of the four lowest of sixteen set bits, a byte for each. It is 32 for a missing one.
#[inline(always)]
fn first_set_bits(bits: u64) -> u32 {
    const fn search(bits: u32) -> u32 {
        let second = bits & bits.wrapping_sub(1);
        let third = second & second.wrapping_sub(1);
        let fourth = third & third.wrapping_sub(1);
        bits.trailing_zeros()
            | second.trailing_zeros() << 8
            | third.trailing_zeros() << 16
            | fourth.trailing_zeros() << 24
    }
    // The presets have no more than six shots.
    const USUAL: &[u32; 64] = &{
        let (mut table, mut bits) = ([0; 64], 0);
        while bits < table.len() {
            table[bits] = search(bits as u32);
            bits += 1;
        }
        table
    };
    match USUAL.get(bits as usize) {
        Some(&indices) => indices,
        None => search(bits as u32),
    }
}
