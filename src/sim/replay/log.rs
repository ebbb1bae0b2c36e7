//! What a replay is made from, kept beside a game in progress.

use std::sync::Arc;

use engine::game::{Game, Input, Rules};

use super::{Histories, MAX_TICKS, Replay, ReplayError};

/// A game's rules, its seed and its inputs so far. Clones share the inputs.
#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct InputLog {
    pub history: Histories,
    pub rules: Arc<Rules>,
    pub seed: u64,
}

impl InputLog {
    pub fn new(rules: Arc<Rules>, seed: u64) -> Self {
        Self { history: Histories::new(rules.players()), rules, seed }
    }

    pub fn restart(&mut self, seed: u64) {
        self.history.clear();
        self.seed = seed;
    }

    /// The inputs that took the game from `tick` to `game`.
    pub fn inputs_since(&self, tick: u64, game: &Game) -> Vec<Input> {
        self.history.last(game.tick().saturating_sub(tick))
    }

    /// The checkpoints come from a re-simulation, which must end on the hash of `game`.
    pub fn replay(&self, game: &Game, truncated: bool) -> Result<Replay, ReplayError> {
        if game.tick() > MAX_TICKS {
            return Err(ReplayError::TooLong);
        }
        let inputs = self.inputs_since(0, game);
        let replay = Replay::record(self.rules.clone(), self.seed, inputs, truncated)?;
        let is_same_game = replay.end.is_some_and(|end| end.hash == game.hash());
        if is_same_game { Ok(replay) } else { Err(ReplayError::Reseeded) }
    }
}
