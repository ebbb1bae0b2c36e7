//! Games that are recorded, drawn and played: replays, pictures, agents, envs and tasks.

pub mod agents;
pub mod dataset;
pub mod describe;
#[doc(hidden)]
pub mod digest;
pub mod env;
mod error;
#[doc(hidden)]
pub mod files;
mod goldens;
pub mod matches;
mod observation;
mod options;
pub mod render;
pub mod replay;
pub mod stateless;
pub mod tasks;
