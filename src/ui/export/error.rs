//! What can go wrong in an export.

use std::io;

use sim::env::EnvError;

/// Why an export was refused or did not finish.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// The settings do not suit the format or the replay.
    #[error("{0}")]
    Invalid(String),
    /// The replay gives no transitions under these options.
    #[error(transparent)]
    Env(#[from] EnvError),
    /// The output could not be written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// ffmpeg is missing, or failed.
    #[error("{0}")]
    Ffmpeg(String),
    /// The progress function asked to stop.
    #[error("cancelled")]
    Cancelled,
}

/// Fails with [`ExportError::Invalid`] unless `holds`.
pub(super) fn require(holds: bool, message: impl FnOnce() -> String) -> Result<(), ExportError> {
    if holds { Ok(()) } else { Err(ExportError::Invalid(message())) }
}

/// An encoder's own error only wraps the writer's, whose kind callers want to see.
macro_rules! unwrap_io {
    ($($error:ty => $io:path),*) => {$(
        impl From<$error> for ExportError {
            fn from(error: $error) -> Self {
                Self::Io(match error {
                    $io(error) => error,
                    other => io::Error::other(other),
                })
            }
        }
    )*};
}

unwrap_io!(
    gif::EncodingError => gif::EncodingError::Io,
    png::EncodingError => png::EncodingError::IoError,
    zip::result::ZipError => zip::result::ZipError::Io
);
