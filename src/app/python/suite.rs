//! The native side of `asteroids_rl.suite`.

use std::path::PathBuf;

use arena::evaluation::MAX_EPISODES;
use arena::suite::{self, SuiteError};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use sim::env::EnvError;
use sim::files::expand_home;

use super::errors::{Raise, Signals, os_error};
use super::{agent, convert, evaluation};

/// Lets the suite's errors pass through `suite::evaluate`.
struct Raised(PyErr);

impl From<EnvError> for Raised {
    fn from(error: EnvError) -> Self {
        Self(error.raise())
    }
}

/// Plays every task into `output`, with the agent that `agent_for(task)` gives.
#[pyfunction]
pub fn evaluate_suite(
    agent_for: &Bound<'_, PyAny>,
    #[pyo3(from_py_with = convert::path)] output: PathBuf,
    episodes: &Bound<'_, PyAny>,
    salt: Option<&str>,
) -> PyResult<()> {
    let (py, episodes) = (agent_for.py(), convert::whole("episodes", episodes, 1..=MAX_EPISODES)?);
    let load = |task: &str| agent::resolve(&agent_for.call1((task,))?, Default::default());
    suite::evaluate(
        &output,
        episodes,
        salt,
        |task| load(task).map_err(Raised),
        |_, evaluation, folder| {
            evaluation::play(py, evaluation, Some(folder), |_, _| ())
                .and_then(|it| it.1)
                .map_err(Raised)
        },
    )
    .map_err(|Raised(error)| error)
}

/// What `asteroids suite score --json` prints, for one or more folders.
#[pyfunction]
pub fn score_suite<'py>(
    py: Python<'py>,
    folders: Vec<PathBuf>,
    salt: Option<&str>,
) -> PyResult<Bound<'py, PyAny>> {
    let (folders, mut signals) =
        (Vec::from_iter(folders.into_iter().map(expand_home)), Signals::default());
    let score = py.detach(|| suite::score(&folders, salt, &mut |_, _| signals.are_quiet()));
    signals.into_result()?;
    match score {
        Ok(score) => convert::plain(py, &serde_json::json!(score)),
        Err(SuiteError::Unreadable { path, source }) => Err(os_error(&path, &source)),
        Err(error) => Err(PyValueError::new_err(error.to_string())),
    }
}
