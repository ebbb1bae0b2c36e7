//! A person's buttons, put through an env's step, action set and sticky actions.

use std::collections::VecDeque;

use crate::Input;
use crate::env::Slot;

/// An episode that runs up to a step ahead of the game that is shown.
pub struct Stepped {
    pub episode: Slot,
    /// The inputs of the present step that are still to be shown.
    pending: VecDeque<Input>,
}

impl Stepped {
    pub fn new(episode: Slot) -> Self {
        Self { episode, pending: VecDeque::new() }
    }

    /// The input for the next tick. `buttons` is read once in each step.
    pub fn next_input(&mut self, buttons: impl FnOnce() -> Input) -> Input {
        if self.pending.is_empty() && !self.episode.has_ended() {
            let (tick, actions) = (self.episode.game().tick(), self.episode.options().action_set);
            self.episode.step(actions.nearest(buttons()));
            self.pending.extend(self.episode.inputs_since(tick));
        }
        self.pending.pop_front().unwrap_or_default()
    }

    /// Whether the episode's last tick has been shown.
    pub fn has_ended(&self) -> bool {
        self.episode.has_ended() && self.pending.is_empty()
    }
}
