//! This crate's agents in the other seats of an env.

use std::sync::Arc;

use engine::game::{Game, Input, Rules};
use engine::seeds::{self, Purpose, Stream};

use super::{Agent, AgentKind, AnyAgent, Mind};
use crate::env::{ActionSet, Bot, Lineup, Options};

/// Fills every seat but the first. For each episode, each team's agent is drawn from a pool.
#[derive(Clone, Debug)]
pub struct Pools {
    opponents: Vec<AgentKind>,
    teammates: Vec<AgentKind>,
}

impl Pools {
    /// With no `opponents` they are the autopilot, and with no `teammates` they are as the opponents.
    pub fn new(mut opponents: Vec<AgentKind>, mut teammates: Vec<AgentKind>) -> Self {
        if opponents.is_empty() {
            opponents.push(AgentKind::Autopilot);
        }
        if teammates.is_empty() {
            teammates.clone_from(&opponents);
        }
        Self { opponents, teammates }
    }

    /// A team's agent in the episode of `seed`, from a pool that is not empty.
    #[doc(hidden)]
    pub fn draw<T>(pool: &[T], team: usize, seed: u64) -> &T {
        &pool[Stream::new(seed, Purpose::Lineup).after(team as u64).below(pool.len())]
    }
}

impl Default for Pools {
    fn default() -> Self {
        Self::new(Vec::new(), Vec::new())
    }
}

impl Lineup for Pools {
    fn bot(
        &self,
        player: usize,
        options: &Arc<Options>,
        rules: &Arc<Rules>,
        seed: u64,
    ) -> Option<Box<dyn Bot>> {
        let team = rules.params().team_of(player);
        let pool = if team == 0 { &self.teammates } else { &self.opponents };
        (player > 0).then(|| Self::draw(pool, team, seed).bot(player, options, rules, seed))
    }
}

impl AgentKind {
    /// One of these in the seat of `player`, for an env's episode of `seed`. A policy keeps its own
    /// observations and actions, and is held to the env's sight.
    pub fn bot(
        &self,
        player: usize,
        options: &Options,
        rules: &Arc<Rules>,
        seed: u64,
    ) -> Box<dyn Bot> {
        Box::new(Seated {
            mind: self.start_in(options, rules, seeds::of_player(seed, player)),
            kind: self.clone(),
            actions: match self {
                Self::Policy(policy) => policy.options().action_set,
                _ => options.action_set,
            },
        })
    }
}

#[derive(Clone, Debug)]
struct Seated {
    mind: Mind,
    kind: AgentKind,
    actions: ActionSet,
}

impl Bot for Seated {
    fn act(&mut self, game: &Game) -> Input {
        self.actions.nearest(self.mind.act(game))
    }

    fn name(&self) -> String {
        AnyAgent::from(self.kind.clone()).name()
    }

    fn policy_file(&self) -> Option<&[u8]> {
        if let AgentKind::Policy(policy) = &self.kind { Some(policy.bytes()) } else { None }
    }

    fn copy(&self) -> Box<dyn Bot> {
        Box::new(self.clone())
    }
}
