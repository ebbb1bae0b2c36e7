//! Players that are programs.

mod autopilot;
mod planner;
mod random;

use std::sync::Arc;

pub use autopilot::Autopilot;
pub use planner::Planner;
pub use random::RandomAgent;

use crate::game::{Game, Input, Rules};
use crate::replay::{DEFAULT_MAX_TICKS, EndReason, Replay, ReplayError, Session};
use crate::text;

/// Something that plays.
pub trait Agent: Send {
    /// The input for the next tick. Called once for every tick, in order.
    fn act(&mut self, game: &Game) -> Input;
}

/// Holds these buttons for ever.
impl Agent for Input {
    fn act(&mut self, _: &Game) -> Input {
        *self
    }
}

/// A kind of agent, from which one is made for each game.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum AgentKind {
    Random,
    /// Turns right and fires, for ever.
    Spin,
    Autopilot,
    Planner,
}

impl AgentKind {
    /// The built-in agents' names.
    pub const NAMES: [&str; 4] = ["random", "spin", "autopilot", "planner"];

    /// A built-in agent by its name.
    pub fn load(name: &str) -> Result<Self, String> {
        match name {
            "random" => Ok(Self::Random),
            "spin" => Ok(Self::Spin),
            "autopilot" => Ok(Self::Autopilot),
            "planner" => Ok(Self::Planner),
            _ => Err(text::unknown("agent", name, Self::NAMES)),
        }
    }

    /// Its name in a replay's metadata.
    pub fn name(&self) -> &str {
        match self {
            Self::Random => "random",
            Self::Spin => "spin",
            Self::Autopilot => "autopilot",
            Self::Planner => "planner",
        }
    }

    /// An agent for one game. The same seed makes it play the same way.
    pub fn start(&self, seed: u64) -> Box<dyn Agent> {
        match self {
            Self::Random => Box::new(RandomAgent::new(seed)),
            Self::Spin => Box::new(Input::RIGHT | Input::FIRE),
            Self::Autopilot => Box::new(Autopilot),
            Self::Planner => Box::new(Planner::new(seed)),
        }
    }

    /// Plays a game to its end, to `max_ticks`, or until `keep_going` says no.
    pub fn record(
        &self,
        rules: Arc<Rules>,
        seed: u64,
        max_ticks: u64,
        mut keep_going: impl FnMut(&Game) -> bool,
    ) -> Result<Replay, ReplayError> {
        let mut agent = self.start(seed);
        let mut session = Session::new(rules, seed);
        while !session.game().is_over()
            && session.game().tick() < max_ticks
            && keep_going(session.game())
        {
            session.play(&[agent.act(session.game())]);
        }
        let mut replay = session.replay(session.game().tick() >= max_ticks)?;
        replay.metadata.insert("agent".into(), self.name().into());
        Ok(replay)
    }

    /// Plays the game of `replay` afresh: its rules and seed, and its length if it was cut short.
    pub fn record_like(&self, replay: &Replay) -> Result<Replay, ReplayError> {
        let ran_out = replay
            .end()
            .is_some_and(|end| matches!(end.reason, EndReason::GameOver | EndReason::Won));
        let max_ticks = replay.ticks().max(if ran_out { DEFAULT_MAX_TICKS } else { 0 });
        self.record(replay.rules().clone(), replay.seed(), max_ticks, |_| true)
    }
}
