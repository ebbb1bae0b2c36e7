//! Any agent, playing any task. `eval`, `record` and `watch` all come through here.

use std::sync::Arc;

use engine::game::{Game, Rules};
use serde_json::{Map, Value};

use super::{Agent, AgentKind, External, ExternalError, Mind, Pools};
use crate::env::{EnvError, OPTIONS_KEY, Options, Returns, Slot};
use crate::replay::provenance::AGENT_KEY;
use crate::replay::{DEFAULT_MAX_TICKS, Replay, ReplayError};
use crate::tasks::Task;

/// One of this crate's agents, or one from outside.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum AnyAgent {
    Native(AgentKind),
    External(Arc<dyn External>),
}

/// Why a game could not be played or kept.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum PlayError {
    #[error("the agent failed: {0}")]
    Agent(ExternalError),
    #[error(transparent)]
    Env(#[from] EnvError),
    #[error("{}: {source}", path.display())]
    File { path: std::path::PathBuf, source: ReplayError },
}

impl From<ReplayError> for PlayError {
    fn from(error: ReplayError) -> Self {
        Self::Env(error.into())
    }
}

impl From<AgentKind> for AnyAgent {
    fn from(kind: AgentKind) -> Self {
        Self::Native(kind)
    }
}

impl AnyAgent {
    /// Its name in replays. A policy's ends in the start of its digest.
    pub fn name(&self) -> String {
        match self {
            Self::Native(AgentKind::Policy(policy)) => policy.name(),
            Self::Native(kind) => kind.name().into(),
            Self::External(agent) => agent.name().into(),
        }
    }

    /// The SHA-256 of its file, in hexadecimal, if it has one.
    pub fn sha256(&self) -> Option<&str> {
        match self {
            Self::Native(AgentKind::Policy(policy)) => Some(policy.sha256()),
            Self::Native(_) => None,
            Self::External(agent) => agent.sha256(),
        }
    }

    /// What it plays: `env` with `changes`, and with the options that it needs.
    ///
    /// With no `env`, a policy plays its own task and the others classic, and a script that is
    /// given only a time limit plays at every tick. Unless the env has a lineup, the autopilot
    /// plays any other seats.
    pub fn task(&self, env: Option<Task>, changes: &Map<String, Value>) -> Result<Task, EnvError> {
        let (needs, rules) = match self {
            Self::Native(AgentKind::Policy(it)) => (it.options().interface(), it.rules().clone()),
            Self::External(agent) => (agent.options().clone(), Rules::classic().into()),
            Self::Native(kind) => (Map::new(), kind.usual_rules()),
        };
        let is_script = matches!(self, Self::Native(_)) && needs.is_empty();
        let mut task = match env {
            Some(task) => task,
            None if is_script && changes.keys().all(|key| key == "max_episode_ticks") => {
                Task::every_tick(rules, DEFAULT_MAX_TICKS)
            }
            None => match self {
                Self::Native(AgentKind::Policy(it)) => {
                    Task::new(rules, Options::clone(it.options()))?
                }
                _ => Task::new(rules, Options::default())?,
            },
        };
        task.lineup.get_or_insert_with(|| Arc::new(Pools::default()));
        task.fitted(&needs, changes)
    }

    /// Starts an episode of a task that [`AnyAgent::task`] gave.
    pub fn start(&self, task: &Task, seed: u64) -> Playing {
        let slot = task.start(seed);
        let driver = match self {
            Self::Native(kind) => Driver::Native(kind.start_in(task.options(), slot.rules(), seed)),
            Self::External(agent) => Driver::External(agent.clone()),
        };
        Playing { slot, driver, returns: Returns::default() }
    }

    /// Plays an episode to its end, or until `keep_going` says no.
    pub fn record(
        &self,
        task: &Task,
        seed: u64,
        keep_going: impl FnMut(&Game) -> bool,
    ) -> Result<Replay, PlayError> {
        let mut playing = self.start(task, seed);
        playing.play_on(keep_going)?;
        Ok(self.replay_of(task, &playing.slot)?)
    }

    /// The replay of an episode that it has played, with its name in the metadata.
    pub fn replay_of(&self, task: &Task, episode: &Slot) -> Result<Replay, ReplayError> {
        let mut replay = episode.replay()?;
        // What an outside agent observed is worth keeping even where it saw every tick.
        let has_env = task.has_env() || matches!(self, Self::External(_));
        let options = replay.metadata.remove(OPTIONS_KEY).filter(|_| has_env);
        let entries = [
            (AGENT_KEY, Some(self.name().into())),
            ("agent_sha256", self.sha256().map(Into::into)),
            (OPTIONS_KEY, options),
        ];
        replay.metadata.extend(entries.into_iter().filter_map(|(key, it)| Some((key.into(), it?))));
        Ok(replay)
    }
}

enum Driver {
    Native(Mind),
    External(Arc<dyn External>),
}

/// An episode that an agent is playing.
pub struct Playing {
    /// The episode so far.
    pub slot: Slot,
    /// The sums of its rewards and costs.
    pub returns: Returns,
    driver: Driver,
}

impl Playing {
    /// Whether there is no step left to play.
    pub fn has_ended(&self) -> bool {
        self.slot.has_ended() || self.slot.game().is_over()
    }

    /// Asks the agent, and plays one step.
    pub fn step(&mut self) -> Result<(), PlayError> {
        let slot = &mut self.slot;
        let action = match &mut self.driver {
            Driver::Native(agent) => slot.options().action_set.nearest(agent.act(slot.game())),
            Driver::External(agent) => {
                let (options, first) = (slot.options().clone(), [slot.game().tick() == 0]);
                let mut actions = Vec::new();
                agent
                    .act(&options, &first, &mut |out| slot.observe(out), &mut actions)
                    .map_err(PlayError::Agent)?;
                actions[0]
            }
        };
        let reward = slot.step(action);
        self.returns.add(slot, reward);
        Ok(())
    }

    /// Plays to the end, or until `keep_going` says no.
    pub fn play_on(&mut self, mut keep_going: impl FnMut(&Game) -> bool) -> Result<(), PlayError> {
        while !self.has_ended() && keep_going(self.slot.game()) {
            self.step()?;
        }
        Ok(())
    }
}
