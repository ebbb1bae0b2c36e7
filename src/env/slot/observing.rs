//! A slot's observations: of one seat, of many slots at once, and of the whole game.

use super::{OtherSeats, Slot};
use crate::env::Observer;
use crate::episode::Sight;
use crate::episode::state::{self, Viewpoint};
use crate::simd;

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
            (_, other) => other.map_or(&self.observer, |_| panic!("a bot has seat {player}")),
        };
        match *observer {
            Observer::Rgb(size) => self.view().seen_by(player).rgb(size, out),
            _ => self.episode.observe_as(player, |game| observer.write_without_effects(game, out)),
        }
    }

    /// Overwrites `out` with the observation of every seat of some slots that are alike, in order.
    #[inline]
    pub(crate) fn observe_all(slots: &mut [Self], out: &mut [u8], bytes_each: usize) {
        let Some(first) = slots.first() else { return };
        let (seats, mut done) = (first.seats(), 0);
        if matches!(first.observer, Observer::State) && first.episode.settings().sight.is_none() {
            done = match seats {
                // The usual number is compiled as a constant.
                1 => Self::observe_states(slots, 1, out, bytes_each),
                _ => Self::observe_states(slots, seats, out, bytes_each),
            };
        }
        for row in done..slots.len() * seats {
            slots[row / seats].observe_as(row % seats, &mut out[row * bytes_each..][..bytes_each]);
        }
    }

    /// Observes seats four at a time, and with no copy of their games, as far as it can. Says how many.
    #[inline(always)]
    fn observe_states(slots: &[Self], seats: usize, out: &mut [u8], bytes_each: usize) -> usize {
        let (mut done, mut next, rows) = (0, (0, 0), slots.len() * seats);
        let mut take = || {
            let (slot, player) = next;
            next =
                if seats == 1 || player + 1 == seats { (slot + 1, 0) } else { (slot, player + 1) };
            Viewpoint::of(slots[slot].game(), player)
        };
        while done + 4 <= rows {
            let (Some(a), Some(b), Some(c), Some(d)) = (take(), take(), take(), take()) else {
                return done;
            };
            let out = &mut out[done * bytes_each..][..4 * bytes_each];
            state::write_group(simd::level(), [a, b, c, d], out);
            done += 4;
        }
        while done < rows
            && let Some(viewpoint) = take()
        {
            state::write_group(
                simd::level(),
                [viewpoint],
                &mut out[done * bytes_each..][..bytes_each],
            );
            done += 1;
        }
        done
    }

    /// Overwrites `out` with every player's `"state"`, in order, with no limit of sight.
    pub fn observe_globally(&self, out: &mut [f32]) {
        let (game, players) = (self.game(), self.game().players().len());
        for (player, out) in out.chunks_exact_mut(out.len() / players).enumerate() {
            let out = bytemuck::cast_slice_mut(out);
            Sight::through_as(None, game, player, |game| state::write(simd::level(), game, out));
        }
    }
}
