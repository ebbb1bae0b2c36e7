//! A game that remembers its inputs.

use std::sync::Arc;

use super::{History, MAX_TICKS, Replay, ReplayError};
use crate::game::{Events, Game, Input, Listener, Rules};

/// A game in progress that can give its [`Replay`] at any time. Clones share the inputs so far.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Session {
    history: History,
    rules: Arc<Rules>,
    seed: u64,
    game: Game,
}

impl Session {
    /// Opens a game.
    pub fn new(rules: Arc<Rules>, seed: u64) -> Self {
        Self { history: History::default(), game: Game::new(&rules, seed), rules, seed }
    }

    /// Opens another game under the same rules.
    pub fn restart(&mut self, seed: u64) {
        (self.history, self.seed, self.game) =
            (History::default(), seed, Game::new(&self.rules, seed));
    }

    /// Plays one tick.
    pub fn step(&mut self, input: Input) -> Events {
        self.history.push(input, 1);
        self.game.step(input)
    }

    /// Plays a tick for each input.
    pub fn play(&mut self, inputs: &[Input]) {
        for run in inputs.chunk_by(|a, b| a == b) {
            self.history.push(run[0], run.len() as u32);
        }
        self.game.play(inputs.iter().copied(), &mut ());
    }

    /// Holds `input` for `ticks`, or until `stop` says so after a tick. It is not asked after ticks
    /// that had no event. Returns how many ticks ended with a ship in play.
    #[inline(always)]
    pub(crate) fn hold<L: Listener>(
        &mut self,
        input: Input,
        ticks: u32,
        events: &mut L,
        stop: impl Fn(&Game, &L) -> bool,
    ) -> u32 {
        let (mut played, mut alive) = (0, 0);
        while played < ticks {
            self.game.run_tick(input, events);
            let has_ship = u32::from(self.game.ship().is_some());
            (played, alive) = (played + 1, alive + has_ship);
            if stop(&self.game, events) {
                break;
            }
            let quiet = self.game.play_quiet_ticks(input, ticks - played);
            (played, alive) = (played + quiet, alive + quiet * has_ship);
        }
        self.history.push(input, played);
        alive
    }

    /// Hides the true future, for a planner. There is no replay from here on.
    pub fn reseed(&mut self, seed: u64) {
        self.game.reseed(seed);
    }

    /// The game now.
    #[inline]
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Its rules.
    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    /// Its seed.
    #[inline]
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The inputs after tick `tick`.
    pub fn inputs_since(&self, tick: u64) -> Vec<Input> {
        self.history.last(self.game.tick().saturating_sub(tick))
    }

    /// The game so far. `truncated` says that a time limit has ended it.
    ///
    /// The checkpoints come from a re-simulation, which must end on the live game's hash.
    pub fn replay(&self, truncated: bool) -> Result<Replay, ReplayError> {
        if self.game.tick() > MAX_TICKS {
            return Err(ReplayError::TooLong);
        }
        let replay =
            Replay::record(self.rules.clone(), self.seed, self.inputs_since(0), truncated)?;
        let is_same_game = replay.end.is_some_and(|end| end.hash == self.game.hash());
        if is_same_game { Ok(replay) } else { Err(ReplayError::Reseeded) }
    }
}
