//! `asteroids eval`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use arena::evaluation::{EpisodeResult, Evaluation, MAX_EPISODES, Summary};
use clap::Args;
use engine::text::listed;
use rayon::prelude::*;
use serde_json::json;
use sim::agents::AnyAgent;
use sim::tasks::Task;

use super::folder::ReplayFolder;
use super::options::{
    AGENT_HELP, MaxTicksOption, TaskOption, ThreadsOption, load_agent, load_replay, thread_count,
};
use super::output::{progress, say, say_json};
use super::paths::for_python;
use super::{Failure, Python, Status, interrupt, summary};

/// Score an agent on fixed seeds that training never draws, with a replay of each episode
#[derive(Args)]
#[command(after_help = "\
Episode k has the seed 2^61 + k unless there is a salt, and is played to its end.

Examples:
  asteroids eval --agent autopilot
  asteroids eval --agent runs/train/policy.npz --episodes 200 --json
  asteroids eval --agent bot.py:agent --env Dodge-v0 --salt our-long-secret")]
pub struct Eval {
    #[arg(long, help = AGENT_HELP)]
    agent: PathBuf,
    /// Episodes to play
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=MAX_EPISODES))]
    episodes: u64,
    #[command(flatten)]
    task: TaskOption,
    #[command(flatten)]
    limit: MaxTicksOption,
    /// Play other seeds, which nobody can know without this text
    #[arg(long, value_name = "TEXT")]
    salt: Option<String>,
    /// The folder for the replays; it must hold none yet [default: a new one in runs/]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Print one JSON object, with each episode's figures too
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: ThreadsOption,
}

impl Eval {
    pub fn run(self, python: Python) -> Result<Status, Failure> {
        let agent = load_agent(&self.agent, python)?;
        let task = self.task.load_for(&agent, self.limit.max_ticks)?;
        if matches!(agent, AnyAgent::External(_)) && self.threads.threads.is_some() {
            return Err(Failure::new("a Python agent plays on one thread, so leave out --threads"));
        }
        let evaluation = Evaluation::new(agent, task.clone(), self.episodes, self.salt.clone())
            .map_err(Failure::new)?;
        let folder = ReplayFolder::new(self.output.as_deref(), "eval")?;
        let results = match &self.threads.ray {
            Some(address) => self.play_on_ray(address, &task, &folder, python),
            None => play_here(&evaluation, &folder, self.threads.threads, "episodes"),
        };
        let results = results.inspect_err(|_| folder.note_kept("episodes"))?;

        let mut report = evaluation.report(&results);
        report["agent"] = self.agent.to_string_lossy().into();
        report["folder"] = folder.to_string_lossy().into();
        if self.json {
            return say_json(&report).map(|()| Status::Good);
        }
        let env = task.name.as_ref().map_or(String::new(), |name| format!(" on {name}"));
        let (agent, rules) = (self.agent.display(), task.rules.description());
        // A built-in task's id says all that its long lists of rules and options would.
        let usual = task.name.as_deref().and_then(Task::built_in);
        let usual = usual.filter(|it| it.rules.name() == "custom");
        let has_own_rules = usual.is_some_and(|it| it.rules == task.rules);
        let rules = if has_own_rules { String::new() } else { format!(" under {rules} rules") };
        say(format_args!("{agent}{env}{rules}, {} episodes", results.len()))?;
        for (label, key) in [("agent file", "agent_sha256"), ("salt", "salt_sha256")] {
            if let Some(digest) = report[key].as_str() {
                say(format_args!("{label:<11} SHA-256 {digest}"))?;
            }
        }
        let unusual = task.options().changes_from_default();
        if !unusual.is_empty() && usual.is_none_or(|it| it.options() != task.options()) {
            say(format_args!("options     {}", json!(unusual)))?;
        }
        let others = BTreeSet::from_iter(results.iter().flat_map(|it| &it.other_agents));
        if !others.is_empty() {
            say(format_args!("other seats {}", listed(others)))?;
        }
        summary::print(&Summary::of(&results))?;
        say(format_args!("replays     {}", folder.display())).map(|()| Status::Good)
    }

    /// Python has the replays written.
    fn play_on_ray(
        &self,
        address: &str,
        task: &Task,
        folder: &Path,
        python: Python,
    ) -> Result<Vec<EpisodeResult>, Failure> {
        let paths: Vec<_> =
            (0..self.episodes).map(|index| Evaluation::path(folder, index)).collect();
        let job = json!({
            "address": address,
            "agent": for_python(&self.agent),
            "task": [task.name, task.rules.to_table(), **task.options(), self.episodes, self.salt],
            "pools": ([&self.task.opponent, &self.task.teammate])
                .map(|pool| Vec::from_iter(pool.iter().map(|path| for_python(path)))),
            "paths": Vec::from_iter(paths.iter().map(|path| for_python(path))),
        });
        python.call("eval_on_ray", job)?;
        let result = |path: &PathBuf| {
            EpisodeResult::in_env(&load_replay(path)?, 0).map_err(|it| Failure::at(path, it))
        };
        paths.par_iter().map(result).collect()
    }
}

/// Plays every episode into `folder`, with a progress bar that counts `unit`.
pub fn play_here(
    evaluation: &Evaluation,
    folder: &Path,
    threads: Option<u16>,
    unit: &str,
) -> Result<Vec<EpisodeResult>, Failure> {
    interrupt::catch();
    let (bar, results) = (progress(evaluation.episodes(), unit), Mutex::new(BTreeMap::new()));
    let keep = |index, replay, result| {
        Evaluation::save(folder, index, &replay)?;
        results.lock().unwrap_or_else(PoisonError::into_inner).insert(index, result);
        bar.inc(1);
        Ok(())
    };
    let (indices, threads) = (Vec::from_iter(0..evaluation.episodes()), thread_count(threads));
    let played = evaluation.run(&indices, threads, &keep, &mut || !interrupt::requested());
    drop(bar);
    played?;
    interrupt::check()?;
    Ok(results.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().collect())
}
