//! The single env's step.

use pyo3::prelude::*;

use super::actions;
use super::arrays::{Array, Arrays};
use super::batch::{Inner, PyBatch, wait_for_writer};
use super::errors::OrRaise;
use super::infos::{Info, Library, detail_of};

/// It is too short to be worth releasing the GIL for.
#[pyfunction]
#[pyo3(signature = (batch, action, /))]
pub fn step_one<'py>(
    batch: &PyBatch,
    action: &Bound<'py, PyAny>,
) -> PyResult<(Array<'py>, f64, bool, bool, Info<'py>)> {
    let py = action.py();
    let Inner { batch, infos, pool, .. } = &mut *batch.lock(py)?;
    let input = actions::one(batch.options().action_set, action)?;
    wait_for_writer(py, batch, false)?;
    let mut observation = pool.for_call(py).observations(batch.options(), None)?;
    let report = batch.step(&[input], observation.slice::<u8>()).or_raise()?[0];
    let info = infos.of_row(py, Library::Gymnasium, batch, 0, detail_of(&report))?;
    Ok((observation.finish(), report.reward, report.terminated, report.truncated, info))
}
