//! Ctrl-C, SIGTERM and SIGHUP, for commands that have something to finish or clean up. They simply
//! end the others.

use std::ffi::c_int;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering};

use super::Failure;

/// The signal that Ctrl-C sends.
pub const SIGINT: u8 = 2;

/// The first signal that came, or 0.
static RECEIVED: AtomicU8 = AtomicU8::new(0);

static LISTENER: OnceLock<fn()> = OnceLock::new();

/// Has each caught signal call `listener` too, which must be async-signal-safe.
pub fn also_call(listener: fn()) {
    LISTENER.get_or_init(|| listener);
}

/// The process that asked for signals to be caught.
#[cfg(unix)]
static CATCHER: OnceLock<u32> = OnceLock::new();

/// Does what `signal` would have done with no handler. A handler may call this.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn raise_unhandled(signal: c_int) {
    // SAFETY: both calls are async-signal-safe, and take no pointer.
    unsafe { (libc::signal(signal, libc::SIG_DFL), libc::raise(signal)) };
}

extern "C" fn receive(signal: c_int) {
    // A worker that an agent has forked inherits this handler, but has nothing of ours to finish.
    #[cfg(unix)]
    if CATCHER.get() != Some(&std::process::id()) {
        return raise_unhandled(signal);
    }
    // Only the first counts.
    let _ = RECEIVED.compare_exchange(0, signal as u8, Ordering::Relaxed, Ordering::Relaxed);
    if let Some(listener) = LISTENER.get() {
        listener();
    }
}

/// From now on, these signals set [`requested`] and no longer end the process. One that is being
/// ignored, as under `nohup`, stays ignored.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn catch() {
    CATCHER.get_or_init(std::process::id);
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: all zeros is a valid `sigaction`, and the handler is async-signal-safe.
        unsafe {
            let mut present: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut present);
            if present.sa_sigaction != libc::SIG_IGN {
                libc::signal(signal, receive as *const () as libc::sighandler_t);
            }
        }
    }
}

/// From now on, Ctrl-C sets [`requested`] and no longer ends the process.
#[cfg(not(unix))]
pub fn catch() {
    // It fails only if it has been called before, and then the handler is in place.
    let _ = ctrlc::set_handler(|| receive(SIGINT.into()));
}

/// The signal that has come since [`catch`], if one has.
pub fn received() -> Option<u8> {
    Some(RECEIVED.load(Ordering::Relaxed)).filter(|&signal| signal != 0)
}

/// Whether a signal has come since [`catch`].
pub fn requested() -> bool {
    received().is_some()
}

/// Fails once a signal has come.
pub fn check() -> Result<(), Failure> {
    received().map_or(Ok(()), |signal| Err(Failure::signalled(signal)))
}
