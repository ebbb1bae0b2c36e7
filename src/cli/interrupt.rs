//! Ctrl-C, for commands that have something to finish or clean up. It simply ends the others.

use std::sync::atomic::{AtomicBool, Ordering};

use super::Failure;

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on, Ctrl-C sets [`requested`] and no longer ends the process.
pub fn catch() {
    // It fails only if it has been called before, and then the handler is in place.
    let _ = ctrlc::set_handler(|| REQUESTED.store(true, Ordering::Relaxed));
}

/// Whether Ctrl-C has been pressed since [`catch`].
pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Fails once Ctrl-C has been pressed.
pub fn check() -> Result<(), Failure> {
    if requested() { Err(Failure::interrupted()) } else { Ok(()) }
}
