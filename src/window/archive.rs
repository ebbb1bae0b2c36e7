//! Where games are recorded. The high scores are nothing but the best of these replays.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Error;
use super::play::Occupant;
use crate::env::Slot;
use crate::files::create_new;
use crate::replay::provenance::{AGENTS_KEY, SOURCE_KEY, TAKEOVER_KEY};
use crate::replay::{Metadata, find_replays};
use crate::{Game, Input, Recorder, Replay, Rules, Session};

/// The rows of the high-score table.
pub const HIGH_SCORES: usize = 10;

/// Where games played in the window go.
pub struct Archive {
    folder: Option<PathBuf>,
    file: Option<PathBuf>,
    announce: Box<dyn Fn(&Path)>,
    /// This run's recordings outside the folder.
    elsewhere: Vec<PathBuf>,
}

/// A row of the high-score table.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub path: PathBuf,
    pub score: u64,
    pub wave: u32,
    pub ticks: u64,
    pub started: String,
}

impl Archive {
    /// Records to `file` if one is given, and otherwise to the user's data folder. Nothing is
    /// overwritten: a name that is taken gets a number. `announce` hears of each new path.
    pub fn new(file: Option<PathBuf>, announce: impl Fn(&Path) + 'static) -> Self {
        let folder = dirs::data_dir().map(|data| data.join("asteroids-rl").join("replays"));
        Self { folder, file, announce: Box::new(announce), elsewhere: Vec::new() }
    }

    #[cfg(test)]
    pub(super) fn in_folder(self, folder: &Path) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Finds out before a game, rather than after it, that it cannot be recorded.
    pub(super) fn check_writable(&self) -> Result<(), Error> {
        let (path, _) = self.create("check")?;
        fs::remove_file(&path).map_err(|error| Error::at(path, error))
    }

    fn create(&self, stem: &str) -> Result<(PathBuf, File), Error> {
        let Some(path) = &self.file else {
            let folder = self.folder.as_ref().ok_or(Error::NoHome)?;
            return create_new(folder, stem, "replay").map_err(|error| Error::at(folder, error));
        };
        let created = match fs::metadata(path) {
            Err(_) => File::create_new(path).map(|file| (path.clone(), file)),
            Ok(found) if found.is_file() => {
                let stem = path.file_stem().unwrap_or_default();
                create_new(path.parent().unwrap_or(path), stem, "replay")
            }
            Ok(_) => Err(io::Error::other("not a file that a game can be recorded to")),
        };
        created.map_err(|error| Error::at(path, error))
    }

    /// Starts a recording of `session`, which has been taken over unless it is `fresh`.
    pub(super) fn record(
        &mut self,
        session: &Session,
        fresh: bool,
        episode: Option<&Slot>,
        occupants: &[Occupant],
    ) -> Result<Recording, Error> {
        let started = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let (path, file) = self.create(&started.replace(':', ""))?;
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
        let recorder = Recorder::analogue(file, session, metadata.clone())
            .map_err(|error| Error::at(&path, error))?;
        (self.announce)(&path);
        self.elsewhere.extend(self.file.is_some().then(|| path.clone()));
        Ok(Recording { path, recorder, metadata })
    }

    /// The best games that were played from their start under `rules`, and that verify.
    pub(super) fn high_scores(&self, rules: &Rules) -> Vec<Entry> {
        let folder = self.folder.iter().flat_map(|folder| find_replays(folder)).flatten();
        let mut paths: Vec<_> =
            folder.chain(self.elsewhere.iter().cloned()).flat_map(fs::canonicalize).collect();
        paths.sort();
        paths.dedup();
        let claims = paths.into_iter().filter_map(|path| {
            let replay = Replay::load(&path).ok()?;
            let counts = **replay.rules() == *rules && replay.metadata.get(SOURCE_KEY)? == "play";
            let started = replay.metadata.get("started")?.as_str()?.to_owned();
            let score = replay.end().filter(|end| counts && end.score > 0)?.score;
            Some((std::cmp::Reverse(score), started, path))
        });
        let mut claims: Vec<_> = claims.collect();
        claims.sort();
        let verified = claims.into_iter().filter_map(|(_, started, path)| {
            let game = Replay::load(&path).ok()?.verify().ok()?;
            Some(Entry {
                path,
                score: game.score(),
                wave: game.wave(),
                ticks: game.tick(),
                started,
            })
        });
        verified.take(HIGH_SCORES).collect()
    }
}

/// A file that a game is being written to.
pub(super) struct Recording {
    pub path: PathBuf,
    recorder: Recorder<File>,
    metadata: Metadata,
}

impl Recording {
    pub fn add(&mut self, inputs: &[Input], game: &Game) -> Result<(), Error> {
        self.recorder.record(inputs, game).map_err(|error| Error::at(&self.path, error))
    }

    /// Replaces the file by `episode`'s own, which knows its sticky actions and its time limit.
    pub fn finish_as(self, episode: &Slot) -> Result<(), Error> {
        drop(self.recorder);
        let saved = crate::env::recording::recorded(episode).and_then(|mut replay| {
            replay.metadata.extend(self.metadata);
            replay.save(&self.path)
        });
        saved.map_err(|error| Error::at(self.path, error))
    }

    /// Completes the file, and writes it again in the earliest version that can hold it.
    pub fn finish(self, game: &Game) -> Result<(), Error> {
        let finished = self.recorder.finish(game).map(drop);
        let saved = finished.and_then(|()| Replay::load(&self.path)?.save(&self.path));
        saved.map_err(|error| Error::at(self.path, error))
    }
}
