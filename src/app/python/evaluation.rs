//! The native side of `evaluate`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use arena::evaluation::{Evaluation, MAX_EPISODES};
use arena::results::{Comparison, Results};
use arena::runner::{self, Finished, Series};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use super::agent::GivenPools;
use super::classes::{PyAgent, PyReplay};
use super::errors::{OrRaise, Signals};
use super::{convert, tasks, termination};

/// Plays every episode, into `folder` if there is one. Gives what `figures` makes of each that
/// ended, whether or not the rest were played.
pub fn play<T: Send>(
    py: Python<'_>,
    evaluation: &Evaluation,
    folder: Option<&Path>,
    figures: impl Fn(u64, Finished) -> T + Send + Sync,
) -> PyResult<(BTreeMap<u64, T>, PyResult<()>)> {
    let (indices, threads) = (Vec::from_iter(0..evaluation.count()), convert::default_threads());
    let mut signals = Signals::default();
    let keep_going = &mut || signals.are_quiet() && !termination::is_ending();
    let play = || {
        py.detach(|| runner::collect(evaluation, &indices, folder, threads, figures, keep_going))
    };
    let (all, outcome) =
        if folder.is_some() { termination::finish_first(py, play)? } else { play() };
    Ok((all, signals.into_result().and_then(|()| outcome.or_raise())))
}

/// What `asteroids eval --json` prints. The replays of the episodes that end are appended to
/// `replays`, even if it then raises.
#[pyfunction]
#[allow(clippy::too_many_arguments)]
pub fn evaluate<'py>(
    agent: &PyAgent,
    env: Option<&Bound<'py, PyAny>>,
    rules: Option<&Bound<'py, PyAny>>,
    options: &Bound<'py, PyDict>,
    episodes: &Bound<'py, PyAny>,
    salt: Option<&str>,
    pools: GivenPools,
    output: Option<&Bound<'py, PyAny>>,
    replays: &Bound<'py, PyList>,
) -> PyResult<Bound<'py, PyAny>> {
    let others = [
        "rules",
        "episodes",
        "salt",
        "output",
        "opponents",
        "teammates",
        "move_timeout",
        "load_timeout",
    ];
    let (py, changes) = (options.py(), convert::options(Some(options), others)?);
    let episodes = convert::whole("episodes", episodes, 1..=MAX_EPISODES)?;
    let task = tasks::resolve(Some(&agent.kind), env, rules, &changes)?;
    let evaluation =
        Evaluation::new(agent.kind.clone(), task, pools.lineup(), episodes, salt).or_raise()?;
    let folder = output.map(convert::path).transpose()?;
    let _zip = folder.as_deref().map(runner::prepare).transpose().or_raise()?;
    let (all, outcome) = play(py, &evaluation, folder.as_deref(), |_, finished| finished)?;
    let mut results = Vec::new();
    for Finished { replay, result, .. } in all.into_values() {
        replays.append(PyReplay::new(py, replay)?)?;
        results.push(result);
    }
    outcome.and_then(|()| convert::plain(py, &evaluation.report(&results)))
}

/// The paired differences between two lists of replays on the same seeds.
#[pyfunction]
pub fn paired_difference<'py>(
    py: Python<'py>,
    first: Vec<Py<PyReplay>>,
    second: Vec<Py<PyReplay>>,
) -> PyResult<Bound<'py, PyAny>> {
    let mut signals = Signals::default();
    let sets = py.detach(|| {
        [first, second].map(|replays| {
            let (paths, load) = (vec![PathBuf::new(); replays.len()], |it: usize| {
                Ok(replays[it].get().inner.clone())
            });
            Results::read(&paths, &load, Some(0), &mut |_| signals.are_quiet()).unwrap_or_default()
        })
    });
    signals.into_result()?;
    convert::plain(py, &Comparison::of(&sets[0], &sets[1]).map_err(PyValueError::new_err)?)
}
