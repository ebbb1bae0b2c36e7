//! The native side of `evaluate`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use arena::evaluation::{Comparison, EpisodeResult, Evaluation, MAX_EPISODES};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::{Map, Value};
use sim::agents::AnyAgent;
use sim::env::Options;
use sim::replay::Replay;
use sim::tasks::Task;

use super::batch::default_threads;
use super::classes::PyReplay;
use super::errors::{OrRaise, Signals};
use super::seats::GivenPools;
use super::{convert, external, rules, termination};

#[pyclass(name = "Evaluation", module = "asteroids_rl._native", frozen)]
pub struct PyEvaluation {
    evaluation: Evaluation,
    /// By index.
    finished: Mutex<BTreeMap<u64, (Replay, EpisodeResult)>>,
}

impl PyEvaluation {
    fn finished(&self) -> std::sync::MutexGuard<'_, BTreeMap<u64, (Replay, EpisodeResult)>> {
        self.finished.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What `agent` plays, given an id or a task file, rules and changes to the options.
pub fn task_for(
    agent: &AnyAgent,
    env: Option<&Bound<'_, PyAny>>,
    rules: Option<&Bound<'_, PyAny>>,
    changes: &Map<String, Value>,
) -> PyResult<Task> {
    let env = env.map(|it| PyResult::Ok(Task::load(convert::path(it)?).or_raise()?)).transpose()?;
    let task = agent.task(env, changes).or_raise()?;
    let Some(rules) = rules else { return Ok(task) };
    let rules = rules::in_place_of(&task.rules, rules)?;
    task.with_rules(rules).or_raise()
}

#[pymethods]
impl PyEvaluation {
    #[new]
    fn new(
        agent: &Bound<'_, PyAny>,
        env: Option<&Bound<'_, PyAny>>,
        rules: Option<&Bound<'_, PyAny>>,
        options: &Bound<'_, PyDict>,
        episodes: &Bound<'_, PyAny>,
        salt: Option<String>,
        pools: GivenPools,
    ) -> PyResult<Self> {
        let others = ["rules", "episodes", "salt", "output", "opponents", "teammates"];
        let changes = convert::options(Some(options), others)?;
        let episodes = convert::whole("episodes", episodes, 1..=MAX_EPISODES)?;
        let agent = external::any_agent(agent)?;
        let task = task_for(&agent, env, rules, &changes)?;
        Ok(Self {
            evaluation: Evaluation::new(agent, pools.seat_in(task)?, episodes, salt).or_raise()?,
            finished: Mutex::default(),
        })
    }

    /// The evaluation that a suite's result holds for the task at `index`.
    #[staticmethod]
    fn of_suite(
        agent: &Bound<'_, PyAny>,
        index: usize,
        episodes: &Bound<'_, PyAny>,
        salt: Option<String>,
    ) -> PyResult<Self> {
        let episodes = convert::whole("episodes", episodes, 1..=MAX_EPISODES)?;
        let task =
            arena::suite::TASKS.get(index).ok_or_else(|| PyValueError::new_err("no such task"))?;
        let evaluation = task.evaluation(external::any_agent(agent)?, episodes, salt).or_raise()?;
        Ok(Self { evaluation, finished: Mutex::default() })
    }

    /// The same evaluation elsewhere, from its task's name, rules and options in full.
    #[staticmethod]
    fn of_task(
        agent: &Bound<'_, PyAny>,
        name: Option<String>,
        rules: &Bound<'_, PyAny>,
        options: &Bound<'_, PyDict>,
        episodes: u64,
        salt: Option<String>,
        pools: GivenPools,
    ) -> PyResult<Self> {
        let options =
            Options::default().changed(&convert::options(Some(options), [])?).or_raise()?;
        let mut task = Task::new(rules::extract(Some(rules))?, options).or_raise()?;
        task.name = name;
        let evaluation =
            Evaluation::new(external::any_agent(agent)?, pools.seat_in(task)?, episodes, salt)
                .or_raise()?;
        Ok(Self { evaluation, finished: Mutex::default() })
    }

    /// Plays these episodes, or all of them, and writes each one's replay into `folder`.
    fn play(
        &self,
        py: Python<'_>,
        indices: Option<Vec<u64>>,
        folder: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        let indices = indices.unwrap_or_else(|| (0..self.evaluation.episodes()).collect());
        let folder: Option<PathBuf> = folder.map(convert::path).transpose()?;
        folder.as_deref().map(Evaluation::prepare).transpose().or_raise()?;
        let keep = |index, replay, result| {
            let saved = folder.as_ref().map_or(Ok(()), |it| Evaluation::save(it, index, &replay));
            self.finished().insert(index, (replay, result));
            saved
        };
        let mut signals = Signals::default();
        let mut keep_going = || signals.are_quiet() && !termination::is_ending();
        let mut play = || {
            py.detach(|| self.evaluation.run(&indices, default_threads(), &keep, &mut keep_going))
        };
        let played = if folder.is_some() { termination::finish_first(py, play)? } else { play() };
        signals.into_result()?;
        played.or_raise()
    }

    /// What `asteroids eval --json` says of the finished episodes, of which there must be one.
    fn report<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let results: Vec<_> = self.finished().values().map(|(_, result)| result.clone()).collect();
        convert::plain(py, &self.evaluation.report(&results))
    }

    /// The finished episodes' indices, in order.
    fn indices(&self) -> Vec<u64> {
        self.finished().keys().copied().collect()
    }

    /// Hands over the finished episodes' replays, in order.
    fn take_replays(&self, py: Python<'_>) -> PyResult<Vec<PyReplay>> {
        let finished = std::mem::take(&mut *self.finished());
        finished.into_values().map(|(replay, _)| PyReplay::new(py, replay)).collect()
    }
}

/// The paired differences between two lists of replays on the same seeds.
#[pyfunction]
pub fn paired_difference<'py>(
    py: Python<'py>,
    first: Vec<Py<PyReplay>>,
    second: Vec<Py<PyReplay>>,
) -> PyResult<Bound<'py, PyAny>> {
    let results = |replays: &[Py<PyReplay>]| -> Result<Vec<_>, _> {
        py.detach(|| replays.iter().map(|it| EpisodeResult::of(&it.get().inner)).collect())
    };
    let comparison = Comparison::of(&results(&first).or_raise()?, &results(&second).or_raise()?);
    convert::plain(py, &comparison.map_err(PyValueError::new_err)?)
}
