//! The vector env's step.

use pyo3::prelude::*;

use super::arrays::{Array, Arrays, Output};
use super::batch::{Inner, PyBatch, wait_for_writer};
use super::infos::Info;
use super::pool::Recycled;
use super::{actions, info_columns};
use crate::env::Batch;
use crate::game::Input;

/// Steps with the GIL released, and gives the observations.
#[inline]
pub fn step_all<'py>(
    batch: &mut Batch,
    axes: &[usize],
    inputs: &mut Vec<Input>,
    actions: &Bound<'py, PyAny>,
    arrays: &mut Recycled<'_, 'py>,
) -> PyResult<Output<'py>> {
    actions::many(batch.options().action_set, actions, axes, inputs)?;
    wait_for_writer(actions.py(), batch, false)?;
    let mut observations = arrays.observations_in(batch.options(), axes)?;
    let out = observations.slice::<u8>();
    actions.py().detach(|| batch.step(inputs, out).map(drop))?;
    Ok(observations)
}

#[pyfunction]
#[pyo3(signature = (batch, actions, /))]
pub fn step_many<'py>(
    batch: &PyBatch,
    actions: &Bound<'py, PyAny>,
) -> PyResult<(Array<'py>, Array<'py>, Array<'py>, Array<'py>, Info<'py>)> {
    let Inner { batch, axes, detail, inputs, pool, observations, .. } =
        &mut *batch.lock(actions.py())?;
    let arrays = &mut pool.for_call(actions.py());
    let output = step_all(batch, axes, inputs, actions, arrays)?;
    let (reports, shape) = (batch.reports(), [batch.num_envs()]);
    let firsts = reports.chunks_exact(batch.seats()).map(|seats| &seats[0]);
    Ok((
        observations.deliver(output),
        arrays.collect(axes, reports.iter().map(|it| it.reward))?,
        arrays.collect(&shape, firsts.clone().map(|it| it.terminated))?,
        arrays.collect(&shape, firsts.map(|it| it.truncated))?,
        info_columns::many(arrays, batch, axes, *detail, |_| true)?,
    ))
}
