//! The floor that every other agent is measured from.

use super::Agent;
use crate::game::{Game, Input};
use crate::seeds::{Purpose, Stream};

/// Ticks for which it holds each choice: the environments' default frameskip.
const HOLD_TICKS: u64 = 4;

/// Picks evenly among the twelve "ale" actions that are not jumps.
#[derive(Clone, Debug)]
pub struct RandomAgent(Stream);

impl RandomAgent {
    /// An agent with a random stream of its own.
    pub fn new(seed: u64) -> Self {
        Self(Stream::new(seed, Purpose::Agent))
    }
}

/// One of the twelve ways to turn, thrust and fire, from a random word.
pub(super) fn any_input_but_jump(word: u64) -> Input {
    let choice = (word % 12) as u8;
    Input::from_bits_truncate((choice % 3) | ((choice / 3) << 2))
}

impl Agent for RandomAgent {
    fn act(&mut self, game: &Game) -> Input {
        any_input_but_jump(self.0.word(game.tick() / HOLD_TICKS))
    }
}
