//! The one protocol by which agents are scored, and the figures that come of it.
//!
//! Each evaluation seed is played exactly once, to its end, so short episodes count no more often
//! than long ones.

mod comparison;
mod running;
mod seeds;
pub(crate) mod summary;
#[doc(hidden)]
pub mod threads;

use std::fs;
use std::path::{Path, PathBuf};

pub use comparison::{Comparison, Difference};
pub use seeds::Seeds;
use serde_json::{Value, json};
use sim::agents::{AnyAgent, PlayError};
use sim::env::{EnvError, Returns, Slot, write_whole};
use sim::replay::{Replay, find_replays};
use sim::tasks::Task;
pub use summary::{EpisodeResult, Summary, Totals};
pub(crate) use summary::{RESAMPLES, percentile_interval};

/// The most episodes in an evaluation.
pub const MAX_EPISODES: u64 = 1_000_000;
/// The key under which a replay's metadata says which evaluation it is part of.
pub const EVALUATION_KEY: &str = "evaluation";

/// An agent, a task, and the seeds to play.
#[derive(Clone, Debug)]
pub struct Evaluation {
    agent: AnyAgent,
    task: Task,
    episodes: u64,
    salt: Option<String>,
}

impl Evaluation {
    /// `task` is one that [`AnyAgent::task`] gave. A `salt` gives seeds that nobody can know without it.
    pub fn new(
        agent: AnyAgent,
        task: Task,
        episodes: u64,
        salt: Option<String>,
    ) -> Result<Self, EnvError> {
        if !(1..=MAX_EPISODES).contains(&episodes) {
            let message = format!("episodes must be from 1 to {MAX_EPISODES}, not {episodes}");
            return Err(EnvError::Invalid(message));
        }
        Seeds::check_salt(salt.as_deref())?;
        task.options().check_with(&task.rules)?;
        Ok(Self { agent, task, episodes, salt })
    }

    /// How many episodes it has.
    pub fn episodes(&self) -> u64 {
        self.episodes
    }

    /// The seed of episode `index`, which is in [2⁶¹, 2⁶²).
    pub fn seed(&self, index: u64) -> u64 {
        Seeds::new(self.salt.as_deref()).of(index)
    }

    fn salt_sha256(&self) -> Option<String> {
        Seeds::salt_sha256(self.salt.as_deref())
    }

    /// Makes `folder`, which must hold no replays: those of two evaluations would pass for one.
    pub fn prepare(folder: &Path) -> Result<(), PlayError> {
        let failed =
            |error: std::io::Error| PlayError::File { path: folder.into(), source: error.into() };
        fs::create_dir_all(folder).map_err(failed)?;
        let cause = "it already holds replays; name another folder";
        find_replays(folder).map_or(Ok(()), |_| {
            Err(failed(std::io::Error::new(std::io::ErrorKind::AlreadyExists, cause)))
        })
    }

    /// Where episode `index` goes in `folder`.
    pub fn path(folder: &Path, index: u64) -> PathBuf {
        folder.join(format!("episode-{index:06}.replay"))
    }

    /// Writes episode `index` into `folder`.
    pub fn save(folder: &Path, index: u64, replay: &Replay) -> Result<(), PlayError> {
        let path = Self::path(folder, index);
        // Another evaluation may have been started into the folder while it was still empty.
        let write = |bytes: Vec<u8>| match path.exists() {
            true => Err(std::io::Error::from(std::io::ErrorKind::AlreadyExists).into()),
            false => Ok(write_whole(&path, &bytes)?),
        };
        replay
            .to_bytes()
            .and_then(write)
            .map_err(|source| PlayError::File { path: path.clone(), source })
    }

    /// The replay and figures of an episode that has ended.
    fn outcome(
        &self,
        episode: &Slot,
        returns: Returns,
    ) -> Result<(Replay, EpisodeResult), PlayError> {
        let mut replay = self.agent.replay_of(&self.task, episode)?;
        let about = json!({
            "env": self.task.name,
            "episodes": self.episodes,
            "salt_sha256": self.salt_sha256(),
            "version": env!("CARGO_PKG_VERSION"),
        });
        replay.metadata.insert(EVALUATION_KEY.into(), about);
        let result = EpisodeResult::new(&replay, episode.game(), 0, *episode.episode().tally());
        Ok((replay, result.with_returns(returns, episode.options())))
    }

    /// The experiment, the summary, and each episode's figures.
    pub fn report(&self, results: &[EpisodeResult]) -> Value {
        let mut report = json!({
            "agent": self.agent.name(),
            "agent_sha256": self.agent.sha256(),
            "env": self.task.name,
            "rules": self.task.rules.description(),
            "rule_values": self.task.rules.to_table(),
            "options": **self.task.options(),
            "salt_sha256": self.salt_sha256(),
            "version": env!("CARGO_PKG_VERSION"),
        });
        for (key, value) in json!(Summary::of(results)).as_object().into_iter().flatten() {
            report[key] = value.clone();
        }
        report["results"] = json!(results);
        report
    }
}
