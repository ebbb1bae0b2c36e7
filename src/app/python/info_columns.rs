//! The `info` of a vector env.

use engine::game::Input;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sim::env::{Autoreset, Batch, Finished, Options, Report, Statistics};

use super::actions;
use super::arrays::{Array, Arrays, Fresh, Scalar};
use super::infos::{DEATHS, Detail, Fields, Info, Keys, TERMS, TOTALS, executed};
use super::pool::Recycled;

/// A vector env's info: an array for each key, and a mask of the envs that have it.
struct Columns<'a, 'pool, 'py> {
    dict: Bound<'py, PyDict>,
    /// Of the envs, and of any players.
    shape: &'a [usize],
    arrays: &'a mut Recycled<'pool, 'py>,
}

impl<'a, 'pool, 'py> Columns<'a, 'pool, 'py> {
    fn new(arrays: &'a mut Recycled<'pool, 'py>, shape: &'a [usize]) -> Self {
        Self { dict: PyDict::new(arrays.py), shape, arrays }
    }

    #[inline]
    fn put(
        &self,
        [key, mask_key]: Keys<'_, 'py>,
        values: &Bound<'py, PyAny>,
        mask: Array<'py>,
    ) -> PyResult<()> {
        self.dict.set_item(key, values)?;
        self.dict.set_item(mask_key, mask)
    }

    /// Puts some rows' reports, leaving out their seeds, scores and lives if those are in already.
    #[inline]
    fn put_reports<'r>(
        &mut self,
        options: &Options,
        detail: Detail,
        reports: impl Iterator<Item = (usize, &'r Report)> + Clone,
        are_basics_in: bool,
    ) -> PyResult<()> {
        let py = self.dict.py();
        if !are_basics_in {
            let [seed, score, lives] = basic_keys(py);
            self.put_column(seed, reports.clone(), |it| it.seed)?;
            self.put_column(score, reports.clone(), |it| it.score as i64)?;
            self.put_column(lives, reports.clone(), |it| i64::from(it.lives))?;
        }
        if options.cost.is_some() {
            let keys = [intern!(py, "cost"), intern!(py, "_cost")];
            self.put_column(keys, reports.clone(), |it| it.cost)?;
        }
        if options.num_levels > 0 {
            let keys = [intern!(py, "level"), intern!(py, "_level")];
            self.put_column(keys, reports.clone(), |it| {
                options.levels().game_seed(it.seed) as i64
            })?;
        }

        let inputs = reports.filter_map(|(row, it)| Some((row, executed(options, detail, it)?)));
        if options.is_sticky() && inputs.clone().next().is_some() {
            let mut all = vec![Input::empty(); self.shape.iter().product()];
            inputs.clone().for_each(|(row, input)| all[row] = input);
            let values = actions::to_array_in(py, options.action_set, self.shape, all.into_iter())?;
            let mask = self.sparse(inputs.map(|(row, _)| (row, true)))?;
            let keys = [intern!(py, "executed_action"), intern!(py, "_executed_action")];
            self.put(keys, &values, mask)?;
        }
        Ok(())
    }

    #[inline]
    fn put_column<'r, T: Scalar>(
        &mut self,
        keys: Keys<'_, 'py>,
        reports: impl Iterator<Item = (usize, &'r Report)> + Clone,
        value: impl Fn(&Report) -> T,
    ) -> PyResult<()> {
        let values = self.sparse(reports.clone().map(|(row, it)| (row, value(it))))?;
        let mask = self.sparse(reports.map(|(row, _)| (row, true)))?;
        self.put(keys, &values, mask)
    }

    /// An array that is zero but at the given envs.
    fn sparse<T: Scalar>(
        &mut self,
        cells: impl Iterator<Item = (usize, T)>,
    ) -> PyResult<Array<'py>> {
        let mut output = self.arrays.zeros::<T>(self.shape)?;
        let places = output.slice::<T::Stored>();
        cells.for_each(|(index, value)| places[index] = value.stored());
        Ok(output.finish())
    }

    fn put_at(
        &mut self,
        keys: Keys<'_, 'py>,
        values: &Bound<'py, PyAny>,
        rows: &[Row],
    ) -> PyResult<()> {
        let mask = self.sparse(rows.iter().map(|&(index, _)| (index, true)))?;
        self.put(keys, values, mask)
    }

    fn put_fields<const N: usize>(
        &mut self,
        fields: &Fields<N>,
        options: &Options,
        rows: &[Row],
    ) -> PyResult<()> {
        for (field, keys) in fields.keys(self.dict.py(), options).enumerate() {
            let values =
                self.sparse(rows.iter().map(|(index, it)| (*index, (fields.values)(it)[field])))?;
            self.put_at(keys, &values, rows)?;
        }
        Ok(())
    }

    fn put_statistics(&mut self, options: &Options, detail: Detail, rows: &[Row]) -> PyResult<()> {
        let py = self.dict.py();
        self.put_fields(&TOTALS, options, rows)?;
        let mut deaths = Columns::new(self.arrays, self.shape);
        deaths.put_fields(&DEATHS, options, rows)?;
        let deaths = deaths.dict;
        self.put_at([intern!(py, "deaths"), intern!(py, "_deaths")], &deaths, rows)?;
        if detail == Detail::Brief {
            return Ok(());
        }
        self.put_fields(&TERMS, options, rows)?;
        let thrust =
            self.sparse(rows.iter().map(|(index, it)| (*index, it.tally.step.thrust())))?;
        self.put_at([intern!(py, "thrust"), intern!(py, "_thrust")], &thrust, rows)
    }

    fn put_finals(
        &mut self,
        options: &Options,
        detail: Detail,
        finished: &[Finished],
    ) -> PyResult<()> {
        let py = self.dict.py();
        let observations = numpy::get_array_module(py)?
            .call_method1(intern!(py, "empty"), (self.shape, intern!(py, "O")))?;
        let flat = observations.call_method0(intern!(py, "ravel"))?;
        for episode in finished {
            flat.set_item(episode.index, last_observation(py, options, episode)?)?;
        }
        let mut last = Columns::new(self.arrays, self.shape);
        let rows = rows_of(finished);
        last.put_reports(options, detail, finished.iter().map(|it| (it.index, &it.report)), false)?;
        last.put_statistics(options, detail, &rows)?;
        let last = last.dict;
        self.put_at([intern!(py, "final_obs"), intern!(py, "_final_obs")], &observations, &rows)?;
        self.put_at([intern!(py, "final_info"), intern!(py, "_final_info")], &last, &rows)
    }
}

#[inline]
fn basic_keys(py: Python<'_>) -> [Keys<'_, '_>; 3] {
    [
        [intern!(py, "seed"), intern!(py, "_seed")],
        [intern!(py, "score"), intern!(py, "_score")],
        [intern!(py, "lives"), intern!(py, "_lives")],
    ]
}

/// An env's index, and its statistics.
type Row = (usize, Statistics);

fn rows_of(finished: &[Finished]) -> Vec<Row> {
    finished.iter().map(|episode| (episode.index, episode.statistics)).collect()
}

fn rows_at(batch: &Batch, rows: impl Iterator<Item = usize>) -> Vec<Row> {
    rows.map(|row| (row, batch.statistics(row))).collect()
}

pub fn last_observation<'py>(
    py: Python<'py>,
    options: &Options,
    episode: &Finished,
) -> PyResult<Array<'py>> {
    let mut observation = Fresh(py).observations(options, None)?;
    observation.slice().copy_from_slice(&episode.observation);
    Ok(observation.finish())
}

/// The info of a batch's last step, which has written its seeds, scores and lives into `basics`.
#[inline]
pub fn of_step<'py>(
    arrays: &mut Recycled<'_, 'py>,
    sparse: &mut Recycled<'_, 'py>,
    batch: &Batch,
    shape: &[usize],
    detail: Detail,
    basics: [Array<'py>; 3],
) -> PyResult<Info<'py>> {
    let (options, finished) = (batch.options(), batch.finished());
    let mut columns = Columns::new(sparse, shape);
    for (keys, values) in basic_keys(arrays.py).into_iter().zip(basics) {
        let mut mask = arrays.output::<bool>(shape)?;
        mask.slice().fill(1u8);
        columns.put(keys, &values, mask.finish())?;
    }
    columns.put_reports(options, detail, batch.reports().iter().enumerate(), true)?;
    let is_same_step = batch.autoreset() == Autoreset::SameStep;
    if detail == Detail::Full {
        columns.put_statistics(options, detail, &rows_at(batch, 0..batch.reports().len()))?;
    } else if !finished.is_empty() && !is_same_step {
        columns.put_statistics(options, detail, &rows_of(finished))?;
    }
    if !finished.is_empty() && is_same_step {
        columns.put_finals(options, detail, finished)?;
    }
    Ok(columns.dict)
}

/// The info of a batch's last reset, of the rows for which `is_included` is true.
pub fn of_reset<'py>(
    sparse: &mut Recycled<'_, 'py>,
    batch: &Batch,
    shape: &[usize],
    detail: Detail,
    is_included: impl Fn(usize) -> bool + Copy,
) -> PyResult<Info<'py>> {
    let (options, mut columns) = (batch.options(), Columns::new(sparse, shape));
    let reports = batch.reports().iter().enumerate().filter(move |&(row, _)| is_included(row));
    columns.put_reports(options, detail, reports.clone(), false)?;
    if detail == Detail::Full {
        columns.put_statistics(options, detail, &rows_at(batch, reports.map(|(row, _)| row)))?;
    }
    Ok(columns.dict)
}
