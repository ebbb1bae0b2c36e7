//! The native side of `asteroids_rl.suite`.

use std::path::PathBuf;

use arena::suite::{self, Run, Score, SuiteError};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use sim::files::expand_home;

use super::convert;
use super::errors::{OrRaise, Signals, os_error};

/// Makes the folder of a result.
#[pyfunction]
pub fn prepare_suite(
    #[pyo3(from_py_with = convert::path)] folder: PathBuf,
    salt: Option<&str>,
) -> PyResult<()> {
    suite::prepare(&folder, salt).or_raise()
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
    let score = py.detach(|| {
        let runs = suite::find_runs(&folders)?.into_iter();
        let runs = runs.map(|run| Run::check(&run, salt, &mut |_| signals.are_quiet()));
        Score::of(&runs.collect::<Result<Vec<_>, _>>()?)
    });
    signals.into_result()?;
    match score {
        Ok(score) => convert::plain(py, &serde_json::json!(score)),
        Err(SuiteError::Unreadable { path, source }) => Err(os_error(&path, &source)),
        Err(error) => Err(PyValueError::new_err(error.to_string())),
    }
}
