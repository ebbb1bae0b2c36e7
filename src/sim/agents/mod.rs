//! Players that are programs.

mod autopilot;
mod external;
mod following;
mod planner;
mod playing;
mod policy;
mod pools;
mod random;
mod replaying;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use autopilot::Autopilot;
use engine::game::{Game, Input, Rules};
use engine::text;
pub use external::{External, ExternalError};
pub use following::Follower;
pub use planner::Planner;
pub use playing::{AnyAgent, PlayError, Playing};
#[doc(hidden)]
pub use policy::BUILT_IN;
#[doc(hidden)]
pub use policy::PolicyAgent;
pub use policy::{MAX_POLICY_BYTES, Policy, PolicyError, Scratch};
pub use pools::Pools;
pub use random::RandomAgent;
#[doc(hidden)]
pub use replaying::RecordedLineup;

use crate::env::{ActionSet, Options};
use crate::replay::{MAX_TICKS, Replay};

/// Something that plays. It is the first player: [`Game::for_player`] puts it in another seat.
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

/// One of this crate's agents in one game. A clone goes on identically.
#[derive(Clone, Debug)]
enum Mind {
    Random(RandomAgent),
    Held(Input),
    Pilot(autopilot::Pilot),
    Planner(Box<Planner>),
    Policy(policy::PolicyAgent),
}

impl Agent for Mind {
    fn act(&mut self, game: &Game) -> Input {
        match self {
            Self::Random(agent) => agent.act(game),
            Self::Held(input) => *input,
            Self::Pilot(agent) => agent.act(game),
            Self::Planner(agent) => agent.act(game),
            Self::Policy(agent) => agent.act(game),
        }
    }
}

/// A kind of agent, from which one is made for each game.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum AgentKind {
    Random,
    /// Turns right and fires, for ever.
    Spin,
    Autopilot,
    Planner,
    Policy(Arc<Policy>),
}

/// Why an agent could not be had.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum AgentError {
    #[error("{0}")]
    Unknown(String),
    #[error("{}: {source}", path.display())]
    Policy { path: PathBuf, source: PolicyError },
}

impl AgentKind {
    /// The built-in agents' names.
    pub const NAMES: [&str; 6] =
        ["random", "spin", "autopilot", "planner", "pretrained", "duellist"];

    /// A built-in agent by its name, or else the policy at this path or in this training folder.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, AgentError> {
        let mut path = name_or_path.as_ref().to_owned();
        let name = name_or_path.as_ref().to_string_lossy();
        let built_in = policy::BUILT_IN.iter().find(|(known, ..)| *known == name);
        let policy = match (&*name, built_in) {
            ("random", _) => return Ok(Self::Random),
            ("spin", _) => return Ok(Self::Spin),
            ("autopilot", _) => return Ok(Self::Autopilot),
            ("planner", _) => return Ok(Self::Planner),
            (_, Some(&(.., bytes))) => Policy::from_bytes(bytes.into()),
            (name, _) if !name.contains(['.', '/', '\\']) && !path.exists() => {
                return Err(AgentError::Unknown(text::unknown("agent", name, Self::NAMES)));
            }
            _ => {
                if path.is_dir() {
                    path.push("policy.npz");
                }
                Policy::load(&path)
            }
        };
        policy
            .map(|it| Self::Policy(it.into()))
            .map_err(|source| AgentError::Policy { path, source })
    }

    /// As [`AgentKind::load`], for a policy alone.
    #[doc(hidden)]
    pub fn load_policy(name_or_path: &Path) -> Result<Arc<Policy>, AgentError> {
        match Self::load(name_or_path)? {
            Self::Policy(policy) => Ok(policy),
            script => {
                Err(AgentError::Unknown(format!("{} is a script, not a policy", script.name())))
            }
        }
    }

    /// The built-in agent of this name, or the one of `policies`. It opens no file, so the name
    /// may come from a replay.
    #[doc(hidden)]
    pub fn named(name: &str, policies: &[Arc<Policy>]) -> Option<Self> {
        let given = policies.iter().find(|policy| policy.name() == name).cloned().map(Self::Policy);
        given.or_else(|| Self::NAMES.contains(&name).then(|| Self::load(name).ok())?)
    }

    /// The rules that a policy was trained under; for the other agents, classic.
    pub fn usual_rules(&self) -> Arc<Rules> {
        match self {
            Self::Policy(policy) => policy.rules().clone(),
            _ => Rules::classic().into(),
        }
    }

    /// The name of its kind.
    pub fn name(&self) -> &str {
        match self {
            Self::Random => "random",
            Self::Spin => "spin",
            Self::Autopilot => "autopilot",
            Self::Planner => "planner",
            Self::Policy(_) => "policy",
        }
    }

    /// An agent for one game. The same seed makes it play the same way.
    pub fn start(&self, seed: u64) -> Box<dyn Agent> {
        let options = match self {
            Self::Policy(policy) => policy.options().clone(),
            _ => Options::of_every_tick(MAX_TICKS).into(),
        };
        Box::new(self.start_in(&options, &options.rules_of(self.usual_rules(), seed), seed))
    }

    /// An agent for an env's episode of `seed`, which has these options and rules.
    fn start_in(&self, options: &Options, rules: &Arc<Rules>, seed: u64) -> Mind {
        match self {
            Self::Random => Mind::Random(RandomAgent::with_actions(seed, options.action_set)),
            Self::Spin => Mind::Held(Input::RIGHT | Input::FIRE),
            Self::Autopilot => Mind::Pilot(autopilot::Pilot {
                hold_ticks: options.frameskip.into(),
                is_analogue: options.action_set == ActionSet::Continuous,
                sight: options.sight(),
            }),
            Self::Planner => Mind::Planner(Planner::in_env(seed, options).into()),
            Self::Policy(it) => {
                Mind::Policy(policy::PolicyAgent::new(it, options.sight(), rules, seed))
            }
        }
    }

    /// Plays a game to its end, to `max_ticks`, or until `keep_going` says no.
    pub fn record(
        &self,
        rules: Arc<Rules>,
        seed: u64,
        max_ticks: u64,
        keep_going: impl FnMut(&Game) -> bool,
    ) -> Result<Replay, PlayError> {
        let agent = AnyAgent::from(self.clone());
        let limit = [("max_episode_ticks".into(), max_ticks.into())];
        let task = agent.task(None, &limit.into_iter().collect())?.with_rules(rules)?;
        agent.record(&task, seed, keep_going)
    }
}
