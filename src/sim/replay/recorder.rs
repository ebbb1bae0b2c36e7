//! Writes a replay while its game is played, so that a crash loses next to nothing.

use std::io::Write;

use engine::game::{Game, Input};

use super::envelope::{Version, Writer};
use super::format::{self, Play};
use super::{CHECKPOINT_TICKS, End, MAX_TICKS, Metadata, Replay, ReplayError, Session};

/// Ticks between writes: half a second, so a kill always costs less than a whole one.
const WRITE_TICKS: u64 = CHECKPOINT_TICKS as u64 / 2;

/// Appends a game to a file tick by tick. Until [`Recorder::finish`], the file reads as incomplete.
pub struct Recorder<W: Write> {
    writer: Writer<W>,
    unwritten: Vec<Input>,
    /// The game's end at [`MAX_TICKS`], once it has got there.
    end_at_limit: Option<End>,
}

impl<W: Write> Recorder<W> {
    /// Writes the header and whatever `session` has played so far, for a game of buttons.
    pub fn new(out: W, session: &Session, metadata: Metadata) -> Result<Self, ReplayError> {
        Self::begin(out, session, metadata, Version::One)
    }

    /// As [`Recorder::new`], for a game that may have analogue inputs. The file is of version 2.
    pub fn analogue(out: W, session: &Session, metadata: Metadata) -> Result<Self, ReplayError> {
        Self::begin(out, session, metadata, Version::Two)
    }

    fn begin(
        out: W,
        session: &Session,
        metadata: Metadata,
        least: Version,
    ) -> Result<Self, ReplayError> {
        let beginning = Replay { metadata, ..session.replay(false)? };
        let writer = format::write(&beginning, out, beginning.version().max(least), None)?;
        Ok(Self { writer, unwritten: Vec::new(), end_at_limit: end_if_at_limit(session.game()) })
    }

    /// Records a tick. `game` is the game after `inputs`. One beyond [`MAX_TICKS`] is refused.
    pub fn record(&mut self, inputs: impl AsRef<[Input]>, game: &Game) -> Result<(), ReplayError> {
        let inputs = game.for_each_player(inputs.as_ref());
        if game.tick() > MAX_TICKS {
            return Err(ReplayError::TooLong);
        } else if self.writer.version == Version::One && inputs[0].is_analogue() {
            return Err(ReplayError::Analogue);
        }
        self.unwritten.extend(inputs);
        self.end_at_limit = end_if_at_limit(game);
        if game.tick().is_multiple_of(WRITE_TICKS) {
            self.write(game)?;
        }
        Ok(())
    }

    fn write(&mut self, game: &Game) -> Result<(), ReplayError> {
        let is_checkpoint = game.tick().is_multiple_of(CHECKPOINT_TICKS as u64);
        let checkpoint = is_checkpoint.then(|| game.hash() as u32);
        let inputs = std::mem::take(&mut self.unwritten);
        let play = Play::new(&inputs, game.players().len(), checkpoint.as_slice());
        Ok(self.writer.play(play)?)
    }

    /// Completes the file. `game` is the game after the last recorded tick. One that has reached
    /// [`MAX_TICKS`] ends there as truncated, even if it has been played on.
    pub fn finish(mut self, game: &Game) -> Result<W, ReplayError> {
        if !self.unwritten.is_empty() {
            self.write(game)?;
        }
        let end = self.end_at_limit.unwrap_or_else(|| End::of(game, false));
        self.writer.end(end, game.players().len())?;
        Ok(self.writer.into_inner())
    }
}

fn end_if_at_limit(game: &Game) -> Option<End> {
    (game.tick() == MAX_TICKS).then(|| End::of(game, true))
}
