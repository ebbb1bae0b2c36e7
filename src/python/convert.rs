//! Python's values as Rust's.

use std::ops::RangeInclusive;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};
use toml::{Table, Value};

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

pub fn picture_size(value: &Bound<'_, PyAny>) -> PyResult<u32> {
    let (low, high) = crate::render::SIZES.into_inner();
    whole("size", value, low.into()..=high.into()).map(|size| size as u32)
}

/// Keywords as a rule file would have them. `None` is `"none"`.
pub fn table(keywords: Option<&Bound<'_, PyDict>>) -> PyResult<Table> {
    keywords.map_or(Ok(Table::new()), |keywords| nested_table(keywords, 0))
}

fn nested_table(dict: &Bound<'_, PyDict>, depth: usize) -> PyResult<Table> {
    let entries = dict.iter().map(|(key, item)| {
        let key: String = key.extract()?;
        value(&key, &item, depth + 1).map(|item| (key, item))
    });
    entries.collect()
}

fn value(key: &str, item: &Bound<'_, PyAny>, depth: usize) -> PyResult<Value> {
    let unusable = || PyTypeError::new_err(format!("{key} cannot be of type {}", item.get_type()));
    if depth > MAX_DEPTH {
        Err(unusable())
    } else if item.is_none() {
        Ok("none".into())
    } else if let Ok(dict) = item.cast::<PyDict>() {
        nested_table(dict, depth).map(Value::Table)
    } else if item.is_instance_of::<PyList>() || item.is_instance_of::<PyTuple>() {
        item.try_iter()?
            .map(|inner| value(key, &inner?, depth + 1))
            .collect::<PyResult<_>>()
            .map(Value::Array)
    } else {
        (item.extract().map(Value::Boolean).ok())
            .or_else(|| item.extract().map(Value::Integer).ok())
            .or_else(|| item.extract().map(Value::String).ok())
            .or_else(|| item.extract().map(Value::Float).ok())
            .ok_or_else(unusable)
    }
}

/// Plain data as Python's dicts and lists.
pub fn plain<'py>(py: Python<'py>, data: &impl serde::Serialize) -> PyResult<Bound<'py, PyAny>> {
    Ok(pythonize::pythonize(py, data)?)
}

/// Something that the Python package defines.
pub fn from_package<'py>(py: Python<'py>, module: &str, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import(format!("asteroids_rl.{module}"))?.getattr(name)
}
