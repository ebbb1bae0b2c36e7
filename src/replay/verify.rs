//! Proves a replay by playing it again.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{
    CHECKPOINT_TICKS, Departure, End, EndReason, PartHashes, Replay, ReplayError, part_hashes,
};
use crate::game::{Game, Part};

/// The departure at `tick`, if two sets of hashes differ.
pub(super) fn compare_parts(tick: u64, ours: PartHashes, theirs: PartHashes) -> Option<Departure> {
    let differing =
        Part::ALL.into_iter().filter(|&part| ours[part as usize] != theirs[part as usize]);
    (ours != theirs).then(|| Departure {
        last_good_tick: tick - 1,
        tick,
        parts: differing.collect(),
    })
}

impl Replay {
    /// Plays the inputs and checks every recorded hash, the score and the ending.
    /// Returns the game after its last tick.
    pub fn verify(&self) -> Result<Game, ReplayError> {
        let game = self.play_checked().map_err(ReplayError::Departs)?;
        let Some(recorded) = self.end else {
            return Err(ReplayError::Incomplete { ticks: game.tick(), score: game.score() });
        };
        let simulated = End::of(&game, recorded.reason == EndReason::Truncated);
        let wrong =
            |field, recorded, simulated| Err(ReplayError::WrongEnd { field, recorded, simulated });
        if recorded.score != simulated.score {
            return wrong("score", recorded.score.to_string(), simulated.score.to_string());
        }
        if recorded.reason != simulated.reason {
            return wrong("ending", recorded.reason.name().into(), simulated.reason.name().into());
        }
        Ok(game)
    }

    /// Where playing the inputs first disagrees with the recorded hashes, if it does.
    pub fn first_departure(&self) -> Option<Departure> {
        self.play_checked().err()
    }

    fn play_checked(&self) -> Result<Game, Departure> {
        let mut game = self.first_game();
        for (second, inputs) in self.inputs.chunks(CHECKPOINT_TICKS).enumerate() {
            if let Some(recorded) = &self.tick_hashes {
                for &input in inputs {
                    let recorded = recorded[game.tick() as usize];
                    game.step_into(input, &mut ());
                    compare_parts(game.tick(), part_hashes(&game), recorded).map_or(Ok(()), Err)?;
                }
            } else {
                game.play(inputs.iter().copied(), &mut ());
            }
            if self.checkpoints.get(second).is_some_and(|&recorded| recorded != game.hash() as u32)
            {
                return Err(Departure::by(game.tick()));
            }
        }
        match self.end {
            Some(end) if end.hash != game.hash() => Err(Departure::by(game.tick())),
            _ => Ok(game),
        }
    }
}

/// The outcome of reading and verifying one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Verdict {
    Ok {
        ticks: u64,
        score: u64,
        rules: String,
        end_reason: String,
        seed: String,
        hash: String,
    },
    /// It was read, but is incomplete or does not play out as recorded.
    Failed {
        error: String,
        good_ticks: u64,
    },
    Unreadable {
        error: String,
    },
}

impl Verdict {
    /// Verifies what [`Replay::load`] or [`Replay::read`] gave.
    pub fn of(loaded: Result<Replay, ReplayError>) -> Self {
        let replay = match loaded {
            Ok(replay) => replay,
            Err(error) => return Self::Unreadable { error: error.to_string() },
        };
        match replay.verify() {
            Ok(game) => Self::Ok {
                ticks: game.tick(),
                score: game.score(),
                rules: replay.rules.name().into(),
                end_reason: replay.end.map_or("", |end| end.reason.name()).into(),
                seed: replay.seed.to_string(),
                hash: game.hash().to_string(),
            },
            Err(error) => Self::Failed {
                good_ticks: match &error {
                    ReplayError::Departs(departure) => departure.last_good_tick,
                    _ => replay.ticks(),
                },
                error: error.to_string(),
            },
        }
    }
}

/// `path` itself if it is no folder; otherwise the `.replay` files in and below it, by name.
pub fn find_replays(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let is_replay =
        |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("replay"));
    let leads_nowhere = |path: &Path| path.try_exists().is_ok_and(|exists| !exists);
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(path).follow_links(true) {
        let file = match entry {
            Ok(entry) => entry.file_type().is_file().then(|| entry.into_path()),
            // What a link to a folder above it holds is found anyway.
            Err(error) if error.loop_ancestor().is_some() => None,
            // A broken link matters only if it names a replay, and reading that will say so.
            Err(error) if error.path().is_some_and(leads_nowhere) => error.path().map(Into::into),
            Err(error) => return Err(error.into()),
        };
        found.extend(file.filter(|file| is_replay(file)));
    }
    if found.is_empty() {
        return Err(io::Error::new(io::ErrorKind::NotFound, "no .replay files in this folder"));
    }
    found.sort();
    Ok(found)
}
