//! Options that several commands take.

use std::path::{Path, PathBuf};

use clap::Args;
use engine::game::Rules;
use sim::agents::{AgentKind, AnyAgent, Pools};
use sim::replay::{MAX_TICKS, Replay};
use sim::tasks::Task;

use super::output::note;
use super::{Failure, Python, Status};

/// The help of every `--agent`.
pub const AGENT_HELP: &str = "random, spin, autopilot, planner, pretrained, duellist, a saved policy, its training folder, or FILE.py:NAME or MODULE:NAME for your own";

/// The help of every option that names rules.
pub const RULES_HELP: &str = "A preset (classic, arcade, dodge, clear) or the path of a rule file";

/// The help of every `--env`.
pub const ENV_HELP: &str = "An env id (Classic-v0, Arcade-v0, Dodge-v0, Clear-v0, Duel-v0, Coop-v0, Teams-v0, or one of the suite, such as Ice-v0) or the path of a task file";

#[derive(Args)]
pub struct TaskOption {
    #[arg(long, value_name = "ID", help = format!("{ENV_HELP}, whose rules, step and actions are then played"))]
    env: Option<PathBuf>,
    #[arg(long, help = format!("{RULES_HELP} [default: the env's, a policy's own, or classic]"))]
    rules: Option<PathBuf>,
    /// With several players, the built-in agent or saved policy that plays the other teams. If it is
    /// given more than once, one is drawn for each game [default: autopilot]
    #[arg(long, value_name = "AGENT")]
    pub opponent: Vec<PathBuf>,
    /// The same for the first player's team-mates [default: as the opponents]
    #[arg(long, value_name = "AGENT")]
    pub teammate: Vec<PathBuf>,
}

impl TaskOption {
    #[cfg(feature = "window")]
    pub fn has_env(&self) -> bool {
        self.env.is_some()
    }

    fn env(&self) -> Result<Option<Task>, Failure> {
        self.env.as_ref().map(Task::load).transpose().map_err(Failure::new)
    }

    fn with_rules(&self, mut task: Task) -> Result<Task, Failure> {
        if let Some(rules) = &self.rules {
            let rules = Rules::load(rules).map_err(Failure::new)?;
            task = task.with_rules(rules.into()).map_err(Failure::new)?;
        }
        if self.opponent.is_empty() && self.teammate.is_empty() {
            return Ok(task);
        }
        let pool = |given: &[PathBuf]| -> Result<Vec<_>, _> {
            let cause = "here the other seats take built-in agents and saved policies; to play two Python agents against each other, use `asteroids tournament`";
            let load = |path: &PathBuf| match is_python_agent(path) {
                true => Err(Failure::at(path, cause)),
                false => AgentKind::load(path).map_err(Failure::new),
            };
            given.iter().map(load).collect()
        };
        let pools = Pools::new(pool(&self.opponent)?, pool(&self.teammate)?);
        task.with_lineup(std::sync::Arc::new(pools)).map_err(Failure::new)
    }

    /// What a person plays.
    pub fn load(&self) -> Result<Task, Failure> {
        self.with_rules(
            self.env()?.unwrap_or_else(|| Task::every_tick(Rules::classic().into(), MAX_TICKS)),
        )
    }

    /// What `agent` plays.
    pub fn load_for(&self, agent: &AnyAgent, max_ticks: Option<u64>) -> Result<Task, Failure> {
        let limit = max_ticks.map(|ticks| ("max_episode_ticks".into(), ticks.into()));
        self.with_rules(
            agent.task(self.env()?, &limit.into_iter().collect()).map_err(Failure::new)?,
        )
    }
}

#[derive(Args)]
pub struct MaxTicksOption {
    /// Truncate a game after this many ticks, at 60 a second [default: the env's limit, or 108000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_TICKS))]
    pub max_ticks: Option<u64>,
}

#[derive(Args)]
pub struct SeedOption {
    /// The game's seed, from 0 to 2^64 - 1 [default: a random one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

impl SeedOption {
    /// The given seed, or a fresh one at each call.
    pub fn or_random(&self) -> Result<u64, Failure> {
        self.seed.map_or_else(|| random_seed().map_err(Failure::new), Ok)
    }
}

#[derive(Args)]
pub struct ThreadsOption {
    /// Threads to use on this machine [default: the cores this process may use]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Spread the work over a Ray cluster: HOST:PORT, "auto" to find one, or "local" to start one.
    /// It needs the "ray" extra
    #[arg(long, value_name = "ADDRESS", conflicts_with = "threads")]
    pub ray: Option<String>,
}

impl ThreadsOption {
    pub fn pool(&self) -> Result<rayon::ThreadPool, Failure> {
        let threads = self.threads.map_or(0, usize::from);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| {
            Failure::new(format_args!(
                "cannot start the threads; ask for fewer with --threads: {error}"
            ))
        })
    }
}

/// What `--threads` says, or else the cores that this process may use.
pub fn thread_count(given: Option<u16>) -> usize {
    given.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from)
}

pub fn is_python_agent(given: &Path) -> bool {
    let name = given.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".py") || (name.contains(':') && !given.exists())
}

pub fn load_agent(given: &Path, python: Python) -> Result<AnyAgent, Failure> {
    if is_python_agent(given) {
        return python.load_agent(given);
    }
    AgentKind::load(given).map(Into::into).map_err(Failure::new)
}

pub fn load_replay(path: &Path) -> Result<Replay, Failure> {
    Replay::load(path).map_err(|error| Failure::at(path, error))
}

/// Says so if `replay` does not verify. What a broken replay does show is still worth having, but
/// must not pass for the game.
pub fn report_if_failing(path: &Path, replay: &Replay) -> Status {
    let Err(error) = replay.verify() else { return Status::Good };
    note(format_args!("asteroids: {} fails: {error}", path.display()));
    Status::Failed
}

/// The files, and the replays in the folders.
pub fn find_replays(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let found = paths
        .iter()
        .map(|path| sim::replay::find_replays(path).map_err(|it| Failure::at(path, it)));
    Ok(found.collect::<Result<Vec<_>, _>>()?.concat())
}

/// A fresh seed from the system, in the range of derived seeds.
pub fn random_seed() -> std::io::Result<u64> {
    getrandom::u64().map(engine::seeds::derive).map_err(std::io::Error::other)
}
