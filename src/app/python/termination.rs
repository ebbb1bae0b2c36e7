//! Writes the episodes of recording envs and of evaluations before SIGTERM or SIGHUP ends the process.
//!
//! A Python handler would not do. Only the main thread can set one, and it runs only between
//! bytecodes, so a process that waits in C would outlive `Pool.terminate()`. Here a thread of its
//! own does the writing, and the process then dies of the signal, as it would have.
#![allow(unsafe_code)]

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use pyo3::prelude::*;
use sim::env::Batch;

/// A batch that records, behind its lock.
pub trait Recorder: Send + Sync {
    /// False if the batch is in use.
    fn try_with(&self, work: &mut dyn FnMut(&mut Batch)) -> bool;
}

static RECORDERS: Mutex<Vec<Weak<dyn Recorder>>> = Mutex::new(Vec::new());
static IS_ENDING: AtomicBool = AtomicBool::new(false);
/// The calls of [`finish_first`] that are under way.
static UNFINISHED: AtomicUsize = AtomicUsize::new(0);

fn recorders() -> Vec<Arc<dyn Recorder>> {
    RECORDERS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .iter()
        .flat_map(Weak::upgrade)
        .collect()
}

/// From now on, the signals write this batch's episodes first, unless the program handles them.
pub fn protect(recorder: Weak<dyn Recorder>) -> io::Result<()> {
    let mut all = RECORDERS.lock().unwrap_or_else(PoisonError::into_inner);
    all.retain(|it| it.strong_count() > 0);
    all.push(recorder);
    signals::watch()
}

/// Makes the signals wait for `work`, which should return soon once [`is_ending`].
pub fn finish_first<T>(py: Python<'_>, work: impl FnOnce() -> T) -> io::Result<T> {
    signals::watch()?;
    UNFINISHED.fetch_add(1, Ordering::SeqCst);
    let result = work();
    UNFINISHED.fetch_sub(1, Ordering::SeqCst);
    halt_if_ending(py);
    Ok(result)
}

/// Whether one of the signals has come.
#[inline]
pub fn is_ending() -> bool {
    IS_ENDING.load(Ordering::SeqCst)
}

/// Call in a forked child, which has its parent's episodes in play but none of its threads.
#[pyfunction]
pub fn after_fork() -> io::Result<()> {
    IS_ENDING.store(false, Ordering::SeqCst);
    UNFINISHED.store(0, Ordering::SeqCst);
    let inherited = recorders();
    for recorder in &inherited {
        recorder.try_with(&mut Batch::disown_unfinished);
    }
    if inherited.is_empty() { Ok(()) } else { signals::watch() }
}

/// Once a signal has come, a thread that would use an env waits here for the process to end.
#[inline]
pub fn halt_if_ending(py: Python<'_>) {
    while is_ending() {
        py.detach(std::thread::park);
    }
}

/// Makes Python raise KeyboardInterrupt. A signal handler may call this.
pub fn interrupt_python() {
    // SAFETY: Python documents it as async-signal-safe, and as needing no GIL.
    unsafe { pyo3::ffi::PyErr_SetInterrupt() }
}

#[cfg(unix)]
mod signals {
    use std::ffi::c_int;
    use std::io::{self, Read, Write};
    use std::os::fd::IntoRawFd;
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::atomic::{AtomicI32, AtomicU32};
    use std::time::{Duration, Instant};

    use super::{Batch, IS_ENDING, UNFINISHED, recorders};
    use crate::cli::interrupt::raise_unhandled;

    /// How long a call that is under way may keep its batch.
    const PATIENCE: Duration = Duration::from_secs(30);

    /// The process that has the watching thread, and the pipe that wakes it.
    static WATCHED: AtomicU32 = AtomicU32::new(0);
    static PIPE: AtomicI32 = AtomicI32::new(-1);

    pub fn watch() -> io::Result<()> {
        if WATCHED.load(SeqCst) != std::process::id() {
            let (mut reader, writer) = io::pipe()?;
            std::thread::Builder::new().name("asteroids-signals".into()).spawn(move || {
                let mut signal = [0];
                if reader.read_exact(&mut signal).is_ok() {
                    write_episodes();
                    die_of(signal[0].into());
                }
            })?;
            PIPE.store(writer.into_raw_fd(), SeqCst);
            WATCHED.store(std::process::id(), SeqCst);
        }
        for signal in [libc::SIGTERM, libc::SIGHUP] {
            // SAFETY: zeros are a valid `sigaction`, and the handler is async-signal-safe.
            unsafe {
                let mut action: libc::sigaction = std::mem::zeroed();
                libc::sigaction(signal, std::ptr::null(), &mut action);
                if action.sa_sigaction == libc::SIG_DFL {
                    action.sa_sigaction = on_signal as *const () as libc::sighandler_t;
                    action.sa_flags = libc::SA_RESTART;
                    libc::sigaction(signal, &action, std::ptr::null_mut());
                }
            }
        }
        Ok(())
    }

    extern "C" fn on_signal(signal: c_int) {
        if WATCHED.load(SeqCst) != std::process::id() {
            return raise_unhandled(signal);
        }
        if !IS_ENDING.swap(true, SeqCst) {
            // SAFETY: the pipe is never closed, and this is the only byte that is written to it.
            unsafe { libc::write(PIPE.load(SeqCst), [signal as u8].as_ptr().cast(), 1) };
        }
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

    fn die_of(signal: c_int) -> ! {
        raise_unhandled(signal);
        // A container's first process is immune to signals that it does not handle.
        // SAFETY: it only ends the process.
        unsafe { libc::_exit(128 + signal) }
    }
}

/// Windows ends a process without telling it.
#[cfg(not(unix))]
mod signals {
    pub fn watch() -> std::io::Result<()> {
        Ok(())
    }
}
