//! The `info` of a vector env.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::actions;
use super::arrays::{Array, Arrays, Fresh, Scalar};
use super::infos::{DEATHS, Detail, Fields, Info, Keys, TERMS, TOTALS, executed};
use super::pool::Recycled;
use crate::env::{Autoreset, Batch, Finished, Options, Report, Statistics};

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

    /// Envs for which `is_included` is false have nothing in this info.
    #[inline]
    fn put_reports(
        &mut self,
        options: &Options,
        detail: Detail,
        reports: &[Report],
        filled: Option<Filled<'py>>,
        is_included: impl Fn(usize) -> bool + Copy,
    ) -> PyResult<()> {
        let py = self.dict.py();
        let rows = || {
            reports
                .iter()
                .enumerate()
                .map(move |(index, report)| is_included(index).then_some(report))
        };
        let columns = match filled {
            Some(columns) => columns,
            None => [
                self.column(rows().map(|row| row.map(|it| it.seed)))?,
                self.column(rows().map(|row| row.map(|it| it.score as i64)))?,
                self.column(rows().map(|row| row.map(|it| i64::from(it.lives))))?,
            ],
        };
        let keys = [
            [intern!(py, "seed"), intern!(py, "_seed")],
            [intern!(py, "score"), intern!(py, "_score")],
            [intern!(py, "lives"), intern!(py, "_lives")],
        ];
        for (keys, values) in keys.into_iter().zip(columns) {
            let mask = self.arrays.collect(self.shape, (0..reports.len()).map(is_included))?;
            self.put(keys, &values, mask)?;
        }
        if options.cost.is_some() {
            let costs = rows().map(|row| row.map(|it| it.cost));
            self.put_column([intern!(py, "cost"), intern!(py, "_cost")], costs)?;
        }
        if options.num_levels > 0 {
            let levels = rows().map(|row| row.map(|it| options.levels().game_seed(it.seed) as i64));
            self.put_column([intern!(py, "level"), intern!(py, "_level")], levels)?;
        }

        let inputs = || rows().map(|row| executed(options, detail, row?));
        if options.is_sticky() && inputs().any(|input| input.is_some()) {
            let inputs_or_none = inputs().map(Option::unwrap_or_default);
            let values = actions::to_array_in(py, options.action_set, self.shape, inputs_or_none)?;
            let mask = self.arrays.collect(self.shape, inputs().map(|it| it.is_some()))?;
            self.put(
                [intern!(py, "executed_action"), intern!(py, "_executed_action")],
                &values,
                mask,
            )?;
        }
        Ok(())
    }

    #[inline]
    fn column<T: Scalar + Default>(
        &mut self,
        cells: impl Iterator<Item = Option<T>>,
    ) -> PyResult<Array<'py>> {
        self.arrays.collect(self.shape, cells.map(Option::unwrap_or_default))
    }

    #[inline]
    fn put_column<T: Scalar + Default>(
        &mut self,
        keys: Keys<'_, 'py>,
        cells: impl Iterator<Item = Option<T>> + Clone,
    ) -> PyResult<()> {
        let values = self.column(cells.clone())?;
        let mask = self.arrays.collect(self.shape, cells.map(|cell| cell.is_some()))?;
        self.put(keys, &values, mask)
    }

    /// An array that is zero but at the given envs.
    fn sparse<T: Scalar>(
        &mut self,
        cells: impl Iterator<Item = (usize, T)>,
    ) -> PyResult<Array<'py>> {
        let mut output = self.arrays.output::<T>(self.shape)?;
        output.slice::<u8>().fill(0);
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
        let mut reports = vec![Report::default(); self.shape.iter().product()];
        for episode in finished {
            flat.set_item(episode.index, last_observation(py, options, episode)?)?;
            reports[episode.index] = episode.report;
        }
        let mut last = Columns::new(self.arrays, self.shape);
        let rows = rows_of(finished);
        last.put_reports(options, detail, &reports, None, |index| {
            reports[index].executed.is_some()
        })?;
        last.put_statistics(options, detail, &rows)?;
        let last = last.dict;
        self.put_at([intern!(py, "final_obs"), intern!(py, "_final_obs")], &observations, &rows)?;
        self.put_at([intern!(py, "final_info"), intern!(py, "_final_info")], &last, &rows)
    }
}

/// The seeds, scores and lives, where the step itself has written them.
type Filled<'py> = [Array<'py>; 3];

/// An env's index, and its statistics.
type Row = (usize, Statistics);

fn rows_of(finished: &[Finished]) -> Vec<Row> {
    finished.iter().map(|episode| (episode.index, episode.statistics)).collect()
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

/// The info of a batch's last step, or of its last reset of the envs for which `is_included` is true.
#[inline]
pub fn many<'py>(
    arrays: &mut Recycled<'_, 'py>,
    batch: &Batch,
    shape: &[usize],
    detail: Detail,
    filled: Option<Filled<'py>>,
    is_included: impl Fn(usize) -> bool + Copy,
) -> PyResult<Info<'py>> {
    let (options, finished) = (batch.options(), batch.finished());
    let mut columns = Columns::new(arrays, shape);
    columns.put_reports(options, detail, batch.reports(), filled, is_included)?;
    let is_same_step = batch.autoreset() == Autoreset::SameStep;
    if detail == Detail::Full {
        let included = (0..batch.reports().len()).filter(|&index| is_included(index));
        let rows: Vec<_> = included.map(|index| (index, batch.statistics(index))).collect();
        columns.put_statistics(options, detail, &rows)?;
    } else if !finished.is_empty() && !is_same_step {
        columns.put_statistics(options, detail, &rows_of(finished))?;
    }
    if !finished.is_empty() && is_same_step {
        columns.put_finals(options, detail, finished)?;
    }
    Ok(columns.dict)
}
