//! `reset`, for single and vector envs.

use engine::seeds;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyList;
use sim::env::{Detail, Restart};

use super::arrays::{Array, Arrays};
use super::batch::{Inner, PyBatch, wait_for_writer};
use super::convert;
use super::errors::OrRaise;
use super::info_columns::InfoColumns;
use super::infos::{Info, Library};
use super::rules::PyRules;

/// A seed for each of `count` envs: `seeds` is None, a list, or a seed to mix with each index.
#[pyfunction]
pub fn seeds_of(seeds: Option<&Bound<'_, PyAny>>, count: usize) -> PyResult<Vec<Option<u64>>> {
    let Some(seeds) = seeds else { return Ok(vec![None; count]) };
    let Ok(list) = seeds.cast::<PyList>() else {
        let seed = convert::seed(seeds)?;
        return Ok((0..count as u64).map(|index| Some(seeds::mix(seed, index))).collect());
    };
    require_length("seed", Some(list.len()), count)?;
    list.iter().map(|it| (!it.is_none()).then(|| convert::seed(&it)).transpose()).collect()
}

fn require_length(name: &str, length: Option<usize>, count: usize) -> PyResult<()> {
    match length.filter(|&length| length != count) {
        Some(length) => {
            Err(PyValueError::new_err(format!("{name} has {length} items for {count} envs")))
        }
        None => Ok(()),
    }
}

/// `rules` and `mask` have an item for each env. At a first reset, the envs that have no seed get
/// theirs from `entropy`.
#[pyfunction]
pub fn reset<'py>(
    batch: &Bound<'py, PyBatch>,
    seeds: Option<&Bound<'py, PyAny>>,
    rules: Option<Vec<Option<PyRef<'py, PyRules>>>>,
    mask: Option<Vec<bool>>,
    entropy: Option<u64>,
) -> PyResult<(Array<'py>, Info<'py>)> {
    let py = batch.py();
    let Inner { batch, axes, is_vector, infos, pool, sparse_pool, observations, .. } =
        &mut *batch.get().lock(py)?;
    let (count, is_vector) = (batch.num_envs(), *is_vector);
    let seeds = seeds_of(seeds, count)?;
    let rules: Option<Vec<_>> =
        rules.map(|all| all.iter().map(|it| it.as_ref().map(|it| it.0.clone())).collect());
    require_length("rules", rules.as_ref().map(Vec::len), count)?;
    require_length("reset_mask", mask.as_ref().map(Vec::len), count)?;

    let is_chosen = |index: usize| mask.as_ref().is_none_or(|mask| mask[index]);
    let random_seed = |index: usize| {
        let seed = seeds::for_training(entropy?);
        Some(if is_vector { seeds::mix(seed, index as u64) } else { seed })
    };
    let restart = |index: usize| {
        is_chosen(index).then(|| Restart {
            seed: seeds[index].or_else(|| random_seed(index)),
            rules: rules.as_ref().and_then(|it| it[index].clone()),
        })
    };
    wait_for_writer(py, batch, false)?;
    let arrays = &mut pool.for_call(py);
    let mut output = arrays.observations_in(batch.options(), axes)?;
    let out = output.slice::<u8>();
    py.detach(|| batch.reset(restart, out).map(drop)).or_raise()?;
    let seats = batch.seats();
    let info = match is_vector {
        true => {
            let sparse = &mut sparse_pool.for_call(py);
            InfoColumns { infos, batch, shape: axes, sparse }
                .of_reset(|row| is_chosen(row / seats))?
        }
        false if axes.is_empty() => infos.of_row(py, Library::Gymnasium, batch, 0, Detail::Step)?,
        false => infos.of_row(py, Library::PettingZoo, batch, 0, Detail::Step)?,
    };
    Ok((observations.deliver(output), info))
}
