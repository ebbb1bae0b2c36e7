//! The one protocol by which agents are scored, and the figures that come of it.
//!
//! Each evaluation seed is played exactly once, to its end, so short episodes count no more often
//! than long ones.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sim::agents::{AgentKind, Lineup};
use sim::env::{EnvError, OPTIONS_KEY, Slot};
use sim::replay::Replay;
use sim::replay::provenance::EVALUATION_KEY;
use sim::tasks::Task;

use crate::portable;
pub use crate::results::{Comparison, Difference, EpisodeResult, Summary};
pub use crate::runner::MAX_MATCHES as MAX_EPISODES;
use crate::runner::{Forfeit, Series};
pub use crate::seeds::Seeds;

/// An agent, a task, and the seeds to play.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Evaluation {
    #[serde(with = "portable::task")]
    task: Task,
    /// The agent has its first seat.
    #[serde(with = "crate::hosts::portable::lineup")]
    lineup: Arc<Lineup>,
    episodes: u64,
    seeds: Seeds,
}

impl Series for Evaluation {
    fn count(&self) -> u64 {
        self.episodes
    }

    fn start(&self, index: u64) -> Slot {
        let mut slot = self.task.start_with(&self.lineup, self.seeds.of(index));
        slot.set_number(index);
        slot
    }

    fn replay(&self, _: u64, slot: &Slot, _: &[Forfeit]) -> Result<Replay, EnvError> {
        let mut replay = self.task.replay_of(slot)?;
        let mut about = json!({
            "env": self.task.name,
            "episodes": self.episodes,
            "salt_sha256": self.seeds.salt_sha256(),
            "version": env!("CARGO_PKG_VERSION"),
        });
        // A bot's name, unlike a policy's, stays the same when its files change.
        let agents = slot.agents().iter().map(|seat| Some(seat.as_ref()?.agent()));
        let digests =
            Vec::from_iter(agents.map(|it| it.filter(|it| it.external().is_some())?.sha256()));
        if digests.iter().skip(1).any(Option::is_some) {
            about["agents_sha256"] = json!(digests);
        }
        // The options are part of its identity, even where no env was named.
        replay.metadata.insert(OPTIONS_KEY.into(), json!(**slot.options()));
        replay.metadata.insert(EVALUATION_KEY.into(), about);
        Ok(replay)
    }

    fn lineup(&self) -> Option<&Lineup> {
        Some(&self.lineup)
    }
}

impl Evaluation {
    /// `task` is one that [`Task::for_agent`] gave, and `others` play any other seats. A `salt` gives
    /// seeds that nobody can know without it.
    pub fn new(
        agent: AgentKind,
        task: Task,
        others: Lineup,
        episodes: u64,
        salt: Option<&str>,
    ) -> Result<Self, EnvError> {
        if !(1..=MAX_EPISODES).contains(&episodes) {
            let message = format!("episodes must be from 1 to {MAX_EPISODES}, not {episodes}");
            return Err(EnvError::Invalid(message));
        }
        let (seeds, lineup) = (Seeds::checked(salt)?, task.seat(others.led_by(agent))?);
        Ok(Self { task, lineup, episodes, seeds })
    }

    /// The agent that is scored.
    pub fn agent(&self) -> &AgentKind {
        self.lineup.fixed[0].as_ref().expect("it leads the lineup")
    }

    /// The experiment, the summary, and each episode's figures.
    pub fn report(&self, results: &[EpisodeResult]) -> Value {
        let mut report = json!({
            "agent": self.agent().full_name(),
            "agent_sha256": self.agent().sha256(),
            "env": self.task.name,
            "rules": self.task.rules.description(),
            "rule_values": self.task.rules.to_table(),
            "options": **self.task.options(),
            "salt_sha256": self.seeds.salt_sha256(),
            "version": env!("CARGO_PKG_VERSION"),
        });
        for (key, value) in json!(Summary::of(results)).as_object().into_iter().flatten() {
            report[key] = value.clone();
        }
        report["results"] = json!(results);
        report
    }
}
