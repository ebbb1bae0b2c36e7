//! Writes the episodes of recording envs and of evaluations before SIGTERM or SIGHUP ends the process.
//!
//! A Python handler alone would not do. Only the main thread can set one, and it runs only between
//! bytecodes, so a process that waits in C would outlive `Pool.terminate()`. Here a thread of its
//! own does the writing, and the process then dies of the signal, as it would have.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use pyo3::prelude::*;
use sim::env::Batch;

use crate::signals;

/// A batch that records, behind its lock.
pub trait Recorder: Send + Sync {
    /// False if the batch is in use.
    fn try_with(&self, work: &mut dyn FnMut(&mut Batch)) -> bool;
}

static RECORDERS: Mutex<Vec<Weak<dyn Recorder>>> = Mutex::new(Vec::new());
/// The process that has the watching thread.
static WATCHED: AtomicU32 = AtomicU32::new(0);
/// The calls of [`finish_first`] that are under way.
static UNFINISHED: AtomicUsize = AtomicUsize::new(0);

fn recorders() -> Vec<Arc<dyn Recorder>> {
    let all = RECORDERS.lock().unwrap_or_else(PoisonError::into_inner);
    all.iter().flat_map(Weak::upgrade).collect()
}

/// From now on, the signals write this batch's episodes first, unless the program handles them.
pub fn protect(py: Python<'_>, recorder: Weak<dyn Recorder>) -> PyResult<()> {
    watch(py)?;
    let mut all = RECORDERS.lock().unwrap_or_else(PoisonError::into_inner);
    all.retain(|it| it.strong_count() > 0);
    all.push(recorder);
    Ok(())
}

/// Makes the signals wait for `work`, which should return soon once [`is_ending`].
pub fn finish_first<T>(py: Python<'_>, work: impl FnOnce() -> T) -> PyResult<T> {
    watch(py)?;
    UNFINISHED.fetch_add(1, SeqCst);
    let result = work();
    UNFINISHED.fetch_sub(1, SeqCst);
    halt_if_ending(py);
    Ok(result)
}

/// Whether one of the signals has come.
#[inline]
pub fn is_ending() -> bool {
    signals::received().is_some() && WATCHED.load(SeqCst) == std::process::id()
}

/// Call in a forked child, which has its parent's episodes in play but none of its threads.
#[pyfunction]
pub fn after_fork(py: Python<'_>) -> PyResult<()> {
    UNFINISHED.store(0, SeqCst);
    let inherited = recorders();
    for recorder in &inherited {
        recorder.try_with(&mut Batch::disown_unfinished);
    }
    if inherited.is_empty() { Ok(()) } else { watch(py) }
}

/// Once a signal has come, a thread that would use an env waits here for the process to end.
#[inline]
pub fn halt_if_ending(py: Python<'_>) {
    while is_ending() {
        py.detach(std::thread::park);
    }
}

/// Windows ends a process without telling it.
#[cfg(not(unix))]
fn watch(_: Python<'_>) -> PyResult<()> {
    Ok(())
}

#[cfg(unix)]
use unix::watch;

#[cfg(unix)]
mod unix {
    use std::ffi::c_int;
    use std::io::{self, Read, Write};
    use std::os::unix::net::UnixStream;
    use std::time::{Duration, Instant};

    use pyo3::sync::PyOnceLock;

    use super::*;

    const SIGNALS: [c_int; 2] = [libc::SIGTERM, libc::SIGHUP];
    /// How long a call that is under way may keep its batch.
    const PATIENCE: Duration = Duration::from_secs(30);
    /// The time between two looks at whether the program has given a signal up.
    const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

    static STAND_IN: PyOnceLock<Py<PyAny>> = PyOnceLock::new();

    /// What Python takes for the handler, so that code which saves it and puts it back keeps the
    /// protection. Called by another handler, it does nothing, as the default would not be called.
    #[pyfunction]
    fn write_episodes_and_exit(py: Python<'_>, signal: c_int, _frame: Py<PyAny>) -> PyResult<()> {
        let present = py.import("signal")?.call_method1("getsignal", (signal,))?;
        if STAND_IN.get(py).is_some_and(|ours| present.is(ours)) {
            signals::receive(signal);
        }
        Ok(())
    }

    pub fn watch(py: Python<'_>) -> PyResult<()> {
        if WATCHED.load(SeqCst) != std::process::id() {
            let alarm = signals::alarm()?;
            alarm.set_read_timeout(Some(BETWEEN_LOOKS))?;
            std::thread::Builder::new().name("asteroids-signals".into()).spawn(|| wait(alarm))?;
            WATCHED.store(std::process::id(), SeqCst);
        }
        let stand_in = STAND_IN.get_or_try_init(py, || {
            wrap_pyfunction!(write_episodes_and_exit, py).map(|it| it.into_any().unbind())
        })?;
        for signal in SIGNALS.into_iter().filter(|&it| signals::handler_of(it) == libc::SIG_DFL) {
            // It fails on any thread but the main one.
            let _ = py.import("signal")?.call_method1("signal", (signal, stand_in));
            signals::handle(signal);
        }
        Ok(())
    }

    #[allow(unsafe_code)]
    fn wait(mut alarm: UnixStream) {
        let signal = loop {
            let _ = alarm.read(&mut [0]);
            if let Some(signal) = signals::received() {
                break c_int::from(signal);
            }
            let unhandled =
                SIGNALS.into_iter().filter(|&it| signals::handler_of(it) == libc::SIG_DFL);
            unhandled.for_each(signals::handle);
        };
        write_episodes();
        signals::raise_unhandled(signal);
        // A container's first process is immune to signals that it does not handle.
        // SAFETY: it only ends the process.
        unsafe { libc::_exit(128 + signal) }
    }

    fn write_episodes() {
        let (recorders, deadline) = (recorders(), Instant::now() + PATIENCE);
        let mut flush = |batch: &mut Batch| {
            if let Err(error) = batch.flush() {
                let _ = writeln!(io::stderr(), "asteroids-rl: {error}");
            }
        };
        // All are queued before any is waited for, so that their writers work side by side.
        for work in [&mut Batch::record_unfinished as &mut dyn FnMut(&mut Batch), &mut flush] {
            for recorder in &recorders {
                while !recorder.try_with(work) && Instant::now() < deadline {
                    std::thread::sleep(Duration::from_millis(1));
                }
            }
        }
        while UNFINISHED.load(SeqCst) > 0 && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
