//! The fast path: the same game as [`Game::plain_tick`], in fewer instructions.
//!
//! Quiet ticks, in which nothing happens but flight, are played several at a time. `deadlines` says
//! how long no timer fires, `contacts` how long nothing touches, and `flight` moves the objects.
//! Every other tick is played by the rules, and every event comes from them.
//!
//! The rules never have to invalidate a [`Lookahead`]: it lasts only through quiet ticks. Under a
//! rule that is not in [`KNOWN_TAGS`], no tick is quiet.
//!
//! One source serves any number of players. Its `N` is that number, so that loops over them compile
//! away, or `MAX_PLAYERS` for any number.
//!
//! Vector code must be inlined into `dispatch!` to get its SIMD level. On wasm it need not be, and
//! the largest pieces are not: they may become scalar code, which would take minutes to compile.
//! Other crates reach it through functions that are not generic, so that it is compiled here,
//! where the rules' small functions can be inlined into it.

#![deny(clippy::float_arithmetic, clippy::disallowed_types)]

pub(crate) mod contacts;
mod deadlines;
mod flight;
pub(crate) mod lanes;
pub(crate) mod shuffle;
#[cfg(test)]
mod tests;

use contacts::WINDOW_TICKS;
use deadlines::Deadlines;
use fearless_simd::Simd;

use crate::game::{Game, Input, Listener, Reader, Suspects, Writer};

/// A bit at the tag of each rule that `deadlines`, `contacts` and `flight` allow for.
const KNOWN_TAGS: u128 = (1 << 69) - 1;

/// What is known of one game's next few ticks. Keeping it between calls only saves work.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lookahead {
    /// Nothing touches in this many ticks, as long as they are quiet.
    clear_ticks: u8,
    /// Something may touch in this many ticks after those, so they are left to the rules.
    near_ticks: u8,
    /// [`contacts::shot_reach`], as of the last event.
    shot_reach: u16,
    deadlines: Deadlines,
}

/// Plays up to `ticks` ticks, and says how many. `input_at(i, player)` is a player's input in the
/// tick after `i` others. It is also asked for a few ticks after the last, and may then give any.
///
/// `go_on` is called after each tick or run of quiet ticks, with its length, and can end the play.
#[inline(always)]
pub(crate) fn play<const N: usize, S: Simd, L: Listener>(
    simd: S,
    game: &mut Game,
    lookahead: &mut Lookahead,
    ticks: u32,
    input_at: impl Fn(u32, usize) -> Input,
    events: &mut L,
    mut go_on: impl FnMut(&Game, &mut L, u32) -> bool,
) -> u32 {
    let mut played = 0;
    while played < ticks {
        let inputs = |tick, player| input_at(played + tick, player);
        let quiet = lookahead.quiet_ticks::<N, S>(simd, game, ticks - played, inputs);
        match quiet {
            0 => {
                let (mut all, count) = ([Input::empty(); N], game.first_players::<N>().len());
                (0..count).for_each(|player| all[player] = inputs(0, player));
                let suspects = move |game: &Game| suspects_now::<N, S>(simd, game);
                match N {
                    1 | 2 => game.tick_with(all, events, suspects),
                    _ => game.tick_with(&all[..count], events, suspects),
                }
            }
            // The usual length is compiled as a constant.
            WINDOW_TICKS => flight::fly::<N, S>(simd, game, WINDOW_TICKS, inputs),
            _ => flight::fly::<N, S>(simd, game, quiet, inputs),
        }
        if quiet == 0 || lookahead.deadlines.pass(quiet) {
            if quiet > 0 {
                game.expire_shots(events);
            }
            lookahead.shot_reach = contacts::shot_reach(simd, game);
            match is_supported::<N>(game) {
                true => lookahead.deadlines.update::<N, S>(simd, game),
                false => lookahead.deadlines = Deadlines::default(),
            }
        }
        played += quiet.max(1);
        if !go_on(game, events, quiet.max(1)) {
            break;
        }
    }
    played
}

/// Only several ships can have more shots in flight than one block holds, and seldom do.
#[inline(always)]
fn is_supported<const N: usize>(game: &Game) -> bool {
    game.params().changed_tags & !KNOWN_TAGS == 0
        && (N == 1 || game.shot_columns().len() <= lanes::LANES)
}

fn suspects_now<const N: usize, S: Simd>(simd: S, game: &Game) -> Option<Suspects> {
    simd.vectorize(
        #[inline(always)]
        || match is_supported::<N>(game) {
            true => contacts::suspects::<N, S>(simd, game, 0, 0, game.params().shot_radius),
            false => Some(Suspects::ALL),
        },
    )
}

impl Lookahead {
    /// Moves on over as many of the next `most` ticks as are quiet, or else over one that is not.
    #[inline(always)]
    fn quiet_ticks<const N: usize, S: Simd>(
        &mut self,
        simd: S,
        game: &Game,
        most: u32,
        input_at: impl Fn(u32, usize) -> Input,
    ) -> u32 {
        let (players, most) = (game.first_players::<N>().len(), most.min(WINDOW_TICKS));
        let ticks = self.deadlines.ticks_before_event(players, most, input_at) as u8;
        if ticks > self.clear_ticks && self.near_ticks == 0 {
            let is_clear = contacts::is_window_clear::<N, S>(simd, game, self.shot_reach);
            let clear =
                if is_clear { WINDOW_TICKS } else { contacts::clear_ticks::<N, S>(simd, game) };
            // What touches at once may go on touching harmlessly, as a shield and a rock do.
            self.near_ticks = u8::from(clear < WINDOW_TICKS) + u8::from(clear == 0);
            self.clear_ticks = clear as u8;
        }
        let ticks = ticks.min(self.clear_ticks);
        match ticks {
            0 => (self.clear_ticks, self.near_ticks) = (0, self.near_ticks.saturating_sub(1)),
            _ => self.clear_ticks -= ticks,
        }
        ticks.into()
    }

    #[inline(always)]
    pub(crate) fn pack(&self, players: usize, out: &mut Writer) {
        let Deadlines { elapsed, expiry, ref by_buttons } = self.deadlines;
        out.put([self.clear_ticks, self.near_ticks, elapsed, expiry]);
        out.put(self.shot_reach);
        by_buttons[..players].iter().for_each(|&ticks| out.put(ticks));
    }

    /// Any bytes are safe: wrong ones can only make a game miss its events.
    #[inline(always)]
    pub(crate) fn unpack(&mut self, players: usize, from: &mut Reader) {
        let Deadlines { elapsed, expiry, by_buttons } = &mut self.deadlines;
        [self.clear_ticks, self.near_ticks, *elapsed, *expiry] = from.take();
        self.shot_reach = from.take();
        by_buttons[..players].iter_mut().for_each(|ticks| *ticks = from.take());
    }
}
