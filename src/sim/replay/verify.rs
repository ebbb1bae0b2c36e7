//! Proves a replay by playing it again.

use engine::game::{Game, Listener, Part};
use engine::text;

use super::{
    CHECKPOINT_TICKS, Departure, End, EndReason, PartHashes, Replay, ReplayError, part_hashes,
};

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
        self.verify_with(&mut ())
    }

    /// As [`Replay::verify`], telling `events` what happens on the way.
    pub fn verify_with(&self, events: &mut dyn Listener) -> Result<Game, ReplayError> {
        let game = self.play_checked(events).map_err(ReplayError::Departs)?;
        let Some(recorded) = self.end else {
            return Err(ReplayError::Incomplete { ticks: game.tick(), score: game.score() });
        };
        let simulated = End::of(&game, recorded.reason == EndReason::Truncated);
        let wrong =
            |field, recorded, simulated| Err(ReplayError::WrongEnd { field, recorded, simulated });
        let [claimed, scores] = [recorded, simulated].map(|end| end.scores(self.players()));
        if claimed != scores {
            return wrong("score", text::listed(&claimed), text::listed(&scores));
        }
        if recorded.reason != simulated.reason {
            return wrong("ending", recorded.reason.name().into(), simulated.reason.name().into());
        }
        if recorded.winners != simulated.winners {
            let [claimed, winners] =
                [recorded, simulated].map(|end| text::listed(end.winners.iter()));
            return wrong("winners", claimed, winners);
        }
        Ok(game)
    }

    /// Where playing the inputs first disagrees with the recorded hashes, if it does.
    pub fn first_departure(&self) -> Option<Departure> {
        self.play_checked(&mut ()).err()
    }

    /// Whether `game` is at one of the checkpoints, and has its hash.
    #[inline]
    pub(crate) fn is_checkpoint(&self, game: &Game) -> bool {
        let tick = game.tick() as usize;
        let recorded = || self.checkpoints.get((tick / CHECKPOINT_TICKS).checked_sub(1)?);
        tick.is_multiple_of(CHECKPOINT_TICKS) && recorded() == Some(&(game.hash() as u32))
    }

    /// Whether a playing of the inputs that met this many checkpoints, and ended as `game`, has
    /// agreed with every recorded hash.
    pub(crate) fn is_borne_out(&self, checkpoints: usize, game: &Game) -> bool {
        self.tick_hashes.is_none()
            && (checkpoints, game.tick()) == (self.checkpoints.len(), self.ticks())
            && self.end.is_some_and(|end| end.hash == game.hash())
    }

    fn play_checked(&self, events: &mut dyn Listener) -> Result<Game, Departure> {
        let mut game = self.first_game();
        for (second, inputs) in self.inputs.chunks(CHECKPOINT_TICKS * self.players()).enumerate() {
            if let Some(recorded) = &self.tick_hashes {
                // A golden holds the plain tick to each tick, and the fast path to each second.
                let mut plain = game.clone();
                for inputs in inputs.chunks(self.players()) {
                    let recorded = recorded[plain.tick() as usize];
                    plain.plain_tick(inputs, &mut ());
                    compare_parts(plain.tick(), part_hashes(&plain), recorded)
                        .map_or(Ok(()), Err)?;
                }
            }
            game.play_slice(inputs, events);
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
