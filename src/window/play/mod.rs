//! Playing: the title, a game in flight and the high scores.

mod flight;
mod scores;
mod stepped;
mod title;

pub use flight::{Flight, Start};
pub use title::{Title, attraction};

use crate::env::Slot;
use crate::seeds;
use crate::tasks::Task;

/// One game after another, of the same task.
#[derive(Clone, Debug)]
pub struct Games {
    /// Their rules, and the env that they are played in, if any.
    pub task: Task,
    /// The first game's seed.
    pub seed: u64,
    /// Whether every game has that seed. Otherwise each is derived from the one before.
    pub repeat_seed: bool,
}

impl Games {
    pub(super) fn next(&mut self) -> Slot {
        let episode = self.task.start(self.seed);
        if !self.repeat_seed {
            self.seed = seeds::derive(self.seed);
        }
        episode
    }
}
