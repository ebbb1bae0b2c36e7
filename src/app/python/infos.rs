//! The keys of `info` as Python's strings, and one player's dict.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyString, PyType};
use pyo3::{IntoPyObjectExt, intern};
use sim::env::{Batch, Detail, Field, Options, Report, Statistics, Value};

use super::actions;

pub type Info<'py> = Bound<'py, PyDict>;

/// Whose conventions a dict follows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Library {
    Gymnasium,
    /// It has `TimeLimit.truncated`.
    StableBaselines,
    /// TorchRL reads it, and takes only float32 and no nested dict.
    PettingZoo,
}

pub struct Key {
    pub field: Field,
    pub name: Py<PyString>,
    /// That of its mask, in a vector env.
    pub mask: Py<PyString>,
    /// Its name where dicts are not nested.
    flat: Py<PyString>,
}

/// One env's keys.
pub struct Infos {
    /// [`Detail::Step`] or [`Detail::Full`].
    pub least: Detail,
    keys: Vec<Key>,
    /// How many keys each level of detail has.
    counts: [usize; 3],
    /// Each row's latest basic fields. Most steps change none, and copying a dict beats filling one.
    basics: Vec<Option<(Report, Py<PyDict>)>>,
}

impl Infos {
    pub fn new(py: Python<'_>, options: &Options, is_full: bool) -> Self {
        let fields =
            [Detail::Step, Detail::Episode, Detail::Full].map(|it| Field::all(options, it));
        let key = |&field: &Field| {
            let text = |start| PyString::intern(py, &format!("{start}{}", field.name())).unbind();
            let group = if matches!(field, Field::Deaths(_)) { "deaths_" } else { "" };
            Key { field, name: text(""), mask: text("_"), flat: text(group) }
        };
        Self {
            least: if is_full { Detail::Full } else { Detail::Step },
            keys: fields[Detail::Full as usize].iter().map(key).collect(),
            counts: fields.map(|fields| fields.len()),
            basics: Vec::new(),
        }
    }

    /// The keys at `detail`, or at the env's own if that is more.
    #[inline]
    pub fn keys(&self, detail: Detail) -> &[Key] {
        &self.keys[..self.counts[detail.max(self.least) as usize]]
    }

    /// No action has been executed at an episode's start, but some infos have every key.
    #[inline]
    pub fn has(&self, field: Field, detail: Detail, report: &Report) -> bool {
        field != Field::ExecutedAction
            || report.executed.is_some()
            || detail.max(self.least) > Detail::Step
    }

    /// One row's info, after the batch's last step or reset.
    #[inline]
    pub fn of_row<'py>(
        &mut self,
        py: Python<'py>,
        library: Library,
        batch: &Batch,
        row: usize,
        detail: Detail,
    ) -> PyResult<Info<'py>> {
        let (form, report) = ((library, batch.options()), &batch.reports()[row]);
        self.dict(py, form, (row, report), detail, || batch.statistics(row))
    }

    #[inline]
    pub fn dict<'py>(
        &mut self,
        py: Python<'py>,
        (library, options): (Library, &Options),
        (row, report): (usize, &Report),
        detail: Detail,
        statistics: impl FnOnce() -> Statistics,
    ) -> PyResult<Info<'py>> {
        let info = self.basics(py, (library, options), row, report)?.copy()?;
        let keys = &self.keys(detail)[Field::BASICS.len()..];
        if keys.is_empty() {
            return Ok(info);
        }
        let (statistics, mut deaths) = (statistics(), None);
        for key in keys.iter().filter(|key| self.has(key.field, detail, report)) {
            let value =
                object(py, (library, options), key.field.value(options, report, &statistics))?;
            if matches!(key.field, Field::Deaths(_)) && library != Library::PettingZoo {
                if deaths.is_none() {
                    info.set_item(intern!(py, Field::DEATHS), &*deaths.insert(PyDict::new(py)))?;
                }
                deaths.iter().try_for_each(|deaths| deaths.set_item(&key.name, &value))?;
            } else {
                info.set_item(&key.flat, value)?;
            }
        }
        Ok(info)
    }

    #[inline]
    fn basics<'py>(
        &mut self,
        py: Python<'py>,
        (library, options): (Library, &Options),
        row: usize,
        report: &Report,
    ) -> PyResult<&Info<'py>> {
        if row >= self.basics.len() {
            self.basics.resize_with(row + 1, || None);
        }
        let is_new = self.basics[row].is_none();
        let (last, dict) =
            self.basics[row].get_or_insert_with(|| (*report, PyDict::new(py).into()));
        let dict = dict.bind(py);
        for (field, key) in Field::BASICS.into_iter().zip(&self.keys) {
            let value = |report| field.value(options, report, &Statistics::default());
            if is_new || value(report) != value(last) {
                dict.set_item(&key.name, object(py, (library, options), value(report))?)?;
            }
        }
        if is_new && library == Library::StableBaselines {
            dict.set_item(time_limit_key(py), false)?;
        }
        *last = *report;
        Ok(dict)
    }
}

pub fn time_limit_key(py: Python<'_>) -> &Bound<'_, PyString> {
    intern!(py, "TimeLimit.truncated")
}

/// The detail of a step's info.
#[inline]
pub fn detail_of(report: &Report) -> Detail {
    if report.terminated | report.truncated { Detail::Episode } else { Detail::Step }
}

#[inline]
fn object<'py>(
    py: Python<'py>,
    (library, options): (Library, &Options),
    value: Value,
) -> PyResult<Bound<'py, PyAny>> {
    static SEEDS: [PyOnceLock<Py<PyType>>; 2] = [const { PyOnceLock::new() }; 2];
    match value {
        Value::Seed(seed) => {
            let kind = usize::from(library == Library::PettingZoo);
            SEEDS[kind]
                .import(py, "asteroids_rl._seed", ["Seed", "SplitSeed"][kind])?
                .call1((seed,))
        }
        Value::Count(count) => count.into_bound_py_any(py),
        Value::Float(float) => float.into_bound_py_any(py),
        Value::Action(input) => actions::to_action(py, options.action_set, input),
    }
}
