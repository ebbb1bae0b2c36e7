//! Players that are programs.
//!
//! An [`AgentKind`] says who plays, and a [`Lineup`] who plays which seat. A [`Seat`] is one of them
//! at play in one episode.

mod autopilot;
mod cost_meter;
mod external;
mod following;
mod kind;
mod lineup;
mod planner;
mod policy;
mod random;
mod seat;
#[doc(hidden)]
pub mod view;

pub use autopilot::Autopilot;
#[doc(hidden)]
pub use cost_meter::CostMeter;
use engine::game::{Game, Input};
pub use external::{Connection, External, KeepGoing, Profile, Starts};
pub use following::Follower;
pub use kind::AgentKind;
pub use lineup::Lineup;
pub use planner::Planner;
#[doc(hidden)]
pub use policy::{BUILT_IN, PolicyAgent, choices};
pub use policy::{MAX_POLICY_BYTES, Policy, PolicyError, Scratch};
pub use random::RandomAgent;
pub use seat::Seat;

/// Plays by reading the game. It is the first player: [`Game::for_player`] puts it in another seat.
pub trait Agent: Send {
    /// The input for the next tick. Called at every tick of one game, or at every step, in order.
    fn act(&mut self, game: &Game) -> Input;
}

/// Holds these buttons for ever.
impl Agent for Input {
    fn act(&mut self, _: &Game) -> Input {
        *self
    }
}
