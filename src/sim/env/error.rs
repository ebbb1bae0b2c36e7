//! What can go wrong in an environment.

use std::path::PathBuf;

use crate::replay::ReplayError;

/// Why an environment refused a call. No slot has moved.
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
    #[error(transparent)]
    Replay(#[from] ReplayError),
}

/// Fails with [`EnvError::Invalid`] unless `holds`.
#[inline]
pub(crate) fn require(holds: bool, message: impl FnOnce() -> String) -> Result<(), EnvError> {
    if holds { Ok(()) } else { Err(EnvError::Invalid(message())) }
}
