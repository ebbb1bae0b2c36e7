//! Where people's games are kept, and the recording of one.

use std::io::Write;
use std::path::{Path, PathBuf};

use engine::game::{Game, Input, Rules};
use sim::env::Slot;
use sim::replay::provenance::{AGENTS_KEY, SOURCE_KEY, TAKEOVER_KEY};
use sim::replay::{Metadata, Recorder, Replay};

use super::Error;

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
    has_env: bool,
    metadata: Metadata,
}

impl Recording {
    /// Starts on the game in `slot`, which has been taken over unless it is `fresh`.
    pub fn begin(
        store: &mut dyn Store,
        slot: &Slot,
        fresh: bool,
        has_env: bool,
    ) -> Result<Self, Error> {
        let started = store.now();
        let (path, out) = store.create(&started)?;
        let mut metadata = Metadata::new();
        metadata.insert(SOURCE_KEY.into(), if fresh { "play" } else { "takeover" }.into());
        metadata.insert("started".into(), started.into());
        if !fresh {
            metadata.insert(TAKEOVER_KEY.into(), slot.game().tick().into());
        }
        if has_env {
            metadata.extend(slot.metadata());
        }
        if slot.game().is_multiplayer() {
            let names = slot
                .agents()
                .iter()
                .map(|seat| seat.as_ref().map_or("person".into(), |it| it.agent().full_name()));
            metadata.insert(AGENTS_KEY.into(), names.collect());
        }
        // A gamepad may be picked up at any time.
        let recorder = Recorder::analogue(out, &slot.session(), metadata.clone())
            .map_err(|error| Error::at(&path, error))?;
        Ok(Self { path, recorder, has_env, metadata })
    }

    /// Adds the tick that has led to `game`.
    pub fn add(&mut self, inputs: &[Input], game: &Game) -> Result<(), Error> {
        self.recorder.record(inputs, game).map_err(|error| Error::at(&self.path, error))
    }

    /// The game so far. In an env, it has the sticky actions and the time limit too.
    pub fn replay(&self, slot: &Slot) -> Result<Replay, Error> {
        let replay = match self.has_env {
            true => sim::env::recorded(slot),
            false => slot.session().replay(slot.episode().is_truncated()),
        };
        let mut replay = replay.map_err(|error| Error::at(&self.path, error))?;
        replay.metadata.extend(self.metadata.clone());
        Ok(replay)
    }

    /// Has the store replace what was written by the whole replay.
    pub fn finish(self, slot: &Slot, store: &mut dyn Store) -> Result<Replay, Error> {
        let replay = self.replay(slot)?;
        drop(self.recorder);
        store.save(&self.path, &replay).map(|()| replay)
    }
}
