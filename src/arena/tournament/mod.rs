//! A round robin among any agents, on evaluation seeds with the seats swapped.

mod folder;
mod game;
mod played;
mod ranking;
mod ratings;
mod schedule;

use std::sync::Arc;

use folder::MAX_ENTRANTS;
pub use folder::REPORT_FILE;
pub use played::Played;
use ranking::About;
pub use ranking::{Ranked, Ranking};
use schedule::Schedule;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use sim::agents::AgentKind;
use sim::env::{EnvError, Options};
use sim::tasks::Task;

use crate::portable;
use crate::runner::MAX_MATCHES;
use crate::seeds::Seeds;

/// All that decides a tournament's games.
#[derive(Serialize, Deserialize)]
pub struct Tournament {
    #[serde(with = "portable::task")]
    task: Task,
    seeds: Seeds,
    schedule: Schedule,
    entrants: Vec<Entrant>,
}

#[derive(Serialize, Deserialize)]
struct Entrant {
    name: String,
    /// Its name in the ranking: with "#2" and so on, if it is taken.
    unique_name: String,
    #[serde(with = "crate::hosts::portable::agent")]
    agent: AgentKind,
    /// The task's, with its own observations, actions and frameskip.
    #[serde(with = "portable::options")]
    options: Arc<Options>,
}

impl Tournament {
    /// One for this many agents, of which each pair plays `games`. With one team, each agent does,
    /// unless they are to play `in_pairs`.
    pub fn new(
        task: Task,
        agents: usize,
        games: u64,
        in_pairs: bool,
        salt: Option<&str>,
    ) -> Result<Self, EnvError> {
        let seeds = Seeds::checked(salt)?;
        if !(2..=MAX_ENTRANTS).contains(&agents) {
            let message = format!("a tournament takes 2 to {MAX_ENTRANTS} agents, not {agents}");
            return Err(EnvError::Invalid(message));
        }
        if in_pairs && task.rules.players() == 1 {
            let message = "pairs need a task of several players, such as Coop-v0";
            return Err(EnvError::Invalid(message.into()));
        }
        let schedule = Schedule::new(agents, games, in_pairs || task.rules.params().teams > 1);
        if schedule.games() > MAX_MATCHES {
            let total = schedule.games();
            let message = format!("that is {total} games in all, and the most is {MAX_MATCHES}");
            return Err(EnvError::Invalid(message));
        }
        Ok(Self { task, seeds, schedule, entrants: Vec::new() })
    }

    /// The options that `agent` would play by. It fails if the agent needs any that the task forbids.
    pub fn options_for(&self, agent: &AgentKind) -> Result<Arc<Options>, EnvError> {
        Ok(Task::for_agent(agent, Some(self.task.clone()), &Map::new())?.options().clone())
    }

    /// Enters the next agent, and gives its name in the ranking. Agents are loaded after the checks
    /// of [`Tournament::new`], which are quick.
    pub fn enter(&mut self, name: String, agent: AgentKind) -> Result<String, EnvError> {
        let options = self.options_for(&agent)?;
        let numbered = (2..).map(|copy| format!("{name}#{copy}"));
        let is_free = |name: &String| self.entrants.iter().all(|it| it.unique_name != *name);
        let unique_name =
            [name.clone()].into_iter().chain(numbered).find(is_free).expect("they have no end");
        self.entrants.push(Entrant { name, unique_name: unique_name.clone(), agent, options });
        Ok(unique_name)
    }

    /// What these games, which are in order, come to.
    pub fn ranking(&self, games: Vec<Played>) -> Ranking {
        let about = About {
            env: self.task.name.clone(),
            salt_sha256: self.seeds.salt_sha256().map(Into::into),
            planned_games: self.schedule.games(),
            teams: self.task.rules.params().teams.into(),
        };
        Ranking::of(about, games)
    }

    /// What `--json` prints, and its folder keeps.
    pub fn report(&self, ranking: &Ranking) -> Value {
        let mut report = json!(ranking);
        report["rules"] = self.task.rules.description().into();
        report["rule_values"] = json!(self.task.rules.to_table());
        report["options"] = json!(**self.task.options());
        report["version"] = env!("CARGO_PKG_VERSION").into();
        report
    }
}
