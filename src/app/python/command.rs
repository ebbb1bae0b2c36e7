//! The `asteroids` command, as the Python script runs it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use pyo3::exceptions::{PyBrokenPipeError, PyKeyboardInterrupt, PySystemExit, PyValueError};
use pyo3::prelude::*;
use serde_json::Value;
use sim::files;
use sim::replay::{Replay, Verdict};

use super::errors::os_error;
use super::{bot_host, convert};
use crate::cli::{self, Failure};

#[pyfunction]
pub fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> PyResult<u8> {
    let call = |name: &str, keywords: Value| {
        let result = || -> PyResult<Value> {
            let run = convert::from_package(py, "_commands", "run")?;
            Ok(pythonize::depythonize(&run.call1((name, keywords.to_string()))?)?)
        };
        result().map_err(|error| failure(py, &error))
    };
    bot_host::enable(py)?;
    let status = cli::run(arguments, Some(&call));
    // The status says so already, if an interrupt is still waiting to be raised.
    drop(py.check_signals());
    Ok(status)
}

fn failure(py: Python<'_>, error: &PyErr) -> Failure {
    let status = error.value(py).getattr("code").and_then(|code| code.extract::<u8>());
    match status {
        Ok(status @ 129..) if error.is_instance_of::<PySystemExit>(py) => {
            Failure::signalled(status - 128)
        }
        _ if error.is_instance_of::<PyKeyboardInterrupt>(py) => {
            Failure::signalled(crate::signals::SIGINT)
        }
        _ if error.is_instance_of::<PyBrokenPipeError>(py) => {
            std::io::Error::from(std::io::ErrorKind::BrokenPipe).into()
        }
        _ => Failure::new(error.value(py)),
    }
}

/// The vector instructions in use: "avx512", "avx2", "sse4.2" or "baseline".
#[pyfunction]
pub fn simd_level() -> PyResult<&'static str> {
    engine::simd::requested().map_err(PyValueError::new_err)?;
    Ok(engine::simd::name())
}

/// A new folder in `runs`, named after `stem`.
#[pyfunction]
pub fn create_run_folder(stem: &str) -> PyResult<PathBuf> {
    files::create_run_folder(stem).map_err(|error| os_error(Path::new(files::RUNS), &error))
}

/// Writes a file, whole or not at all. It replaces only a file of the same kind.
#[pyfunction]
pub fn write_file(path: PathBuf, data: &[u8]) -> PyResult<()> {
    let path = files::expand_home(path);
    files::write_atomically(&path, |file| file.write_all(data))
        .map_err(|error| os_error(&path, &error))
}

/// Whether there is a folder at `path`, which may lead into a zip.
#[pyfunction]
pub fn is_folder(path: PathBuf) -> bool {
    files::is_folder(&path)
}

/// Moves a folder, which may go into a zip.
#[pyfunction]
pub fn move_folder(source: PathBuf, target: PathBuf) -> PyResult<()> {
    files::move_folder(&source, &target).map_err(|error| os_error(&target, &error))
}

/// What `asteroids verify` says of a file with these bytes.
#[pyfunction]
pub fn verdict<'py>(py: Python<'py>, data: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    convert::plain(py, &py.detach(|| Verdict::of(Replay::read(data))))
}

/// What `asteroids verify` says of the file at `path`.
#[pyfunction]
pub fn verdict_of_file(py: Python<'_>, path: PathBuf) -> PyResult<Bound<'_, PyAny>> {
    convert::plain(py, &py.detach(|| Verdict::of(Replay::load(path))))
}
