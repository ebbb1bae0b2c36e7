//! Ctrl-C, SIGTERM and SIGHUP, for work that has something to finish or clean up first.
#![allow(unsafe_code)]

use std::ffi::c_int;
#[cfg(unix)]
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU8, AtomicU32};

/// The signal that Ctrl-C sends.
pub const SIGINT: u8 = 2;

/// The first signal that came, or 0.
static RECEIVED: AtomicU8 = AtomicU8::new(0);
/// The process that asked for signals to be caught.
static CATCHER: AtomicU32 = AtomicU32::new(0);
/// A socket that is sent a byte when the first signal comes, or -1.
#[cfg(unix)]
static ALARM: AtomicI32 = AtomicI32::new(-1);

/// The handler.
pub extern "C" fn receive(signal: c_int) {
    // A forked worker inherits the handler, but has nothing of ours to finish.
    #[cfg(unix)]
    if CATCHER.load(SeqCst) != std::process::id() {
        return raise_unhandled(signal);
    }
    let _is_first = RECEIVED.compare_exchange(0, signal as u8, SeqCst, SeqCst).is_ok();
    #[cfg(unix)]
    if let socket @ 0.. = ALARM.load(SeqCst)
        && _is_first
    {
        // SAFETY: the socket is never closed, and `write` is async-signal-safe.
        unsafe { libc::write(socket, [0u8].as_ptr().cast(), 1) };
    }
}

/// The signal that has been caught, if one has.
#[inline]
pub fn received() -> Option<u8> {
    Some(RECEIVED.load(SeqCst)).filter(|&signal| signal != 0)
}

/// Whether a signal has been caught.
pub fn requested() -> bool {
    received().is_some()
}

/// From now on, the three signals set [`received`] and no longer end the process. One that is being
/// ignored, as under `nohup`, stays ignored.
pub fn catch() {
    CATCHER.store(std::process::id(), SeqCst);
    #[cfg(unix)]
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        if handler_of(signal) != libc::SIG_IGN {
            handle(signal);
        }
    }
    // It fails only if it has been called before, and then the handler is in place.
    #[cfg(not(unix))]
    let _ = ctrlc::set_handler(|| receive(SIGINT.into()));
}

/// A new socket that can be read once a signal has been caught. It forgets any signal that came to
/// the process that this one was forked from.
#[cfg(all(unix, feature = "python"))]
pub fn alarm() -> std::io::Result<std::os::unix::net::UnixStream> {
    let (reader, writer) = std::os::unix::net::UnixStream::pair()?;
    ALARM.store(std::os::fd::IntoRawFd::into_raw_fd(writer), SeqCst);
    if CATCHER.swap(std::process::id(), SeqCst) != std::process::id() {
        RECEIVED.store(0, SeqCst);
    }
    Ok(reader)
}

#[cfg(unix)]
pub fn handler_of(signal: c_int) -> libc::sighandler_t {
    // SAFETY: all zeros is a valid `sigaction`, and this call only reads the present one.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut present);
        present.sa_sigaction
    }
}

/// Makes [`receive`] the handler of `signal`.
#[cfg(unix)]
pub fn handle(signal: c_int) {
    // SAFETY: the handler is async-signal-safe.
    unsafe { libc::signal(signal, receive as *const () as libc::sighandler_t) };
}

/// Does what `signal` would have done with no handler. A handler may call this.
#[cfg(unix)]
pub fn raise_unhandled(signal: c_int) {
    // SAFETY: these calls are async-signal-safe, and take no pointer.
    unsafe { (libc::signal(signal, libc::SIG_DFL), libc::raise(signal)) };
}
