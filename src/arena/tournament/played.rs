//! A tournament's game, as its replay has it.

use std::path::{Path, PathBuf};

use serde::Serialize;
use sim::env::Fault;

use crate::results::EpisodeResult;
use crate::runner::{self, Finished, Forfeit};

/// A game, as the report lists it. One agent has the first seat's side, and the other the second's.
#[derive(Serialize)]
pub struct Played {
    pub replay: PathBuf,
    /// As text, since JSON's readers round large numbers.
    pub seed: String,
    pub agents: Vec<String>,
    pub winner: Option<String>,
    pub scores: Vec<u64>,
    /// With one team, the first player's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measure: Option<f64>,
    pub ticks: u64,
    pub forfeits: Vec<Forfeit>,
    #[serde(skip)]
    pub(super) first_player: EpisodeResult,
    #[serde(skip)]
    pub(super) agents_sha256: Vec<Option<String>>,
    /// The seat of a winner, by the rules or by a forfeit.
    #[serde(skip)]
    pub(super) winning_seat: Option<usize>,
}

impl Played {
    /// The game with this index.
    pub fn of(
        index: u64,
        Finished { replay, result: first, forfeits: tracebacks }: Finished,
    ) -> Self {
        let (params, seats) = (replay.rules().params(), 0..replay.players());
        let forfeits = replay.forfeits().into_iter().map(|(player, cause)| {
            let known = tracebacks.iter().find(|it| it.player == player).cloned();
            known.unwrap_or_else(|| Forfeit { player, fault: Fault::new(cause) })
        });
        let forfeits = Vec::from_iter(forfeits);
        let winning_seat = match &forfeits[..] {
            _ if params.teams == 1 => None,
            [] => replay.winners().iter().next(),
            [forfeit] => Some(1 - params.team_of(forfeit.player) % 2),
            _ => None,
        };
        let name = |seat| replay.entrant_of(seat).to_owned();
        Self {
            replay: runner::path(Path::new(""), index),
            seed: replay.episode_seed().to_string(),
            agents: seats.clone().map(name).collect(),
            winner: winning_seat.map(name),
            scores: replay.scores(),
            measure: (params.teams == 1).then_some(first.measure),
            ticks: replay.ticks(),
            forfeits,
            first_player: first,
            agents_sha256: seats.map(|seat| replay.agent_sha256_of(seat).map(Into::into)).collect(),
            winning_seat,
        }
    }

    /// The forfeit of the agent with this name, if it gave the game up.
    pub fn forfeit_of(&self, agent: &str) -> Option<&Forfeit> {
        self.forfeits.iter().find(|it| self.agents[it.player] == agent)
    }

    /// Whether an agent met itself, so that swapping the seats gave the game `before` again.
    pub(super) fn repeats(&self, before: &Self) -> bool {
        let agent = |seat: usize| self.agents[seat].split('#').next();
        agent(0) == agent(1)
            && (&self.agents[0], &self.agents[1]) == (&before.agents[1], &before.agents[0])
            && (&self.seed, self.ticks, &self.scores)
                == (&before.seed, before.ticks, &before.scores)
    }
}
