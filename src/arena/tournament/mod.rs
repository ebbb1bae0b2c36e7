//! A round robin among any agents, on evaluation seeds with the seats swapped.

mod game;
mod ratings;
mod report;
mod schedule;
mod standings;

use std::sync::Arc;

pub use game::Outcome;
pub use report::{Played, REPORT_FILE, Ranked, Report};
use schedule::Schedule;
use serde::{Deserialize, Serialize};
use serde_json::Map;
use sim::agents::AgentKind;
use sim::env::{EnvError, Options};
use sim::tasks::Task;
pub use standings::Record;

use crate::portable;
use crate::runner::MAX_MATCHES;
use crate::seeds::Seeds;

/// The most agents in a tournament. Fitting the ratings takes the cube of their number.
pub const MAX_ENTRANTS: usize = 128;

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
    #[serde(with = "portable::agent")]
    agent: AgentKind,
    /// The task's, with its own observations, actions and frameskip.
    #[serde(with = "portable::options")]
    options: Arc<Options>,
}

impl Tournament {
    /// One for this many agents, of which each pair plays `games`. With one team, each agent does.
    pub fn new(
        task: Task,
        agents: usize,
        games: u64,
        salt: Option<&str>,
    ) -> Result<Self, EnvError> {
        let seeds = Seeds::checked(salt)?;
        if !(2..=MAX_ENTRANTS).contains(&agents) {
            let message = format!("a tournament takes 2 to {MAX_ENTRANTS} agents, not {agents}");
            return Err(EnvError::Invalid(message));
        }
        let schedule = Schedule::new(agents, games, task.rules.params().teams > 1);
        if schedule.games() > MAX_MATCHES {
            let total = schedule.games();
            let message = format!("that is {total} games in all, and the most is {MAX_MATCHES}");
            return Err(EnvError::Invalid(message));
        }
        Ok(Self { task, seeds, schedule, entrants: Vec::new() })
    }

    /// Enters the next agent. They are loaded after the checks of [`Tournament::new`], which are quick.
    pub fn enter(&mut self, name: String, agent: AgentKind) -> Result<(), EnvError> {
        let fitted = Task::for_agent(&agent, Some(self.task.clone()), &Map::new());
        let fitted = fitted.map_err(|error| EnvError::Invalid(format!("{name}: {error}")))?;
        self.entrants.push(Entrant { name, agent, options: fitted.options().clone() });
        Ok(())
    }
}
