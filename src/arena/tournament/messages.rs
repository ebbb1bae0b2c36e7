//! What a tournament and a Python agent's process say to each other. Each request has one reply.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use bincode::config::{self, Config};
use engine::game::Input;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sim::agents::{AgentKind, MAX_POLICY_BYTES};
use sim::env::Options;

use super::portable;

/// The line that ends whatever Python has printed as it started.
pub const GREETING: &[u8] = b"asteroids-rl hosts a bot\n";

/// Of a cause or a traceback, since a report may hold one for every game.
const MOST_CAUSE_CHARS: usize = 300;
const MOST_TRACEBACK_CHARS: usize = 2000;

/// A Python agent, as it is named. Paths are in the system's encoding.
#[derive(Clone, Serialize, Deserialize)]
pub struct Script {
    /// `bot.py:name` or `package.module:name`.
    pub spec: Vec<u8>,
    /// The command's working folder.
    pub folder: Vec<u8>,
    /// The file as it was at the start, so that every game on every node is played by the same.
    pub code: Option<Vec<u8>>,
}

impl Script {
    /// If the file cannot be read, it is left to Python to say why.
    pub fn new(spec: &Path) -> Self {
        let bytes = |path: &Path| path.as_os_str().as_encoded_bytes().to_vec();
        let file = spec.to_str().and_then(|it| Some(it.rsplit_once(':')?.0));
        Self {
            spec: bytes(spec),
            folder: bytes(&std::env::current_dir().unwrap_or_default()),
            code: file.filter(|it| it.ends_with(".py")).and_then(|it| std::fs::read(it).ok()),
        }
    }
}

/// What an agent did wrong.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    pub cause: String,
    pub traceback: Option<String>,
}

impl Fault {
    /// Keeps the start of a long cause, and the end of a long traceback.
    pub fn new(cause: &str, traceback: Option<&str>) -> Self {
        let end = |text: &str| {
            text.chars().skip(text.chars().count().saturating_sub(MOST_TRACEBACK_CHARS)).collect()
        };
        Self {
            cause: cause.chars().take(MOST_CAUSE_CHARS).collect(),
            traceback: traceback.map(end),
        }
    }
}

/// What comes with a game's first observation.
#[derive(Serialize, Deserialize)]
pub struct Start {
    #[serde(with = "portable::options")]
    pub options: Arc<Options>,
    /// For Python's global random generators. It says nothing of the game's seed.
    pub seed: u64,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    Load(Script),
    Act {
        start: Option<Start>,
        #[serde(with = "portable::bytes")]
        observation: Vec<u8>,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// `needs` is a JSON object of env options.
    Loaded {
        needs: String,
        sha256: Option<String>,
    },
    /// The name is that of an `Agent` or a `Policy`, which needs no process.
    Native(#[serde(with = "portable::agent")] AgentKind),
    /// The name is no agent's.
    Refused(String),
    Action(#[serde(with = "portable::input")] Input),
    Failed(Fault),
}

fn encoding() -> impl Config {
    config::standard().with_limit::<{ 2 * MAX_POLICY_BYTES as usize }>()
}

pub fn send(to: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    to.write_all(&bincode::serde::encode_to_vec(message, encoding()).map_err(io::Error::other)?)
}

/// `None` if the other end has gone, or has sent no message.
pub fn receive<T: DeserializeOwned>(from: &mut impl Read) -> Option<T> {
    bincode::serde::decode_from_std_read(from, encoding()).ok()
}
