//! What a tournament found, as `--json` prints it and as its folder keeps it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sim::env::Options;

use super::standings::Record;
use super::{Outcome, Tournament};
use crate::runner::{self, Forfeit};

/// The report's name in a tournament's folder.
pub const REPORT_FILE: &str = "tournament.json";

/// `docs/tournaments.md` describes each field.
#[derive(Serialize)]
pub struct Report {
    pub env: Option<String>,
    pub rules: String,
    pub rule_values: toml::Table,
    pub options: Options,
    pub salt_sha256: Option<String>,
    pub version: &'static str,
    pub seeds: u64,
    pub rated_by: &'static str,
    pub ranking: Vec<Ranked>,
    pub head_to_head: Vec<Vec<Option<Record>>>,
    pub wins_by_seat: Option<Vec<u64>>,
    pub games: Vec<Played>,
}

#[derive(Serialize, Deserialize)]
pub struct Ranked {
    pub agent: String,
    pub agent_sha256: Option<String>,
    pub rating: f64,
    pub ci95: Option<[f64; 2]>,
    #[serde(flatten)]
    pub record: Record,
    pub forfeits: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Played {
    pub replay: PathBuf,
    /// As text, since JSON's readers round large numbers.
    pub seed: String,
    pub agents: Vec<String>,
    pub winner: Option<String>,
    pub scores: Vec<u64>,
    pub ticks: u64,
    pub forfeits: Vec<Forfeit>,
}

impl Played {
    /// The forfeit of the agent with this name, if it gave the game up.
    pub fn forfeit_of(&self, agent: &str) -> Option<&Forfeit> {
        self.forfeits.iter().find(|it| self.agents.get(it.player).is_some_and(|name| name == agent))
    }
}

impl Tournament {
    /// The agents' names, with "#2" and so on after any that is taken.
    fn unique_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for entrant in &self.entrants {
            let numbered = (2..).map(|copy| format!("{}#{copy}", entrant.name));
            let free = std::iter::once(entrant.name.clone()).chain(numbered);
            names.extend({ free }.find(|name| !names.contains(name)));
        }
        names
    }

    /// From every game's outcome, in order.
    pub fn report(&self, outcomes: &[Outcome]) -> Report {
        let (names, standings) = (self.unique_names(), self.standings(outcomes));
        let played = (0..).zip(outcomes).map(|(index, it)| self.played(index, it, &names));
        let games = Vec::from_iter(played);

        let mut order = Vec::from_iter(0..names.len());
        let merit = |agent: usize| {
            let Record { wins, losses, .. } = standings[agent].total;
            (standings[agent].rating, wins as i64 - losses as i64)
        };
        order.sort_by(|&a, &b| merit(b).partial_cmp(&merit(a)).expect("ratings are finite"));
        let ranked = |&agent: &usize| Ranked {
            agent: names[agent].clone(),
            agent_sha256: self.entrants[agent].agent.sha256().map(Into::into),
            rating: standings[agent].rating,
            ci95: standings[agent].ci95,
            record: standings[agent].total,
            forfeits: games.iter().filter_map(|it| it.forfeit_of(&names[agent])).count(),
        };
        let row = |&agent: &usize| {
            let against =
                |&other: &usize| (other != agent).then(|| standings[agent].against[other]);
            order.iter().map(against).collect()
        };
        let distinct = (0..).zip(outcomes).filter(|&(index, _)| !self.is_repeat(index, outcomes));
        let winners = distinct.filter_map(|(_, outcome)| outcome.winning_team);
        let wins_of = |team| winners.clone().filter(|&it| it == team).count() as u64;
        let (teams, has_opponents) =
            (self.task.rules.params().teams.into(), self.schedule.has_opponents);
        Report {
            env: self.task.name.clone(),
            rules: self.task.rules.description(),
            rule_values: self.task.rules.to_table(),
            options: Options::clone(self.task.options()),
            salt_sha256: self.seeds.salt_sha256().map(Into::into),
            version: env!("CARGO_PKG_VERSION"),
            seeds: self.schedule.rounds,
            rated_by: if has_opponents { "wins" } else { "score" },
            ranking: order.iter().map(ranked).collect(),
            head_to_head: order.iter().map(row).collect(),
            wins_by_seat: has_opponents.then(|| (0..teams).map(wins_of).collect()),
            games,
        }
    }

    /// Whether an agent met itself, so that swapping the seats gave the game before again.
    fn is_repeat(&self, index: usize, outcomes: &[Outcome]) -> bool {
        let [one, other] = self.schedule.fixture(index as u64).sides.map(|it| &self.entrants[it]);
        let game = |index: usize| (outcomes[index].ticks, &outcomes[index].scores);
        index % 2 == 1 && one.name == other.name && game(index) == game(index - 1)
    }

    fn played(&self, index: u64, outcome: &Outcome, names: &[String]) -> Played {
        let fixture = self.schedule.fixture(index);
        Played {
            replay: runner::path(Path::new(""), index),
            seed: self.seeds.of(fixture.round).to_string(),
            agents: self.agents_in(fixture).into_iter().map(|it| names[it].clone()).collect(),
            winner: self.winner(fixture, outcome).map(|agent| names[agent].clone()),
            scores: outcome.scores.clone(),
            ticks: outcome.ticks,
            forfeits: outcome.forfeits.clone(),
        }
    }
}
