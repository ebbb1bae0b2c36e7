//! The fast path: the same game as [`Game::plain_tick`], in fewer instructions.
//!
//! It saves work in two ways. Ticks in which nothing can happen but flight, and in the last a shot's
//! expiry, are played several at a time (`quiet`), and in the others the search for contacts is left out when vector instructions
//! show that it would find none (`contacts`). Every event comes from the rules.
//!
//! No rule has anything to tell it or to invalidate: what it knows, its [`Lookahead`], lasts only
//! through ticks that it plays itself. Under a rule that is not in [`KNOWN_TAGS`] it takes no short cut.
//!
//! One source serves any number of players. Its `N` is that number, so that loops over them compile
//! away, or `MAX_PLAYERS` for any number.
//!
//! Vector code must be inlined into `dispatch!` to get its SIMD level. On wasm it need not be, and
//! the largest pieces are not: they may become scalar code, which would take minutes to compile.

#![deny(clippy::float_arithmetic, clippy::disallowed_types)]

mod contacts;
mod flight;
pub mod lanes;
mod quiet;
pub(crate) mod shuffle;
#[cfg(test)]
mod tests;

use fearless_simd::Simd;

use crate::game::{Game, Input, Listener, MAX_PLAYERS, Player};

/// A bit at the tag of each rule that `quiet` and `contacts` allow for.
const KNOWN_TAGS: u128 = (1 << 69) - 1;
/// The ticks that it looks ahead. Over more, the circles swell until something is always near.
const WINDOW_TICKS: u32 = 4;

/// What is known of one game's next few ticks. Keeping it between calls only saves work.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Lookahead {
    /// Nothing touches in this many, as long as they are quiet.
    clear_ticks: u8,
    /// Something may touch in this many after those, so they are left to the rules.
    near_ticks: u8,
}

/// Plays up to `ticks` ticks, and says how many. `input_at(i, player)` is a player's input in the
/// tick after `i` others.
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
                let (mut all, count) = ([Input::empty(); N], players::<N>(game).len());
                (0..count).for_each(|player| all[player] = inputs(0, player));
                let suspects = move |game: &Game| suspects_now::<N, S>(simd, game);
                match N {
                    1 | 2 => game.tick_with(all, events, &suspects),
                    _ => game.tick_with(&all[..count], events, &suspects),
                }
            }
            // The usual length is compiled as a constant.
            WINDOW_TICKS => quiet::fly::<N, S>(simd, game, WINDOW_TICKS, inputs),
            _ => quiet::fly::<N, S>(simd, game, quiet, inputs),
        }
        if quiet > 0 && quiet::ticks_to_expiry(game) == 0 {
            game.expire_shots(events);
        }
        played += quiet.max(1);
        if !go_on(game, events, quiet.max(1)) {
            break;
        }
    }
    played
}

#[inline(always)]
pub(crate) fn players<const N: usize>(game: &Game) -> &[Player] {
    if N < MAX_PLAYERS { &game.seats()[..N] } else { game.players() }
}

/// Only several ships can have more shots in flight than one block holds, and seldom do.
#[inline(always)]
fn can_take_short_cuts<const N: usize>(game: &Game) -> bool {
    game.params().changed_tags & !KNOWN_TAGS == 0
        && (N == 1 || game.shot_columns().len() <= lanes::LANES)
}

fn suspects_now<const N: usize, S: Simd>(simd: S, game: &Game) -> Option<u64> {
    simd.vectorize(
        #[inline(always)]
        || match can_take_short_cuts::<N>(game) {
            true => contacts::suspects::<N, S>(simd, game, 0, 0),
            false => Some(u64::MAX),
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
        if (self.clear_ticks > 0 || self.near_ticks == 0) && can_take_short_cuts::<N>(game) {
            // The run ends before a press of FIRE or HYPERSPACE, so that its first inputs tell.
            let (first, mut most) = (|player| input_at(0, player), most.min(WINDOW_TICKS));
            for player in 0..players::<N>(game).len() {
                let released = (Input::FIRE | Input::HYPERSPACE) - first(player);
                let is_pressed = |&tick: &u32| input_at(tick, player).intersects(released);
                most = (1..most).find(is_pressed).unwrap_or(most);
            }
            let ticks = quiet::ticks_before_timers::<N, S>(simd, game, first, most) as u8;
            if ticks > self.clear_ticks && self.near_ticks == 0 {
                let clear = contacts::clear_ticks::<N, S>(simd, game, WINDOW_TICKS);
                // What touches at once may go on touching harmlessly, as a shield and a rock do.
                self.near_ticks = u8::from(clear < WINDOW_TICKS) + u8::from(clear == 0);
                self.clear_ticks = clear as u8;
            }
            let ticks = ticks.min(self.clear_ticks);
            if ticks > 0 {
                self.clear_ticks -= ticks;
                return ticks.into();
            }
        }
        *self = Self { clear_ticks: 0, near_ticks: self.near_ticks.saturating_sub(1) };
        0
    }
}
