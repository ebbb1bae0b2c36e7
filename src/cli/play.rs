//! `asteroids play`.

use std::path::PathBuf;

use clap::Args;

use super::options::{RulesOption, SeedOption};
use super::{Failure, Status};
#[cfg(feature = "window")]
use {
    super::{interrupt, output::say},
    crate::window::{self, Archive, Games},
};

/// Play in a window; every game is recorded, and its path printed
#[derive(Args)]
#[command(after_help = "\
Keys: arrows or WASD fly, Space fires, P pauses, R restarts, M mutes, F is full screen.

Example:\n  asteroids play --rules arcade")]
pub struct Play {
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    rules: RulesOption,
    /// Record to this file; a name that is taken gets a number [default: in your data folder]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

impl Play {
    #[cfg(feature = "window")]
    pub fn run(self) -> Result<Status, Failure> {
        let games = games(self.rules.load()?, &self.seed)?;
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
pub fn games(rules: std::sync::Arc<crate::Rules>, seed: &SeedOption) -> Result<Games, Failure> {
    Ok(Games { rules, seed: seed.or_random()?, repeat_seed: seed.seed.is_some() })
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
