//! Replays: rules, a seed and the inputs, with checkpoints that prove a re-simulation right.
//!
//! `docs/replay-format.md` gives the file byte by byte.

mod diff;
mod envelope;
mod error;
mod events;
mod find;
mod format;
mod history;
mod log;
pub(crate) mod provenance;
mod recorder;
mod runs;
mod session;
#[cfg(test)]
mod tests;
mod trace;
mod verdict;
mod verify;

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;
use std::sync::Arc;

pub use diff::{Difference, diff_replays, diff_traces};
pub use error::{Departure, ReplayError};
pub use find::find_replays;
pub(crate) use history::History;
pub(crate) use log::InputLog;
pub use recorder::Recorder;
pub use session::Session;
pub use trace::{TraceLine, trace};
pub use verdict::Verdict;

use crate::game::units::TICKS_PER_SECOND;
use crate::game::{Game, Input, Outcome, Part, Rules};

/// The longest replay: 100 hours.
pub const MAX_TICKS: u64 = 100 * 3600 * TICKS_PER_SECOND as u64;
/// Where an episode or an agent's game is truncated unless told otherwise: 30 minutes.
pub const DEFAULT_MAX_TICKS: u64 = 108_000;
/// The most metadata, as JSON text.
pub const MAX_METADATA_BYTES: usize = 64 * 1024;
/// A replay holds a checkpoint after each of this many ticks.
const CHECKPOINT_TICKS: usize = TICKS_PER_SECOND as usize;

/// Whatever the maker of a replay wants to say about it. An env keeps its options under `"env"`.
pub type Metadata = serde_json::Map<String, serde_json::Value>;

/// The low 16 bits of the hash of each [`Part`], after one tick.
type PartHashes = [u16; Part::ALL.len()];

fn part_hashes(game: &Game) -> PartHashes {
    Part::ALL.map(|part| game.hash_of(&[part]) as u16)
}

/// Why a recording ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum EndReason {
    /// The last ship was lost.
    GameOver,
    /// The last wave was cleared.
    Won,
    /// A time limit was reached.
    Truncated,
    /// Whoever was playing stopped.
    Stopped,
}

impl EndReason {
    /// "game over", "won", "truncated" or "stopped".
    pub fn name(self) -> &'static str {
        ["game over", "won", "truncated", "stopped"][self as usize]
    }

    /// The game's own ending if it has one, and otherwise whether a time limit ended it.
    pub fn of(game: &Game, truncated: bool) -> Self {
        match game.outcome() {
            Some(Outcome::Lost) => Self::GameOver,
            Some(Outcome::Won) => Self::Won,
            None if truncated => Self::Truncated,
            None => Self::Stopped,
        }
    }
}

/// What a complete replay says of its last tick. [`Replay::verify`] checks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[allow(missing_docs)]
pub struct End {
    pub ticks: u64,
    pub score: u64,
    pub hash: u64,
    pub reason: EndReason,
}

impl End {
    fn of(game: &Game, truncated: bool) -> Self {
        let reason = EndReason::of(game, truncated);
        Self { ticks: game.tick(), score: game.score(), hash: game.hash(), reason }
    }
}

/// A recorded game.
#[derive(Clone, Debug, PartialEq)]
pub struct Replay {
    /// Free to change; saving checks its size.
    pub metadata: Metadata,
    rules: Arc<Rules>,
    seed: u64,
    inputs: Vec<Input>,
    /// With sticky actions, what the player asked for at each tick.
    requested: Option<Vec<Input>>,
    /// The low 32 bits of the hash after each whole second.
    checkpoints: Vec<u32>,
    /// Only golden replays have these.
    tick_hashes: Option<Vec<PartHashes>>,
    end: Option<End>,
}

impl Replay {
    /// Plays `inputs` and records them. `truncated` says that a time limit ended the game.
    pub fn record(
        rules: Arc<Rules>,
        seed: u64,
        inputs: Vec<Input>,
        truncated: bool,
    ) -> Result<Self, ReplayError> {
        if inputs.len() as u64 > MAX_TICKS {
            return Err(ReplayError::TooLong);
        }
        let mut game = Game::new(&rules, seed);
        let (seconds, rest) = inputs.as_chunks::<CHECKPOINT_TICKS>();
        let checkpoints = seconds.iter().map(|second| {
            game.play_slice(second, &mut ());
            game.hash() as u32
        });
        let checkpoints = checkpoints.collect();
        game.play_slice(rest, &mut ());
        let end = Some(End::of(&game, truncated));
        let metadata = Metadata::new();
        Ok(Self {
            metadata,
            rules,
            seed,
            inputs,
            requested: None,
            checkpoints,
            tick_hashes: None,
            end,
        })
    }

    /// The same inputs recorded afresh by the plain tick, with a hash of each part at every tick.
    pub fn rerecord_as_golden(&self) -> Result<Self, ReplayError> {
        let truncated = self.end.is_some_and(|end| end.reason == EndReason::Truncated);
        let fresh = Self::record(self.rules.clone(), self.seed, self.inputs.clone(), truncated)?;
        let mut game = self.first_game();
        let hashes = self.inputs.iter().map(|&input| {
            game.plain_tick(input, &mut ());
            part_hashes(&game)
        });
        let (metadata, requested) = (self.metadata.clone(), self.requested.clone());
        Ok(Self { metadata, requested, tick_hashes: Some(hashes.collect()), ..fresh })
    }

    /// Reads a file. One that was cut short gives its valid beginning, which has no [`End`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        Self::read(BufReader::new(File::open(path)?))
    }

    /// As [`Replay::load`], from any source of bytes.
    pub fn read(source: impl Read) -> Result<Self, ReplayError> {
        format::read(source)
    }

    /// The file's bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>, ReplayError> {
        Ok(format::write(self, Vec::new(), self.version(), self.end)?.into_inner())
    }

    /// Writes the file, whole or not at all.
    #[cfg(not(target_family = "wasm"))]
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), ReplayError> {
        let bytes = self.to_bytes()?;
        Ok(crate::files::write_atomically(path.as_ref(), |file| file.write_all(&bytes))?)
    }

    /// The game's rules.
    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    /// The game's seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The number of ticks.
    pub fn ticks(&self) -> u64 {
        self.inputs.len() as u64
    }

    /// The input that was executed at each tick.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// The input that was asked for at each tick. Only sticky actions make it differ.
    pub fn requested_inputs(&self) -> &[Input] {
        self.requested.as_deref().unwrap_or(&self.inputs)
    }

    /// Whether any input has turn or thrust short of its limit.
    pub fn is_analogue(&self) -> bool {
        let has_any =
            |inputs: &[Input]| inputs.iter().fold(false, |any, it| any | it.is_analogue());
        has_any(&self.inputs) || self.requested.as_deref().is_some_and(has_any)
    }

    /// Each executed input must be the requested one or the one executed before.
    pub(crate) fn set_requested_inputs(&mut self, requested: Vec<Input>) {
        self.requested = Some(requested).filter(|requested| !requested.is_empty());
    }

    /// The end record, which only a complete replay has.
    pub fn end(&self) -> Option<End> {
        self.end
    }

    /// The recorded score; for an incomplete replay, the score that its inputs reach.
    pub fn score(&self) -> u64 {
        self.end.map_or_else(|| self.session_at(self.ticks()).game().score(), |end| end.score)
    }

    /// Whether it holds hashes for every tick.
    pub fn is_golden(&self) -> bool {
        self.tick_hashes.is_some()
    }

    /// The game at tick 0.
    pub fn first_game(&self) -> Game {
        Game::new(&self.rules, self.seed)
    }

    /// The game after `tick` ticks, or after the last, to go on from.
    pub fn session_at(&self, tick: u64) -> Session {
        let mut session = Session::new(self.rules.clone(), self.seed);
        session.play(&self.inputs[..tick.min(self.ticks()) as usize]);
        session
    }
}
