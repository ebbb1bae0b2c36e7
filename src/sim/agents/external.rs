//! Agents from outside, such as Python's. They are given observations, and never the game.

use std::any::Any;
use std::sync::Arc;

use engine::game::Input;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::EnvError;
use crate::options::Options;

/// Asked now and then during long work. `false` stops it.
pub type KeepGoing<'a> = &'a mut dyn FnMut() -> bool;

/// An agent that is not this crate's.
pub struct External {
    /// What it says of itself.
    pub profile: Profile,
    /// Opens a connection for one seat.
    pub connect: Box<dyn Fn() -> Box<dyn Connection> + Send + Sync>,
    /// What it was made from, for making it again in another process.
    pub origin: Box<dyn Any + Send + Sync>,
}

impl std::fmt::Debug for External {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.profile.fmt(out)
    }
}

/// What an external agent says of itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    /// Its name in results.
    pub name: String,
    /// The SHA-256 of its code and weights, in hexadecimal.
    pub sha256: Option<String>,
    /// The env options that it needs.
    pub needs: Map<String, Value>,
    /// Whether it gains by playing many episodes at once, and plays each as it would alone.
    pub is_batched: bool,
    /// Whether it must be called on the caller's thread.
    pub is_in_process: bool,
}

/// The rows of a [`Connection`] that begin an episode.
pub struct Starts {
    /// How every row observes and acts.
    pub options: Arc<Options>,
    /// For each row that begins, a seed for the agent's own generators. It gives away no game's.
    pub seeds: Vec<Option<u32>>,
    /// Whether every row with an episode in play is live at every call.
    pub is_lockstep: bool,
}

/// An external agent in one seat of some games. Each game is a row, with a memory of its own.
pub trait Connection: Send + Sync {
    /// Gives some rows a fresh memory. It is called before the first `act`.
    fn start(&mut self, starts: Starts, keep_going: KeepGoing) -> Result<(), EnvError>;

    /// Puts an action for each live row in `actions`. `observe` overwrites a buffer with an
    /// observation for every row.
    fn act(
        &mut self,
        is_live: &[bool],
        observe: &mut dyn FnMut(&mut [u8]),
        actions: &mut Vec<Input>,
        keep_going: KeepGoing,
    ) -> Result<(), EnvError>;
}
