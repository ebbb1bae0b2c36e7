//! `asteroids collect`.

use std::path::PathBuf;

use arena::collection::Collection;
use clap::Args;
use indicatif::HumanCount;
use sim::agents::Lineup;

use super::options::{AGENT_HELP, MaxTicksOption, TaskOption, ThreadsOption};
use super::output::say;
use super::series::{ReplayFolder, Venue};
use super::{Failure, Python, Status};

/// Let an agent play games to learn from, on training seeds and rules
#[derive(Args)]
#[command(after_help = "\
With no --env, a policy plays its own task, and any other agent Classic-v0.

Examples:
  asteroids collect --agent autopilot --env Ice-v0 --steps 20000 -o lessons.zip
  asteroids collect --agent pretrained --random 0.1 --steps 20000 -o noisy")]
pub struct Collect {
    #[arg(long, help = AGENT_HELP)]
    agent: PathBuf,
    /// Play whole episodes until they have at least this many steps
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    steps: u64,
    /// The share of the agent's actions that are replaced by random ones, from 0 to 1
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = share)]
    random: f64,
    /// The seed that the episodes' seeds follow from
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    task: TaskOption,
    #[command(flatten)]
    limit: MaxTicksOption,
    /// The folder or .zip for the replays; it must hold none yet [default: a new folder in runs/]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    threads: ThreadsOption,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it| (0.0..=1.0).contains(it)).ok_or("expected a number from 0 to 1")
}

impl Collect {
    pub fn run(mut self, python: Python) -> Result<Status, Failure> {
        let agent = self.task.bots.load(&self.agent)?;
        // With no env a script would play at every tick, which is no learner's step.
        if agent.policy().is_none() {
            self.task.env.get_or_insert(sim::tasks::IDS[0].0.into());
        }
        let task = self.task.load(Some(&agent), self.limit.max_ticks)?;
        let lineup = Lineup { random_share: self.random, ..self.task.lineup()?.led_by(agent) };
        let collection = Collection::new(task, lineup, self.seed)?;
        let output = ReplayFolder::new(self.output.as_deref(), "collect")?;
        let (episodes, steps) = collection.play(self.steps, |indices| {
            let venue =
                Venue { folder: &output.path, threads: &self.threads, python, unit: "episodes" };
            venue.play(&collection, indices, |_, finished| finished.replay.ticks())
        })?;
        let (path, [episodes, steps]) = (output.path.display(), [episodes, steps].map(HumanCount));
        say(format_args!("{path}: {steps} steps in {episodes} episodes")).map(|()| Status::Good)
    }
}
