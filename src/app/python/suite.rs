//! The native side of `asteroids_rl.suite`.

use std::path::PathBuf;

use arena::evaluation::MAX_EPISODES;
use arena::suite::{self, Comparison, Method, Scope, Selection, SuiteError, VERSION};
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

/// A selection, from its `tasks` and `version`.
fn selection(pair: &Bound<'_, PyAny>) -> PyResult<Selection> {
    let (tasks, version): (_, Option<Bound<'_, PyAny>>) = pair.extract()?;
    let version = version.map(|it| convert::whole("version", &it, 0..=VERSION as u64));
    Ok(Selection { tasks, version: version.transpose()?.map(|it| it as usize) })
}

fn scope(pair: &Bound<'_, PyAny>) -> PyResult<Scope> {
    selection(pair)?.scope(VERSION).map_err(PyValueError::new_err)
}

/// The ids and the version that a selection stands for.
#[pyfunction]
pub fn select_suite(#[pyo3(from_py_with = scope)] scope: Scope) -> (Vec<&'static str>, usize) {
    (scope.tasks.iter().map(|task| task.id).collect(), scope.version)
}

/// Says in a run's folder what it is of.
#[pyfunction]
pub fn write_suite_manifest(
    #[pyo3(from_py_with = convert::path)] folder: PathBuf,
    #[pyo3(from_py_with = scope)] scope: Scope,
) -> PyResult<()> {
    suite::write_manifest(&folder, &scope).map_err(Raise::raise)
}

/// Plays each selected task into `output`, with the agent that `agent_for(task)` gives.
#[pyfunction]
pub fn evaluate_suite(
    agent_for: &Bound<'_, PyAny>,
    #[pyo3(from_py_with = convert::path)] output: PathBuf,
    #[pyo3(from_py_with = selection)] selection: Selection,
    episodes: &Bound<'_, PyAny>,
    salt: Option<&str>,
) -> PyResult<()> {
    let (py, episodes) = (agent_for.py(), convert::whole("episodes", episodes, 1..=MAX_EPISODES)?);
    let load = |task: &str| agent::resolve(&agent_for.call1((task,))?, Default::default());
    suite::evaluate(
        &output,
        &selection,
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

fn check(
    py: Python<'_>,
    folders: Vec<PathBuf>,
    selection: &Selection,
    salt: Option<&str>,
) -> PyResult<Method> {
    let (folders, mut signals) =
        (Vec::from_iter(folders.into_iter().map(expand_home)), Signals::default());
    let method =
        py.detach(|| Method::check(&folders, selection, salt, &mut |_, _| signals.are_quiet()));
    signals.into_result()?;
    method.map_err(|error| match error {
        SuiteError::Unreadable { path, source } => os_error(&path, &source),
        error => PyValueError::new_err(error.to_string()),
    })
}

/// What `asteroids suite score --json` prints, for one or more folders.
#[pyfunction]
pub fn score_suite<'py>(
    py: Python<'py>,
    folders: Vec<PathBuf>,
    #[pyo3(from_py_with = selection)] selection: Selection,
    salt: Option<&str>,
) -> PyResult<Bound<'py, PyAny>> {
    let method = check(py, folders, &selection, salt)?;
    convert::plain(py, &serde_json::json!(py.detach(|| method.score())))
}

/// The checked measures of one method's results.
#[pyfunction]
pub fn measure_suite<'py>(
    py: Python<'py>,
    folders: Vec<PathBuf>,
    #[pyo3(from_py_with = selection)] selection: Selection,
    salt: Option<&str>,
) -> PyResult<Bound<'py, PyAny>> {
    convert::plain(py, &serde_json::json!(check(py, folders, &selection, salt)?))
}

/// What `asteroids suite compare --json` prints, for a list of names with their measures.
#[pyfunction]
pub fn compare_suite<'py>(
    methods: &Bound<'py, PyAny>,
    #[pyo3(from_py_with = selection)] selection: Selection,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, methods) = (methods.py(), pythonize::depythonize(methods)?);
    let comparison = py.detach(|| Comparison::of(methods, &selection));
    convert::plain(py, &serde_json::json!(comparison.map_err(PyValueError::new_err)?))
}
