//! The `"state"` observation: the world as the ship sees it.
//!
//! Objects are given by bearing and nearness, and their velocities along and across the line of
//! sight. In those terms "am I leading it rightly?" and "will it hit me?" are close to linear.
//!
//! Only operations that IEEE 754 rounds exactly are used, and none is fused, so the bytes are the
//! same on every processor.

use core::ops::Range;

use arrayvec::ArrayVec;
use fearless_simd::{Level, dispatch, f32x16, i16x32, i32x16, prelude::*};

use super::layout::state::{
    FEATURES, LEN, OTHER_COLUMNS, OTHERS, ROCK_COLUMNS, SAUCER_SHOTS, SHIP_SHOTS, STATUS,
};
use super::status::{self, Eye, LENGTH_SCALE, SPEED_SCALE};
use super::{layout, nearest, other_players};
use crate::fast::lanes::{self, Circles, LANES, Pair};
use crate::game::units::DIRECTION_SCALE;
use crate::game::{Game, Owner, Shots};

/// One player of a game, with that player's shots and the saucer's in one block.
#[derive(Clone, Copy)]
pub(crate) struct Viewpoint<'a> {
    pub(super) game: &'a Game,
    pub(super) player: usize,
    pub(super) shots: &'a Shots,
}

impl<'a> Viewpoint<'a> {
    /// The viewpoint of `player`, unless the game has more shots than a block holds.
    #[inline(always)]
    pub fn of(game: &'a Game, player: usize) -> Option<Self> {
        let shots = game.shot_columns();
        (shots.len() <= LANES).then_some(Self { game, player, shots })
    }

    /// Gives `observer` the first player's viewpoint, however many shots there are.
    #[inline(always)]
    pub(super) fn with(game: &Game, observer: impl FnOnce(Viewpoint)) {
        let shots;
        observer(match Viewpoint::of(game, 0) {
            Some(viewpoint) => viewpoint,
            None => {
                shots = game.shots_without_others(0);
                Viewpoint { game, player: 0, shots: &shots }
            }
        });
    }

    /// A bit for each of the saucer's shots, and for each of the player's.
    #[inline(always)]
    pub(super) fn sides<S: Simd>(self, simd: S) -> [u64; 2] {
        [
            lanes::shots_of(simd, self.shots, Owner::Saucer, 0),
            lanes::shots_of(simd, self.shots, Owner::Ship, self.player),
        ]
    }
}

/// The scalars that one observation is made from.
#[repr(C, align(64))]
pub(super) struct Scalars {
    /// Of the status row.
    numerators: [i32; STATUS.end],
    denominators: [i32; STATUS.end],
    pub eye: Eye,
    /// For each column of the others after the saucer's, its index among the shots.
    shots: [u8; OTHER_COLUMNS],
    /// A bit for each column of the others.
    others_present: u32,
    length_per_tick: i32,
}

impl Scalars {
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, viewpoint: Viewpoint) -> Self {
        let (Viewpoint { game, player, .. }, [saucers, own]) = (viewpoint, viewpoint.sides(simd));
        let (theirs, ours) = (saucers.count_ones() as usize, own.count_ones() as usize);
        let eye = Eye::of(game.player_at(player));
        let status = status::fractions(game, player, eye, ours);
        let mut shots = [0; OTHER_COLUMNS];
        first_set_bits(saucers as u32, &mut shots[SAUCER_SHOTS]);
        first_set_bits(own as u32, &mut shots[SHIP_SHOTS]);
        let filled = |columns: Range<usize>, count: usize| {
            (((1 << count) - 1) & ((1 << columns.len()) - 1)) << columns.start
        };
        Self {
            numerators: status.map(|(numerator, _)| numerator),
            denominators: status.map(|(_, denominator)| denominator),
            eye,
            shots,
            others_present: u32::from(game.saucer().is_some())
                | filled(SAUCER_SHOTS, theirs)
                | filled(SHIP_SHOTS, ours),
            length_per_tick: length_per_tick(game),
        }
    }
}

/// The radius that stands for one tick of a shot's life, times 2¹⁶.
#[inline(always)]
pub(super) fn length_per_tick(game: &Game) -> i32 {
    (LENGTH_SCALE << 16) / i32::from(game.params().shot_life)
}

/// Fills `indices` with those of the lowest set bits.
#[inline(always)]
fn first_set_bits(mut bits: u32, indices: &mut [u8]) {
    for index in indices {
        *index = bits.trailing_zeros() as u8;
        bits &= bits.wrapping_sub(1);
    }
}

/// Overwrites `out` with the first player's observation. If `out` is longer than one ship's, the
/// rest shows the other players.
pub(crate) fn write(level: Level, game: &Game, out: &mut [u8]) {
    Viewpoint::with(game, |viewpoint| write_group(level, [viewpoint], out));
}

/// Observes the first `seats` players of each holder's game, four at a time and with no copy of the
/// games, as far as it can. Says how many observations that was.
#[inline(always)]
pub(crate) fn write_games<T>(
    level: Level,
    holders: &[T],
    game_of: impl Fn(&T) -> &Game,
    seats: usize,
    out: &mut [u8],
    bytes_each: usize,
) -> usize {
    match seats {
        // The usual number is compiled as a constant.
        1 => write_seats(level, holders, game_of, 1, out, bytes_each),
        _ => write_seats(level, holders, game_of, seats, out, bytes_each),
    }
}

#[inline(always)]
fn write_seats<T>(
    level: Level,
    holders: &[T],
    game_of: impl Fn(&T) -> &Game,
    seats: usize,
    out: &mut [u8],
    bytes_each: usize,
) -> usize {
    let (mut done, mut next, rows) = (0, (0, 0), holders.len() * seats);
    let mut take = || {
        let (holder, player) = next;
        next =
            if seats == 1 || player + 1 == seats { (holder + 1, 0) } else { (holder, player + 1) };
        Viewpoint::of(game_of(&holders[holder]), player)
    };
    while done + 4 <= rows {
        let (Some(a), Some(b), Some(c), Some(d)) = (take(), take(), take(), take()) else {
            return done;
        };
        write_group(level, [a, b, c, d], &mut out[done * bytes_each..][..4 * bytes_each]);
        done += 4;
    }
    while done < rows
        && let Some(viewpoint) = take()
    {
        write_group(level, [viewpoint], &mut out[done * bytes_each..][..bytes_each]);
        done += 1;
    }
    done
}

/// Overwrites `out` with the observations from `viewpoints`, one after another.
///
/// Each stage is a long chain of steps that wait on each other. Taking a few games through a stage
/// together keeps the processor busy meanwhile.
#[inline(never)]
pub(crate) fn write_group<const N: usize>(
    level: Level,
    viewpoints: [Viewpoint; N],
    out: &mut [u8],
) {
    dispatch!(level, simd => write_with(simd, viewpoints, out));
    let bytes = out.len() / N;
    if bytes > 4 * LEN {
        for (viewpoint, out) in viewpoints.into_iter().zip(out.chunks_exact_mut(bytes)) {
            let shots = layout::players::STATE_SHOTS;
            other_players::write(level, viewpoint, shots, &mut out[4 * LEN..]);
        }
    }
}

#[inline(always)]
fn write_with<S: Simd, const N: usize>(simd: S, viewpoints: [Viewpoint; N], out: &mut [u8]) {
    let (mut all_scalars, games) = (ArrayVec::<_, N>::new(), viewpoints.map(|it| it.game));
    for viewpoint in viewpoints {
        all_scalars.push(Scalars::of(simd, viewpoint));
    }
    let mut keys = [i32x16::splat(simd, 0); N];
    for index in 0..N {
        keys[index] = nearest::keys(simd, games[index], 0, all_scalars[index].eye.position);
    }
    nearest::sort(&mut keys);
    let bytes = out.len() / N;
    let mut seen = ArrayVec::<_, N>::new();
    for index in 0..N {
        let (game, scalars) = (games[index], &all_scalars[index]);
        let rocks = nearest::rocks(game, scalars.eye.position, keys[index]);
        let others = others(simd, viewpoints[index], scalars);
        seen.push([Seen::new(others, &scalars.eye), Seen::new(rocks, &scalars.eye)]);
    }
    for index in 0..N {
        let (scalars, [others, rocks]) = (&all_scalars[index], &seen[index]);
        let (status_out, out) = out[index * bytes..][..4 * LEN].split_at_mut(4 * STATUS.len());
        let (others_out, rocks_out) = out.split_at_mut(4 * OTHERS.len());
        status_row(simd, scalars).to_bytes().store_slice(status_out);
        let others = features(others, &scalars.eye);
        for (row, out) in others.into_iter().zip(others_out.chunks_exact_mut(4 * OTHER_COLUMNS)) {
            row.split().0.to_bytes().store_slice(out);
        }
        let rocks = features(rocks, &scalars.eye);
        for (row, out) in rocks.into_iter().zip(rocks_out.chunks_exact_mut(4 * ROCK_COLUMNS)) {
            row.to_bytes().store_slice(out);
        }
    }
}

/// Circles, with their places measured from the eye.
#[derive(Clone, Copy)]
pub(super) struct Seen<S: Simd> {
    circles: Circles<S>,
    x: f32x16<S>,
    y: f32x16<S>,
    distance: f32x16<S>,
}

impl<S: Simd> Seen<S> {
    #[inline(always)]
    pub fn new(circles: Circles<S>, eye: &Eye) -> Self {
        let (x, y) = floats(circles.positions - eye.position.in_lanes(circles.radii.token()));
        Self { circles, x, y, distance: (x * x + y * y).sqrt() }
    }
}

#[inline(always)]
pub(super) fn status_row<S: Simd>(simd: S, scalars: &Scalars) -> f32x16<S> {
    let denominators = i32x16::load_array_ref(simd, &scalars.denominators).max(1);
    let numerators =
        i32x16::load_array_ref(simd, &scalars.numerators).min(denominators).max(-denominators);
    numerators.to_float::<f32x16<S>>() / denominators.to_float::<f32x16<S>>()
}

/// The shots, each with its life left in place of its radius.
#[inline(always)]
pub(super) fn shots_by_life<S: Simd>(
    simd: S,
    Viewpoint { game, shots, .. }: Viewpoint,
    scalars: &Scalars,
) -> Circles<S> {
    let radii = (lanes::shots_ticks_left(simd, shots, game.tick()) * scalars.length_per_tick) >> 16;
    Circles { radii, ..Circles::of(simd, shots, 0) }
}

/// The saucer, then its shots and the ship's, oldest first.
#[inline(always)]
fn others<S: Simd>(simd: S, viewpoint: Viewpoint, scalars: &Scalars) -> Circles<S> {
    let shots = shots_by_life(simd, viewpoint, scalars);
    let mut others =
        shots.picked(i32x16::from_fn(simd, |lane| scalars.shots[lane % OTHER_COLUMNS].into()));
    others.live = scalars.others_present.into();
    others.set_first(viewpoint.game.saucer().unwrap_or_default().body);
    others
}

/// The x and y of each pair.
#[inline(always)]
fn floats<S: Simd>(pairs: i16x32<S>) -> (f32x16<S>, f32x16<S>) {
    let pairs: i32x16<S> = pairs.bitcast();
    (((pairs << 16) >> 16).to_float(), (pairs >> 16).to_float())
}

/// Cosine and sine of the bearing, nearness, closing speed, sideways speed, and size.
#[inline(always)]
pub(super) fn features<S: Simd>(seen: &Seen<S>, eye: &Eye) -> [f32x16<S>; FEATURES] {
    let Seen { circles: objects, x, y, distance } = *seen;
    let simd = x.token();
    let (vx, vy) = floats(objects.velocities - eye.velocity.in_lanes(simd));
    let (cos, sin) = floats(eye.facing.in_lanes(simd));
    let (cos, sin) = (cos * (1.0 / DIRECTION_SCALE as f32), sin * (1.0 / DIRECTION_SCALE as f32));

    let distance = distance.max(1.0);
    let (per_distance, per_speed) = (distance.recip(), 1.0 / SPEED_SCALE as f32);
    let length_scale = f32x16::splat(simd, LENGTH_SCALE as f32);
    let mut rows = [
        ((x * cos + y * sin) * per_distance).clamp(-1.0, 1.0),
        ((y * cos - x * sin) * per_distance).clamp(-1.0, 1.0),
        length_scale / (length_scale + distance),
        ((vx * x + vy * y) * -per_speed * per_distance).clamp(-1.0, 1.0),
        ((vy * x - vx * y) * per_speed * per_distance).clamp(-1.0, 1.0),
        objects.radii.to_float::<f32x16<S>>() * (1.0 / LENGTH_SCALE as f32),
    ];
    let is_live = objects.live_lanes();
    for row in &mut rows {
        *row = is_live.select(*row, f32x16::splat(simd, 0.0));
    }
    rows
}
