//! What a flight starts from.

use std::sync::Arc;

use engine::seeds;
use sim::agents::Lineup;
use sim::env::Slot;
use sim::render::View;
use sim::tasks::Task;

use crate::scenes::Error;

/// One game after another, of the same task.
#[derive(Clone, Debug)]
pub struct Games {
    /// Their rules, and the env that they are played in, if any.
    pub task: Task,
    /// The first game's seed.
    pub seed: u64,
    /// Whether every game has that seed. Otherwise each is derived from the one before.
    pub repeat_seed: bool,
    /// Who plays them. Its callers are people, in the order in which keys and gamepads are dealt.
    pub lineup: Lineup,
}

impl Games {
    /// Among several ships a score tells as much of the others, so only a lone one has a table.
    pub(super) fn has_high_scores(&self) -> bool {
        self.task.rules.players() == 1
    }

    /// Its lineup, unless these people or agents cannot play its task.
    pub fn seated(&self) -> Result<Arc<Lineup>, Error> {
        Ok(self.task.seat(self.lineup.clone())?)
    }

    pub(in crate::scenes) fn next_seed(&mut self) -> u64 {
        let next = if self.repeat_seed { self.seed } else { seeds::derive(self.seed) };
        std::mem::replace(&mut self.seed, next)
    }
}

/// What a flight starts from, and goes back to at a restart.
#[derive(Clone)]
pub enum Start {
    Fresh(Box<Games>),
    Takeover(Box<Opening>),
}

/// A match to go on from.
#[derive(Clone)]
pub struct Opening {
    pub slot: Slot,
    pub view: View,
    /// That of the slot.
    pub lineup: Arc<Lineup>,
    /// False for the bare game, in which people have every control at every tick.
    pub has_env: bool,
}

impl Opening {
    /// The next of `games`, from its first tick.
    pub fn of_next(games: &mut Games) -> Result<Self, Error> {
        let (lineup, seed) = (games.seated()?, games.next_seed());
        let mut slot = games.task.start_with(&lineup, seed);
        Ok(Self { view: slot.view().clone(), slot, lineup, has_env: games.task.has_env() })
    }
}
