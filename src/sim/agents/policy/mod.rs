//! A trained policy: a small network in a plain `.npz` file, run here with no learning library.
//!
//! Sums are taken in one fixed order, so a policy plays the same game on every machine.

mod file;
mod layers;
mod memory;
mod network;
mod sampling;

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use engine::episode::{Sight, state};
use engine::game::{Game, Input, Rules};
use engine::seeds::{Purpose, Stream};
pub use layers::Scratch;
use network::Network;
pub use sampling::choices;

use super::Agent;
use crate::observation::Observer;
use crate::options::Options;
use crate::replay::Replay;

/// The largest policy file, and the most that its arrays may unpack to.
pub const MAX_POLICY_BYTES: u64 = 128 << 20;

/// A built-in policy's file. The browser's player has none, and a page holds those that it needs.
macro_rules! built_in {
    ($path:literal) => {
        if cfg!(all(feature = "browser", target_family = "wasm")) {
            &[]
        } else {
            include_bytes!($path)
        }
    };
}

/// The policies that ship with the crate: each one's name, the start of its digest, and its file.
pub static BUILT_IN: [(&str, &str, &[u8]); 2] = [
    ("pretrained", "8efb34340019b98d", built_in!("../pretrained.npz")),
    ("duellist", "c53f4eb42715cbad", built_in!("../duellist.npz")),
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
        let built_in = BUILT_IN.iter().find(|(_, digest, _)| self.sha256.starts_with(digest));
        built_in.map_or_else(|| format!("policy-{:.12}", self.sha256), |(name, ..)| (*name).into())
    }

    /// Whether it played a seat of `replay`, or some seat has no agent's name.
    #[doc(hidden)]
    pub fn may_have_played(&self, replay: &Replay) -> bool {
        (0..replay.players()).any(|seat| {
            replay.agent_of(seat).is_none_or(|name| self.is(name, replay.agent_sha256_of(seat)))
        })
    }

    /// Whether it is the agent that a replay records by this name and digest.
    #[doc(hidden)]
    pub fn is(&self, name: &str, sha256: Option<&str>) -> bool {
        sha256.map_or_else(|| name == self.name(), |it| it == self.sha256)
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

    /// Gives `each` the outputs for one `player` of each game in turn. It must be
    /// [batchable](PolicyAgent::batchable).
    pub(super) fn run_batch(
        &self,
        games: &[&Game],
        player: usize,
        mut each: impl FnMut(usize, &mut [f32]),
    ) {
        let (bytes, level) = (self.options.observation_bytes(), engine::simd::level());
        BUFFERS.with_borrow_mut(|(observations, scratch)| {
            observations.resize(games.len() * bytes, 0);
            state::write_players(level, games, player..player + 1, observations, bytes);
            let outputs = self.logits(observations, &mut [], scratch);
            let rows = outputs.chunks_exact_mut(outputs.len() / games.len());
            rows.enumerate().for_each(|(index, row)| each(index, row));
        });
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

thread_local! {
    /// For pictures these are large, and one agent may follow thousands of games.
    static BUFFERS: RefCell<(Vec<u8>, Scratch)> = RefCell::default();
}

/// A policy playing one game.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct PolicyAgent {
    policy: Arc<Policy>,
    /// The episode's sight and rules, which may differ from the policy's own.
    sight: Option<Sight>,
    rules: Arc<Rules>,
    /// A word for each step, so that a choice does not depend on how often it has been asked.
    pub(super) random: Stream,
    observer: Option<Observer>,
    memory: Vec<f32>,
    /// Its player's so far, which its caller keeps up to date.
    pub cost: f64,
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
            cost: 0.0,
        }
    }

    /// Its policy, if that needs nothing but a `"state"` of the whole game, and so can be run for
    /// many games at once.
    pub(super) fn batchable(&self) -> Option<&Arc<Policy>> {
        let is_plain = self.policy.options.is_plain_state();
        (is_plain && self.sight.is_none() && self.memory.is_empty()).then_some(&self.policy)
    }

    /// What turns the network's outputs into the action of this step of `game`.
    pub(super) fn sampler(&self, game: &Game) -> impl FnOnce(&mut [f32]) -> Input + use<> {
        let Options { frameskip, action_set, .. } = *self.policy.options;
        let step = game.tick() / u64::from(frameskip);
        let mut random = (!self.policy.is_greedy).then(|| self.random.after(step));
        move |outputs| sampling::action(action_set, outputs, random.as_mut())
    }

    /// Observes the next step's game, and gives the network's outputs to `choose`.
    pub fn run<T>(&mut self, game: &Game, choose: impl FnOnce(&mut [f32]) -> T) -> T {
        let options = &self.policy.options;
        BUFFERS.with_borrow_mut(|(observation, scratch)| {
            observation.resize(options.observation_bytes(), 0);
            Sight::through(self.sight, game, |game| {
                let start = || Observer::new(options, &self.rules, game);
                self.observer.get_or_insert_with(start).advance(game, self.cost, observation);
            });
            choose(self.policy.logits(observation, &mut self.memory, scratch))
        })
    }
}

/// It is asked once in each of its steps.
impl Agent for PolicyAgent {
    fn act(&mut self, game: &Game) -> Input {
        let sampler = self.sampler(game);
        self.run(game, sampler)
    }
}
