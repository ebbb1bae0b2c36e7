//! `asteroids watch`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::options::{AGENT_HELP, SeedOption, TaskOption};
use super::{Failure, Status, play};

/// Watch a replay, a folder of them or a live agent; seek, step, and take over
#[derive(Args)]
#[command(group = ArgGroup::new("subject").required(true).args(["file", "agent"]))]
#[command(after_help = "\
Keys: Space pauses, Left and Right step, Up and Down set the speed, A and D skip five seconds,
B and N go to a death or wave, and Home and End to the ends. T takes over, C shows hit circles,
O what the agent observed, G hides the ghost, R restarts, M mutes, F is full screen, and Q quits.
With several players, Tab chooses whose buttons are shown and whose seat T takes; --opponent and
--teammate then play the others of a replay.

Examples:
  asteroids watch run.replay --ghost other.replay
  asteroids watch episodes/
  asteroids watch --agent planner --seed 1
  asteroids watch --agent planner --env Teams-v0")]
pub struct Watch {
    /// A replay file, or a folder of them to choose from
    #[arg(value_name = "PATH", conflicts_with_all = ["seed", "rules", "env"])]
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
    /// The saved policy that played, whose action probabilities O then shows [default: a policy.npz
    /// beside the replay, if that played]
    #[arg(long, value_name = "FILE", conflicts_with = "agent")]
    policy: Option<PathBuf>,
    /// Record a takeover to this file [default: in your data folder]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

impl Watch {
    #[cfg(feature = "window")]
    pub fn run(self) -> Result<Status, Failure> {
        use sim::agents::AgentKind;
        use ui::window::{self, Watch};

        use super::options::{load_replay, report_fault, report_if_failing};
        use crate::signals;

        let ghost = self.ghost.as_deref().map(load_replay).transpose()?;
        let mut status = (self.ghost.as_ref().zip(ghost.as_ref()))
            .map_or(Status::Good, |(path, ghost)| report_if_failing(path, ghost));
        let policy = self.policy.as_deref().map(AgentKind::load_policy);
        let policy = policy.transpose().map_err(Failure::new)?;
        let lineup = self.task.lineup()?;
        let prepare = {
            let (policy, lineup) = (policy.clone(), lineup.clone());
            move |path: &std::path::Path, watch: Watch| {
                let beside = || AgentKind::load_policy(&path.with_file_name("policy.npz")).ok();
                let policy =
                    policy.clone().or_else(|| beside().filter(|it| watch.was_played_by(it)));
                let watch =
                    policy.into_iter().fold(watch, Watch::with_policy).with_lineup(lineup.clone());
                ghost.iter().fold(watch, Watch::with_ghost)
            }
        };
        let (file, archive) = (self.file.unwrap_or_default(), play::archive(self.record));
        let watch = if let Some(agent) = &self.agent {
            let agent = self.task.bots.load(agent)?;
            let max_ticks = self.task.env.is_none().then_some(sim::replay::MAX_TICKS);
            let task = self.task.load(Some(&agent), max_ticks)?;
            Some(
                Watch::agent(agent, play::games(task, &self.seed, lineup)?)
                    .map_err(play::failure)?,
            )
        } else if sim::files::is_folder(&file) {
            None
        } else {
            let replay = load_replay(&file).map_err(|failure| {
                // Opening a pipe a second time would wait for ever.
                let is_pipe = file.metadata().is_ok_and(|it| !it.is_file());
                if !is_pipe && AgentKind::load(&file).is_ok() {
                    return Failure::at(&file, "an agent, not a replay: put --agent before it");
                }
                failure
            })?;
            if let Some(policy) = policy.filter(|policy| !policy.may_have_played(&replay)) {
                return Err(Failure::at(&file, format_args!("{} did not play it", policy.name())));
            }
            let watch = Watch::replay(&file, &replay);
            status = status.max(report_fault(&file, watch.fault()));
            Some(watch)
        };
        signals::catch();
        let shown = match watch {
            Some(watch) => window::watch(prepare(&file, watch), archive, signals::requested),
            None => window::watch_folder(&file, prepare, archive, signals::requested),
        };
        shown.map_err(play::failure)?;
        Failure::check_signals().map(|()| status)
    }

    #[cfg(not(feature = "window"))]
    pub fn run(self) -> Result<Status, Failure> {
        Err(play::no_window())
    }
}
