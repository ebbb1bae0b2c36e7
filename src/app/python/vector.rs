//! The vector env's step.

use engine::game::Input;
use pyo3::prelude::*;
use sim::env::{Batch, Columns};

use super::arrays::{Array, Arrays, Output};
use super::batch::{Inner, Observations, PyBatch, wait_for_writer};
use super::errors::OrRaise;
use super::info_columns::InfoColumns;
use super::infos::Info;
use super::pool::Recycled;
use super::{actions, destination};

/// Does all that comes before a step and may run Python code.
#[inline]
pub fn prepare(
    batch: &mut Batch,
    axes: &[usize],
    inputs: &mut Vec<Input>,
    actions: &Bound<'_, PyAny>,
) -> PyResult<()> {
    actions::many(batch.options().action_set, actions, axes, inputs)?;
    wait_for_writer(actions.py(), batch, false)
}

/// The arrays behind [`Columns`].
struct ColumnArrays<'py>([Output<'py>; 6]);

impl<'py> ColumnArrays<'py> {
    #[inline]
    fn new(arrays: &mut Recycled<'_, 'py>, axes: &[usize]) -> PyResult<Self> {
        Ok(Self([
            arrays.output::<f64>(axes)?,
            arrays.output::<bool>(&axes[..axes.len().min(1)])?,
            arrays.output::<bool>(&axes[..axes.len().min(1)])?,
            arrays.output::<u64>(axes)?,
            arrays.output::<i64>(axes)?,
            arrays.output::<i64>(axes)?,
        ]))
    }

    #[inline]
    fn columns<'a>(&'a mut self, blanks: Vec<&'a mut [u8]>) -> Columns<'a> {
        let [rewards, terminations, truncations, seeds, scores, lives] = &mut self.0;
        Columns {
            rewards: rewards.slice(),
            terminations: terminations.slice(),
            truncations: truncations.slice(),
            seeds: seeds.slice(),
            scores: scores.slice(),
            lives: lives.slice(),
            blanks,
        }
    }
}

/// Observations, rewards, terminations, truncations and info.
type Stepped<'py> = (Bound<'py, PyAny>, Array<'py>, Array<'py>, Array<'py>, Info<'py>);

#[pyfunction]
#[pyo3(signature = (batch, actions, /))]
pub fn step_many<'py>(batch: &PyBatch, actions: &Bound<'py, PyAny>) -> PyResult<Stepped<'py>> {
    step(batch, actions, None)
}

#[pyfunction]
#[pyo3(signature = (batch, actions, observations, /))]
pub fn step_many_into<'py>(
    batch: &PyBatch,
    actions: &Bound<'py, PyAny>,
    observations: &Bound<'py, PyAny>,
) -> PyResult<Stepped<'py>> {
    step(batch, actions, Some(observations))
}

/// Steps with the GIL released. The observations go into `given`, or else into an array of ours.
fn step<'py>(
    batch: &PyBatch,
    actions: &Bound<'py, PyAny>,
    given: Option<&Bound<'py, PyAny>>,
) -> PyResult<Stepped<'py>> {
    let py = actions.py();
    let Inner { batch, axes, infos, inputs, pool, sparse_pool, observations, .. } =
        &mut *batch.lock(py)?;
    prepare(batch, axes, inputs, actions)?;
    let (arrays, sparse) = (&mut pool.for_call(py), &mut sparse_pool.for_call(py));
    let mut filled = ColumnArrays::new(arrays, axes)?;
    // In a large batch, most steps end an episode if the last did. Zeroing the arrays for their
    // figures would be most of the step's serial work.
    let is_worth_it = !batch.finished().is_empty() && batch.is_step_shared();
    let mut columns = filled.columns(if is_worth_it { sparse.blanks(axes) } else { Vec::new() });
    let mut step = |batch: &mut Batch, out: &mut [u8]| {
        py.detach(|| batch.step_with_columns(inputs, out, Some(&mut columns)).map(drop))
    };
    let fits = |mut array| destination::memory_of(&mut array, batch.options(), axes).is_ok();
    let shared = match observations {
        Observations::Shared(Some(array)) if fits(array.bind(py).clone()) => {
            Some(array.bind(py).as_any())
        }
        _ => None,
    };
    let observations = match given.or(shared) {
        Some(given) => {
            let mut view = destination::view_of(given)?;
            let out = destination::memory_of(&mut view, batch.options(), axes)?;
            step(batch, out).or_raise()?;
            given.clone()
        }
        None => {
            let mut output = arrays.observations_in(batch.options(), axes)?;
            step(batch, output.slice()).or_raise()?;
            observations.deliver(output).into_any()
        }
    };
    let [rewards, terminations, truncations, basics @ ..] = filled.0.map(Output::finish);
    let info = InfoColumns { infos, batch, shape: axes, sparse }.of_step(arrays, basics)?;
    Ok((observations, rewards, terminations, truncations, info))
}
