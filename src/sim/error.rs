//! What can go wrong in an environment or a match.

use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::replay::ReplayError;

/// Why an environment or a match refused a call. No slot has moved.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum EnvError {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    ResetNeeded(String),
    #[error("not enough memory for {0}")]
    OutOfMemory(String),
    /// The episodes that could not be written are kept, and tried again at the next call.
    #[error("cannot record an episode in {}: {source}", folder.display())]
    Recording { folder: PathBuf, source: ReplayError },
    #[error("{}: {source}", path.display())]
    File { path: PathBuf, source: ReplayError },
    #[error(transparent)]
    Replay(#[from] ReplayError),
    #[error("the agent failed: {}", .0.cause)]
    Agent(Box<Fault>),
    /// The caller asked to stop while an agent was being waited for.
    #[error("stopped")]
    Stopped,
}

impl EnvError {
    /// Trouble with the file at `path`.
    pub fn at(path: impl Into<PathBuf>, source: impl Into<ReplayError>) -> Self {
        Self::File { path: path.into(), source: source.into() }
    }
}

/// What an agent did wrong.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    /// In one line.
    pub cause: String,
    /// The frames of the agent's own code, if it raised an exception.
    pub traceback: Option<String>,
    /// That exception, if it was raised in this process.
    #[serde(skip)]
    pub exception: Option<Arc<dyn Error + Send + Sync>>,
}

impl Fault {
    /// A fault with no traceback.
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), traceback: None, exception: None }
    }
}

impl From<Fault> for EnvError {
    fn from(fault: Fault) -> Self {
        Self::Agent(fault.into())
    }
}

/// Fails with [`EnvError::Invalid`] unless `holds`.
#[inline]
pub(crate) fn require(holds: bool, message: impl FnOnce() -> String) -> Result<(), EnvError> {
    if holds { Ok(()) } else { Err(EnvError::Invalid(message())) }
}
