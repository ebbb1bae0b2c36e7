//! `asteroids eval`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use arena::evaluation::{Evaluation, MAX_EPISODES, Summary};
use arena::hosts::shown_name;
use clap::Args;
use engine::text::listed;
use serde_json::json;
use sim::tasks::Task;

use super::options::{AGENT_HELP, MaxTicksOption, TaskOption, ThreadsOption};
use super::output::{say, say_json};
use super::series::{ReplayFolder, Venue};
use super::{Failure, Python, Status, summary};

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
    /// The folder or .zip for the replays; it must hold none yet [default: a new one in runs/]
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
        let agent = self.task.bots.load(&self.agent)?;
        let task = self.task.load(Some(&agent), self.limit.max_ticks)?;
        let (others, salt) = (self.task.lineup()?, self.salt.as_deref());
        let evaluation = Evaluation::new(agent, task.clone(), others, self.episodes, salt)?;
        let output = ReplayFolder::new(self.output.as_deref(), "eval")?;
        let folder = &output.path;
        let venue = Venue { folder, threads: &self.threads, python, unit: "episodes" };
        let results =
            venue.play(&evaluation, &Vec::from_iter(0..self.episodes), |_, it| it.result)?;

        let mut report = evaluation.report(&results);
        report["agent"] = shown_name(&self.agent).into();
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
}
