//! An episode as plain bytes with a checksum, for callers that must keep it in an array.
//!
//! They hold neither the rules nor the settings, and are no stored format. The checksum tells a
//! real episode from other bytes. It is no defence against forgery, so unpacking does not rely on it
//! to be safe.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32, u32x8};

use super::{Deaths, Episode, Seat, TERMINATED, TRUNCATED, Tally, Terms, packed_bodies};
use crate::fast::lanes::LANES;
use crate::game::{Input, MAX_ROCKS, Params, Reader, Writer};
use crate::seeds::{Purpose, Stream};

/// The room for what all players share, and then for each player. The rest of it stays zero.
const SHARE_BYTES: usize = 128;

const fn scalar_bytes(players: usize) -> usize {
    SHARE_BYTES * (1 + players)
}

/// The start of a packed episode.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Head {
    /// Whatever makes the checksum come out right.
    balance: u32,
    /// The shots and the rocks.
    counts: [u8; 2],
    ends: u16,
    seed: u64,
    /// Only for whoever would play the episode again. Unpacking ignores it.
    tick_limit: u64,
}

#[inline(always)]
fn add_words<S: Simd>(mut sums: u32x8<S>, bytes: &[u8]) -> u32x8<S> {
    for words in bytes.as_chunks::<32>().0 {
        sums += u8x32::load_array_ref(sums.token(), words).bitcast::<u32x8<S>>();
    }
    sums
}

/// A weighted sum of the words in use, mod 2³². Every weight is odd, so changing any one word changes
/// it. The first word's weight is 1.
#[inline(always)]
fn checksum<S: Simd>(simd: S, players: usize, bytes: &[u8]) -> u32 {
    let [_, rocks] = Reader(bytes).take::<Head>().counts;
    let used = |rocks| scalar_bytes(players) + packed_bodies::bytes(players, rocks);
    let mut sums = add_words(u32x8::splat(simd, 0), &bytes[..used(0)]);
    if usize::from(rocks) > LANES {
        sums = add_words(sums, &bytes[used(0)..used(rocks.into())]);
    }
    const WEIGHTS: [u32; 8] = {
        let (mut weights, mut lane) = ([1u32; 8], 1);
        while lane < 8 {
            weights[lane] = weights[lane - 1].wrapping_mul(0x9e37_79b9);
            lane += 1;
        }
        weights
    };
    (sums * u32x8::load_array_ref(simd, &WEIGHTS)).reduce_sum()
}

/// Sets the first word of `bytes` so that their checksum is `key`.
pub fn seal(level: Level, players: usize, key: u32, bytes: &mut [u8]) {
    dispatch!(level, simd => seal_with(simd, players, key, bytes));
}

#[inline(always)]
fn seal_with<S: Simd>(simd: S, players: usize, key: u32, bytes: &mut [u8]) {
    let excess = checksum(simd, players, bytes).wrapping_sub(key);
    let first: u32 = Reader(bytes).take();
    Writer(bytes).put(first.wrapping_sub(excess));
}

impl Seat {
    #[inline(always)]
    fn pack(&self, out: &mut Writer) {
        // The rest of a tally lasts for one step, or follows from the rules.
        let Tally { shots, hits, deaths, kills, result, step: _, player: _, opponents: _ } =
            self.tally;
        out.put(deaths.0);
        out.put([shots, hits, kills, result as u32]);
        out.put(self.last_input.unwrap_or_default().to_word());
        out.put(self.cost);
    }

    #[inline(always)]
    fn unpack(&mut self, from: &mut Reader, has_played: bool) -> bool {
        let (deaths, [shots, hits, kills, result]) = (Deaths(from.take()), from.take());
        let (step, result) = (Terms::default(), u32::cast_signed(result) as i8);
        self.tally = Tally { shots, hits, deaths, kills, result, step, ..self.tally };
        let input = Input::from_word(from.take());
        (self.last_input, self.cost) = (input.filter(|_| has_played), from.take());
        let counts = deaths.0.iter().fold(shots | hits | kills, |all, count| all | count);
        input.is_some() & (counts < 1 << 31)
    }
}

impl Episode {
    /// The size of a packed episode of so many players: a whole number of cache lines.
    pub const fn packed_bytes(players: usize) -> usize {
        scalar_bytes(players) + packed_bodies::bytes(players, MAX_ROCKS)
    }

    /// How much of a packed episode a lone player's step usually reads.
    pub const PACKED_BUSY_BYTES: usize = scalar_bytes(1) + packed_bodies::bytes(1, 0);

    /// The seed of the episode that `bytes` hold, if they hold one.
    #[inline]
    pub fn packed_seed(bytes: &[u8]) -> u64 {
        Reader(bytes).take::<Head>().seed
    }

    /// The tick limit under which the episode in `bytes` was packed.
    pub fn packed_tick_limit(bytes: &[u8]) -> u64 {
        Reader(bytes).take::<Head>().tick_limit
    }

    /// Takes other drawn rules, before an episode that has those is unpacked.
    pub fn set_params(&mut self, params: &Params) {
        self.game.set_params(params);
    }

    /// Overwrites `out`, which holds zeros or an earlier episode, so that its checksum is `key`.
    pub fn pack(&self, level: Level, key: u32, out: &mut [u8]) {
        match self.game.players().len() {
            1 => dispatch!(level, simd => self.pack_with(simd, 1, key, out)),
            players => dispatch!(level, simd => self.pack_with(simd, players, key, out)),
        }
    }

    #[inline(always)]
    fn pack_with<S: Simd>(&self, simd: S, players: usize, key: u32, out: &mut [u8]) {
        let Self {
            seed,
            ref lookahead,
            ends,
            ref seats,
            ref game,
            ref settings,
            sticky_stream: _,
            cost_weights: _,
        } = *self;
        let out = &mut out[..Self::packed_bytes(players)];
        let (scalars, bodies) = out.split_at_mut(scalar_bytes(players));
        let [_, rocks_before] = Reader(scalars).take::<Head>().counts;
        let (shots, rocks) = (game.shots().len(), game.rocks().len());
        let scalars = &mut Writer(scalars);
        let (counts, tick_limit) = ([shots as u8, rocks as u8], settings.tick_limit.into());
        let ends = ends.into();
        scalars.put(Head { balance: 0, counts, ends, seed, tick_limit });
        game.pack(players, scalars);
        for seat in &seats[..players] {
            seat.pack(scalars);
        }
        lookahead.pack(players, scalars);
        packed_bodies::pack(simd, game, players, bodies);
        packed_bodies::clear_vacated(players, rocks_before.into(), rocks, bodies);
        seal_with(simd, players, key, out);
    }

    /// Becomes the packed episode, under its own rules and settings, if the checksum is `key` and
    /// the episode can be played. After `false` it must not be played or shown.
    pub fn unpack(&mut self, level: Level, key: u32, from: &[u8]) -> bool {
        match self.game.players().len() {
            1 => dispatch!(level, simd => self.unpack_with(simd, 1, key, from)),
            players => dispatch!(level, simd => self.unpack_with(simd, players, key, from)),
        }
    }

    #[inline(always)]
    fn unpack_with<S: Simd>(&mut self, simd: S, players: usize, key: u32, from: &[u8]) -> bool {
        let from = &from[..Self::packed_bytes(players)];
        if checksum(simd, players, from) != key {
            return false;
        }
        let (scalars, bodies) = from.split_at(scalar_bytes(players));
        let scalars = &mut Reader(scalars);
        let Head { counts, ends, seed, .. } = scalars.take();
        (self.seed, self.ends) = (seed, ends as u8 & (TERMINATED | TRUNCATED));
        if self.settings.stickiness > 0 {
            self.sticky_stream = Stream::new(self.seed, Purpose::StickyActions);
        }
        let mut is_playable = self.game.unpack(players, scalars);
        for seat in &mut self.seats[..players] {
            is_playable &= seat.unpack(scalars, self.game.tick() > 0);
        }
        self.lookahead.unpack(players, scalars);
        is_playable & packed_bodies::unpack(simd, &mut self.game, players, counts, bodies)
    }
}
