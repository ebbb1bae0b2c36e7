//! Games that are recorded, drawn and played: replays, pictures, agents, envs and tasks.

pub mod agents;
pub mod describe;
#[doc(hidden)]
pub mod digest;
pub mod env;
mod error;
#[cfg(not(target_family = "wasm"))]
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
