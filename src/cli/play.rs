//! `asteroids play`.

use std::path::PathBuf;

use clap::Args;

use super::options::{RULES_HELP, SeedOption, TaskOption};
use super::{Failure, Status};
#[cfg(feature = "window")]
use {
    super::{interrupt, output::say},
    crate::window::{self, Archive, Games},
};

/// Play in a window; every game is recorded, and its path printed
#[derive(Args)]
#[command(mut_arg("rules", |it| it.help(format!("{RULES_HELP} [default: the env's, or classic]"))))]
#[command(after_help = "\
Keys: Left and Right (or A and D) turn, Up (W) thrusts, Down (S) is hyperspace, and Space fires.
P pauses, R restarts, H shows high scores, V replays the last game, M mutes, F is full screen,
Esc leaves, and Q quits. A gamepad works too.

Examples:
  asteroids play
  asteroids play --rules arcade --seed 7 --record mine.replay
  asteroids play --env Classic-v0")]
pub struct Play {
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    task: TaskOption,
    /// Record to this file; a name that is taken gets a number [default: in your data folder]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

impl Play {
    #[cfg(feature = "window")]
    pub fn run(self) -> Result<Status, Failure> {
        let games = games(self.task.load()?, &self.seed)?;
        interrupt::catch();
        window::play(games, archive(self.record), interrupt::requested).map_err(Failure::new)?;
        interrupt::check().map(|()| Status::Good)
    }

    #[cfg(not(feature = "window"))]
    pub fn run(self) -> Result<Status, Failure> {
        Err(no_window())
    }
}

#[cfg(feature = "window")]
pub fn games(task: crate::tasks::Task, seed: &SeedOption) -> Result<Games, Failure> {
    Ok(Games { task, seed: seed.or_random()?, repeat_seed: seed.seed.is_some() })
}

#[cfg(feature = "window")]
pub fn archive(file: Option<PathBuf>) -> Archive {
    // A closed output is no reason to end somebody's game.
    Archive::new(file, |path| drop(say(path.display())))
}

#[cfg(not(feature = "window"))]
pub fn no_window() -> Failure {
    Failure::new("this build has no window: build it again with `--features window`")
}
