//! One game's step in PettingZoo's form: a dict of everything, by player.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use super::actions;
use super::arrays::Arrays;
use super::batch::{Inner, PyBatch, wait_for_writer};
use super::errors::OrRaise;
use super::infos::{Detail, Info, LastInfo};

/// Observations, rewards, terminations, truncations and infos, and whether the episode has ended.
#[pyfunction]
#[pyo3(signature = (batch, names, actions, /))]
pub fn step_players<'py>(
    batch: &PyBatch,
    names: &Bound<'py, PyTuple>,
    actions: &Bound<'py, PyDict>,
) -> PyResult<(Bound<'py, PyTuple>, bool)> {
    let py = actions.py();
    let Inner { batch, detail, inputs, pool, last_infos, scratch, .. } = &mut *batch.lock(py)?;
    let misfit = || {
        let given = actions.keys();
        PyValueError::new_err(format!("actions must have the keys {names}, not {given}"))
    };
    if actions.len() != names.len() {
        return Err(misfit());
    }
    inputs.clear();
    for name in names {
        let action = actions.get_item(name)?.ok_or_else(misfit)?;
        inputs.push(actions::one(batch.options().action_set, &action)?);
    }
    wait_for_writer(py, batch, false)?;
    let bytes = batch.options().observation_bytes();
    scratch.resize(names.len() * bytes, 0);
    batch.step(inputs, scratch).or_raise()?;

    let (options, reports, mut arrays) = (batch.options(), batch.reports(), pool.for_call(py));
    let has_ended = reports[0].terminated | reports[0].truncated;
    let dicts: [Info; 5] = std::array::from_fn(|_| PyDict::new(py));
    let [observations, rewards, terminations, truncations, infos] = &dicts;
    last_infos.resize_with(reports.len(), LastInfo::default);
    for (player, (name, report)) in names.iter().zip(reports).enumerate() {
        let mut observation = arrays.observations(options, None)?;
        observation.slice().copy_from_slice(&scratch[player * bytes..][..bytes]);
        let statistics = (has_ended || *detail == Detail::Full).then(|| batch.statistics(player));
        let info =
            last_infos[player].next(py, options, *detail, report, statistics.as_ref(), None)?;
        observations.set_item(&name, observation.finish())?;
        rewards.set_item(&name, report.reward)?;
        terminations.set_item(&name, report.terminated)?;
        truncations.set_item(&name, report.truncated)?;
        infos.set_item(&name, info)?;
    }
    Ok((PyTuple::new(py, dicts)?, has_ended))
}
