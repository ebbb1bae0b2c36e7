//! The one runner of many matches. An evaluation and a tournament are each a [`Series`] for it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;

use serde::{Deserialize, Serialize};
use sim::agents::{AgentKind, KeepGoing, Lineup};
use sim::env::{EnvError, Fault, Returns, Slot};
use sim::files::{self, Appender};
use sim::matches::Matches;
use sim::replay::{Replay, find_replays};

use crate::results::EpisodeResult;
use crate::threads::{join, on_threads, spawn};

/// The most matches in a series.
pub const MAX_MATCHES: u64 = 1_000_000;
/// The most episodes that a batched agent is given at once.
const MOST_ROWS: usize = 256;
/// Fewer rows are used if their observations would take more than this.
const MOST_BATCH_BYTES: usize = 64 << 20;
/// A batched bot's episodes are shared out in this many groups, if each then has enough of them.
const GROUPS: usize = 8;
const LEAST_GROUP: usize = 64;

/// Of a cause or a traceback, since a report may hold one for every game.
const MOST_CAUSE_CHARS: usize = 300;
const MOST_TRACEBACK_CHARS: usize = 2000;

/// Numbered matches, each of which can be played by itself, anywhere.
pub trait Series: Sync {
    /// How many there are.
    fn count(&self) -> u64;

    /// The match with this index, at its start.
    fn start(&self, index: u64) -> Slot;

    /// The replay of that match, once it is over or has been forfeited.
    fn replay(&self, index: u64, slot: &Slot, forfeits: &[Forfeit]) -> Result<Replay, EnvError>;

    /// Who plays every match. With none, each has its own agents, and one that fails forfeits it.
    fn lineup(&self) -> Option<&Lineup>;
}

/// A player's failure, which ended a game.
#[derive(Clone, Serialize, Deserialize)]
pub struct Forfeit {
    pub player: usize,
    #[serde(flatten)]
    pub fault: Fault,
}

/// A match that has been played.
pub struct Finished {
    pub replay: Replay,
    /// The first player's figures.
    pub result: EpisodeResult,
    pub forfeits: Vec<Forfeit>,
}

/// Takes a match and its index, on any thread, as soon as it has ended.
pub type Keep<'a> = &'a (dyn Fn(u64, Finished) -> Result<(), EnvError> + Sync);

/// Takes a match that has ended, before its replay is made.
type HandOver<'a> = &'a mut dyn FnMut(u64, &Slot, Returns, Vec<Forfeit>) -> Result<(), EnvError>;

impl Forfeit {
    /// Keeps the start of a long cause, and the end of a long traceback.
    fn new((player, Fault { cause, traceback, .. }): (usize, Fault)) -> Self {
        let end = |text: String| {
            text.chars().skip(text.chars().count().saturating_sub(MOST_TRACEBACK_CHARS)).collect()
        };
        let fault = Fault::new(String::from_iter(cause.chars().take(MOST_CAUSE_CHARS)));
        Self { player, fault: Fault { traceback: traceback.map(end), ..fault } }
    }
}

impl Finished {
    /// A match that was played elsewhere, or earlier. Its replay must verify.
    pub fn of_replay(replay: Replay, forfeits: Vec<Forfeit>) -> Result<Self, EnvError> {
        Ok(Self { result: EpisodeResult::of(&replay)?, replay, forfeits })
    }
}

fn is_in_process(series: &dyn Series) -> bool {
    let mut agents = series.lineup().into_iter().flat_map(Lineup::agents);
    agents.any(|agent| agent.external().is_some_and(|it| it.profile.is_in_process))
}

/// How many consecutive matches are played together, and how many of those at once. Neither
/// depends on the threads, since a batched agent's moves may depend on all its rows.
fn group_and_rows(series: &dyn Series) -> (u64, usize) {
    let agents = series.lineup().into_iter().flat_map(Lineup::agents);
    let externals = Vec::from_iter(agents.filter_map(AgentKind::external));
    let (count, is_in_process) = (series.count() as usize, is_in_process(series));
    if externals.is_empty() || externals.iter().any(|agent| !agent.profile.is_batched) {
        return (if is_in_process { series.count() } else { 1 }, 1);
    }
    let groups = count.div_ceil(LEAST_GROUP).min(GROUPS).max(count / (4 * MOST_ROWS));
    let group = if is_in_process { count } else { count.div_ceil(groups) };
    let slot = series.start(0);
    let bytes = slot.agents().iter().flatten().map(|it| it.options().observation_bytes()).max();
    (group as u64, (MOST_BATCH_BYTES / bytes.unwrap_or(1)).clamp(1, MOST_ROWS.min(group)))
}

/// `indices`, which are in order, in the groups that [`run`] plays together.
pub fn groups<'a>(series: &dyn Series, indices: &'a [u64]) -> Vec<&'a [u64]> {
    let (size, _) = group_and_rows(series);
    indices.chunk_by(|one, other| one / size == other / size).collect()
}

/// Plays the matches with these indices, until `keep_going` says no or something fails.
///
/// Those that have ended by then are all given to `keep`. `keep_going`, and any agent that is in
/// this process, are called on this thread only.
pub fn run(
    series: &dyn Series,
    indices: &[u64],
    threads: usize,
    keep: Keep,
    keep_going: KeepGoing,
) -> Result<(), EnvError> {
    let (_, rows) = group_and_rows(series);
    let finish = |index, slot: &Slot, returns, forfeits: Vec<Forfeit>| {
        let replay = series.replay(index, slot, &forfeits)?;
        let result = EpisodeResult::of_match(&replay, slot, returns);
        keep(index, Finished { replay, result, forfeits })
    };
    if !is_in_process(series) {
        let job = |group: &&[u64], keep_going: KeepGoing| {
            play(series, group, rows, &mut { finish }, keep_going)
        };
        return on_threads(&groups(series, indices), threads, &job, keep_going);
    }
    thread::scope(|scope| {
        // Making a replay plays its game again, which need not hold the agent up.
        let (ended, queue) = mpsc::sync_channel::<(_, Box<Slot>, _, _)>(MOST_ROWS);
        let finisher = spawn(scope, || {
            queue.into_iter().try_for_each(|(index, slot, returns, forfeits)| {
                finish(index, &slot, returns, forfeits)
            })
        })?;
        let mut hand_over = move |index, slot: &Slot, returns, forfeits| {
            ended.send((index, slot.clone().into(), returns, forfeits)).or(Err(EnvError::Stopped))
        };
        let played = play(series, indices, rows, &mut hand_over, keep_going);
        drop(hand_over);
        join(finisher).and(played)
    })
}

/// As [`run`], writing each replay into `folder`. Gives what `figures` makes of each match that
/// ended, by index, whether or not the rest were played.
pub fn collect<T: Send>(
    series: &dyn Series,
    indices: &[u64],
    folder: Option<&Path>,
    threads: usize,
    figures: impl Fn(u64, Finished) -> T + Sync,
    keep_going: KeepGoing,
) -> (BTreeMap<u64, T>, Result<(), EnvError>) {
    let all = Mutex::new(BTreeMap::new());
    let keep = |index, finished: Finished| {
        let saved = folder.map_or(Ok(()), |folder| save(folder, index, &finished.replay));
        let figures = figures(index, finished);
        all.lock().unwrap_or_else(PoisonError::into_inner).insert(index, figures);
        saved
    };
    let outcome = run(series, indices, threads, &keep, keep_going);
    (all.into_inner().unwrap_or_else(PoisonError::into_inner), outcome)
}

/// Plays some matches, `rows` at a time. A row that has none left to play stays in its place.
fn play(
    series: &dyn Series,
    indices: &[u64],
    rows: usize,
    hand_over: HandOver,
    keep_going: KeepGoing,
) -> Result<(), EnvError> {
    let mut waiting = indices.iter().copied();
    let mut playing = Vec::from_iter((0..rows).map(|_| waiting.next()));
    let mut matches =
        Matches::new(playing.iter().flatten().map(|&index| series.start(index)).collect(), rows);
    while playing.iter().any(Option::is_some) {
        if !keep_going() {
            return Err(EnvError::Stopped);
        }
        let mut faults = matches.step_or_forfeit(&[], keep_going)?;
        if series.lineup().is_some() && !faults.is_empty() {
            return Err(faults.swap_remove(0).1.into());
        }
        for (row, playing) in playing.iter_mut().enumerate() {
            let Some(index) = *playing else { continue };
            if matches.slots[row].is_over() || !faults.is_empty() {
                let forfeits = faults.drain(..).map(Forfeit::new).collect();
                hand_over(index, &matches.slots[row], matches.returns[row], forfeits)?;
                *playing = waiting.next();
                playing.iter().for_each(|&index| matches.replace(row, series.start(index)));
            }
        }
    }
    Ok(())
}

/// Makes `folder`, which must hold no replays: those of two series would pass for one. A zip
/// stays open while the result is kept.
pub fn prepare(folder: &Path) -> Result<Option<Arc<Appender>>, EnvError> {
    if files::is_folder(folder) && find_replays(folder).is_ok() {
        let cause = "it already holds replays; name another folder";
        return Err(EnvError::at(
            folder,
            std::io::Error::new(std::io::ErrorKind::AlreadyExists, cause),
        ));
    }
    files::create_folder(folder).map_err(|error| EnvError::at(folder, error))
}

/// Where the match with this index goes in `folder`.
pub fn path(folder: &Path, index: u64) -> PathBuf {
    folder.join(format!("episode-{index:06}.replay"))
}

/// Writes the match with this index into `folder`.
fn save(folder: &Path, index: u64, replay: &Replay) -> Result<(), EnvError> {
    let path = path(folder, index);
    // It fails if another series was started into the folder while that was still empty.
    let write = |bytes: Vec<u8>| Ok(files::write_new(&path, &bytes)?);
    replay.to_bytes().and_then(write).map_err(|error| EnvError::at(&path, error))
}
