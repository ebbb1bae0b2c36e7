//! The benchmark suite: its tasks, their frozen references, and the scoring of a result.
//!
//! A result is a folder with the replays of an [`Evaluation`] for each task. `docs/suite.md` has
//! the protocol.

mod bootstrap;
mod checking;
mod comparison;
mod curves;
mod method;
mod runs;
mod scoring;
mod versions;

use std::io;
use std::path::{Path, PathBuf};

pub use comparison::{Comparison, Estimate, MAX_METHODS, NamedScore, Pair};
pub use curves::Curve;
pub use method::{Method, TaskRuns};
pub use runs::{holds_result, write_manifest};
pub use scoring::{Score, TaskScore, score};
use serde_json::{Map, json};
use sim::agents::{AgentKind, Lineup};
use sim::env::{ActionSet, EnvError, Options};
use sim::tasks::Task;
pub use versions::{Scope, Selection, SuiteTask, TASKS, VERSION, VERSIONS};

use crate::evaluation::{Evaluation, Seeds};
use crate::runner;

/// The episodes of each task in a standard result. With these, even a task that is either won or
/// lost has a 95% interval within ±0.03.
pub const EPISODES: u64 = 1200;

/// In a salted result's folder: the key from which its seeds follow.
const SEEDS_FILE: &str = "seeds.json";

/// Why a result could not be scored.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum SuiteError {
    #[error("{}: {source}", path.display())]
    Unreadable { path: PathBuf, source: io::Error },
    /// It breaks the protocol.
    #[error("{}: {cause}", path.display())]
    Refused { path: PathBuf, cause: String },
    /// What was asked for cannot be had.
    #[error("{0}")]
    Invalid(String),
    #[error("scoring was stopped")]
    Stopped,
}

impl SuiteTask {
    /// The evaluation of `agent` that a result holds.
    pub fn evaluation(
        &self,
        agent: AgentKind,
        episodes: u64,
        salt: Option<&str>,
    ) -> Result<Evaluation, EnvError> {
        let usual = self.task();
        let task = Task::for_agent(&agent, Some(usual.clone()), &Map::new());
        let task = task
            .map_err(|error| error.to_string())
            .and_then(|task| require_allowed(usual.options(), task.options()).map(|()| task));
        let task = task.map_err(|cause| EnvError::Invalid(format!("{}: {cause}", self.id)))?;
        Evaluation::new(agent, task, Lineup::default(), episodes, salt)
    }
}

/// An agent chooses what it observes, and may use buttons where a task has analogue controls.
fn require_allowed(usual: &Options, chosen: &Options) -> Result<(), String> {
    let is_wider = chosen.action_set == ActionSet::Continuous;
    let allowed = Options {
        obs_type: chosen.obs_type,
        screen_size: chosen.screen_size,
        frame_stack: chosen.frame_stack,
        observe_cost: chosen.observe_cost && usual.observe_cost,
        action_set: if is_wider { usual.action_set } else { chosen.action_set },
        ..usual.clone()
    };
    chosen.first_difference(&allowed).map_or(Ok(()), |(key, chosen, allowed)| {
        Err(format!("it has {key} = {chosen}, but the task has {allowed}"))
    })
}

/// Plays each selected task into a folder of its own in `output`, which must hold no replays. Every agent is
/// loaded first, so that a mistake shows before any play.
pub fn evaluate<E: From<EnvError>>(
    output: &Path,
    selection: &Selection,
    episodes: u64,
    salt: Option<&str>,
    mut agent_for: impl FnMut(&str) -> Result<AgentKind, E>,
    mut play: impl FnMut(&str, &Evaluation, &Path) -> Result<(), E>,
) -> Result<(), E> {
    let scope = selection.scope(VERSION).map_err(EnvError::Invalid)?;
    let evaluations =
        scope.tasks.iter().map(|task| Ok(task.evaluation(agent_for(task.id)?, episodes, salt)?));
    let evaluations = evaluations.collect::<Result<Vec<_>, E>>()?;
    let _zip = runner::prepare(output)?;
    write_manifest(output, &scope)?;
    if let Some(key) = Seeds::new(salt).key() {
        let (path, text) = (output.join(SEEDS_FILE), json!({"key": key}).to_string());
        sim::files::write_new(&path, text.as_bytes()).map_err(|error| EnvError::at(path, error))?;
    }
    scope.tasks.iter().zip(evaluations).try_for_each(|(task, evaluation)| {
        let folder = output.join(task.id);
        sim::files::create_folder(&folder).map_err(|error| EnvError::at(&folder, error))?;
        play(task.id, &evaluation, &folder)
    })
}
