//! Tasks, by id or by file.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use sim::tasks::Task;

use super::convert;
use super::errors::OrRaise;
use super::rules::PyRules;

/// A task's name, its rules, and the options that it states, with `options` in their place.
/// `others` are the caller's own keywords.
#[pyfunction]
#[pyo3(signature = (id_or_path, options=None, others=Vec::new()))]
pub fn load_task<'py>(
    py: Python<'py>,
    #[pyo3(from_py_with = convert::path)] id_or_path: PathBuf,
    options: Option<&Bound<'py, PyDict>>,
    others: Vec<String>,
) -> PyResult<(Option<String>, PyRules, Bound<'py, PyAny>)> {
    let changes = convert::options(options, others.iter().map(String::as_str))?;
    let task = Task::load(id_or_path).or_raise()?.changed(&changes).or_raise()?;
    let options = convert::plain(py, &task.stated_options())?;
    Ok((task.name, PyRules(task.rules), options))
}
