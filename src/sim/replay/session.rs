//! A game that remembers its inputs.

use std::sync::Arc;

use engine::fast::Lookahead;
use engine::game::{Events, Game, Input, Listener, Rules};

use super::{InputLog, Replay, ReplayError};

/// A game in progress that can give its [`Replay`] at any time. Clones share the inputs so far.
#[derive(Clone, Debug)]
pub struct Session {
    pub(crate) log: InputLog,
    game: Game,
    lookahead: Lookahead,
}

impl Session {
    /// Opens a game.
    pub fn new(rules: Arc<Rules>, seed: u64) -> Self {
        Self::of(Game::new(&rules, seed), InputLog::new(rules, seed))
    }

    /// `log` must lead to `game`.
    pub(crate) fn of(game: Game, log: InputLog) -> Self {
        Self { log, game, lookahead: Lookahead::default() }
    }

    /// Opens another game under the same rules.
    pub fn restart(&mut self, seed: u64) {
        *self = Self::new(self.log.rules.clone(), seed);
    }

    /// Plays one tick, as [`Game::step`] does.
    pub fn step(&mut self, inputs: impl AsRef<[Input]>) -> Events {
        let mut events = Events::default();
        self.step_into(inputs.as_ref(), &mut events);
        events
    }

    /// Plays one tick, as [`Game::step_into`] does.
    pub fn step_into(&mut self, inputs: &[Input], events: &mut dyn Listener) {
        let inputs = self.game.for_each_player(inputs);
        for (player, &input) in inputs.iter().enumerate() {
            self.log.history.push(player, input, 1);
        }
        self.game.play_on(&mut self.lookahead, &inputs, events);
    }

    /// Plays ticks, as [`Game::play`] does.
    pub fn play(&mut self, inputs: &[Input]) {
        let players = self.game.players().len();
        for player in 0..players {
            let mut own = inputs.chunks_exact(players).map(|tick| tick[player]).peekable();
            while let Some(input) = own.next() {
                let repeats = std::iter::from_fn(|| own.next_if_eq(&input)).count();
                self.log.history.push(player, input, 1 + repeats as u32);
            }
        }
        self.game.play_on(&mut self.lookahead, inputs, &mut ());
    }

    /// Hides the true future, for a planner. There is no replay from here on.
    pub fn reseed(&mut self, seed: u64) {
        self.game.reseed(seed);
    }

    /// The game now.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Its rules.
    pub fn rules(&self) -> &Arc<Rules> {
        &self.log.rules
    }

    /// Its seed.
    pub fn seed(&self) -> u64 {
        self.log.seed
    }

    /// The inputs after tick `tick`, as [`Replay::inputs`] has them.
    pub fn inputs_since(&self, tick: u64) -> Vec<Input> {
        self.log.inputs_since(tick, &self.game)
    }

    /// The game so far. `truncated` says that a time limit has ended it.
    pub fn replay(&self, truncated: bool) -> Result<Replay, ReplayError> {
        self.log.replay(&self.game, truncated)
    }
}
