//! Shares a batch's work among threads, without ever being slower for it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{ObsType, Options};

/// Slots that are stepped and then observed together, while they are in the fastest cache.
pub(super) const SLOTS_IN_CACHE: usize = 16;
/// A thread is woken only for at least this much work, since waking it costs a good part of that.
const LEAST_SHARE: Duration = Duration::from_micros(40);
/// Work is handed out in pieces of about this long.
const PIECE: Duration = Duration::from_micros(6);
/// A thread watches this long before it sleeps, which is slow to wake from: the caller for the last
/// piece, and a helper for the next call if this one came as soon.
const LONGEST_WATCH: Duration = Duration::from_micros(150);

/// The pieces that are left of one thread's own. No two locks share a cache line.
#[repr(align(128))]
struct Share<'a, T>(Mutex<std::slice::IterMut<'a, T>>);

/// The calling thread and up to `threads - 1` helpers, which sleep between calls that are far apart.
pub(crate) struct Workers {
    threads: usize,
    /// With the process that made it: a forked child has none of its threads.
    pool: Option<(ThreadPool, u32)>,
    /// Counts the calls that have used the pool.
    calls: Arc<AtomicUsize>,
    last_end: Option<Instant>,
}

impl Workers {
    pub fn new(threads: usize) -> Self {
        Self { threads, pool: None, calls: Arc::default(), last_end: None }
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The threads to use, and the slots in a piece, when each of `count` slots with `seats` observations
    /// takes `steps` steps.
    #[inline]
    pub fn split_work(
        &self,
        options: &Options,
        seats: usize,
        count: usize,
        steps: usize,
    ) -> (usize, usize) {
        if count == 1 {
            return (1, 1);
        }
        let observing = match options.obs_type {
            ObsType::State => 30,
            ObsType::FullState => 100,
            ObsType::Objects | ObsType::Pixels => options.observation_bytes() / 32,
            ObsType::Rgb if options.screen_side() <= 128 => 1000 + options.observation_bytes() / 32,
            ObsType::Rgb => 10_000 + options.observation_bytes() / 8,
        };
        let players = options.players as u64;
        let playing = players * (10 + 10 * u64::from(options.frameskip));
        let deciding = (players - seats as u64) * 500;
        let nanoseconds = (seats * observing) as u64 + steps as u64 * (playing + deciding);
        match self.threads_for(Duration::from_nanos(nanoseconds * count as u64)) {
            1 => (1, count),
            threads => match (PIECE.as_nanos() as u64 / nanoseconds) as usize {
                size @ ..SLOTS_IN_CACHE => (threads, size.max(1)),
                size => (threads, size - size % SLOTS_IN_CACHE),
            },
        }
    }

    /// The threads that are worth using for about this much work.
    #[inline]
    fn threads_for(&self, work: Duration) -> usize {
        ((work.as_nanos() as u64 / LEAST_SHARE.as_nanos() as u64) as usize).clamp(1, self.threads)
    }

    fn abandon_pool_after_fork(&mut self) {
        // Dropping it would take locks that threads which no longer exist may hold.
        std::mem::forget(self.pool.take_if(|(_, process)| *process != std::process::id()));
    }

    fn start_pool(&mut self) {
        self.abandon_pool_after_fork();
        if self.pool.is_none() {
            let builder = ThreadPoolBuilder::new().num_threads(self.threads - 1);
            let pool = builder.thread_name(|index| format!("asteroids-{index}")).build();
            self.pool = pool.ok().map(|pool| (pool, std::process::id()));
        }
    }

    /// Runs `work` on each piece. A thread starts on the same pieces at every call, which are then
    /// in its cache, and takes over the others' last pieces when it has finished its own.
    pub fn run<T: Send>(&mut self, threads: usize, pieces: &mut [T], work: impl Fn(&mut T) + Sync) {
        let is_shared = threads > 1 && pieces.len() > 1;
        if is_shared {
            self.start_pool();
        }
        let Some((pool, _)) = self.pool.as_ref().filter(|_| is_shared) else {
            return pieces.iter_mut().for_each(work);
        };
        let share_size = pieces.len().div_ceil(threads);
        let shares: Vec<_> =
            pieces.chunks_mut(share_size).map(|it| Share(Mutex::new(it.iter_mut()))).collect();
        let busy = AtomicUsize::new(shares.len() - 1);
        let take = |share: usize, is_own: bool| {
            let mut pieces =
                shares[share % shares.len()].0.lock().unwrap_or_else(PoisonError::into_inner);
            if is_own { pieces.next() } else { pieces.next_back() }
        };
        let serve = |own: usize| {
            for share in own..own + shares.len() {
                while let Some(piece) = take(share, share == own) {
                    work(piece);
                }
            }
        };
        let is_in_a_tight_loop = self.last_end.is_some_and(|end| end.elapsed() < LONGEST_WATCH);
        let call = self.calls.fetch_add(1, Ordering::Relaxed).wrapping_add(1);
        let help = || {
            // Any helper may get any job, so it is the helper that chooses the share.
            serve(1 + rayon::current_thread_index().unwrap_or(0));
            if is_in_a_tight_loop {
                let calls = self.calls.clone();
                rayon::spawn(move || watch_while(|| calls.load(Ordering::Relaxed) == call));
            }
            busy.fetch_sub(1, Ordering::Relaxed);
        };
        pool.in_place_scope(|scope| {
            (1..shares.len()).for_each(|_| scope.spawn(|_| help()));
            serve(0);
            watch_while(|| busy.load(Ordering::Relaxed) > 0);
        });
        self.last_end = Some(Instant::now());
    }
}

fn watch_while(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + LONGEST_WATCH;
    while condition() && Instant::now() < deadline {
        std::thread::yield_now();
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.abandon_pool_after_fork();
    }
}
