//! The keys of `info`, and one env's dict.

use engine::episode::{Deaths, Terms};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyString, PyType};
use sim::env::{Options, Report, Statistics};

use super::actions;

pub type Info<'py> = Bound<'py, PyDict>;
/// A key, and the key of its mask in a vector env's info.
pub type Keys<'a, 'py> = [&'a Bound<'py, PyString>; 2];

/// The option `info`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Statistics only at an episode's end.
    Brief,
    /// Every key, always.
    Full,
}

/// Some whole numbers of [`Statistics`], with their keys.
pub struct Fields<const N: usize> {
    names: fn() -> [&'static str; N],
    pub values: fn(&Statistics) -> [i64; N],
    /// How many of them a lone player's env has.
    of_one_ship: usize,
    keys: PyOnceLock<[[Py<PyString>; 2]; N]>,
}

pub static TOTALS: Fields<{ Statistics::TOTALS.len() }> = Fields {
    names: || Statistics::TOTALS,
    values: Statistics::totals,
    of_one_ship: Statistics::TOTALS_OF_ONE_SHIP,
    keys: PyOnceLock::new(),
};
pub static DEATHS: Fields<{ Deaths::CAUSES.len() }> = Fields {
    names: || Deaths::CAUSES.map(Deaths::name),
    values: |it| it.tally.deaths.0.map(i64::from),
    of_one_ship: Deaths::OF_ONE_SHIP,
    keys: PyOnceLock::new(),
};
pub static TERMS: Fields<{ Terms::COUNTED.len() }> = Fields {
    names: || Terms::COUNTED,
    values: |it| it.tally.step.counts(),
    of_one_ship: Terms::OF_ONE_SHIP,
    keys: PyOnceLock::new(),
};

impl<const N: usize> Fields<N> {
    pub fn keys<'a, 'py>(
        &'a self,
        py: Python<'py>,
        options: &Options,
    ) -> impl Iterator<Item = Keys<'a, 'py>> + use<'a, 'py, N>
    where
        'py: 'a,
    {
        let pair = |name| ["", "_"].map(|it| PyString::intern(py, &format!("{it}{name}")).unbind());
        let keys = self.keys.get_or_init(py, || (self.names)().map(pair));
        let count = if options.players > 1 { N } else { self.of_one_ship };
        keys[..count].iter().map(move |pair| pair.each_ref().map(|key| key.bind(py)))
    }

    fn put<'a, 'py>(
        &self,
        options: &Options,
        statistics: &Statistics,
        info: &'a Info<'py>,
    ) -> PyResult<&'a Info<'py>> {
        for ([key, _], value) in self.keys(info.py(), options).zip((self.values)(statistics)) {
            info.set_item(key, value)?;
        }
        Ok(info)
    }
}

/// One env's last info. Most steps change nothing in it, and copying a dict is quicker than filling one.
#[derive(Default)]
pub struct LastInfo(Option<(Report, Py<PyDict>)>);

impl LastInfo {
    /// One env's info. `statistics` are given at an episode's end, or in full detail. For
    /// Stable-Baselines3, `time_limit` says whether the time limit alone ended the episode.
    #[inline]
    pub fn next<'py>(
        &mut self,
        py: Python<'py>,
        options: &Options,
        detail: Detail,
        report: &Report,
        statistics: Option<&Statistics>,
        time_limit: Option<bool>,
    ) -> PyResult<Info<'py>> {
        let last = self.0.as_ref().map(|(last, _)| *last);
        let (known, dict) = self.0.get_or_insert_with(|| (*report, PyDict::new(py).unbind()));
        let dict = dict.bind(py);
        if last.is_none_or(|last| last.seed != report.seed) {
            static SEED: PyOnceLock<Py<PyType>> = PyOnceLock::new();
            let seed = SEED.import(py, "asteroids_rl._seed", "Seed")?.call1((report.seed,))?;
            dict.set_item(intern!(py, "seed"), seed)?;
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
        if let Some(input) = executed(options, detail, report) {
            info.set_item(
                intern!(py, "executed_action"),
                actions::to_action(py, options.action_set, input)?,
            )?;
        }
        if options.cost.is_some() {
            info.set_item(intern!(py, "cost"), report.cost)?;
        }
        if options.num_levels > 0 {
            info.set_item(intern!(py, "level"), options.levels().game_seed(report.seed))?;
        }
        if let Some(statistics) = statistics {
            TOTALS.put(options, statistics, &info)?;
            info.set_item(
                intern!(py, "deaths"),
                DEATHS.put(options, statistics, &PyDict::new(py))?,
            )?;
            if detail == Detail::Full {
                TERMS.put(options, statistics, &info)?;
                info.set_item(intern!(py, "thrust"), statistics.tally.step.thrust())?;
            }
        }
        if time_limit == Some(true) {
            info.set_item(intern!(py, "TimeLimit.truncated"), true)?;
        }
        Ok(info)
    }
}

/// The input for `executed_action`, if the info has that key.
#[inline]
pub fn executed(options: &Options, detail: Detail, report: &Report) -> Option<engine::game::Input> {
    let opening = (detail == Detail::Full).then(Default::default);
    report.executed.or(opening).filter(|_| options.is_sticky())
}

/// The info of an env that has just been reset.
pub fn first<'py>(
    py: Python<'py>,
    options: &Options,
    detail: Detail,
    report: &Report,
) -> PyResult<Info<'py>> {
    let statistics = (detail == Detail::Full).then(Statistics::default);
    LastInfo::default().next(py, options, detail, report, statistics.as_ref(), None)
}
