//! A batch's controls for recording.

use std::path::Path;
use std::time::Duration;

use super::recording::Recording;
use super::{Batch, EnvError};
use crate::error::require;

impl Batch {
    /// Writes the first of every `every` episodes into `folder`, on a thread of its own.
    pub fn record_into(&mut self, folder: &Path, every: u64) -> Result<(), EnvError> {
        require(every > 0, || "record_every must be at least 1".into())?;
        self.flush()?;
        self.recording = Some(Recording::new(folder, every)?);
        Ok(())
    }

    /// Records the episodes that are still in play, as stopped. Dropping the batch does so too.
    pub fn record_unfinished(&mut self) {
        if let Some(recording) = &mut self.recording {
            recording.cut_short(self.slots.iter());
        }
        self.disown_unfinished();
    }

    /// Leaves the episodes in play unrecorded, unless there is another step. For a forked child.
    #[doc(hidden)]
    pub fn disown_unfinished(&mut self) {
        if let Some(recording) = &mut self.recording {
            recording.has_new_steps = false;
        }
    }

    /// Waits until every recorded episode is written.
    pub fn flush(&mut self) -> Result<(), EnvError> {
        self.wait_for_writer(true, Duration::MAX).map(drop)
    }

    /// Whether the next step or reset would wait for episodes to be written.
    #[inline]
    #[doc(hidden)]
    pub fn is_writer_behind(&self) -> bool {
        self.recording.as_ref().is_some_and(|it| it.writer.is_behind())
    }

    /// Waits as a flush does, or as a step does. False if `limit` passes first.
    #[doc(hidden)]
    pub fn wait_for_writer(&mut self, for_all: bool, limit: Duration) -> Result<bool, EnvError> {
        self.recording.as_mut().map_or(Ok(true), |it| it.writer.wait(for_all, limit))
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        if self.recording.as_ref().is_some_and(|it| !it.writer.is_inherited()) {
            self.record_unfinished();
        }
    }
}
