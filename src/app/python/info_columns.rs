//! The `info` of a vector env: an array for each key, and a mask of the envs that have it.

use engine::game::Input;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use sim::env::{Autoreset, Batch, Detail, Field, Finished, Options, Report, Statistics, Value};

use super::actions;
use super::arrays::{Array, Arrays, Fresh};
use super::infos::{Info, Infos, Key};
use super::pool::Recycled;

/// A row's index, and what its values are read from.
type Source<'a> = (usize, &'a Report, &'a Statistics);

pub struct InfoColumns<'a, 'pool, 'py> {
    pub infos: &'a Infos,
    pub batch: &'a Batch,
    /// Of the envs, and of any players.
    pub shape: &'a [usize],
    /// For arrays that are zero but at some rows.
    pub sparse: &'a mut Recycled<'pool, 'py>,
}

impl<'py> InfoColumns<'_, '_, 'py> {
    /// The info of the last step, which has written the values of [`Field::BASICS`] into `basics`.
    #[inline]
    pub fn of_step(
        mut self,
        arrays: &mut Recycled<'_, 'py>,
        basics: [Array<'py>; 3],
    ) -> PyResult<Info<'py>> {
        let (py, infos, finished) = (arrays.py, self.infos, self.batch.finished());
        let (info, keys) = (PyDict::new(py), infos.keys(Detail::Step));
        for (key, values) in keys.iter().zip(basics) {
            let mut mask = arrays.output::<bool>(self.shape)?;
            mask.slice().fill(1u8);
            info.set_item(&key.name, values)?;
            info.set_item(&key.mask, mask.finish())?;
        }
        self.put_present(&info, &keys[Field::BASICS.len()..], |_| true)?;
        if finished.is_empty() {
            return Ok(info);
        }
        let ended = finished.iter().map(|it| (it.index, &it.report, &it.statistics));
        if self.batch.autoreset() != Autoreset::SameStep {
            self.put(&info, &infos.keys(Detail::Episode)[keys.len()..], ended)?;
            return Ok(info);
        }
        let observations = numpy::get_array_module(py)?
            .call_method1(intern!(py, "empty"), (self.shape, intern!(py, "O")))?;
        let (flat, last) = (observations.call_method0(intern!(py, "ravel"))?, PyDict::new(py));
        for episode in finished {
            flat.set_item(episode.index, last_observation(py, self.batch.options(), episode)?)?;
        }
        self.put(&last, infos.keys(Detail::Episode), ended.clone())?;
        let names = [intern!(py, "final_obs"), intern!(py, "_final_obs")];
        self.put_masked(&info, names, &observations, ended.clone())?;
        self.put_masked(
            &info,
            [intern!(py, "final_info"), intern!(py, "_final_info")],
            &last,
            ended,
        )?;
        Ok(info)
    }

    /// The info of the last reset, of the rows for which `is_included` is true.
    pub fn of_reset(mut self, is_included: impl Fn(usize) -> bool) -> PyResult<Info<'py>> {
        let info = PyDict::new(self.sparse.py);
        self.put_present(&info, self.infos.keys(Detail::Step), is_included).map(|()| info)
    }

    /// Puts the values of the episodes that are now in play.
    #[inline]
    fn put_present(
        &mut self,
        info: &Info<'py>,
        keys: &[Key],
        is_included: impl Fn(usize) -> bool,
    ) -> PyResult<()> {
        let (batch, blank) = (self.batch, Statistics::default());
        let count = if self.infos.least == Detail::Full { batch.reports().len() } else { 0 };
        let statistics: Vec<_> = (0..count).map(|row| batch.statistics(row)).collect();
        let rows = batch.reports().iter().enumerate().filter(|&(row, _)| is_included(row));
        self.put(info, keys, rows.map(|(row, it)| (row, it, statistics.get(row).unwrap_or(&blank))))
    }

    #[inline]
    fn put<'r>(
        &mut self,
        info: &Info<'py>,
        keys: &[Key],
        rows: impl Iterator<Item = Source<'r>> + Clone,
    ) -> PyResult<()> {
        let (py, infos, mut deaths) = (info.py(), self.infos, None);
        for key in keys {
            let names = [key.name.bind(py), key.mask.bind(py)];
            if key.field == Field::ExecutedAction {
                let rows = rows.clone().filter(|(_, it, _)| infos.has(key.field, Detail::Step, it));
                if rows.clone().next().is_some() {
                    let values = self.column(key.field, rows.clone())?;
                    self.put_masked(info, names, &values, rows)?;
                }
                continue;
            }
            let is_death = matches!(key.field, Field::Deaths(_));
            if is_death && deaths.is_none() {
                let names = [intern!(py, Field::DEATHS), intern!(py, "_deaths")];
                self.put_masked(info, names, deaths.insert(PyDict::new(py)), rows.clone())?;
            }
            let values = self.column(key.field, rows.clone())?;
            let dict = deaths.as_ref().filter(|_| is_death).unwrap_or(info);
            self.put_masked(dict, names, &values, rows.clone())?;
        }
        Ok(())
    }

    fn column<'r>(
        &mut self,
        field: Field,
        rows: impl Iterator<Item = Source<'r>>,
    ) -> PyResult<Array<'py>> {
        let options = self.batch.options();
        let mut output = match field.value(options, &Report::default(), &Statistics::default()) {
            Value::Seed(_) => self.sparse.zeros::<u64>(self.shape)?,
            Value::Count(_) => self.sparse.zeros::<i64>(self.shape)?,
            Value::Float(_) => self.sparse.zeros::<f64>(self.shape)?,
            Value::Action(_) => {
                let mut inputs = vec![Input::empty(); self.batch.reports().len()];
                rows.for_each(|(row, it, _)| inputs[row] = it.executed.unwrap_or_default());
                let (py, set) = (self.sparse.py, options.action_set);
                return actions::to_array_in(py, set, self.shape, inputs.into_iter());
            }
        };
        let places = output.slice::<u64>();
        for (row, report, statistics) in rows {
            places[row] = match field.value(options, report, statistics) {
                Value::Seed(seed) => seed,
                Value::Count(count) => count as u64,
                Value::Float(float) => float.to_bits(),
                Value::Action(_) => 0,
            };
        }
        Ok(output.finish())
    }

    fn put_masked<'r>(
        &mut self,
        info: &Info<'py>,
        [key, mask_key]: [&Bound<'py, PyString>; 2],
        values: &Bound<'py, PyAny>,
        rows: impl Iterator<Item = Source<'r>>,
    ) -> PyResult<()> {
        let mut mask = self.sparse.zeros::<bool>(self.shape)?;
        let places = mask.slice::<u8>();
        rows.for_each(|(row, ..)| places[row] = 1);
        info.set_item(key, values)?;
        info.set_item(mask_key, mask.finish())
    }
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
