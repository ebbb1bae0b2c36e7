//! The usual ways to step a [`Game`]: the fast path, at this processor's SIMD level.

use arrayvec::ArrayVec;
use fearless_simd::dispatch;

use crate::fast::{self, Lookahead};
use crate::game::{Event, Events, Game, Input, Listener, MAX_PLAYERS};
use crate::simd;

/// Inputs that are looked at together. The fast path needs to know the next few.
const CHUNK_TICKS: usize = 64;

impl Game {
    /// Plays one tick, and tells what happened. Does not allocate.
    ///
    /// It takes one [`Input`], or one for each player. Players past their end press nothing.
    pub fn step(&mut self, inputs: impl AsRef<[Input]>) -> Events {
        let mut events = Events::default();
        self.step_into(inputs, &mut events);
        events
    }

    /// Plays one tick, and tells `events` what happens.
    pub fn step_into(&mut self, inputs: impl AsRef<[Input]>, events: &mut dyn Listener) {
        self.play_slice(&self.for_each_player(inputs.as_ref()), events);
    }

    /// Plays a tick for each input, or with several players for each round of their inputs.
    /// `&mut ()` ignores events.
    pub fn play(&mut self, inputs: impl IntoIterator<Item = Input>, events: &mut impl Listener) {
        let (mut inputs, most) = (inputs.into_iter(), CHUNK_TICKS * self.players().len());
        loop {
            let some: ArrayVec<_, { CHUNK_TICKS * MAX_PLAYERS }> =
                inputs.by_ref().take(most).collect();
            self.play_slice(&some, events);
            if some.len() < most {
                return;
            }
        }
    }

    /// As [`Game::play`], for fewer than 2³² inputs.
    #[doc(hidden)]
    pub fn play_slice(&mut self, inputs: &[Input], events: &mut dyn Listener) {
        self.play_on(&mut Lookahead::default(), inputs, events);
    }

    /// As [`Game::play_slice`], with what the last call found out about this game.
    #[doc(hidden)]
    pub fn play_on(
        &mut self,
        lookahead: &mut Lookahead,
        inputs: &[Input],
        events: &mut dyn Listener,
    ) {
        match self.is_multiplayer() {
            false => self.play_fast::<1>(lookahead, inputs, events),
            true => self.play_fast::<MAX_PLAYERS>(lookahead, inputs, events),
        }
    }

    fn play_fast<const N: usize>(
        &mut self,
        lookahead: &mut Lookahead,
        inputs: &[Input],
        mut events: &mut dyn Listener,
    ) {
        let players = self.first_players::<N>().len();
        let ticks = (inputs.len() / players) as u32;
        let input_at = |tick: u32, player: usize| {
            inputs.get(tick as usize * players + player).copied().unwrap_or_default()
        };
        dispatch!(simd::level(), simd => fast::play::<N, _, _>(simd, self, lookahead, ticks, input_at, &mut events, |_, _, _| true));
    }
}

impl Listener for &mut dyn Listener {
    fn hear(&mut self, event: Event) {
        (**self).hear(event);
    }
}

impl Listener for Vec<Event> {
    fn hear(&mut self, event: Event) {
        self.push(event);
    }
}
