//! The one description of an agent.

use std::path::Path;
use std::sync::Arc;

use engine::game::Rules;
use engine::text;
use serde_json::{Map, Value};

use super::policy::BUILT_IN;
use super::{External, Policy, PolicyError};
use crate::error::EnvError;
use crate::replay::Replay;

/// Who plays. A [`Seat`](super::Seat) is made from it for each episode.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum AgentKind {
    Random,
    /// Turns right and fires, for ever.
    Spin,
    Autopilot,
    Planner,
    Policy(Arc<Policy>),
    External(Arc<External>),
}

impl AgentKind {
    /// The built-in agents' names.
    pub const NAMES: [&str; 6] =
        ["random", "spin", "autopilot", "planner", "pretrained", "duellist"];

    /// A built-in agent by its name, or else the policy at this path or in this training folder.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, EnvError> {
        let mut path = name_or_path.as_ref().to_owned();
        let name = name_or_path.as_ref().to_string_lossy();
        let built_in = BUILT_IN.iter().find(|(known, ..)| *known == name);
        let policy = match (&*name, built_in) {
            ("random", _) => return Ok(Self::Random),
            ("spin", _) => return Ok(Self::Spin),
            ("autopilot", _) => return Ok(Self::Autopilot),
            ("planner", _) => return Ok(Self::Planner),
            (_, Some(&(.., bytes))) => Policy::from_bytes(bytes.into()),
            (name, _) if !name.contains(['.', '/', '\\']) && !path.exists() => {
                return Err(EnvError::Invalid(text::unknown("agent", name, Self::NAMES)));
            }
            _ => {
                if path.is_dir() {
                    path.push("policy.npz");
                }
                Policy::load(&path)
            }
        };
        policy.map(|it| Self::Policy(it.into())).map_err(|error| match error {
            PolicyError::Io(error) => EnvError::at(path, error),
            error => EnvError::Invalid(format!("{}: {error}", path.display())),
        })
    }

    /// As [`AgentKind::load`], for a policy alone.
    #[doc(hidden)]
    pub fn load_policy(name_or_path: &Path) -> Result<Arc<Policy>, EnvError> {
        match Self::load(name_or_path)? {
            Self::Policy(policy) => Ok(policy),
            script => Err(EnvError::Invalid(format!("{} is no policy", script.name()))),
        }
    }

    /// The built-in agent of this name, or the one of `policies`. It opens no file, so the name
    /// may come from a replay.
    #[doc(hidden)]
    pub fn named(name: &str, policies: &[Arc<Policy>]) -> Option<Self> {
        let given = policies.iter().find(|policy| policy.name() == name).cloned().map(Self::Policy);
        given.or_else(|| Self::NAMES.contains(&name).then(|| Self::load(name).ok())?)
    }

    /// The name of its kind.
    pub fn name(&self) -> &str {
        match self {
            Self::Random => "random",
            Self::Spin => "spin",
            Self::Autopilot => "autopilot",
            Self::Planner => "planner",
            Self::Policy(_) => "policy",
            Self::External(agent) => &agent.profile.name,
        }
    }

    /// Its name in replays. A policy's ends in the start of its digest.
    pub fn full_name(&self) -> String {
        self.policy().map_or_else(|| self.name().into(), |policy| policy.name())
    }

    /// The SHA-256 of its code and weights, in hexadecimal, unless it is a built-in script.
    pub fn sha256(&self) -> Option<&str> {
        let external = || self.external()?.profile.sha256.as_deref();
        self.policy().map(|policy| policy.sha256()).or_else(external)
    }

    /// The env options that it needs.
    pub fn needs(&self) -> Map<String, Value> {
        match self {
            Self::Policy(policy) => policy.options().interface(),
            Self::External(agent) => agent.profile.needs.clone(),
            _ => Map::new(),
        }
    }

    /// The rules that a policy was trained under; for the other agents, classic.
    pub fn usual_rules(&self) -> Arc<Rules> {
        self.policy().map_or_else(|| Rules::classic().into(), |policy| policy.rules().clone())
    }

    /// Whether an agent of its kind played `replay`. All policies are of one kind.
    pub fn is_kind_of(&self, replay: &Replay) -> bool {
        replay.agent().is_some_and(|name| match self {
            Self::Policy(_) => {
                matches!(name.split('-').next(), Some("policy" | "pretrained" | "duellist"))
                    && !name.contains(':')
            }
            _ => name == self.name(),
        })
    }

    /// False for the scripts, which read the game itself.
    pub(crate) fn is_given_observations(&self) -> bool {
        matches!(self, Self::Policy(_) | Self::External(_))
    }

    /// The policy, if it is one.
    pub fn policy(&self) -> Option<&Arc<Policy>> {
        if let Self::Policy(policy) = self { Some(policy) } else { None }
    }

    /// The external agent, if it is one.
    pub fn external(&self) -> Option<&Arc<External>> {
        if let Self::External(agent) = self { Some(agent) } else { None }
    }
}
