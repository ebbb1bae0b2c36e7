//! `asteroids watch`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::options::{AGENT_HELP, SeedOption, TaskOption};
use super::{Failure, Python, Status, play};

/// Watch a replay or a live agent; seek, step, and take over
#[derive(Args)]
#[command(group = ArgGroup::new("subject").required(true).args(["file", "agent"]))]
#[command(after_help = "\
Keys: Space pauses, Left and Right step, Up and Down set the speed, A and D skip five seconds,
B and N go to a death or wave, and Home and End to the ends. T takes over, C shows hit circles,
G hides the ghost, R restarts, M mutes, F is full screen, and Q quits. With several players, Tab
chooses whose buttons are shown and whose seat T takes; --opponent and --teammate then play the
others of a replay.

Examples:
  asteroids watch run.replay --ghost other.replay
  asteroids watch --agent planner --seed 1
  asteroids watch --agent planner --env Teams-v0")]
pub struct Watch {
    /// A replay file
    #[arg(conflicts_with_all = ["seed", "rules", "env"])]
    file: Option<PathBuf>,
    #[arg(long, help = AGENT_HELP)]
    agent: Option<PathBuf>,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    task: TaskOption,
    /// A second replay, shown faintly at the same tick
    #[arg(long, value_name = "FILE")]
    ghost: Option<PathBuf>,
    /// Record a takeover to this file [default: in your data folder]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

impl Watch {
    #[cfg(feature = "window")]
    pub fn run(self, python: Python) -> Result<Status, Failure> {
        use super::interrupt;
        use super::options::{load_agent, load_replay, report_if_failing};
        use crate::{agents::AgentKind, window};

        let (mut watch, mut status) = match &self.agent {
            Some(agent) => {
                let agent = load_agent(agent, python)?;
                let max_ticks = (!self.task.has_env()).then_some(crate::replay::MAX_TICKS);
                let task = self.task.load_for(&agent, max_ticks)?;
                let games = play::games(task, &self.seed, play::seating(&self.task, python)?)?;
                (window::Watch::agent(agent, games), Status::Good)
            }
            None => {
                let file = self.file.unwrap_or_default();
                let replay = load_replay(&file).map_err(|failure| {
                    // Opening a pipe a second time would wait for ever.
                    let is_pipe = file.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
                    if !is_pipe && AgentKind::load(&file).is_ok() {
                        return Failure::at(&file, "an agent, not a replay: put --agent before it");
                    }
                    failure
                })?;
                let seating = play::seating(&self.task, python)?;
                (
                    window::Watch::replay(&file, &replay).with_seating(seating),
                    report_if_failing(&file, &replay),
                )
            }
        };
        if let Some(path) = &self.ghost {
            let ghost = load_replay(path)?;
            status = status.max(report_if_failing(path, &ghost));
            watch = watch.with_ghost(&ghost);
        }
        interrupt::catch();
        window::watch(watch, play::archive(self.record), interrupt::requested)
            .map_err(play::failure)?;
        interrupt::check().map(|()| status)
    }

    #[cfg(not(feature = "window"))]
    pub fn run(self, _: Python) -> Result<Status, Failure> {
        Err(play::no_window())
    }
}
