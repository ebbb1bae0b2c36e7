//! The floor that every other agent is measured from.

use engine::episode::actions;
use engine::game::{Game, Input};
use engine::seeds::{Purpose, Stream};

use super::Agent;
use crate::options::ActionSet;

/// Ticks for which it holds each choice: the environments' default frameskip.
const HOLD_TICKS: u64 = 4;

/// Picks evenly among the actions that are not jumps: the twelve "ale" ones, or continuous ones.
#[derive(Clone, Debug)]
pub struct RandomAgent {
    pub(super) random: Stream,
    is_analogue: bool,
}

impl RandomAgent {
    /// An agent with a random stream of its own.
    pub fn new(seed: u64) -> Self {
        Self::with_actions(seed, ActionSet::Ale)
    }

    pub(super) fn with_actions(seed: u64, actions: ActionSet) -> Self {
        Self {
            random: Stream::new(seed, Purpose::Agent),
            is_analogue: actions == ActionSet::Continuous,
        }
    }
}

/// One of the twelve ways to turn, thrust and fire, from a random word.
pub(super) fn any_input_but_jump(word: u64) -> Input {
    let choice = (word % 12) as u8;
    Input::from_bits_truncate((choice % 3) | ((choice / 3) << 2))
}

/// The same, or a continuous action with no jump.
pub(super) fn any_action(word: u64, is_analogue: bool) -> Input {
    if !is_analogue {
        return any_input_but_jump(word);
    }
    let [turn, thrust, fire] = [0, 16, 32].map(|shift| f32::from((word >> shift) as i16) / 32768.0);
    actions::from_continuous([turn, thrust, fire, -1.0])
}

impl Agent for RandomAgent {
    fn act(&mut self, game: &Game) -> Input {
        any_action(self.random.word(game.tick() / HOLD_TICKS), self.is_analogue)
    }
}
