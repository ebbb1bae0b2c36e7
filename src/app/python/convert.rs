//! Python's values as Rust's.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use engine::text;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PySequence};
use serde_json::{Map, Value};
use sim::env::Options;
use sim::files;

/// Rules and options nest no deeper than a list of tables.
const MAX_DEPTH: usize = 4;

/// Any integer, numpy's too, within `range`.
pub fn whole(name: &str, value: &Bound<'_, PyAny>, range: RangeInclusive<u64>) -> PyResult<u64> {
    if let Some(number) = value.extract().ok().filter(|number| range.contains(number)) {
        return Ok(number);
    }
    let (low, high) = range.into_inner();
    let message =
        format!("{name} must be a whole number from {low} to {high}, not {}", value.repr()?);
    Err(if value.hasattr("__index__")? {
        PyValueError::new_err(message)
    } else {
        PyTypeError::new_err(message)
    })
}

pub fn seed(value: &Bound<'_, PyAny>) -> PyResult<u64> {
    whole("seed", value, 0..=u64::MAX)
}

pub fn seconds(name: &str, value: Option<f64>) -> PyResult<Option<std::time::Duration>> {
    let duration = |seconds| {
        let duration =
            std::time::Duration::try_from_secs_f64(seconds).ok().filter(|it| !it.is_zero());
        duration
            .ok_or_else(|| PyValueError::new_err(format!("{name} must be above 0, not {seconds}")))
    };
    value.map(duration).transpose()
}

pub fn picture_size(value: &Bound<'_, PyAny>) -> PyResult<u32> {
    let (low, high) = sim::render::SIZES.into_inner();
    whole("size", value, low.into()..=high.into()).map(|size| size as u32)
}

pub fn path(value: &Bound<'_, PyAny>) -> PyResult<PathBuf> {
    value.extract().map(files::expand_home)
}

/// Env options from keywords, of which those that are None count as not given. `others` are the
/// caller's own keywords, to suggest for a misspelt one.
pub fn options<'a>(
    keywords: Option<&Bound<'_, PyDict>>,
    others: impl IntoIterator<Item = &'a str>,
) -> PyResult<Map<String, Value>> {
    let mut options = keywords.map_or(Ok(Map::new()), |it| object(it.as_mapping(), 0))?;
    if let Some(key) = options.keys().find(|key| Options::keys().all(|known| known != *key)) {
        let known = Options::keys().map(|key| -> &'a str { key }).chain(others);
        return Err(PyTypeError::new_err(text::unknown("option", key, known)));
    }
    if options.get("max_episode_ticks").is_some_and(Value::is_null) {
        let message = "max_episode_ticks cannot be None: a replay holds at most 21,600,000";
        return Err(PyValueError::new_err(message));
    }
    options.retain(|_, value| !value.is_null());
    Ok(options)
}

/// Keywords as a rule file would have them. `None` is `"none"`.
pub fn table(keywords: Option<&Bound<'_, PyMapping>>) -> PyResult<toml::Table> {
    fn spell_none(value: &mut Value) {
        match value {
            Value::Null => *value = "none".into(),
            Value::Array(items) => items.iter_mut().for_each(spell_none),
            Value::Object(entries) => entries.values_mut().for_each(spell_none),
            _ => {}
        }
    }
    let mut value = Value::Object(keywords.map_or(Ok(Map::new()), |it| object(it, 0))?);
    spell_none(&mut value);
    toml::Table::try_from(value).map_err(|error| PyValueError::new_err(error.to_string()))
}

fn object(mapping: &Bound<'_, PyMapping>, depth: usize) -> PyResult<Map<String, Value>> {
    let entries = mapping.items()?.into_iter().map(|entry| {
        let (key, item): (String, Bound<'_, PyAny>) = entry.extract()?;
        value(&key, &item, depth + 1).map(|item| (key, item))
    });
    entries.collect()
}

fn value(key: &str, item: &Bound<'_, PyAny>, depth: usize) -> PyResult<Value> {
    let unusable = || PyTypeError::new_err(format!("{key} cannot be of type {}", item.get_type()));
    // JSON has no NaN or infinity, and its null would pass for None.
    let number = |it: f64| if it.is_finite() { it.into() } else { it.to_string().into() };
    if depth > MAX_DEPTH {
        Err(unusable())
    } else if item.is_none() {
        Ok(Value::Null)
    } else if let Ok(text) = item.extract() {
        Ok(Value::String(text))
    } else if let Ok(mapping) = item.cast::<PyMapping>() {
        object(mapping, depth).map(Value::Object)
    } else if item.cast::<PySequence>().is_ok() {
        item.try_iter()?.map(|inner| value(key, &inner?, depth + 1)).collect()
    } else {
        (item.extract().map(Value::Bool).ok())
            .or_else(|| item.extract::<i64>().map(Value::from).ok())
            .or_else(|| item.extract().map(number).ok())
            .ok_or_else(unusable)
    }
}

/// Ray, torchrun and joblib tell each of their workers its share of the cores by `OMP_NUM_THREADS`.
pub fn default_threads() -> usize {
    let share = std::env::var("OMP_NUM_THREADS").ok().and_then(|it| it.parse().ok());
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    cores.min(share.unwrap_or(cores)).clamp(1, sim::env::MAX_THREADS)
}

/// Plain data as Python's dicts and lists.
pub fn plain<'py>(py: Python<'py>, data: &impl serde::Serialize) -> PyResult<Bound<'py, PyAny>> {
    Ok(pythonize::pythonize(py, data)?)
}

/// Something that the Python package defines.
pub fn from_package<'py>(py: Python<'py>, module: &str, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import(format!("asteroids_rl.{module}"))?.getattr(name)
}

/// A player's number in a game of `players`; with none, the first.
pub fn player(value: Option<&Bound<'_, PyAny>>, players: usize) -> PyResult<usize> {
    value.map_or(Ok(0), |it| whole("player", it, 0..=players as u64 - 1).map(|it| it as usize))
}
