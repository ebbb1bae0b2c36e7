//! A slot's observations: of one seat, of many slots at once, and of the whole game.

use std::cell::RefCell;

use engine::episode::{Sight, state};
use engine::game::Game;
use engine::simd;

use super::{OtherSeats, Slot};
use crate::env::{Observer, uncached};

impl Slot {
    /// Overwrites `out`, of [`observation_bytes`](crate::env::Options::observation_bytes), with the observation.
    #[inline]
    pub fn observe(&mut self, out: &mut [u8]) {
        self.observe_as(0, out);
    }

    /// As [`Slot::observe`], for any player below [`Slot::seats`].
    #[inline]
    pub fn observe_as(&mut self, player: usize, out: &mut [u8]) {
        let observer = match (&self.others, player.checked_sub(1)) {
            (OtherSeats::Open(observers), Some(other)) => &observers[other],
            (_, other) => other.map_or(&self.observer, |_| panic!("an agent has seat {player}")),
        };
        match *observer {
            Observer::Rgb(size) => self.view().seen_by(player).rgb(size, out),
            _ => observer.write(&self.episode, player, out),
        }
    }

    /// Overwrites `out` with the observation of every seat of some slots that are alike, in order.
    #[inline]
    #[doc(hidden)]
    pub fn observe_all(slots: &mut [Self], out: &mut [u8], bytes_each: usize) {
        let Some(first) = slots.first() else { return };
        let (seats, sight) = (first.seats(), first.episode.settings().sight);
        match (&first.observer, sight) {
            (Observer::State, None) => {
                state::write_games(simd::level(), slots, Self::game, seats, out, bytes_each);
            }
            (Observer::State | Observer::FullState, Some(sight)) => {
                Self::observe_states_in(sight, slots, out, bytes_each);
            }
            _ => {
                let mut outs = out.chunks_exact_mut(bytes_each);
                for slot in slots {
                    (0..seats)
                        .zip(&mut outs)
                        .for_each(|(player, out)| slot.observe_as(player, out));
                }
            }
        }
    }

    /// As [`Slot::observe_all`], past the caches.
    #[inline(never)]
    pub(crate) fn observe_all_uncached(slots: &mut [Self], out: &mut [u8], bytes_each: usize) {
        let seats = slots.first().map_or(0, Self::seats);
        uncached::write_rows(
            &mut out[..slots.len() * seats * bytes_each],
            bytes_each,
            |row, out| {
                slots[row / seats].observe_as(row % seats, out);
            },
        );
    }

    /// As [`Slot::observe_all`] for either kind of state, from masked copies of the games.
    #[inline(never)]
    fn observe_states_in(sight: Sight, slots: &[Self], out: &mut [u8], bytes_each: usize) {
        thread_local! {
            /// Copying into a game is quicker than making one, which has room for eight players.
            static COPIES: RefCell<Vec<Game>> = const { RefCell::new(Vec::new()) };
        }
        COPIES.with_borrow_mut(|copies| {
            copies.resize_with(4, || slots[0].game().clone());
            let seats = slots[0].seats();
            for first in (0..slots.len() * seats).step_by(copies.len()) {
                let rows = first..(first + copies.len()).min(slots.len() * seats);
                for (copy, row) in copies.iter_mut().zip(rows.clone()) {
                    copy.clone_from(slots[row / seats].game());
                    sight.apply(copy, row % seats);
                }
                let (games, out) = (&copies[..rows.len()], &mut out[first * bytes_each..]);
                match &slots[0].observer {
                    Observer::State => {
                        state::write_games(simd::level(), games, |game| game, 1, out, bytes_each)
                    }
                    observer => {
                        for (game, out) in games.iter().zip(out.chunks_exact_mut(bytes_each)) {
                            observer.write_without_effects(game, 0.0, out);
                        }
                    }
                }
            }
        });
    }

    /// Overwrites `out` with every player's `"state"`, in order, with no limit of sight.
    pub fn observe_globally(&self, out: &mut [f32]) {
        self.episode.observe_globally(simd::level(), bytemuck::cast_slice_mut(out));
    }
}
