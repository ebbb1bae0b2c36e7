//! `rollouts`.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use sim::env::{EnvError, Future, Rollout, require_observations_fit};

use super::arrays::{Array, Arrays, Fresh, as_array};
use super::batch::PyBatch;
use super::errors::OrRaise;
use super::{actions, convert};

/// Ticks that are played between two looks at Ctrl-C.
const TICKS_BETWEEN_SIGNALS: usize = 1 << 21;

fn future(reseed: Option<&Bound<'_, PyAny>>) -> PyResult<Future> {
    let Some(reseed) = reseed else { return Ok(Future::Hidden) };
    Ok(match reseed.extract::<bool>() {
        Ok(false) => Future::True,
        Ok(true) => Future::Seeded(crate::cli::random_seed()?),
        Err(_) => Future::Seeded(convert::seed(reseed)?),
    })
}

#[pyfunction]
pub fn rollouts<'py>(
    batch: &PyBatch,
    slot: usize,
    actions: &Bound<'py, PyAny>,
    reseed: Option<&Bound<'py, PyAny>>,
) -> PyResult<[Array<'py>; 5]> {
    let py = actions.py();
    let (batch, arrays) = (&mut batch.lock(py)?.batch, &mut Fresh(py));
    batch.require_one_seat().or_raise()?;
    let (options, array) = (batch.options().clone(), as_array(actions)?);
    let &[count @ (1..), length, ..] = numpy::PyUntypedArrayMethods::shape(&array) else {
        return Err(PyValueError::new_err(
            "actions must have shape (K, T): K sequences of T actions",
        ));
    };
    require_observations_fit(count, options.observation_bytes()).or_raise()?;
    let mut observations = arrays.observations(&options, Some(count))?;
    let (mut inputs, mut results) = (Vec::new(), Vec::new());
    (inputs.try_reserve_exact(count * length).and_then(|()| results.try_reserve_exact(count)))
        .map_err(|_| EnvError::OutOfMemory(format!("{count} rollouts of {length} actions")))
        .or_raise()?;
    actions::many(options.action_set, &array, &[count, length], &mut inputs)?;
    let future = future(reseed)?;

    results.resize(count, Rollout::default());
    let cost = length * options.frameskip as usize + options.observation_bytes() / 64;
    let size = (TICKS_BETWEEN_SIGNALS / cost).max(1);
    let outputs = observations.slice::<u8>().chunks_mut(size * options.observation_bytes());
    for (part, (results, out)) in results.chunks_mut(size).zip(outputs).enumerate() {
        let inputs = &inputs[part * size * length..][..results.len() * length];
        py.detach(|| batch.rollouts(slot, inputs, future, results, out)).or_raise()?;
        py.check_signals()?;
    }
    Ok([
        arrays.collect(&[count], results.iter().map(|it| it.total_reward))?,
        observations.finish(),
        arrays.collect(&[count], results.iter().map(|it| it.terminated))?,
        arrays.collect(&[count], results.iter().map(|it| it.truncated))?,
        arrays.collect(&[count], results.iter().map(|it| i64::from(it.steps)))?,
    ])
}
