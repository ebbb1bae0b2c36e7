//! Rust's errors as Python's usual exceptions.

use std::cell::RefCell;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use engine::rule_files::{InvalidChange, RulesError};
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyOSError, PyValueError};
use pyo3::prelude::*;
use sim::agents::KeepGoing;
use sim::env::{EnvError, Fault};
use sim::replay;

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

/// What an agent did wrong, if it raised `error`.
pub fn fault(error: PyErr) -> Fault {
    let explained = Python::attach(|py| {
        let exception = error.clone_ref(py).into_value(py);
        py.import("_asteroids_rl.faults")?.call_method1("explain", (exception,))?.extract()
    });
    let (cause, traceback) = explained.unwrap_or_else(|_: PyErr| (error.to_string(), None));
    Fault { cause, traceback, exception: Some(Arc::new(error)) }
}

/// The agent's own exception, or one like it if that was raised in another process.
impl Raise for Fault {
    fn raise(self) -> PyErr {
        Python::attach(|py| {
            match self.exception.as_ref().and_then(|it| it.downcast_ref::<PyErr>()) {
                Some(raised) => raised.clone_ref(py),
                None => (py.import("_asteroids_rl.faults"))
                    .and_then(|it| it.call_method1("exception", (self.cause, self.traceback)))
                    .map_or_else(|failure| failure, PyErr::from_value),
            }
        })
    }
}

impl Raise for EnvError {
    fn raise(self) -> PyErr {
        match self {
            EnvError::ResetNeeded(message) => ResetNeeded::new_err(message),
            EnvError::OutOfMemory(_) => PyMemoryError::new_err(self.to_string()),
            EnvError::Recording { folder: path, source } | EnvError::File { path, source } => {
                replay_error_at(&path, source)
            }
            EnvError::Agent(fault) => fault.raise(),
            EnvError::Stopped => {
                INTERRUPTION.take().unwrap_or_else(|| PyKeyboardInterrupt::new_err(()))
            }
            EnvError::Replay(error) => error.raise(),
            other => PyValueError::new_err(other.to_string()),
        }
    }
}

/// The time between two looks at Ctrl-C.
pub const BETWEEN_SIGNALS: Duration = Duration::from_millis(100);

thread_local! {
    /// What a signal's handler raised during a wait for a bot.
    static INTERRUPTION: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// Runs the handlers of any signals that have come, and says whether one raised.
pub fn is_interrupted() -> bool {
    Python::attach(|py| py.check_signals()).map_err(|error| INTERRUPTION.set(Some(error))).is_err()
}

/// Runs `work` with the GIL released, until Ctrl-C.
pub fn interruptibly<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(KeepGoing) -> Result<T, EnvError> + Send,
) -> PyResult<T> {
    let (mut signals, mut calls) = (Signals::default(), 0u64);
    // Reading the clock takes as long as a step, so it is read only now and then.
    let result = py.detach(|| {
        work(&mut || {
            calls += 1;
            calls % 16 != 0 || signals.are_quiet()
        })
    });
    signals.into_result()?;
    // A wait for a bot may have been stopped, with the game so far as its result.
    INTERRUPTION.take().map_or_else(|| result.or_raise(), Err)
}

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
