//! The `asteroids` command, as the Python script runs it.

use std::ffi::OsString;

use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use serde_json::Value;

use super::convert;
use crate::cli::{self, Failure};

#[pyfunction]
pub fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    let call = |name: &str, keywords: Value| {
        let result = || -> PyResult<Value> {
            let run = convert::from_package(py, "_commands", "run")?;
            Ok(pythonize::depythonize(&run.call1((name, convert::plain(py, &keywords)?))?)?)
        };
        result().map_err(|error| match error.is_instance_of::<PyKeyboardInterrupt>(py) {
            true => Failure::interrupted(),
            false => Failure::new(error.value(py)),
        })
    };
    cli::run(arguments, Some(&call))
}

/// The vector instructions in use: "avx512", "avx2", "sse4.2" or "baseline".
#[pyfunction]
pub fn simd_level() -> PyResult<&'static str> {
    crate::simd::requested().map_err(PyValueError::new_err)?;
    Ok(crate::simd::name())
}
