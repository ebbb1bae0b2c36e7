//! The players' inputs, put through an env's step, action set and sticky actions.

use std::collections::VecDeque;

use engine::game::Input;
use sim::env::Slot;

use crate::scenes::Error;

/// An episode that runs up to a step ahead of the game that is shown.
pub struct Stepped {
    pub episode: Slot,
    /// The inputs of the present step that are still to be shown.
    pending: VecDeque<Input>,
}

impl Stepped {
    /// `episode` has no bots of its own.
    pub fn new(episode: Slot) -> Self {
        Self { episode, pending: VecDeque::new() }
    }

    /// The inputs for the next tick. `ask` gives every player's action, once in each step.
    pub fn next_inputs(
        &mut self,
        ask: impl FnOnce() -> Result<Vec<Input>, Error>,
    ) -> Result<Vec<Input>, Error> {
        if self.pending.is_empty() && !self.episode.has_ended() {
            let tick = self.episode.game().tick();
            self.episode.step_all(&ask()?);
            self.pending.extend(self.episode.inputs_since(tick));
        }
        let players = self.episode.game().players().len();
        Ok((0..players).map(|_| self.pending.pop_front().unwrap_or_default()).collect())
    }

    /// Whether the episode's last tick has been shown.
    pub fn has_ended(&self) -> bool {
        self.episode.has_ended() && self.pending.is_empty()
    }
}
