//! A tournament's games, on a worker of a Ray cluster.

use std::ffi::OsString;
use std::sync::atomic::AtomicBool;

use arena::tournament::{Hosts, Tournament};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::errors::OrRaise;

#[pyclass(name = "Tournament", module = "asteroids_rl._native", frozen)]
pub struct PyTournament {
    tournament: Tournament,
    hosts: Hosts,
}

#[pymethods]
impl PyTournament {
    /// `setup` is the tournament as JSON, and `host_command` starts a Python agent's process.
    #[new]
    fn new(setup: &str, host_command: Vec<OsString>) -> PyResult<Self> {
        let tournament: Tournament =
            serde_json::from_str(setup).map_err(|it| PyValueError::new_err(it.to_string()))?;
        Ok(Self { hosts: Hosts::new(host_command, tournament.timeouts), tournament })
    }

    /// A game's replay file, and its outcome as JSON.
    fn play<'py>(&self, py: Python<'py>, index: u64) -> PyResult<(Bound<'py, PyBytes>, String)> {
        if index >= self.tournament.games() {
            return Err(PyValueError::new_err("no such game"));
        }
        let played =
            py.detach(|| self.tournament.play(index, &self.hosts, &AtomicBool::new(false)));
        let (replay, outcome) = played.or_raise()?.expect("nothing stops it");
        Ok((
            PyBytes::new(py, &replay.to_bytes().or_raise()?),
            serde_json::json!(outcome).to_string(),
        ))
    }
}
