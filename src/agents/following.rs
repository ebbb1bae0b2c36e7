//! One agent for a caller that steps its own games, any number of them, at any pace.

use super::{Agent, AgentKind};
use crate::game::{Game, Input};
use crate::replay::Session;

/// Past this many games, the agent forgets the one that it saw longest ago.
const MOST_GAMES: usize = 4096;

struct Memory {
    agent: Box<dyn Agent>,
    /// The game as the agent last saw it.
    game: Game,
}

/// Keeps a plan or a frame stack for each game that it is shown.
pub struct Follower {
    kind: AgentKind,
    /// By seed, the latest last.
    memories: Vec<(u64, Box<Memory>)>,
}

impl Follower {
    /// An agent that has seen no game yet.
    pub fn new(kind: AgentKind) -> Self {
        Self { kind, memories: Vec::new() }
    }

    /// The input for the next tick of `session`.
    pub fn act(&mut self, session: &Session) -> Input {
        let (seed, game) = (session.seed(), session.game());
        if !matches!(self.kind, AgentKind::Planner | AgentKind::Policy(_)) {
            return self.kind.start(seed).act(game);
        }
        // Copies of a game share its seed, so only its inputs tell which one this is.
        let leads_here = |earlier: &Game| {
            let mut replayed = earlier.clone();
            replayed.play_slice(&session.inputs_since(earlier.tick()), &mut ());
            replayed.params() == game.params() && replayed.hash() == game.hash()
        };
        let found = self.memories.iter().rposition(|(its_seed, it)| {
            *its_seed == seed && it.game.tick() <= game.tick() && leads_here(&it.game)
        });
        let mut memory = match found {
            Some(index) => self.memories.remove(index).1,
            None => Box::new(Memory { agent: self.kind.start(seed), game: game.clone() }),
        };
        let input = memory.agent.act(game);
        memory.game.clone_from(game);
        if self.memories.len() == MOST_GAMES {
            self.memories.remove(0);
        }
        self.memories.push((seed, memory));
        input
    }
}
