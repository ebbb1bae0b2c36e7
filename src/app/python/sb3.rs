//! A same-step batch in Stable-Baselines3's form: an info dict for each env.

use pyo3::prelude::*;

use super::arrays::{Array, Arrays};
use super::batch::{Inner, PyBatch};
use super::errors::OrRaise;
use super::info_columns::last_observation;
use super::infos::{self, Detail, Info, LastInfo};
use super::vector::prepare;

/// Observations, rewards, ends and infos; and the infos of the episodes that the step began.
#[pyfunction]
pub fn step_for_sb3<'py>(
    batch: &PyBatch,
    actions: &Bound<'py, PyAny>,
) -> PyResult<(Array<'py>, Array<'py>, Array<'py>, Vec<Info<'py>>, Vec<(usize, Info<'py>)>)> {
    let py = actions.py();
    let Inner { batch, axes, detail, inputs, pool, last_infos, .. } = &mut *batch.lock(py)?;
    let arrays = &mut pool.for_call(py);
    prepare(batch, axes, inputs, actions)?;
    let mut observations = arrays.observations_in(batch.options(), axes)?;
    let out = observations.slice::<u8>();
    py.detach(|| batch.step(inputs, out).map(drop)).or_raise()?;
    let (options, reports, detail) = (batch.options(), batch.reports(), *detail);
    let (shape, mut finished) = ([reports.len()], batch.finished().iter().peekable());
    let (mut infos, mut begun) = (Vec::with_capacity(reports.len()), Vec::new());
    last_infos.resize_with(reports.len(), LastInfo::default);
    for (index, (report, last)) in reports.iter().zip(last_infos).enumerate() {
        let Some(episode) = finished.next_if(|episode| episode.index == index) else {
            let statistics = (detail == Detail::Full).then(|| batch.statistics(index));
            infos.push(last.next(py, options, detail, report, statistics.as_ref(), Some(false))?);
            continue;
        };
        let (statistics, time_limit) =
            (&episode.statistics, report.truncated && !report.terminated);
        let info =
            last.next(py, options, detail, &episode.report, Some(statistics), Some(time_limit))?;
        info.set_item("terminal_observation", last_observation(py, options, episode)?)?;
        infos.push(info);
        begun.push((index, infos::first(py, options, detail, report)?));
    }
    let rewards = arrays.collect(&shape, reports.iter().map(|it| it.reward as f32))?;
    let dones = arrays.collect(&shape, reports.iter().map(|it| it.terminated | it.truncated))?;
    Ok((observations.finish(), rewards, dones, infos, begun))
}

/// Each row's info, after a reset of them all.
#[pyfunction]
pub fn reset_infos<'py>(py: Python<'py>, batch: &PyBatch) -> PyResult<Vec<Info<'py>>> {
    let Inner { batch, detail, .. } = &*batch.lock(py)?;
    batch
        .reports()
        .iter()
        .map(|report| infos::first(py, batch.options(), *detail, report))
        .collect()
}
