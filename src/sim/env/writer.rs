//! Writes episodes to a folder, off the stepping path.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use super::{EnvError, Slot};
use crate::files::{self, Appender};
use crate::replay::{Replay, ReplayError};

/// True in the metadata of an episode that a reset or a close ended.
pub const CUT_SHORT_KEY: &str = "cut_short";

#[doc(hidden)]
pub fn recorded(episode: &Slot) -> Result<Replay, ReplayError> {
    let mut replay = episode.replay()?;
    if !episode.has_ended() {
        replay.metadata.insert(CUT_SHORT_KEY.into(), true.into());
    }
    Ok(replay)
}

/// Stepping waits while this many episodes are unwritten, which bounds memory.
const MOST_WAITING: usize = 512;

/// A queue of episodes, and the thread that writes them.
pub(super) struct Writer {
    shared: Arc<Shared>,
    /// The process that `shared` belongs to. A forked child starts afresh.
    process: u32,
}

struct Shared {
    folder: PathBuf,
    is_zip: bool,
    /// Starts each file's name, and differs between batches, processes and runs.
    run: String,
    queue: Mutex<Queue>,
    changed: Condvar,
    /// Whether the queue is long or has failed, so that a step needs no lock otherwise.
    needs_attention: AtomicBool,
}

#[derive(Default)]
struct Queue {
    /// Each episode with its number. One leaves only once it is on disk.
    waiting: VecDeque<(u64, Arc<Slot>)>,
    has_writer: bool,
    is_closed: bool,
    failure: Option<ReplayError>,
    /// If the folder is a zip, that stays open from a write until the next flush.
    zip: Option<Arc<Appender>>,
}

impl Shared {
    fn new(folder: PathBuf, is_zip: bool) -> Arc<Self> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let token = RandomState::new().hash_one((now, std::process::id())) >> 16;
        let run = format!("{}-{token:012x}", now.as_secs());
        let (queue, changed, needs_attention) = Default::default();
        Arc::new(Self { folder, is_zip, run, queue, changed, needs_attention })
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write_episode(&self, number: u64, episode: &Slot) -> Result<(), ReplayError> {
        let bytes = recorded(episode)?.to_bytes()?;
        files::write_new(&self.folder.join(format!("{}-{number:09}.replay", self.run)), &bytes)?;
        Ok(())
    }

    /// Runs until the recording is closed, or a write fails.
    fn serve(&self) {
        let mut queue = self.lock();
        while queue.failure.is_none() {
            queue = (self
                .changed
                .wait_while(queue, |queue| queue.waiting.is_empty() && !queue.is_closed))
            .unwrap_or_else(PoisonError::into_inner);
            let Some((number, episode)) = queue.waiting.front().cloned() else { break };
            if queue.zip.is_none() && self.is_zip {
                // If it cannot be opened, the write says why.
                queue.zip = files::create_folder(&self.folder).ok().flatten();
            }
            drop(queue);
            let written = self.write_episode(number, &episode);
            queue = self.lock();
            match written {
                Ok(()) => drop(queue.waiting.pop_front()),
                Err(error) => queue.failure = Some(error),
            }
            if queue.failure.is_some()
                || queue.waiting.is_empty()
                || queue.waiting.len() == MOST_WAITING / 2
            {
                self.changed.notify_all();
            }
        }
        queue.has_writer = false;
        self.needs_attention.store(true, Ordering::Relaxed);
    }

    fn start_writer(self: &Arc<Self>, queue: &mut Queue) {
        if !queue.has_writer && queue.failure.is_none() {
            let shared = self.clone();
            match std::thread::Builder::new()
                .name("asteroids-record".into())
                .spawn(move || shared.serve())
            {
                Ok(_) => queue.has_writer = true,
                Err(error) => queue.failure = Some(error.into()),
            }
        }
    }
}

impl Writer {
    pub fn new(folder: &Path) -> Result<Self, EnvError> {
        let failed = |error: std::io::Error| EnvError::Recording {
            folder: folder.into(),
            source: error.into(),
        };
        // An unwritable folder should fail now, not after the first episode.
        let is_zip = files::create_folder(folder).map_err(failed)?.is_some();
        let shared = Shared::new(std::path::absolute(folder).map_err(failed)?, is_zip);
        if !is_zip {
            let probe = shared.folder.join(format!(".{}.probe", shared.run));
            files::write_new(&probe, b"")
                .and_then(|()| std::fs::remove_file(probe))
                .map_err(failed)?;
        }
        Ok(Self { shared, process: std::process::id() })
    }

    /// Whether this process got it by a fork, and has not used it yet.
    pub fn is_inherited(&self) -> bool {
        self.process != std::process::id()
    }

    fn shared(&mut self) -> &Arc<Shared> {
        if self.is_inherited() {
            // The parent writes what was waiting, and its lock may be held for ever here.
            let fresh = Shared::new(self.shared.folder.clone(), self.shared.is_zip);
            std::mem::forget(std::mem::replace(&mut self.shared, fresh));
            self.process = std::process::id();
        }
        &self.shared
    }

    pub fn push(&mut self, number: u64, episode: Box<Slot>) {
        let shared = self.shared();
        let mut queue = shared.lock();
        queue.waiting.push_back((number, episode.into()));
        shared.start_writer(&mut queue);
        if queue.waiting.len() >= MOST_WAITING || queue.failure.is_some() {
            shared.needs_attention.store(true, Ordering::Relaxed);
        }
        if queue.waiting.len() == 1 {
            shared.changed.notify_all();
        }
    }

    #[inline]
    pub fn is_behind(&self) -> bool {
        self.shared.needs_attention.load(Ordering::Relaxed)
    }

    pub fn flush(&mut self) -> Result<(), EnvError> {
        self.wait(true, Duration::MAX).map(drop)
    }

    /// Waits for every episode, or for room to go on stepping. False if `limit` passes first.
    #[cold]
    pub fn wait(&mut self, for_all: bool, limit: Duration) -> Result<bool, EnvError> {
        let mut most_waiting = if for_all { 0 } else { MOST_WAITING / 2 };
        let shared = self.shared();
        let mut queue = shared.lock();
        if !queue.has_writer && !queue.waiting.is_empty() {
            // A failure was reported before. Nothing goes on until its episodes are written.
            most_waiting = 0;
            shared.start_writer(&mut queue);
        }
        let is_busy = |queue: &mut Queue| queue.has_writer && queue.waiting.len() > most_waiting;
        let (mut queue, waited) = (shared.changed.wait_timeout_while(queue, limit, is_busy))
            .unwrap_or_else(PoisonError::into_inner);
        if waited.timed_out() {
            return Ok(false);
        }
        queue.zip.take_if(|_| for_all);
        shared.needs_attention.store(queue.failure.is_some(), Ordering::Relaxed);
        queue.failure.take().map_or(Ok(true), |source| {
            Err(EnvError::Recording { folder: shared.folder.clone(), source })
        })
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if let Err(error) = self.flush() {
            let lost = self.shared.lock().waiting.len();
            let _ = writeln!(std::io::stderr(), "asteroids-rl: {error}; {lost} episodes are lost");
        }
        self.shared.lock().is_closed = true;
        self.shared.changed.notify_all();
    }
}
