//! Where games are recorded. The high scores are nothing but the best of these replays.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use engine::game::Rules;
use sim::files::create_new;
use sim::replay::provenance::SOURCE_KEY;
use sim::replay::{Replay, find_replays};

use super::Error;
use crate::scenes::store::{HighScore, Store};

/// The rows of the high-score table.
const HIGH_SCORES: usize = 10;

/// Where games played in the window go.
pub struct Archive {
    folder: Option<PathBuf>,
    file: Option<PathBuf>,
    announce: Box<dyn Fn(&Path)>,
    /// This run's recordings outside the folder.
    elsewhere: Vec<PathBuf>,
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
        let (path, _) = self.create_file("check")?;
        fs::remove_file(&path).map_err(|error| Error::at(path, error))
    }

    fn create_file(&self, stem: &str) -> Result<(PathBuf, File), Error> {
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
}

impl Store for Archive {
    fn now(&self) -> String {
        humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
    }

    fn create(&mut self, started: &str) -> Result<(PathBuf, Box<dyn Write>), Error> {
        let (path, file) = self.create_file(&started.replace(':', ""))?;
        (self.announce)(&path);
        self.elsewhere.extend(self.file.is_some().then(|| path.clone()));
        Ok((path, Box::new(file)))
    }

    fn save(&mut self, path: &Path, replay: &Replay) -> Result<(), Error> {
        replay.save(path).map_err(|error| Error::at(path, error))
    }

    /// Only games that verify count.
    fn high_scores(&self, rules: &Rules) -> Option<Vec<HighScore>> {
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
            Some(HighScore {
                path,
                score: game.score(),
                wave: game.wave(),
                ticks: game.tick(),
                started,
            })
        });
        Some(verified.take(HIGH_SCORES).collect())
    }
}
