//! The usual ways to step a [`Game`]: the fast path, at this processor's SIMD level.

use arrayvec::ArrayVec;
use fearless_simd::dispatch;

use crate::fast::{self, Lookahead};
use crate::game::{Event, Events, Game, Input, Listener};
use crate::simd;

/// Inputs that are looked at together. The fast path needs to know the next few.
const CHUNK_TICKS: usize = 64;

impl Game {
    /// Plays one tick, and tells what happened. Does not allocate.
    pub fn step(&mut self, input: Input) -> Events {
        let mut events = Events::default();
        self.step_into(input, &mut events);
        events
    }

    /// Plays one tick, and tells `events` what happens.
    pub fn step_into(&mut self, input: Input, events: &mut dyn Listener) {
        self.play_slice(&[input], events);
    }

    /// Plays a tick for each input. `&mut ()` ignores events.
    pub fn play(&mut self, inputs: impl IntoIterator<Item = Input>, events: &mut impl Listener) {
        let mut inputs = inputs.into_iter();
        loop {
            let some: ArrayVec<_, CHUNK_TICKS> = inputs.by_ref().take(CHUNK_TICKS).collect();
            self.play_slice(&some, events);
            if !some.is_full() {
                return;
            }
        }
    }

    /// As [`Game::play`], for fewer than 2³² inputs.
    pub(crate) fn play_slice(&mut self, inputs: &[Input], events: &mut dyn Listener) {
        self.play_on(&mut Lookahead::default(), inputs, events);
    }

    /// As [`Game::play_slice`], with what the last call found out about this game.
    pub(crate) fn play_on(
        &mut self,
        lookahead: &mut Lookahead,
        inputs: &[Input],
        mut events: &mut dyn Listener,
    ) {
        let (ticks, input_at) = (inputs.len() as u32, |tick: u32| inputs[tick as usize]);
        dispatch!(simd::level(), simd => fast::play(simd, self, lookahead, ticks, input_at, &mut events, |_, _, _| true));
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
