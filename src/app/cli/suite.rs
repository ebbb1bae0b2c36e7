//! `asteroids suite`.

use std::path::{Path, PathBuf};

use arena::evaluation::MAX_EPISODES;
use arena::report::{suite_caveats, suite_table};
use arena::runner::Series;
use arena::suite::{self, EPISODES, Method, Selection, SuiteError};
use clap::{Args, Subcommand};
use serde::Serialize;
use serde_json::json;

use super::options::{AGENT_HELP, BotOptions, ThreadsOption};
use super::output::{note, progress, say, say_json};
use super::paths::for_python;
use super::series::Venue;
use super::suite_compare::Compare;
use super::summary::print_table;
use super::train::Learning;
use super::{Failure, Python, Status};
use crate::signals;

/// Train on the benchmark suite, play it, score the replays, and compare results
#[derive(Args)]
#[command(after_help = "\
Examples:
  asteroids suite eval --agent autopilot --episodes 4 -o results/autopilot
  asteroids suite score results/autopilot
  asteroids suite compare results/autopilot random")]
pub struct Suite {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Train(Train),
    Eval(Eval),
    Score(Scoring),
    Compare(Compare),
}

/// Train the built-in baseline on every task, and evaluate it
#[derive(Args, Serialize)]
#[command(after_help = "\
DIR gets a result for each seed, the training runs, and curves.png. The same command goes on with
one that was stopped. With NAME.zip, that gets the results, and the folder NAME-training the rest.
It needs the Python package with its \"train\" extra.

Example:
  asteroids suite train --steps 1000000 --seeds 3 -o results/small")]
struct Train {
    /// The folder for the results
    #[arg(short, long, value_name = "DIR")]
    #[serde(skip)]
    output: PathBuf,
    /// The budget of steps for each task; the protocol has 1000000, 10000000 and 100000000
    #[arg(long, value_name = "N", default_value_t = 10_000_000, value_parser = clap::value_parser!(u64).range(1..))]
    steps: u64,
    /// Runs for each task, with the seeds from 0 up
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    seeds: u16,
    #[command(flatten)]
    #[serde(flatten)]
    episodes: Episodes,
    #[command(flatten)]
    #[serde(flatten)]
    part: Part,
    #[command(flatten)]
    #[serde(flatten)]
    learning: Learning,
    /// Train on a Ray cluster: HOST:PORT, "auto" to find one, or "local" to start one. It needs the
    /// "ray" extra
    #[arg(long, value_name = "ADDRESS")]
    ray: Option<String>,
}

#[derive(Args, Serialize)]
struct Episodes {
    /// Episodes to evaluate on each task; any other number gives no standard result
    #[arg(long, value_name = "N", default_value_t = EPISODES, value_parser = clap::value_parser!(u64).range(1..=MAX_EPISODES))]
    episodes: u64,
}

#[derive(Args, Clone, Serialize)]
pub struct Part {
    /// Only these tasks, such as Ice-v0,Fog-v0
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    tasks: Option<Vec<String>>,
    /// The suite's version, which has its own tasks and scale [default: a result's own, or the newest]
    #[arg(long, value_name = "N")]
    version: Option<usize>,
}

impl From<Part> for Selection {
    fn from(Part { tasks, version }: Part) -> Self {
        Self { tasks, version }
    }
}

/// Let an agent play every task, with a folder of replays for each
#[derive(Args)]
#[command(after_help = "\
In the agent's name, {task} stands for the task's, such as Ice-v0. In bot.py:{task}, it finds Ice_v0.

Examples:
  asteroids suite eval --agent bot.py:agent --episodes 4 -o results/bot
  asteroids suite eval --agent 'runs/{task}' --salt our-long-secret -o results/mine")]
struct Eval {
    #[arg(long, help = AGENT_HELP)]
    agent: PathBuf,
    /// The folder or .zip for the result; it must hold no replays yet
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    episodes: Episodes,
    #[command(flatten)]
    part: Part,
    /// Play other seeds, which nobody can know without this text
    #[arg(long, value_name = "TEXT")]
    salt: Option<String>,
    #[command(flatten)]
    bots: BotOptions,
    #[command(flatten)]
    threads: ThreadsOption,
}

/// Play results again, check them against the protocol, and score them
#[derive(Args)]
#[command(after_help = "\
Several folders are runs of one method. A result that breaks the protocol is refused, with status 1.

Example:
  asteroids suite score results/autopilot --json")]
struct Scoring {
    /// A folder that `suite eval` or `suite train` wrote
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    #[command(flatten)]
    part: Part,
    /// Refuse a result that was not played with this salt
    #[arg(long, value_name = "TEXT")]
    salt: Option<String>,
    /// Print one JSON object, with the runs × tasks matrix
    #[arg(long)]
    json: bool,
}

impl Suite {
    pub fn run(self, python: Python) -> Result<Status, Failure> {
        let (folders, part, salt) = match self.command {
            Command::Score(command) => return command.run(),
            Command::Compare(command) => return command.run(python),
            Command::Eval(command) => {
                command.run(python)?;
                (vec![command.output], command.part, command.salt)
            }
            Command::Train(command) => (command.run(python)?, command.part, None),
        };
        Scoring { folders, part, salt, json: false }.run()
    }
}

impl Train {
    /// Gives the results of the seeds that were asked for. An earlier command may have begun more.
    fn run(&self, python: Python) -> Result<Vec<PathBuf>, Failure> {
        let mut keywords = json!(self);
        keywords["output"] = for_python(&self.output);
        python("suite train", keywords)?;
        let result = |seed: u16| self.output.join(format!("seed-{seed}"));
        for other in (self.seeds..1000).map(result).filter(|it| sim::files::is_folder(it)) {
            note(format_args!(
                "asteroids: {}: left out by --seeds {}",
                other.display(),
                self.seeds
            ));
        }
        Ok((0..self.seeds).map(result).collect())
    }
}

impl Eval {
    fn run(&self, python: Python) -> Result<(), Failure> {
        let template = self.agent.to_str().filter(|name| name.contains("{task}"));
        let shared = template.is_none().then(|| self.bots.load(&self.agent)).transpose()?;
        let agent_for = |task: &str| {
            let own = template.unwrap_or_default().replace("{task}", task);
            Ok(shared.clone().map_or_else(|| self.bots.load(Path::new(&own)), Ok)?)
        };
        let (episodes, salt) = (self.episodes.episodes, self.salt.as_deref());
        let selection = self.part.clone().into();
        suite::evaluate(
            &self.output,
            &selection,
            episodes,
            salt,
            agent_for,
            |task, evaluation, folder| {
                let unit = &format!("episodes of {task}");
                let venue = Venue { folder, threads: &self.threads, python, unit };
                (venue
                    .play(evaluation, &Vec::from_iter(0..evaluation.count()), |_, _| ())
                    .map(drop))
                .inspect_err(|_| note(format_args!("asteroids: stopped in {task}")))
            },
        )
    }
}

/// Checks one method's results, with a progress bar. There is none if they are refused.
pub fn check(
    folders: &[PathBuf],
    part: &Part,
    salt: Option<&str>,
) -> Result<Option<Method>, Failure> {
    let bar = progress(0, "replays");
    let method = Method::check(folders, &part.clone().into(), salt, &mut |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        !signals::requested()
    });
    drop(bar);
    match method {
        Ok(method) => Ok(Some(method)),
        Err(error @ SuiteError::Refused { .. }) => {
            note(format_args!("asteroids: refused: {error}"));
            Ok(None)
        }
        Err(error) => Failure::check_signals().and(Err(Failure::new(error))),
    }
}

impl Scoring {
    fn run(self) -> Result<Status, Failure> {
        let method = check(&self.folders, &self.part, self.salt.as_deref())?;
        let Some(score) = method.map(|it| it.score()) else { return Ok(Status::Failed) };
        if self.json {
            return say_json(&json!(score)).map(|()| Status::Good);
        }
        print_table(&suite_table(&score), &[0, 2, 4])?;
        suite_caveats(&score).into_iter().try_for_each(say).map(|()| Status::Good)
    }
}
