//! Tasks, from an id or a file and the keywords that change it.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping};
use serde_json::{Map, Value};
use sim::agents::AgentKind;
use sim::tasks::{IDS, Task};

use super::convert;
use super::errors::OrRaise;
use super::rules::{self, PyRules};

/// What is played, given an id or a task file, rules, and changes to the options.
pub fn resolve(
    agent: Option<&AgentKind>,
    env: Option<&Bound<'_, PyAny>>,
    rules: Option<&Bound<'_, PyAny>>,
    changes: &Map<String, Value>,
) -> PyResult<Task> {
    let env = env.map(|it| Task::load(convert::path(it)?).or_raise()).transpose()?;
    let task = match agent {
        Some(agent) => Task::for_agent(agent, env, changes),
        None => env.map_or_else(|| Task::load(IDS[0].0), Ok).or_raise()?.changed(changes),
    };
    let task = task.or_raise()?;
    let Some(rules) = rules else { return Ok(task) };
    let named: Vec<String> =
        rules.cast::<PyMapping>().map_or(Ok(Vec::new()), |it| it.keys()?.extract())?;
    let rules = rules::in_place_of(&task.rules, rules)?;
    task.overruled(rules, &Vec::from_iter(named.iter().map(String::as_str)), changes).or_raise()
}

/// A task's name, its rules, and the options that it states, with `options` and `rules` in their
/// place. `others` are the caller's own keywords.
#[pyfunction]
#[pyo3(signature = (id_or_path, options=None, others=Vec::new(), rules=None))]
pub fn load_task<'py>(
    id_or_path: &Bound<'py, PyAny>,
    options: Option<&Bound<'py, PyDict>>,
    others: Vec<String>,
    rules: Option<&Bound<'py, PyAny>>,
) -> PyResult<(Option<String>, PyRules, Bound<'py, PyAny>)> {
    let changes = convert::options(options, others.iter().map(String::as_str))?;
    let task = resolve(None, Some(id_or_path), rules, &changes)?;
    let options = convert::plain(id_or_path.py(), &task.stated_options())?;
    Ok((task.name, PyRules(task.rules), options))
}
