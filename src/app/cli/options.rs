//! Options that several commands take.

use std::path::{Path, PathBuf};
use std::time::Duration;

use arena::hosts::{self, Settings};
use clap::Args;
use engine::game::Rules;
use serde_json::{Map, Value};
use sim::agents::{AgentKind, Lineup};
use sim::env::EnvError;
use sim::replay::{MAX_TICKS, Replay, ReplayError};
use sim::tasks::Task;

use super::output::note;
use super::{Failure, Status};
use crate::signals;

/// The help of every `--agent`.
pub const AGENT_HELP: &str = "random, spin, autopilot, planner, pretrained, duellist, a saved policy, its training folder, or for your own FILE.py:NAME, MODULE:NAME or a folder with a bot.py";

/// The help of every option that names rules.
pub const RULES_HELP: &str = "A preset (classic, arcade, dodge, clear) or the path of a rule file";

/// The help of every `--env`.
pub const ENV_HELP: &str = "An env id (Classic-v0, Arcade-v0, Dodge-v0, Clear-v0, Duel-v0, Coop-v0, Teams-v0, or one of the suite, such as Ice-v0) or the path of a task file";

#[derive(Args)]
pub struct TaskOption {
    #[arg(long, value_name = "ID", help = format!("{ENV_HELP}, whose rules, step and actions are then played"))]
    pub env: Option<PathBuf>,
    #[arg(long, help = format!("{RULES_HELP} [default: the env's, a policy's own, or classic]"))]
    rules: Option<PathBuf>,
    /// With several players, the agent that plays the other teams. If it is given more than once,
    /// one is drawn for each game [default: autopilot]
    #[arg(long, value_name = "AGENT")]
    opponent: Vec<PathBuf>,
    /// The same for the first player's team-mates [default: as the opponents]
    #[arg(long, value_name = "AGENT")]
    teammate: Vec<PathBuf>,
    #[command(flatten)]
    pub bots: BotOptions,
}

impl TaskOption {
    /// What `agent` plays, or with none a person.
    pub fn load(&self, agent: Option<&AgentKind>, max_ticks: Option<u64>) -> Result<Task, Failure> {
        let env = self.env.as_ref().map(Task::load).transpose().map_err(Failure::new)?;
        let changes = time_limit(max_ticks);
        let task = match agent {
            Some(agent) => Task::for_agent(agent, env, &changes)?,
            None => env.unwrap_or_else(|| Task::every_tick(Rules::classic().into(), MAX_TICKS)),
        };
        let Some(rules) = &self.rules else { return Ok(task) };
        Ok(task.overruled(Rules::load(rules).map_err(Failure::new)?.into(), &[], &changes)?)
    }

    /// The agents that it names, with the first seat left open.
    pub fn lineup(&self) -> Result<Lineup, Failure> {
        let pool =
            |given: &[PathBuf]| given.iter().map(|it| self.bots.load(it)).collect::<Result<_, _>>();
        Ok(Lineup::against(pool(&self.opponent)?, pool(&self.teammate)?))
    }
}

/// The change to a task's options that `--max-ticks` makes.
pub fn time_limit(max_ticks: Option<u64>) -> Map<String, Value> {
    max_ticks.map(|ticks| ("max_episode_ticks".into(), ticks.into())).into_iter().collect()
}

#[derive(Args, Default)]
pub struct BotOptions {
    /// The time that a Python agent has for each move
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    move_timeout: Option<Duration>,
    /// The time that it has for all its moves in one game
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    game_timeout: Option<Duration>,
    /// The time that it has to be imported, and to be constructed or reset for an episode
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    load_timeout: Option<Duration>,
    /// The command that starts Python for each bot, such as 'docker run --rm -i IMAGE python'.
    /// {folder} in it is the folder that the bot runs in
    // By its whole path, `Vec` is one value to clap.
    #[arg(long, value_name = "COMMAND", value_parser = words)]
    bot_python: Option<::std::vec::Vec<String>>,
}

impl BotOptions {
    pub fn settings(&self) -> Settings {
        let Self { move_timeout, game_timeout, load_timeout, .. } = *self;
        let python = self.bot_python.clone();
        Settings { move_timeout, game_timeout, load_timeout, python, log: None }
    }

    pub fn load(&self, given: &Path) -> Result<AgentKind, EnvError> {
        // Signals are caught only once there is a bot's process to wait for, and to end.
        hosts::load(given, self.settings(), &mut || {
            signals::catch();
            true
        })
    }
}

fn words(text: &str) -> Result<Vec<String>, &'static str> {
    shlex::split(text).filter(|it| !it.is_empty()).ok_or("expected a command, with closed quotes")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    duration.filter(|it| !it.is_zero()).ok_or("expected a number of seconds above 0")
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
    /// What `--threads` says, or else the cores that this process may use.
    pub fn count(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.threads.map_or_else(cores, usize::from)
    }

    pub fn pool(&self) -> Result<rayon::ThreadPool, Failure> {
        let threads = self.threads.map_or(0, usize::from);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| {
            Failure::new(format_args!(
                "cannot start the threads; ask for fewer with --threads: {error}"
            ))
        })
    }
}

pub fn load_replay(path: &Path) -> Result<Replay, Failure> {
    Replay::load(path).map_err(|error| Failure::at(path, error))
}

/// Says so if `replay` does not verify. What a broken replay does show is still worth having, but
/// must not pass for the game.
pub fn report_if_failing(path: &Path, replay: &Replay) -> Status {
    report_fault(path, replay.verify().err().as_ref())
}

/// As [`report_if_failing`], for a replay that has been verified already.
pub fn report_fault(path: &Path, fault: Option<&ReplayError>) -> Status {
    let Some(error) = fault else { return Status::Good };
    note(format_args!("asteroids: {} fails: {error}", path.display()));
    Status::Failed
}

/// The files, and the replays in the folders.
pub fn find_replays(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let warn = |warning| super::output::note(format_args!("asteroids: {warning}"));
    let found = paths.iter().map(|path| {
        sim::replay::find_replays_warning(path, warn).map_err(|it| Failure::at(path, it))
    });
    Ok(found.collect::<Result<Vec<_>, _>>()?.concat())
}

/// A fresh seed from the system, in the range of derived seeds.
pub fn random_seed() -> std::io::Result<u64> {
    getrandom::u64().map(engine::seeds::derive).map_err(std::io::Error::other)
}
