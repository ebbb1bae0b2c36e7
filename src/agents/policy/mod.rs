//! A trained policy: a small network in a plain `.npz` file, run here with no learning library.
//!
//! Sums are taken in one fixed order, so a policy plays the same game on every machine.

mod file;
mod network;

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::Agent;
use crate::env::{ActionSet, Observer, Options, actions};
use crate::game::{Game, Input, Rules};
use crate::seeds::{Purpose, Stream};
use network::Network;
pub use network::Scratch;

/// The largest policy file, and the most that its arrays may unpack to.
pub const MAX_POLICY_BYTES: u64 = 128 << 20;

pub(super) const PRETRAINED: &[u8] = include_bytes!("../pretrained.npz");

/// Why a policy could not be read.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum PolicyError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("not a usable policy: {0}")]
    Invalid(String),
}

/// A policy, with the settings that it needs.
pub struct Policy {
    bytes: Vec<u8>,
    sha256: String,
    options: Options,
    rules: Arc<Rules>,
    is_greedy: bool,
    network: Network,
}

impl std::fmt::Debug for Policy {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Policy").field("options", &self.options).finish_non_exhaustive()
    }
}

impl Policy {
    /// Reads a policy file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, PolicyError> {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_POLICY_BYTES + 1).read_to_end(&mut bytes)?;
        Self::from_bytes(bytes)
    }

    /// As [`Policy::load`], from the file's bytes.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, PolicyError> {
        file::read(bytes).map_err(PolicyError::Invalid)
    }

    /// The file's bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The SHA-256 of the file, in hexadecimal.
    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    /// "pretrained", or "policy-" and the start of its digest.
    pub fn name(&self) -> String {
        if self.bytes == PRETRAINED {
            "pretrained".into()
        } else {
            format!("policy-{:.12}", self.sha256)
        }
    }

    /// The observations, actions and frameskip that it was made for.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The rules that it was trained under.
    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    /// A score for each action: the 14 `"ale"` ones, or the 32 values of [`Input`].
    pub fn logits<'a>(&self, observation: &[u8], scratch: &'a mut Scratch) -> &'a mut [f32] {
        self.network.run(&self.options, observation, scratch)
    }

    /// Chooses an action for one observation.
    pub fn act(&self, observation: &[u8], random: &mut Stream, scratch: &mut Scratch) -> Input {
        let logits = self.logits(observation, scratch);
        let highest = logits.iter().copied().fold(f32::MIN, f32::max);
        let choice = if self.is_greedy {
            logits.iter().position(|&logit| logit == highest)
        } else {
            let mut total = 0.0;
            for logit in &mut *logits {
                total += libm::expf(*logit - highest);
                *logit = total;
            }
            let draw = total * (random.below(1 << 24) as f32 / (1 << 24) as f32);
            logits.iter().position(|&total| draw < total)
        };
        match self.options.action_set {
            ActionSet::Ale => actions::ALE[choice.unwrap_or(0)].1,
            ActionSet::Buttons => Input::from_bits_truncate(choice.unwrap_or(0) as u8),
        }
    }
}

/// A policy playing one game.
#[derive(Clone)]
pub(super) struct PolicyAgent {
    policy: Arc<Policy>,
    /// A word for each step, so that a choice does not depend on how often it has been asked.
    random: Stream,
    observer: Option<Observer>,
    /// The latest step, and its input.
    held: Option<(u64, Input)>,
}

impl PolicyAgent {
    pub fn new(policy: Arc<Policy>, seed: u64) -> Self {
        Self { policy, random: Stream::new(seed, Purpose::Agent), observer: None, held: None }
    }
}

impl Agent for PolicyAgent {
    fn act(&mut self, game: &Game) -> Input {
        thread_local! {
            /// For pictures these are large, and one agent may follow thousands of games.
            static BUFFERS: RefCell<(Vec<u8>, Scratch)> = RefCell::default();
        }
        let options = &self.policy.options;
        let step = game.tick() / u64::from(options.frameskip);
        if let Some((_, input)) = self.held.filter(|&(held, _)| held == step) {
            return input;
        }
        let observer = self.observer.get_or_insert_with(|| Observer::new(options, game));
        observer.follow(game);
        let input = BUFFERS.with_borrow_mut(|(observation, scratch)| {
            observation.resize(options.observation_bytes(), 0);
            observer.write_without_effects(game, observation);
            self.policy.act(observation, &mut self.random.after(step), scratch)
        });
        self.held = Some((step, input));
        input
    }
}
