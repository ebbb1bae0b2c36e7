//! What can be wrong with a replay.

use std::fmt;

use engine::game::Part;
use engine::text::clock;

use super::{CHECKPOINT_TICKS, MAX_METADATA_BYTES, MAX_TICKS};

/// Why a replay could not be read, written or verified.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum ReplayError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("not an asteroids-rl replay")]
    Foreign,
    #[error("made by a newer asteroids-rl: {0}")]
    Newer(String),
    #[error("cut off before the end of its header")]
    NoHeader,
    #[error("damaged at byte {offset}, after {good_ticks} good ticks: {cause}")]
    Damaged { offset: u64, good_ticks: u64, cause: String },
    #[error("longer than the limit of {MAX_TICKS} ticks (100 hours)")]
    TooLong,
    #[error("metadata is limited to {MAX_METADATA_BYTES} bytes of JSON, nested at most 127 deep")]
    TooMuchMetadata,
    #[error("incomplete: it has no end record; its {ticks} ticks ({}) are good, with score {score}", clock(*ticks))]
    Incomplete { ticks: u64, score: u64 },
    #[error("{0}")]
    Departs(Departure),
    #[error("its end record says {field} {recorded}, but its inputs give {simulated}")]
    WrongEnd { field: &'static str, recorded: String, simulated: String },
    #[error("a reseeded game has no replay, because its seed no longer gives its random stream")]
    Reseeded,
    #[error("this recording was begun for buttons; analogue inputs need `Recorder::analogue`")]
    Analogue,
    #[error("{inputs} inputs are no whole number of ticks for {players} players")]
    UnevenInputs { inputs: usize, players: usize },
}

/// Where two runs of a game first disagree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Departure {
    /// They agreed at this tick.
    pub last_good_tick: u64,
    /// They disagree at this tick.
    pub tick: u64,
    /// What differs. Only golden replays can tell.
    pub parts: Vec<Part>,
}

impl Departure {
    /// A departure found by a checkpoint or end record at `tick`.
    pub(super) fn by(tick: u64) -> Self {
        let period = CHECKPOINT_TICKS as u64;
        Self { last_good_tick: tick.saturating_sub(1) / period * period, tick, parts: Vec::new() }
    }

    /// The tick or second, and the parts where they are known.
    pub fn place(&self) -> String {
        let Self { last_good_tick, tick, parts } = self;
        if parts.is_empty() {
            let second = tick.div_ceil(CHECKPOINT_TICKS as u64);
            return format!("in second {second}, between ticks {last_good_tick} and {tick}");
        }
        let parts: Vec<_> = parts.iter().map(|part| part.name()).collect();
        format!("at tick {tick} ({}), in: {}", clock(*tick), parts.join(", "))
    }
}

impl fmt::Display for Departure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the game departs from the recording {}", self.place())
    }
}
