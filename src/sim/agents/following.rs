//! One agent for a caller that steps its own games, any number of them, at any pace.

use std::collections::VecDeque;

use engine::game::{Game, Input};
use engine::seeds;

use super::{Agent, AgentKind, CostMeter, Seat};
use crate::replay::Session;

/// Past this many games, the agent forgets the one that it saw longest ago.
const MOST_GAMES: usize = 4096;
/// A game can go on from where it was copied, until its copies have been asked about this often.
const MOST_EARLIER: usize = 1024;

#[derive(Clone)]
struct Memory {
    seat: Seat,
    /// The game as the agent last saw it.
    game: Game,
    meter: Option<CostMeter>,
}

/// With the seeds of their games and seats, the newest last.
type Memories = VecDeque<(u64, Box<Memory>)>;

fn remember(memories: &mut Memories, most: usize, seed: u64, memory: Box<Memory>) {
    if memories.len() == most {
        memories.pop_front();
    }
    memories.push_back((seed, memory));
}

/// Keeps a plan, or a frame stack and a memory, for each game that it is shown.
pub struct Follower {
    kind: AgentKind,
    latest: Memories,
    /// Memories from before a later move. That move may have been in a copy, with the original to come.
    earlier: Memories,
}

impl Follower {
    /// An agent that has seen no game yet. It must not be external.
    pub fn new(kind: AgentKind) -> Self {
        Self { kind, latest: Memories::new(), earlier: Memories::new() }
    }

    /// The input for the next tick of `session`.
    pub fn act(&mut self, session: &Session) -> Input {
        self.act_as(0, session)
    }

    /// As [`Follower::act`], for any player.
    pub fn act_as(&mut self, player: usize, session: &Session) -> Input {
        let (seed, game) = (seeds::of_player(session.seed(), player), session.game());
        let start = || Seat::outside_env(&self.kind, player, session.rules(), session.seed());
        if !matches!(self.kind, AgentKind::Planner | AgentKind::Policy(_)) {
            return start().act(game);
        }
        // Copies of a game share its seed, so only its inputs tell which one this is.
        let leads_here = |(its_seed, memory): &(u64, Box<Memory>)| {
            *its_seed == seed && memory.game.tick() <= game.tick() && {
                let mut replayed = memory.game.clone();
                replayed.play_slice(&session.inputs_since(replayed.tick()), &mut ());
                replayed.params() == game.params() && replayed.hash() == game.hash()
            }
        };
        let found = self.latest.iter().rposition(leads_here);
        let found_tick = found.map(|index| self.latest[index].1.game.tick());
        let is_nearer = |it: &&(u64, Box<Memory>)| {
            it.0 == seed && Some(it.1.game.tick()) > found_tick && leads_here(it)
        };
        let mut memory = if let Some((_, memory)) = self.earlier.iter().rfind(is_nearer) {
            memory.clone()
        } else if let Some((_, memory)) = found.and_then(|index| self.latest.remove(index)) {
            remember(&mut self.earlier, MOST_EARLIER, seed, memory.clone());
            memory
        } else {
            let meter = self
                .kind
                .policy()
                .and_then(|it| CostMeter::of(it, session.rules(), session.seed()));
            Box::new(Memory { seat: start(), game: game.clone(), meter })
        };
        if let Some(meter) = &mut memory.meter {
            memory.seat.cost = meter.cost_after(&session.inputs_since(meter.tick()), player);
        }
        let input = memory.seat.act(game);
        memory.game.clone_from(game);
        remember(&mut self.latest, MOST_GAMES, seed, memory);
        input
    }
}
