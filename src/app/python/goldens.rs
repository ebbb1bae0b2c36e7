//! The native side of `asteroids_rl.testing`. Each `agent` is anything that `evaluate` takes.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use sim::agents::RecordedLineup;

use super::agent::play;
use super::classes::PyReplay;
use super::convert;
use super::errors::OrRaise;
use super::evaluation::task_for;
use super::external::any_agent;
use super::seats::GivenPools;

/// Plays one episode, and refuses it if its other seats could not be played again.
#[pyfunction]
pub fn record_episode(
    agent: &Bound<'_, PyAny>,
    seed: &Bound<'_, PyAny>,
    env: Option<&Bound<'_, PyAny>>,
    rules: Option<&Bound<'_, PyAny>>,
    options: &Bound<'_, PyDict>,
    pools: GivenPools,
) -> PyResult<PyReplay> {
    let changes = convert::options(Some(options), ["seed", "task", "rules"])?;
    let (py, agent, seed) = (agent.py(), any_agent(agent)?, convert::seed(seed)?);
    let task = pools.seat_in(task_for(&agent, env, rules, &changes)?)?;
    let replay = play(py, |keep_going| agent.record(&task, seed, keep_going))?;
    RecordedLineup::of(&replay, &[]).or_raise()?;
    PyReplay::new(py, replay)
}

#[pyfunction]
pub fn record_like(agent: &Bound<'_, PyAny>, replay: &PyReplay) -> PyResult<PyReplay> {
    let (py, agent) = (agent.py(), any_agent(agent)?);
    PyReplay::new(py, play(py, |keep_going| agent.record_like(&replay.inner, keep_going))?)
}

#[pyfunction]
pub fn first_change(agent: &Bound<'_, PyAny>, golden: &PyReplay) -> PyResult<Option<String>> {
    let (py, agent) = (agent.py(), any_agent(agent)?);
    play(py, |keep_going| agent.first_change(&golden.inner, keep_going))
}
