//! The window: playing, watching, and a [`Viewer`] for games that something else steps.
//!
//! Only `platform` knows of displays and devices. The rest is tested without any.

mod app;
mod archive;
mod clock;
mod keys;
mod page;
mod platform;
mod play;
mod scene;
#[cfg(test)]
mod tests;
mod viewer;
mod watch;

use std::path::PathBuf;

pub use archive::Archive;
pub use platform::check_display;
pub use play::{Games, Seating};
pub use viewer::Viewer;
pub use watch::Watch;

use crate::ReplayError;
use crate::agents::PlayError;

/// Why a window could not be opened, or had to close.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot show a window: {0}")]
    Unavailable(String),
    #[error("cannot show a window: only the thread that opened this process's first one can")]
    WrongThread,
    #[error("cannot show a window in a process forked from one that has opened a window")]
    Forked,
    #[error("there is no home folder to record games in: set HOME, or give --record")]
    NoHome,
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: ReplayError },
    #[error("{0}")]
    Seating(String),
    #[error(transparent)]
    Agent(PlayError),
}

impl Error {
    fn at(path: impl Into<PathBuf>, cause: impl Into<ReplayError>) -> Self {
        Self::File { path: path.into(), cause: cause.into() }
    }
}

/// Opens in attract mode, and runs until the user quits or `interrupted` says so.
pub fn play(games: Games, archive: Archive, interrupted: impl Fn() -> bool) -> Result<(), Error> {
    games.seating.check(&games.task)?;
    let screen = platform::Screen::open("Asteroids", [880, 880])?;
    archive.check_writable()?;
    app::App::new(Box::new(play::Title::new(games)), archive).run(screen, interrupted)
}

/// Shows a replay or an agent, until the user quits or `interrupted` says so.
pub fn watch(watch: Watch, archive: Archive, interrupted: impl Fn() -> bool) -> Result<(), Error> {
    watch.check_seating()?;
    let title = format!("{} - Asteroids", crate::text::printable(watch.name()));
    let screen = platform::Screen::open(&title, [800, 800 * watch::HEIGHT as u32 / 1024])?;
    app::App::new(Box::new(watch), archive).run(screen, interrupted)
}
