//! What a person sees and does when playing or watching. The window and the browser both run these
//! scenes, which know nothing of displays or devices.

pub mod app;
pub mod clock;
mod cues;
pub mod keys;
pub mod layout;
pub(crate) mod menu;
pub mod play;
pub mod scene;
pub mod store;
pub mod watch;

use std::path::PathBuf;

pub use play::Games;
use sim::env::EnvError;
use sim::replay::ReplayError;
pub use watch::Watch;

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
    #[error(transparent)]
    Env(#[from] EnvError),
}

impl Error {
    pub(crate) fn at(path: impl Into<PathBuf>, cause: impl Into<ReplayError>) -> Self {
        EnvError::at(path, cause).into()
    }
}
