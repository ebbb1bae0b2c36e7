//! The task behind `asteroids_rl.jax`: its sizes, its replays, and its calls on the host.

use std::sync::Arc;

use numpy::{PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};
use sim::env::{MAX_THREADS, Options};
use sim::stateless::{Operation, Stateless};

use super::arrays::as_array;
use super::classes::PyReplay;
use super::convert::default_threads;
use super::errors::OrRaise;
use super::rules::PyRules;
use super::{actions, convert};

#[pyclass(name = "Stateless", module = "asteroids_rl._native", frozen)]
pub struct PyStateless(Arc<Stateless>);

#[pymethods]
impl PyStateless {
    #[new]
    fn new(description: &str) -> PyResult<Self> {
        Ok(Self(Stateless::described(description.as_bytes()).or_raise()?))
    }

    #[staticmethod]
    fn of(
        rules: &PyRules,
        options: &Bound<'_, PyDict>,
        has_full_info: bool,
        num_threads: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let options =
            Options::default().changed(&convert::options(Some(options), [])?).or_raise()?;
        let threads = match num_threads {
            Some(threads) => convert::whole("num_threads", threads, 1..=MAX_THREADS as u64)? as _,
            None => default_threads(),
        };
        Ok(Self(
            Stateless::new(rules.0.clone(), options, has_full_info, threads).or_raise()?.into(),
        ))
    }

    fn with_max_steps(&self, steps: &Bound<'_, PyAny>) -> PyResult<Self> {
        let steps = convert::whole("max_steps_in_episode", steps, 1..=i64::MAX as u64)?;
        Ok(Self(self.0.with_max_steps(steps).or_raise()?.into()))
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> (Bound<'py, PyType>, (String,)) {
        (this.get_type(), (this.get().description(),))
    }

    #[getter]
    fn description(&self) -> String {
        self.0.description()
    }

    #[getter]
    fn options<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        convert::plain(py, self.0.options())
    }

    #[getter]
    fn max_steps(&self) -> u32 {
        self.0.max_steps()
    }

    fn outputs(&self, operation: &str) -> PyResult<Vec<(Vec<usize>, &'static str)>> {
        let outputs = self.0.outputs(Operation::named(operation.as_bytes()).or_raise()?);
        Ok(outputs.iter().map(|(shape, dtype)| (shape.to_vec(), *dtype)).collect())
    }

    #[getter]
    fn columns(&self) -> Vec<(String, &'static str)> {
        self.0.columns()
    }

    fn seed_of(&self, state: &[u8]) -> PyResult<u64> {
        self.0.seed_of(state).or_raise()
    }

    fn max_steps_of(&self, state: &[u8]) -> PyResult<u64> {
        self.0.max_steps_of(state).or_raise()
    }

    /// `actions` have an axis for the steps, and then one for the players if there are several.
    fn replay(&self, first_state: &[u8], actions: &Bound<'_, PyAny>) -> PyResult<PyReplay> {
        let (py, options, mut inputs) = (actions.py(), self.0.options(), Vec::new());
        let steps = as_array(actions)?.as_any().len()?;
        let shape = [steps, options.players];
        if steps > 0 {
            let shape = &shape[..options.players.min(2)];
            actions::many(options.action_set, actions, shape, &mut inputs)?;
        }
        PyReplay::new(py, py.detach(|| self.0.replay(first_state, &inputs)).or_raise()?)
    }

    /// What XLA's handler does, for arrays that have been brought from another device.
    fn run(
        &self,
        py: Python<'_>,
        operation: &str,
        input: PyReadonlyArray1<'_, u8>,
        mut outputs: Vec<PyReadwriteArray1<'_, u8>>,
    ) -> PyResult<()> {
        let (operation, input) =
            (Operation::named(operation.as_bytes()).or_raise()?, input.as_slice()?);
        let outputs = outputs.iter_mut().map(|output| output.as_slice_mut());
        let mut outputs = outputs.collect::<Result<Vec<_>, _>>()?;
        py.detach(|| self.0.run(operation, input, &mut outputs)).or_raise()
    }
}
