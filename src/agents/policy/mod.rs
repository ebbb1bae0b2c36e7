//! A trained policy: a small network in a plain `.npz` file, run here with no learning library.
//!
//! Sums are taken in one fixed order, so a policy plays the same game on every machine.

mod file;
mod memory;
mod network;
mod sampling;

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::Agent;
use crate::env::{Observer, Options};
use crate::episode::Sight;
use crate::game::{Game, Input, Rules};
use crate::seeds::{Purpose, Stream};
use network::Network;
pub use network::Scratch;

/// The largest policy file, and the most that its arrays may unpack to.
pub const MAX_POLICY_BYTES: u64 = 128 << 20;

/// The policies that ship with the crate, by name.
pub(super) static BUILT_IN: [(&str, &[u8]); 2] = [
    ("pretrained", include_bytes!("../pretrained.npz")),
    ("duellist", include_bytes!("../duellist.npz")),
];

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
    options: Arc<Options>,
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

    /// A built-in policy's name, or "policy-" and the start of its digest.
    pub fn name(&self) -> String {
        let built_in = BUILT_IN.iter().find(|(_, bytes)| *bytes == self.bytes);
        built_in.map_or_else(|| format!("policy-{:.12}", self.sha256), |(name, _)| (*name).into())
    }

    /// The options that it was made for. It needs only their [`interface`](Options::interface).
    pub fn options(&self) -> &Arc<Options> {
        &self.options
    }

    /// The rules that it was trained under.
    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    /// The values in its memory, which are 0 as an episode starts. Most policies have none.
    pub fn memory_size(&self) -> usize {
        self.network.memory_size()
    }

    /// The network's outputs: a logit for each of the 14 `"ale"` actions or the 32 sets of buttons,
    /// or the four means and log standard deviations of a `"continuous"` action.
    ///
    /// # Panics
    /// If `memory`, which is updated, does not have [`Policy::memory_size`] values.
    pub fn logits<'a>(
        &self,
        observation: &[u8],
        memory: &mut [f32],
        scratch: &'a mut Scratch,
    ) -> &'a mut [f32] {
        assert_eq!(memory.len(), self.memory_size(), "values in the policy's memory");
        self.network.run(&self.options, observation, memory, scratch)
    }

    /// Chooses an action for one observation. `memory` is as for [`Policy::logits`].
    pub fn act(
        &self,
        observation: &[u8],
        memory: &mut [f32],
        random: &mut Stream,
        scratch: &mut Scratch,
    ) -> Input {
        let outputs = self.logits(observation, memory, scratch);
        sampling::action(self.options.action_set, outputs, (!self.is_greedy).then_some(random))
    }
}

/// A policy playing one game.
#[derive(Clone, Debug)]
pub(super) struct PolicyAgent {
    policy: Arc<Policy>,
    /// The episode's sight and rules, which may differ from the policy's own.
    sight: Option<Sight>,
    rules: Arc<Rules>,
    /// A word for each step, so that a choice does not depend on how often it has been asked.
    random: Stream,
    observer: Option<Observer>,
    memory: Vec<f32>,
    /// The latest step, and its input.
    held: Option<(u64, Input)>,
}

impl PolicyAgent {
    pub fn new(policy: &Arc<Policy>, sight: Option<Sight>, rules: &Arc<Rules>, seed: u64) -> Self {
        Self {
            policy: policy.clone(),
            sight,
            rules: rules.clone(),
            random: Stream::new(seed, Purpose::Agent),
            observer: None,
            memory: vec![0.0; policy.memory_size()],
            held: None,
        }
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
        let input = BUFFERS.with_borrow_mut(|(observation, scratch)| {
            observation.resize(options.observation_bytes(), 0);
            Sight::through(self.sight, game, |game| {
                let start = || Observer::new(options, &self.rules, game);
                let observer = self.observer.get_or_insert_with(start);
                observer.frames().into_iter().for_each(|frames| frames.push(game));
                observer.write_without_effects(game, observation);
            });
            self.policy.act(observation, &mut self.memory, &mut self.random.after(step), scratch)
        });
        self.held = Some((step, input));
        input
    }
}
