//! Plays an evaluation's episodes: this crate's agents on threads, and others in batches.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::thread;

use sim::agents::{AnyAgent, External, PlayError};
use sim::env::{Returns, Slot};
use sim::replay::Replay;

use super::threads::{join, on_threads, spawn};
use super::{EpisodeResult, Evaluation};

/// The most episodes that a batched agent is given at once.
const MOST_ROWS: usize = 256;
/// Fewer rows are used if their observations would take more than this.
const MOST_BATCH_BYTES: usize = 64 << 20;

/// Takes an episode's index, replay and figures, on any thread, as soon as it has ended.
type Keep<'a> = &'a (dyn Fn(u64, Replay, EpisodeResult) -> Result<(), PlayError> + Sync);

impl Evaluation {
    /// Plays the episodes with these indices, until `keep_going` says no or something fails.
    ///
    /// Those that have ended by then are all given to `keep`. An outside agent and `keep_going` are
    /// called on this thread only.
    pub fn run(
        &self,
        indices: &[u64],
        threads: usize,
        keep: Keep,
        keep_going: &mut dyn FnMut() -> bool,
    ) -> Result<(), PlayError> {
        let finish = |index: u64, episode: &Slot, returns: Returns| {
            let (replay, result) = self.outcome(episode, returns)?;
            keep(index, replay, result)
        };
        let AnyAgent::External(agent) = &self.agent else {
            let play = |index, is_stopped: &AtomicBool| {
                let mut playing = self.agent.start(&self.task, self.seed(index));
                playing.play_on(|_| !is_stopped.load(Relaxed))?;
                match playing.has_ended() {
                    true => finish(index, &playing.slot, playing.returns),
                    false => Ok(()),
                }
            };
            return on_threads(indices, threads, &play, keep_going);
        };
        thread::scope(|scope| {
            // Making a replay plays its game again, which need not hold the agent up.
            let (ended, queue) = mpsc::sync_channel::<(u64, Box<Slot>, Returns)>(MOST_ROWS);
            let finisher = spawn(scope, || {
                queue.into_iter().try_for_each(|(index, slot, total)| finish(index, &slot, total))
            })?;
            let mut hand_over = move |index, slot: &Slot, total| {
                ended.send((index, Box::new(slot.clone()), total)).is_ok()
            };
            let played = self.run_in_batches(&**agent, indices, &mut hand_over, keep_going);
            drop(hand_over);
            played.and(join(finisher))
        })
    }

    /// A row that has no episode left to play stays in its place, and sees zeros.
    fn run_in_batches(
        &self,
        agent: &dyn External,
        indices: &[u64],
        hand_over: &mut dyn FnMut(u64, &Slot, Returns) -> bool,
        keep_going: &mut dyn FnMut() -> bool,
    ) -> Result<(), PlayError> {
        let options = self.task.options();
        let bytes = options.observation_bytes();
        let most =
            if agent.is_batched() { (MOST_BATCH_BYTES / bytes).clamp(1, MOST_ROWS) } else { 1 };
        let (begun, waiting) = indices.split_at(most.min(indices.len()));
        let start = |&index| self.task.start(self.seed(index));
        let mut slots: Vec<_> = begun.iter().map(start).collect();
        let mut rows: Vec<_> =
            begun.iter().map(|&index| Some((index, Returns::default()))).collect();
        let (mut waiting, mut first, mut actions) =
            (waiting.iter(), vec![true; rows.len()], Vec::new());

        while rows.iter().any(Option::is_some) && keep_going() {
            let observe = &mut |out: &mut [u8]| {
                let mut start = 0;
                for run in rows.chunk_by(|a, b| a.is_some() == b.is_some()) {
                    let out = &mut out[start * bytes..][..run.len() * bytes];
                    match run[0] {
                        Some(_) => Slot::observe_all(&mut slots[start..][..run.len()], out, bytes),
                        None => out.fill(0),
                    }
                    start += run.len();
                }
            };
            agent.act(options, &first, observe, &mut actions).map_err(PlayError::Agent)?;
            first.fill(false);
            for (row, (slot, &action)) in slots.iter_mut().zip(&actions).enumerate() {
                let Some((index, returns)) = &mut rows[row] else { continue };
                let reward = slot.step(action);
                returns.add(slot, reward);
                if slot.has_ended() {
                    if !hand_over(*index, slot, *returns) {
                        return Ok(());
                    }
                    rows[row] = waiting.next().map(|&index| (index, Returns::default()));
                    if let Some((index, _)) = rows[row] {
                        slot.restart(self.seed(index));
                        first[row] = true;
                    }
                }
            }
        }
        Ok(())
    }
}
