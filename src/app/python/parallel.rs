//! One game's step in PettingZoo's form: a dict of everything, by player.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use sim::env::Detail;

use super::actions;
use super::arrays::Arrays;
use super::batch::{Inner, PyBatch, wait_for_writer};
use super::errors::OrRaise;
use super::infos::{Info, Library, detail_of};

/// Observations, rewards, terminations, truncations and infos, and whether the episode has ended.
#[pyfunction]
#[pyo3(signature = (batch, names, actions, /))]
pub fn step_players<'py>(
    batch: &PyBatch,
    names: &Bound<'py, PyTuple>,
    actions: &Bound<'py, PyDict>,
) -> PyResult<(Bound<'py, PyTuple>, bool)> {
    let py = actions.py();
    let Inner { batch, infos, inputs, pool, scratch, .. } = &mut *batch.lock(py)?;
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
    let [observations, rewards, terminations, truncations, by_name] = &dicts;
    for (player, (name, report)) in names.iter().zip(reports).enumerate() {
        let mut observation = arrays.observations(options, None)?;
        observation.slice().copy_from_slice(&scratch[player * bytes..][..bytes]);
        let info = infos.of_row(py, Library::PettingZoo, batch, player, detail_of(report))?;
        observations.set_item(&name, observation.finish())?;
        rewards.set_item(&name, report.reward)?;
        terminations.set_item(&name, report.terminated)?;
        truncations.set_item(&name, report.truncated)?;
        by_name.set_item(&name, info)?;
    }
    Ok((PyTuple::new(py, dicts)?, has_ended))
}

/// Each player's reward, termination, truncation and info, as the game stands after a reset or a
/// restore. Before the first step the info has every key, as TorchRL needs.
#[pyfunction]
pub fn standings<'py>(
    py: Python<'py>,
    batch: &PyBatch,
) -> PyResult<Vec<(f64, bool, bool, Info<'py>)>> {
    let Inner { batch, infos, .. } = &mut *batch.lock(py)?;
    let slot = &*batch.slot(0).or_raise()?;
    let standing = |player| {
        let report = slot.report_of(player, slot.reward_of(player));
        let detail = if slot.game().tick() == 0 { Detail::Episode } else { detail_of(&report) };
        let form = (Library::PettingZoo, &**slot.options());
        let info =
            infos.dict(py, form, (player, &report), detail, || slot.statistics_of(player))?;
        Ok((report.reward, report.terminated, report.truncated, info))
    };
    (0..slot.seats()).map(standing).collect()
}
