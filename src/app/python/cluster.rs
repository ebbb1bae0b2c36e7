//! A series of matches, on a worker of a Ray cluster.

use arena::collection::Collection;
use arena::evaluation::Evaluation;
use arena::runner::{self, Finished, Series};
use arena::tournament::Tournament;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use sim::env::EnvError;

use super::errors::OrRaise;
use super::{bot_host, convert};

#[pyclass(name = "Series", module = "asteroids_rl._native", frozen)]
pub struct PySeries(Box<dyn Series + Send>);

#[pymethods]
impl PySeries {
    /// From the JSON of an evaluation, a tournament or a collection.
    #[new]
    fn new(py: Python<'_>, json: &str) -> PyResult<Self> {
        bot_host::enable(py)?;
        let series = serde_json::from_str::<Evaluation>(json).map(|it| Self(Box::new(it)));
        (series.or_else(|_| serde_json::from_str::<Tournament>(json).map(|it| Self(Box::new(it)))))
            .or_else(|_| serde_json::from_str::<Collection>(json).map(|it| Self(Box::new(it))))
            .map_err(|error| PyValueError::new_err(error.to_string()))
    }

    /// The index, replay file and forfeits of each match that ended, and then the text of any
    /// failure of an agent's.
    fn play<'py>(
        &self,
        py: Python<'py>,
        indices: Vec<u64>,
    ) -> PyResult<(Vec<(u64, Bound<'py, PyBytes>, Bound<'py, PyAny>)>, Option<String>)> {
        let (all, outcome) =
            py.detach(|| runner::collect(&*self.0, &indices, None, 1, |_, it| it, &mut || true));
        let failure = match outcome {
            Err(EnvError::Agent(fault)) => Some(fault.traceback.unwrap_or(fault.cause)),
            other => other.or_raise().map(|()| None)?,
        };
        let played = all.into_iter().map(|(index, Finished { replay, forfeits, .. })| {
            let file = PyBytes::new(py, &replay.to_bytes().or_raise()?);
            Ok((index, file, convert::plain(py, &serde_json::json!(forfeits))?))
        });
        Ok((played.collect::<PyResult<_>>()?, failure))
    }
}
