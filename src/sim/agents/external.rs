//! Agents from outside, such as Python's. They are given observations, and never the game.

use std::error::Error;
use std::fmt::Debug;

use engine::game::Input;
use serde_json::{Map, Value};

use crate::env::Options;

/// Whatever an [`External`] agent failed with.
pub type ExternalError = Box<dyn Error + Send + Sync>;

/// An agent that is not this crate's.
pub trait External: Debug + Send + Sync {
    /// Its name in results.
    fn name(&self) -> &str;

    /// The SHA-256 of its file, in hexadecimal, if it has one.
    fn sha256(&self) -> Option<&str>;

    /// The env options that it needs.
    fn options(&self) -> &Map<String, Value>;

    /// Whether it takes several episodes at once.
    fn is_batched(&self) -> bool;

    /// Puts an action for each row in `actions`. `first` marks the rows that begin an episode, and
    /// `observe` overwrites a buffer with every row's observation.
    fn act(
        &self,
        options: &Options,
        first: &[bool],
        observe: &mut dyn FnMut(&mut [u8]),
        actions: &mut Vec<Input>,
    ) -> Result<(), ExternalError>;
}
