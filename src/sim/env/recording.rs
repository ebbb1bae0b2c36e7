//! Which of a batch's episodes are recorded, and when.

use std::path::Path;
use std::time::Duration;

use super::writer::Writer;
use super::{EnvError, Slot};

pub(super) struct Recording {
    every: u64,
    episodes: u64,
    /// False while the episodes in play have been recorded as they stand, or are another batch's.
    pub has_new_steps: bool,
    pub writer: Writer,
}

impl Recording {
    pub fn new(folder: &Path, every: u64) -> Result<Self, EnvError> {
        Ok(Self { every, episodes: 0, has_new_steps: false, writer: Writer::new(folder)? })
    }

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
