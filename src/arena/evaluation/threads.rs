//! Spreads numbered jobs over threads that can be stopped.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use sim::agents::PlayError;
use sim::env::EnvError;

/// The time between two looks at whether to stop.
pub(crate) const POLL: Duration = Duration::from_millis(50);

pub(super) fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Result<thread::ScopedJoinHandle<'scope, T>, PlayError> {
    let failed =
        |error| EnvError::Invalid(format!("cannot start a thread; ask for fewer: {error}"));
    Ok(thread::Builder::new().spawn_scoped(scope, work).map_err(failed)?)
}

pub(super) fn join<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Does `job` for each index, until one fails or `keep_going`, which is called on this thread,
/// says no. The flag that a job is given is then set, and it should return soon.
#[doc(hidden)]
pub fn on_threads(
    indices: &[u64],
    threads: usize,
    job: &(dyn Fn(u64, &AtomicBool) -> Result<(), PlayError> + Sync),
    keep_going: &mut dyn FnMut() -> bool,
) -> Result<(), PlayError> {
    let (next, is_stopped) = (AtomicUsize::new(0), AtomicBool::new(false));
    let work = || {
        while !is_stopped.load(Relaxed)
            && let Some(&index) = indices.get(next.fetch_add(1, Relaxed))
        {
            job(index, &is_stopped)?;
        }
        Ok(())
    };
    let stop = |_: &PlayError| is_stopped.store(true, Relaxed);
    thread::scope(|scope| {
        // Nothing is sent: the channel closes when the last thread ends.
        let (alive, all_ended) = mpsc::channel::<()>();
        let start = |alive| spawn(scope, move || (work().inspect_err(stop), drop(alive)).0);
        let workers = std::iter::repeat_n(alive, threads.min(indices.len())).map(start);
        let workers = workers.collect::<Result<Vec<_>, _>>().inspect_err(stop)?;
        while all_ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
            is_stopped.fetch_or(!keep_going(), Relaxed);
        }
        workers.into_iter().try_for_each(join)
    })
}
