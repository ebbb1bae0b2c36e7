//! Which of a batch's episodes are recorded, and when.

use std::path::Path;
use std::time::Duration;

use super::writer::Writer;
use super::{Batch, EnvError, Slot};
use crate::error::require;
use crate::replay::{Replay, ReplayError};

/// True in the metadata of an episode that a reset or a close ended.
pub(super) const CUT_SHORT_KEY: &str = "cut_short";

pub(super) struct Recording {
    every: u64,
    episodes: u64,
    /// False while the episodes in play have been recorded as they stand, or are another batch's.
    has_new_steps: bool,
    writer: Writer,
}

#[doc(hidden)]
pub fn recorded(episode: &Slot) -> Result<Replay, ReplayError> {
    let mut replay = episode.replay()?;
    if !episode.has_ended() {
        replay.metadata.insert(CUT_SHORT_KEY.into(), true.into());
    }
    Ok(replay)
}

impl Recording {
    /// Counts an episode, and queues it if its turn has come.
    fn offer(&mut self, episode: impl FnOnce() -> Box<Slot>) {
        if self.episodes.is_multiple_of(self.every) {
            self.writer.push(self.episodes, episode());
        }
        self.episodes += 1;
    }

    /// Call before a step: waits if the writer is far behind, and fails if it cannot write.
    #[inline]
    pub fn check(&mut self) -> Result<(), EnvError> {
        if self.writer.is_behind() {
            self.writer.wait(false, Duration::MAX).map(drop)
        } else {
            Ok(())
        }
    }

    /// Call after a step, with the episodes that it ended.
    pub fn stepped(&mut self, ended: impl Iterator<Item = Box<Slot>>) {
        self.has_new_steps = true;
        ended.for_each(|episode| self.offer(|| episode));
    }

    /// Records those of `slots` that are in play. Leaving them out would favour short episodes.
    pub fn cut_short<'a>(&mut self, slots: impl Iterator<Item = &'a Slot>) {
        if self.has_new_steps {
            for slot in slots.filter(|slot| !slot.has_ended() && slot.game().tick() > 0) {
                self.offer(|| Box::new(slot.clone()));
            }
        }
    }
}

impl Batch {
    /// Writes the first of every `every` episodes into `folder`, on a thread of its own.
    pub fn record_into(&mut self, folder: &Path, every: u64) -> Result<(), EnvError> {
        require(every > 0, || "record_every must be at least 1".into())?;
        self.flush()?;
        let writer = Writer::new(folder)?;
        self.recording = Some(Recording { every, episodes: 0, has_new_steps: false, writer });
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
