//! A round robin among any agents, on evaluation seeds with the seats swapped.

mod entrant;
mod game;
mod hosts;
pub mod messages;
mod portable;
pub mod process;
mod ratings;
mod report;
mod schedule;
mod seat;
mod standings;

use std::sync::Arc;

use engine::game::Rules;
pub use entrant::{Entrant, Entry};
pub use game::Outcome;
pub use hosts::{Hosts, Timeouts};
pub use report::{Played, REPORT_FILE, Ranked, Report};
use schedule::Schedule;
use serde::{Deserialize, Serialize};
use sim::env::{EnvError, Options};
use sim::tasks::Task;
pub use standings::Record;

use crate::evaluation::{MAX_EPISODES, Seeds};

/// The most agents in a tournament. Fitting the ratings takes the cube of their number.
pub const MAX_ENTRANTS: usize = 128;

/// All that decides a tournament's games. Serialised, it is what a cluster's workers are sent.
#[derive(Serialize, Deserialize)]
pub struct Tournament {
    env: Option<String>,
    #[serde(with = "portable::rules")]
    rules: Arc<Rules>,
    #[serde(with = "portable::options")]
    options: Arc<Options>,
    salt: Option<String>,
    schedule: Schedule,
    pub timeouts: Timeouts,
    /// Empty until [`Tournament::enter`].
    entrants: Vec<Entrant>,
}

impl Tournament {
    /// One for this many agents, of which each pair plays `games`. With one team, each agent does.
    pub fn new(
        task: &Task,
        agents: usize,
        games: u64,
        salt: Option<String>,
        timeouts: Timeouts,
    ) -> Result<Self, EnvError> {
        Seeds::check_salt(salt.as_deref())?;
        if !(2..=MAX_ENTRANTS).contains(&agents) {
            let message = format!("a tournament takes 2 to {MAX_ENTRANTS} agents, not {agents}");
            return Err(EnvError::Invalid(message));
        }
        let schedule = Schedule::new(agents, games, task.rules.params().teams > 1);
        if schedule.games() > MAX_EPISODES {
            let total = schedule.games();
            let message = format!("that is {total} games in all, and the most is {MAX_EPISODES}");
            return Err(EnvError::Invalid(message));
        }
        let (env, rules, options) = (task.name.clone(), task.rules.clone(), task.options().clone());
        Ok(Self { env, rules, options, salt, schedule, timeouts, entrants: Vec::new() })
    }

    /// Seats the agents. They are loaded after the checks of [`Tournament::new`], which are quick.
    pub fn enter(&mut self, entrants: Vec<Entrant>) {
        assert_eq!(entrants.len(), self.schedule.agents);
        self.entrants = entrants;
    }

    /// How many games it has in all.
    pub fn games(&self) -> u64 {
        self.schedule.games()
    }

    fn seed(&self, round: u64) -> u64 {
        Seeds::new(self.salt.as_deref()).of(round)
    }

    fn salt_sha256(&self) -> Option<String> {
        Seeds::salt_sha256(self.salt.as_deref())
    }
}
