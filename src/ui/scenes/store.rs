//! Where people's games are kept, and the recording of one.

use std::io::Write;
use std::path::{Path, PathBuf};

use engine::game::{Input, Rules};
use sim::env::Slot;
use sim::replay::provenance::{AGENTS_KEY, SOURCE_KEY, TAKEOVER_KEY};
use sim::replay::{MAX_TICKS, Metadata, Recorder, Replay, Session};

use super::Error;
use super::play::Occupant;

/// Keeps games: as files for the window, and in memory for a page.
pub trait Store {
    /// The time, in RFC 3339.
    fn now(&self) -> String;

    /// A name for a game that starts at this time, and where to write it as it is played.
    fn create(&mut self, started: &str) -> Result<(PathBuf, Box<dyn Write>), Error>;

    /// Keeps the whole game under that name.
    fn save(&mut self, path: &Path, replay: &Replay) -> Result<(), Error>;

    /// The best games that were played from their start under `rules`, if there is a table of them.
    fn high_scores(&self, rules: &Rules) -> Option<Vec<HighScore>>;
}

/// A row of the high-score table.
#[derive(Clone, Debug)]
pub struct HighScore {
    pub path: PathBuf,
    pub score: u64,
    pub wave: u32,
    pub ticks: u64,
    pub started: String,
}

/// A game that is being written as it is played.
pub(super) struct Recording {
    pub path: PathBuf,
    recorder: Recorder<Box<dyn Write>>,
    session: Session,
    metadata: Metadata,
}

impl Recording {
    /// Starts on `session`, which has been taken over unless it is `fresh`.
    pub fn begin(
        store: &mut dyn Store,
        session: Session,
        fresh: bool,
        episode: Option<&Slot>,
        occupants: &[Occupant],
    ) -> Result<Self, Error> {
        let started = store.now();
        let (path, out) = store.create(&started)?;
        let mut metadata = Metadata::new();
        metadata.insert(SOURCE_KEY.into(), if fresh { "play" } else { "takeover" }.into());
        metadata.insert("started".into(), started.into());
        if !fresh {
            metadata.insert(TAKEOVER_KEY.into(), session.game().tick().into());
        }
        metadata.extend(episode.into_iter().flat_map(Slot::metadata));
        if occupants.len() > 1 {
            metadata.insert(AGENTS_KEY.into(), occupants.iter().map(Occupant::name).collect());
        }
        // A gamepad may be picked up at any time.
        let recorder = Recorder::analogue(out, &session, metadata.clone())
            .map_err(|error| Error::at(&path, error))?;
        Ok(Self { path, recorder, session, metadata })
    }

    pub fn add(&mut self, inputs: &[Input]) -> Result<(), Error> {
        self.session.step(inputs);
        (self.recorder.record(inputs, self.session.game())).map_err(|it| Error::at(&self.path, it))
    }

    /// The game so far. An `episode` gives its own, which knows its sticky actions and time limit.
    pub fn replay(&self, episode: Option<&Slot>) -> Result<Replay, Error> {
        let bare = || self.session.replay(self.session.game().tick() == MAX_TICKS);
        let replay = episode.map_or_else(bare, sim::env::recording::recorded);
        let mut replay = replay.map_err(|error| Error::at(&self.path, error))?;
        replay.metadata.extend(self.metadata.clone());
        Ok(replay)
    }

    /// Has the store replace what was written by the whole replay.
    pub fn finish(self, episode: Option<&Slot>, store: &mut dyn Store) -> Result<Replay, Error> {
        let replay = self.replay(episode)?;
        drop(self.recorder);
        store.save(&self.path, &replay).map(|()| replay)
    }
}
