//! The `info` dicts of single and vector envs.

use numpy::PyUntypedArray;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use super::actions;
use super::arrays::{Arrays, Output, Recycled, Scalar, collect};
use crate::env::{Autoreset, Batch, Finished, Options, Report, Statistics};

type Key<'a, 'py> = &'a Bound<'py, PyString>;

fn statistics_fields(py: Python<'_>) -> [([Key<'_, '_>; 2], fn(&Statistics) -> i64); 4] {
    [
        ([intern!(py, "ticks"), intern!(py, "_ticks")], |it| it.ticks as i64),
        ([intern!(py, "wave"), intern!(py, "_wave")], |it| it.wave.into()),
        ([intern!(py, "shots"), intern!(py, "_shots")], |it| it.shots.into()),
        ([intern!(py, "hits"), intern!(py, "_hits")], |it| it.hits.into()),
    ]
}

/// One env's last info. Most steps change nothing in it, and copying a dict is quicker than filling one.
#[derive(Default)]
pub struct LastInfo(Option<(Report, Py<PyDict>)>);

impl LastInfo {
    /// One env's info. `statistics` are those of an episode that has just ended. For
    /// Stable-Baselines3, `time_limit` says whether the time limit alone ended the episode.
    #[inline]
    pub fn next<'py>(
        &mut self,
        py: Python<'py>,
        options: &Options,
        report: &Report,
        statistics: Option<&Statistics>,
        time_limit: Option<bool>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let last = self.0.as_ref().map(|(last, _)| *last);
        let (known, dict) = self.0.get_or_insert_with(|| (*report, PyDict::new(py).unbind()));
        let dict = dict.bind(py);
        if last.is_none_or(|last| last.seed != report.seed) {
            // A `numpy.uint64`, because `SyncVectorEnv` cannot hold an `int` above 2⁶³.
            dict.set_item(intern!(py, "seed"), collect(py, &[1], [report.seed])?.get_item(0)?)?;
        }
        if last.is_none_or(|last| (last.score, last.lives) != (report.score, report.lives)) {
            dict.set_item(intern!(py, "score"), report.score)?;
            dict.set_item(intern!(py, "lives"), report.lives)?;
        }
        if last.is_none() && time_limit.is_some() {
            dict.set_item(intern!(py, "TimeLimit.truncated"), false)?;
        }
        *known = *report;

        let info = dict.copy()?;
        if let Some(input) = report.executed.filter(|_| options.is_sticky()) {
            info.set_item(
                intern!(py, "executed_action"),
                actions::to_action(py, options.action_set, input)?,
            )?;
        }
        if let Some(statistics) = statistics {
            for ([key, _], field) in statistics_fields(py) {
                info.set_item(key, field(statistics))?;
            }
        }
        if time_limit == Some(true) {
            info.set_item(intern!(py, "TimeLimit.truncated"), true)?;
        }
        Ok(info)
    }
}

/// The info of an env that has just been reset.
pub fn first<'py>(
    py: Python<'py>,
    options: &Options,
    report: &Report,
) -> PyResult<Bound<'py, PyDict>> {
    LastInfo::default().next(py, options, report, None, None)
}

/// A vector env's info: an array for each key, and a mask of the envs that have it.
struct Columns<'a, 'pool, 'py> {
    dict: Bound<'py, PyDict>,
    count: usize,
    arrays: &'a mut Recycled<'pool, 'py>,
}

impl<'a, 'pool, 'py> Columns<'a, 'pool, 'py> {
    fn new(arrays: &'a mut Recycled<'pool, 'py>, count: usize) -> Self {
        Self { dict: PyDict::new(arrays.py), count, arrays }
    }

    #[inline]
    fn put(
        &self,
        [key, mask_key]: [Key<'_, 'py>; 2],
        values: &Bound<'py, PyAny>,
        mask: Bound<'py, PyUntypedArray>,
    ) -> PyResult<()> {
        self.dict.set_item(key, values)?;
        self.dict.set_item(mask_key, mask)
    }

    /// Envs for which `told` is false have nothing in this info.
    #[inline]
    fn put_reports(
        &mut self,
        options: &Options,
        reports: &[Report],
        told: impl Fn(usize) -> bool + Copy,
    ) -> PyResult<()> {
        let py = self.dict.py();
        let rows =
            || reports.iter().enumerate().map(move |(index, report)| told(index).then_some(report));
        let seeds = rows().map(|row| row.map(|it| it.seed));
        self.put_column([intern!(py, "seed"), intern!(py, "_seed")], seeds)?;
        let scores = rows().map(|row| row.map(|it| it.score as i64));
        self.put_column([intern!(py, "score"), intern!(py, "_score")], scores)?;
        let lives = rows().map(|row| row.map(|it| i64::from(it.lives)));
        self.put_column([intern!(py, "lives"), intern!(py, "_lives")], lives)?;

        let executed = || rows().map(|row| row.and_then(|it| it.executed));
        if options.is_sticky() && executed().any(|input| input.is_some()) {
            let values = actions::to_array(
                py,
                options.action_set,
                executed().map(Option::unwrap_or_default),
            )?;
            let mask = self.arrays.collect(&[self.count], executed().map(|it| it.is_some()))?;
            self.put(
                [intern!(py, "executed_action"), intern!(py, "_executed_action")],
                &values,
                mask,
            )?;
        }
        Ok(())
    }

    #[inline]
    fn put_column<T: Scalar + Default>(
        &mut self,
        keys: [Key<'_, 'py>; 2],
        cells: impl Iterator<Item = Option<T>> + Clone,
    ) -> PyResult<()> {
        let values =
            self.arrays.collect(&[self.count], cells.clone().map(Option::unwrap_or_default))?;
        let mask = self.arrays.collect(&[self.count], cells.map(|cell| cell.is_some()))?;
        self.put(keys, &values, mask)
    }

    /// An array that is zero but at the envs that have finished.
    fn sparse<T: Scalar>(
        &mut self,
        finished: &[Finished],
        value: impl Fn(&Finished) -> T,
    ) -> PyResult<Bound<'py, PyUntypedArray>> {
        let mut output = self.arrays.empty::<T>(&[self.count])?;
        output.slice::<u8>().fill(0);
        let places = output.slice::<T::Stored>();
        finished.iter().for_each(|episode| places[episode.index] = value(episode).stored());
        Ok(output.finish())
    }

    fn put_statistics(&mut self, finished: &[Finished]) -> PyResult<()> {
        for (keys, field) in statistics_fields(self.dict.py()) {
            let values = self.sparse(finished, |episode| field(&episode.statistics))?;
            let mask = self.sparse(finished, |_| true)?;
            self.put(keys, &values, mask)?;
        }
        Ok(())
    }

    fn put_finals(&mut self, options: &Options, finished: &[Finished]) -> PyResult<()> {
        let py = self.dict.py();
        let observations = numpy::get_array_module(py)?
            .call_method1(intern!(py, "empty"), (self.count, intern!(py, "O")))?;
        let mut reports = vec![Report::default(); self.count];
        for episode in finished {
            observations.set_item(episode.index, last_observation(py, options, episode)?)?;
            reports[episode.index] = episode.report;
        }
        let mut last = Columns::new(self.arrays, self.count);
        last.put_reports(options, &reports, |index| reports[index].executed.is_some())?;
        last.put_statistics(finished)?;
        for (keys, values) in [
            ([intern!(py, "final_obs"), intern!(py, "_final_obs")], observations),
            ([intern!(py, "final_info"), intern!(py, "_final_info")], last.dict.into_any()),
        ] {
            let mask = self.sparse(finished, |_| true)?;
            self.put(keys, &values, mask)?;
        }
        Ok(())
    }
}

pub fn last_observation<'py>(
    py: Python<'py>,
    options: &Options,
    episode: &Finished,
) -> PyResult<Bound<'py, PyUntypedArray>> {
    let mut observation = Output::observations(py, options, None)?;
    observation.slice().copy_from_slice(&episode.observation);
    Ok(observation.finish())
}

/// The info of a batch's last step, or of its last reset of the envs for which `told` is true.
#[inline]
pub fn many<'py>(
    arrays: &mut Recycled<'_, 'py>,
    batch: &Batch,
    told: impl Fn(usize) -> bool + Copy,
) -> PyResult<Bound<'py, PyDict>> {
    let mut columns = Columns::new(arrays, batch.num_envs());
    columns.put_reports(batch.options(), batch.reports(), told)?;
    match batch.finished() {
        [] => {}
        finished if batch.autoreset() == Autoreset::SameStep => {
            columns.put_finals(batch.options(), finished)?
        }
        finished => columns.put_statistics(finished)?,
    }
    Ok(columns.dict)
}
