//! What `asteroids verify` says of one file.

use serde::{Deserialize, Serialize};

use super::{Replay, ReplayError};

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
        /// Only with several players.
        #[serde(flatten)]
        players: Option<Results>,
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

/// How a game of several players came out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Results {
    pub scores: Vec<u64>,
    pub winners: Vec<usize>,
    /// In words.
    pub ending: String,
}

impl Results {
    /// What `replay` records, if it has several players.
    pub fn of(replay: &Replay) -> Option<Self> {
        (replay.players() > 1).then(|| Self {
            scores: replay.scores(),
            winners: replay.winners().iter().collect(),
            ending: replay.ending(),
        })
    }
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
                rules: replay.rules.description(),
                end_reason: replay.end_reason_of(0).unwrap_or_default().into(),
                seed: replay.seed.to_string(),
                hash: game.hash().to_string(),
                players: Results::of(&replay),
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
