//! A same-step batch in Stable-Baselines3's form: an info dict for each env.

use pyo3::prelude::*;
use sim::env::{Batch, Detail};

use super::arrays::{Array, Arrays};
use super::batch::{Inner, PyBatch};
use super::errors::OrRaise;
use super::info_columns::last_observation;
use super::infos::{Info, Infos, Library, time_limit_key};
use super::vector::prepare;

/// Observations, rewards, ends and infos; and the infos of the episodes that the step began.
#[pyfunction]
pub fn step_for_sb3<'py>(
    batch: &PyBatch,
    actions: &Bound<'py, PyAny>,
) -> PyResult<(Array<'py>, Array<'py>, Array<'py>, Vec<Info<'py>>, Vec<(usize, Info<'py>)>)> {
    let py = actions.py();
    let Inner { batch, axes, infos, inputs, pool, .. } = &mut *batch.lock(py)?;
    let arrays = &mut pool.for_call(py);
    prepare(batch, axes, inputs, actions)?;
    let mut observations = arrays.observations_in(batch.options(), axes)?;
    let out = observations.slice::<u8>();
    py.detach(|| batch.step(inputs, out).map(drop)).or_raise()?;
    let (form, reports) = ((Library::StableBaselines, batch.options()), batch.reports());
    let (shape, mut finished) = ([reports.len()], batch.finished().iter().peekable());
    let (mut stepped, mut begun) = (Vec::with_capacity(reports.len()), Vec::new());
    for (row, report) in reports.iter().enumerate() {
        let Some(episode) = finished.next_if(|episode| episode.index == row) else {
            stepped.push(infos.of_row(py, form.0, batch, row, Detail::Step)?);
            continue;
        };
        let info =
            infos.dict(py, form, (row, &episode.report), Detail::Episode, || episode.statistics)?;
        info.set_item(time_limit_key(py), report.truncated && !report.terminated)?;
        info.set_item("terminal_observation", last_observation(py, form.1, episode)?)?;
        stepped.push(info);
        begun.push((row, first_info(py, infos, batch, row)?));
    }
    let rewards = arrays.collect(&shape, reports.iter().map(|it| it.reward as f32))?;
    let dones = arrays.collect(&shape, reports.iter().map(|it| it.terminated | it.truncated))?;
    Ok((observations.finish(), rewards, dones, stepped, begun))
}

/// Each row's info, after a reset of them all.
#[pyfunction]
pub fn reset_infos<'py>(py: Python<'py>, batch: &PyBatch) -> PyResult<Vec<Info<'py>>> {
    let Inner { batch, infos, .. } = &mut *batch.lock(py)?;
    (0..batch.reports().len()).map(|row| first_info(py, infos, batch, row)).collect()
}

fn first_info<'py>(
    py: Python<'py>,
    infos: &mut Infos,
    batch: &Batch,
    row: usize,
) -> PyResult<Info<'py>> {
    let info = infos.of_row(py, Library::StableBaselines, batch, row, Detail::Step)?;
    info.del_item(time_limit_key(py)).map(|()| info)
}
