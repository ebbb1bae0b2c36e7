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
                rules: replay.rules.description(),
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
