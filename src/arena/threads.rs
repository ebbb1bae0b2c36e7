//! Spreads jobs over threads that can be stopped.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use sim::agents::KeepGoing;
use sim::env::EnvError;

/// The time between two looks at whether to stop.
pub(crate) const POLL: Duration = Duration::from_millis(50);

pub(crate) fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Result<thread::ScopedJoinHandle<'scope, T>, EnvError> {
    let failed =
        |error| EnvError::Invalid(format!("cannot start a thread; ask for fewer: {error}"));
    thread::Builder::new().spawn_scoped(scope, work).map_err(failed)
}

pub(crate) fn join<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Does `job` for each item, until one fails or `keep_going`, which is called on this thread, says
/// no. The jobs are then told to stop.
pub fn on_threads<T: Sync>(
    items: &[T],
    threads: usize,
    job: &(dyn Fn(&T, KeepGoing) -> Result<(), EnvError> + Sync),
    keep_going: KeepGoing,
) -> Result<(), EnvError> {
    let (next, is_stopped) = (AtomicUsize::new(0), AtomicBool::new(false));
    let work = || {
        while !is_stopped.load(Relaxed)
            && let Some(item) = items.get(next.fetch_add(1, Relaxed))
        {
            match job(item, &mut || !is_stopped.load(Relaxed)) {
                // The cause is another job's error, or the caller's wish.
                Err(EnvError::Stopped) => break,
                done => done?,
            }
        }
        Ok(())
    };
    let stop = |_: &EnvError| is_stopped.store(true, Relaxed);
    thread::scope(|scope| {
        // Nothing is sent: the channel closes when the last thread ends.
        let (alive, all_ended) = mpsc::channel::<()>();
        let start = |alive| spawn(scope, move || (work().inspect_err(stop), drop(alive)).0);
        let workers = std::iter::repeat_n(alive, threads.min(items.len())).map(start);
        let workers = workers.collect::<Result<Vec<_>, _>>().inspect_err(stop)?;
        while all_ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
            is_stopped.fetch_or(!keep_going(), Relaxed);
        }
        workers.into_iter().try_for_each(join)?;
        if is_stopped.load(Relaxed) { Err(EnvError::Stopped) } else { Ok(()) }
    })
}
