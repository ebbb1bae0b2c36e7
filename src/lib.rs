//! A fast Asteroids engine whose every game is a small replay with the same bits on any machine.
//!
//! ```
//! use asteroids_rl::{Game, Input, Rules};
//!
//! let mut game = Game::new(&Rules::classic(), 42);
//! let events = game.step(Input::THRUST | Input::FIRE);
//! assert_eq!(events.len(), 1);
//! let branch = game.clone();
//! assert_eq!(branch.hash(), game.hash());
//! ```

/// Runs the Rust in the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/replays.md")]
struct Manual;

pub mod agents;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod describe;
mod digest;
pub mod env;
pub mod episode;
pub mod evaluation;
#[cfg(feature = "export")]
pub mod export;
mod fast;
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub mod files;
pub mod game;
mod play;
#[cfg(feature = "python")]
mod python;
pub mod render;
pub mod replay;
#[cfg(feature = "cli")]
mod report;
pub mod rule_files;
#[cfg(feature = "scenes")]
#[doc(hidden)]
pub mod scenes;
pub mod seeds;
pub mod simd;
pub mod sound;
pub mod stateless;
pub mod suite;
pub mod tasks;
#[cfg(test)]
mod testing;
#[doc(hidden)]
pub mod text;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod tournament;
#[cfg(any(feature = "export", feature = "browser"))]
#[doc(hidden)]
pub mod web;
#[cfg(feature = "window")]
pub mod window;

pub use game::{Event, Events, Game, Input, Rules};
pub use replay::{Recorder, Replay, ReplayError, Session};
