//! Playing: the title, the choice of task, a game in flight and the high scores.

mod choices;
mod controls;
mod crew;
mod flight;
mod scores;
mod seating;
mod start;
mod stepped;
mod title;
mod waiting;

pub use choices::Choices;
use engine::seeds;
pub use flight::{Flight, Phase};
pub use seating::{Occupant, Seating};
use sim::env::Slot;
use sim::tasks::Task;
pub use start::{Opening, Start};
pub use title::{Title, attraction};

/// One game after another, of the same task.
#[derive(Clone, Debug)]
pub struct Games {
    /// Their rules, and the env that they are played in, if any.
    pub task: Task,
    /// The first game's seed.
    pub seed: u64,
    /// Whether every game has that seed. Otherwise each is derived from the one before.
    pub repeat_seed: bool,
    /// Who plays them, where there are several players.
    pub seating: Seating,
}

impl Games {
    /// Among several ships a score tells as much of the others, so only a lone one has a table.
    fn has_high_scores(&self) -> bool {
        self.task.rules.players() == 1
    }

    /// Who plays each seat of the episode of `seed`.
    pub(super) fn occupants(&self, seed: u64) -> Vec<Occupant> {
        self.seating.occupants(self.task.rules.params(), seed, |_| None)
    }

    pub(super) fn next(&mut self) -> Slot {
        let episode = self.task.start(self.seed);
        if !self.repeat_seed {
            self.seed = seeds::derive(self.seed);
        }
        episode
    }
}
