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
#[doc(hidden)]
pub mod provenance;
mod recorder;
mod repeats;
mod runs;
mod session;
#[cfg(test)]
mod tests;
mod trace;
mod verdict;
mod verify;

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub use diff::{Difference, diff_replays, diff_traces};
use engine::game::units::TICKS_PER_SECOND;
use engine::game::{Game, Input, MAX_PLAYERS, Outcome, Part, Players, Rules};
pub use error::{Departure, ReplayError};
pub use find::{find_replays, find_replays_warning};
pub(crate) use history::Histories;
pub(crate) use log::InputLog;
pub use recorder::Recorder;
pub use repeats::{Fingerprint, find_repeats};
pub use session::Session;
pub use trace::{TraceLine, trace};
pub use verdict::{Results, Verdict};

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
    /// The last ship was lost, or several teams drew.
    GameOver,
    /// A team won.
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct End {
    pub ticks: u64,
    /// The first player's.
    pub score: u64,
    /// Those of the players after the first, and then zeros.
    pub other_scores: [u64; MAX_PLAYERS - 1],
    pub hash: u64,
    pub reason: EndReason,
    pub winners: Players,
}

impl End {
    fn of(game: &Game, truncated: bool) -> Self {
        let score = |player: usize| game.players().get(player).map_or(0, |it| it.score);
        Self {
            ticks: game.tick(),
            score: score(0),
            other_scores: std::array::from_fn(|index| score(index + 1)),
            hash: game.hash(),
            reason: EndReason::of(game, truncated),
            winners: game.winners(),
        }
    }

    fn scores(&self, players: usize) -> Vec<u64> {
        std::iter::once(self.score).chain(self.other_scores).take(players).collect()
    }
}

/// A recorded game.
#[derive(Clone, Debug, PartialEq)]
pub struct Replay {
    /// Free to change; saving checks its size.
    pub metadata: Metadata,
    rules: Arc<Rules>,
    seed: u64,
    /// Tick by tick, and within a tick player by player.
    inputs: Vec<Input>,
    /// With sticky actions, what each player asked for at each tick.
    requested: Option<Vec<Input>>,
    /// The low 32 bits of the hash after each whole second.
    checkpoints: Vec<u32>,
    /// Only golden replays have these.
    tick_hashes: Option<Vec<PartHashes>>,
    end: Option<End>,
}

impl Replay {
    /// Plays `inputs` and records them. `truncated` says that a time limit ended the game.
    ///
    /// With several players, each tick takes an input for each in turn.
    pub fn record(
        rules: Arc<Rules>,
        seed: u64,
        inputs: Vec<Input>,
        truncated: bool,
    ) -> Result<Self, ReplayError> {
        let players = rules.players();
        if !inputs.len().is_multiple_of(players) {
            return Err(ReplayError::UnevenInputs { inputs: inputs.len(), players });
        } else if (inputs.len() / players) as u64 > MAX_TICKS {
            return Err(ReplayError::TooLong);
        }
        let mut game = Game::new(&rules, seed);
        let seconds = inputs.chunks_exact(CHECKPOINT_TICKS * players);
        let rest = seconds.remainder();
        let checkpoints = seconds.map(|second| {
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
        let hashes = self.tick_inputs().map(|inputs| {
            game.plain_tick(inputs, &mut ());
            part_hashes(&game)
        });
        let (metadata, requested) = (self.metadata.clone(), self.requested.clone());
        Ok(Self { metadata, requested, tick_hashes: Some(hashes.collect()), ..fresh })
    }

    /// Reads a file. One that was cut short gives its valid beginning, which has no [`End`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        Self::read(crate::files::open(path.as_ref())?)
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
        (self.inputs.len() / self.players()) as u64
    }

    /// The number of players.
    pub fn players(&self) -> usize {
        self.rules.players()
    }

    /// The input that was executed at each tick; with several players, by each in turn.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// The part of [`Replay::inputs`] that takes the game from one tick to another.
    pub fn inputs_in(&self, ticks: std::ops::Range<u64>) -> &[Input] {
        &self.inputs[ticks.start as usize * self.players()..ticks.end as usize * self.players()]
    }

    /// The inputs of each tick: one for each player.
    pub fn tick_inputs(&self) -> std::slice::ChunksExact<'_, Input> {
        self.inputs.chunks_exact(self.players())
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
        self.scores()[0]
    }

    /// As [`Replay::score`], for each player.
    pub fn scores(&self) -> Vec<u64> {
        let reached = || End::of(self.session_at(self.ticks()).game(), false);
        self.end.unwrap_or_else(reached).scores(self.players())
    }

    /// The players whom the end record names as winners.
    pub fn winners(&self) -> Players {
        self.end.map(|end| end.winners).unwrap_or_default()
    }

    /// The name of its [`EndReason`], or "lost" if the winners were another team than `player`'s.
    pub fn end_reason_of(&self, player: usize) -> Option<&'static str> {
        let End { reason, winners, .. } = self.end?;
        Some(if winners.is_empty() || winners.contains(player) { reason.name() } else { "lost" })
    }

    /// How it ended, in words: the name of its [`EndReason`], or of several teams, who won.
    pub fn ending(&self) -> String {
        let Some(End { reason, winners, .. }) = self.end else { return "incomplete".into() };
        let numbers = Vec::from_iter(winners.iter().map(|player| player.to_string()));
        match reason {
            EndReason::GameOver if self.rules.params().teams > 1 => "drawn".into(),
            EndReason::Won if self.rules.params().teams > 1 => {
                let plural = if numbers.len() > 1 { "s" } else { "" };
                format!("won by player{plural} {}", numbers.join(" and "))
            }
            _ => reason.name().into(),
        }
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
        session.play(self.inputs_in(0..tick.min(self.ticks())));
        session
    }
}
