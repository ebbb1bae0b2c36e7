//! Playing: the title, a game in flight and the high scores.

mod flight;
mod scores;
mod title;

use std::sync::Arc;

pub use flight::{Flight, Start};
pub use title::{Title, attraction};

use crate::{Rules, Session, seeds};

/// One game after another, under the same rules.
#[derive(Clone, Debug)]
pub struct Games {
    /// Their rules.
    pub rules: Arc<Rules>,
    /// The first game's seed.
    pub seed: u64,
    /// Whether every game has that seed. Otherwise each is derived from the one before.
    pub repeat_seed: bool,
}

impl Games {
    pub(super) fn next(&mut self) -> Session {
        let session = Session::new(self.rules.clone(), self.seed);
        if !self.repeat_seed {
            self.seed = seeds::derive(self.seed);
        }
        session
    }
}
