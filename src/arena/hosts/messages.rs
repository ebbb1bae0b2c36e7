//! What is said to and from a bot's process. Each request has one reply.

use std::io::{self, Read, Write};
use std::sync::Arc;

use bincode::config::{self, Config};
use engine::game::Input;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sim::agents::MAX_POLICY_BYTES;
use sim::env::{Fault, Options};

pub use super::script::Script;
use crate::portable;

/// The line that ends whatever Python has printed as it started. [`VERSION`] follows it.
pub const GREETING: &[u8] = b"asteroids-rl hosts a bot\n";
/// A container may have another, whose messages differ.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
pub enum Request {
    Load(Script),
    /// Forgets the rows of the last connection.
    Connect,
    Start {
        #[serde(with = "portable::options")]
        options: Arc<Options>,
        seeds: Vec<Option<u32>>,
        is_lockstep: bool,
    },
    /// Every row's observation follows the message, as it is.
    Act {
        is_live: Vec<bool>,
        observation_bytes: usize,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// The agent's `Profile`, as JSON.
    Loaded(String),
    /// The name is that of an `Agent` or a `Policy`, which needs no process. This is its name, and
    /// a policy's file.
    Native(String, Option<Vec<u8>>),
    /// The name is no agent's.
    Refused(String),
    Done,
    Actions(Vec<Action>),
    Failed(Fault),
}

/// An [`Input`]: its buttons, and any analogue turn and thrust.
#[derive(Serialize, Deserialize)]
pub struct Action(u8, Option<(i32, i32)>);

impl From<Input> for Action {
    fn from(input: Input) -> Self {
        Self(input.bits(), input.is_analogue().then(|| (input.turn(), input.thrust())))
    }
}

impl From<Action> for Input {
    fn from(Action(bits, levels): Action) -> Self {
        let buttons = Self::from_bits_truncate(bits);
        levels.map_or(buttons, |(turn, thrust)| buttons.with_turn(turn).with_thrust(thrust))
    }
}

fn encoding() -> impl Config {
    config::standard().with_limit::<{ 2 * MAX_POLICY_BYTES as usize }>()
}

pub fn write(to: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    bincode::serde::encode_into_std_write(message, to, encoding())
        .map(drop)
        .map_err(io::Error::other)
}

/// `None` if the other end has gone, or has sent no message.
pub fn read<T: DeserializeOwned>(from: &mut impl Read) -> Option<T> {
    bincode::serde::decode_from_std_read(from, encoding()).ok()
}
