//! `Replay.export`.

use std::path::Path;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::convert;
use super::errors::{Signals, os_error};
use crate::export::{ExportError, Progress, Settings};

pub fn settings(keywords: Option<&Bound<'_, PyDict>>) -> PyResult<Settings> {
    let mut table = convert::table(keywords.map(|it| it.as_mapping()))?;
    table.retain(|_, value| value.as_str() != Some("none"));
    table
        .try_into()
        .map_err(|error| PyValueError::new_err(error.to_string().trim().replace('\n', " ")))
}

/// Runs an export with the GIL released, until Ctrl-C.
pub fn run<T: Send>(
    py: Python<'_>,
    path: &Path,
    export: impl FnOnce(Progress) -> Result<T, ExportError> + Send,
) -> PyResult<T> {
    let mut signals = Signals::default();
    let result = py.detach(|| export(&mut |_, _| signals.are_quiet()));
    signals.into_result()?;
    result.map_err(|error| match error {
        ExportError::Io(error) => os_error(path, &error),
        ExportError::Env(error) => error.into(),
        ExportError::Invalid(message) => PyValueError::new_err(message),
        error => PyRuntimeError::new_err(error.to_string()),
    })
}
