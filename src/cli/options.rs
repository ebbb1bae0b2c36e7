//! Options that several commands take.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::output::note;
use super::{Failure, Status};
use crate::agents::AgentKind;
use crate::game::Rules;
use crate::replay::{DEFAULT_MAX_TICKS, MAX_TICKS, Replay};

/// The help of every `--agent`.
pub const AGENT_HELP: &str =
    "random, spin, autopilot, planner, pretrained, a saved policy, or its training folder";

/// The help of every option that names rules.
pub const RULES_HELP: &str = "A preset (classic, arcade, dodge, clear) or the path of a rule file";

#[derive(Args)]
pub struct RulesOption {
    #[arg(long, help = format!("{RULES_HELP} [default: a policy's own, or classic]"))]
    pub rules: Option<PathBuf>,
}

impl RulesOption {
    pub fn load(&self) -> Result<Arc<Rules>, Failure> {
        Rules::load(self.rules.as_deref().unwrap_or(Path::new("classic")))
            .map(Arc::new)
            .map_err(Failure::new)
    }

    pub fn load_for(&self, agent: &AgentKind) -> Result<Arc<Rules>, Failure> {
        if self.rules.is_some() { self.load() } else { Ok(agent.usual_rules()) }
    }
}

#[derive(Args)]
pub struct MaxTicksOption {
    /// Truncate a game after this many ticks, at 60 a second
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_TICKS, value_parser = clap::value_parser!(u64).range(1..=MAX_TICKS))]
    pub max_ticks: u64,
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
    threads: Option<u16>,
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

pub fn load_agent(name_or_path: &Path) -> Result<AgentKind, Failure> {
    AgentKind::load(name_or_path).map_err(Failure::new)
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
        .map(|path| crate::replay::find_replays(path).map_err(|it| Failure::at(path, it)));
    Ok(found.collect::<Result<Vec<_>, _>>()?.concat())
}

/// A fresh seed from the system, in the range of derived seeds.
pub fn random_seed() -> std::io::Result<u64> {
    getrandom::u64().map(crate::seeds::derive).map_err(std::io::Error::other)
}
