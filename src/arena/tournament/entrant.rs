//! An agent in a tournament, with the options that it plays by.

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};
use serde_json::Map;
use sim::agents::{AgentKind, AnyAgent};
use sim::env::{EnvError, Options};
use sim::tasks::Task;

use super::messages::{Fault, Reply, Script};
use super::process::NoAnswer;
use super::{Hosts, portable};

/// What plays.
#[derive(Clone, Serialize, Deserialize)]
pub enum Entry {
    Native(#[serde(with = "portable::agent")] AgentKind),
    Python(Script),
    /// A Python agent that failed as it was first loaded. It forfeits every game.
    Broken(Fault),
}

#[derive(Serialize, Deserialize)]
pub struct Entrant {
    /// As it was given.
    pub name: String,
    pub entry: Entry,
    pub(super) sha256: Option<String>,
    /// The task's, with its own observations, actions and frameskip.
    #[serde(with = "portable::options")]
    pub(super) options: Arc<Options>,
}

impl Entrant {
    /// Loads the agent with this `index`, and fits `task` to it. `None` if it was stopped.
    pub fn load(
        index: usize,
        name: &str,
        entry: Entry,
        task: &Task,
        hosts: &Hosts,
        is_stopped: &AtomicBool,
    ) -> Result<Option<Self>, EnvError> {
        let refused = |cause: &dyn Display| EnvError::Invalid(format!("{name}: {cause}"));
        let (fitted, sha256) = match &entry {
            Entry::Native(kind) => {
                let agent = AnyAgent::from(kind.clone());
                (agent.task(Some(task.clone()), &Map::new()), agent.sha256().map(Into::into))
            }
            Entry::Broken(_) => (Ok(task.clone()), None),
            Entry::Python(script) => {
                let instead = |entry| Self::load(index, name, entry, task, hosts, is_stopped);
                match hosts.load(script, is_stopped) {
                    Ok((process, Reply::Loaded { needs, sha256 })) => {
                        hosts.give_back(index, process);
                        let needs = serde_json::from_str(&needs).map_err(|it| refused(&it))?;
                        (task.clone().fitted(&needs, &Map::new()), sha256)
                    }
                    Ok((_, Reply::Native(kind))) => return instead(Entry::Native(kind)),
                    Ok((_, Reply::Refused(cause))) => return Err(refused(&cause)),
                    other => match other.map_or_else(|it| it, |(_, reply)| reply.into()) {
                        NoAnswer::Fault(fault) => return instead(Entry::Broken(fault)),
                        NoAnswer::Stopped => return Ok(None),
                        NoAnswer::Error(error) => return Err(error),
                    },
                }
            }
        };
        let options = fitted.map_err(|error| refused(&error))?.options().clone();
        Ok(Some(Self { name: name.into(), entry, sha256, options }))
    }
}
