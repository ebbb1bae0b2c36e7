//! Rust's errors as Python's usual exceptions.

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use engine::rule_files::{InvalidChange, RulesError};
use pyo3::exceptions::{PyMemoryError, PyOSError, PyValueError};
use pyo3::prelude::*;
use sim::agents::{AgentError, PlayError, PolicyError};
use sim::env::EnvError;
use sim::replay;

use super::convert::from_package;

pyo3::create_exception!(
    asteroids_rl,
    ReplayError,
    PyValueError,
    "A replay cannot be read, made or verified."
);
pyo3::import_exception!(gymnasium.error, ResetNeeded);

/// `FileNotFoundError` and its kin, with the file's name.
pub fn os_error(path: &Path, error: &io::Error) -> PyErr {
    let text = error.to_string();
    match error.raw_os_error().filter(|_| cfg!(unix)) {
        Some(code) => {
            let cause = text.trim_end_matches(&format!(" (os error {code})")).to_owned();
            PyOSError::new_err((code, cause, path.as_os_str().to_owned()))
        }
        None => io::Error::new(error.kind(), format!("{}: {text}", path.display())).into(),
    }
}

pub fn replay_error_at(path: &Path, error: replay::ReplayError) -> PyErr {
    match error {
        replay::ReplayError::Io(error) => os_error(path, &error),
        error => ReplayError::new_err(format!("{}: {error}", path.display())),
    }
}

/// An error of the layers below, which cannot implement `Into<PyErr>` without depending on pyo3.
pub trait Raise {
    fn raise(self) -> PyErr;
}

/// For `result.or_raise()?`.
pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: Raise> OrRaise<T> for Result<T, E> {
    #[inline]
    fn or_raise(self) -> PyResult<T> {
        self.map_err(E::raise)
    }
}

impl Raise for replay::ReplayError {
    fn raise(self) -> PyErr {
        ReplayError::new_err(self.to_string())
    }
}

impl Raise for InvalidChange {
    fn raise(self) -> PyErr {
        PyValueError::new_err(self.message)
    }
}

impl Raise for RulesError {
    fn raise(self) -> PyErr {
        match self {
            RulesError::Unreadable { path, source } => os_error(&path, &source),
            other => PyValueError::new_err(other.to_string()),
        }
    }
}

impl Raise for AgentError {
    fn raise(self) -> PyErr {
        match self {
            AgentError::Policy { path, source: PolicyError::Io(error) } => os_error(&path, &error),
            error => PyValueError::new_err(error.to_string()),
        }
    }
}

/// An exception from a Python agent. As text it is the agent's own traceback.
#[derive(Debug, thiserror::Error)]
pub struct Raised(pub PyErr);

impl std::fmt::Display for Raised {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let text = Python::attach(|py| {
            let error = self.0.clone_ref(py).into_value(py);
            from_package(py, "_agents", "explain")?.call1((error,))?.extract::<String>()
        });
        out.write_str(&text.unwrap_or_else(|_| self.0.to_string()))
    }
}

impl Raise for PlayError {
    fn raise(self) -> PyErr {
        match self {
            PlayError::Agent(error) => (error.downcast::<Raised>())
                .map_or_else(|other| PyValueError::new_err(other.to_string()), |raised| raised.0),
            PlayError::Env(error) => error.raise(),
            PlayError::File { path, source } => replay_error_at(&path, source),
        }
    }
}

impl Raise for EnvError {
    fn raise(self) -> PyErr {
        match self {
            EnvError::ResetNeeded(message) => ResetNeeded::new_err(message),
            EnvError::OutOfMemory(_) => PyMemoryError::new_err(self.to_string()),
            EnvError::Recording { folder, source } => replay_error_at(&folder, source),
            EnvError::Replay(error) => error.raise(),
            other => PyValueError::new_err(other.to_string()),
        }
    }
}

/// The time between two looks at Ctrl-C.
pub const BETWEEN_SIGNALS: Duration = Duration::from_millis(100);

/// Watches for Ctrl-C from work that has released the GIL.
pub struct Signals {
    last_look: Instant,
    raised: Option<PyErr>,
}

impl Default for Signals {
    fn default() -> Self {
        Self { last_look: Instant::now(), raised: None }
    }
}

impl Signals {
    /// False once a signal's handler has raised. Takes the GIL a few times a second at most.
    pub fn are_quiet(&mut self) -> bool {
        if self.raised.is_none() && self.last_look.elapsed() > BETWEEN_SIGNALS {
            self.raised = Python::attach(|py| py.check_signals()).err();
            self.last_look = Instant::now();
        }
        self.raised.is_none()
    }

    pub fn into_result(self) -> PyResult<()> {
        self.raised.map_or(Ok(()), Err)
    }
}
