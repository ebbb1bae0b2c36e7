//! Score, ships in hand, and the end of the game.

use super::{Event, Game, Kind, Listener};

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The last ship was lost.
    Lost,
    /// The rules' last wave was cleared.
    Won,
}

impl Game {
    /// Points so far. They stand still once the game is over.
    pub fn score(&self) -> u64 {
        self.player.score
    }

    /// The ship in play and those in reserve.
    pub fn lives(&self) -> u32 {
        self.player.lives
    }

    /// How the game ended, if it has.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// Whether the game has been lost or won. The world goes on moving.
    pub fn is_over(&self) -> bool {
        self.outcome.is_some()
    }

    /// What a target worth `points` earns when `by` destroys it.
    pub(super) fn earned(&self, points: u32, by: Kind) -> u32 {
        if !self.is_over() && by.scores(&self.params) { points } else { 0 }
    }

    pub(super) fn add_points(&mut self, points: u32, events: &mut dyn Listener) {
        let before = self.player.score;
        self.player.score += u64::from(points);
        let Some(every) = self.params.extra_ship_every.map(u64::from) else { return };
        let count = (self.player.score / every - before / every) as u32;
        if count > 0 {
            self.player.lives = self.player.lives.saturating_add(count);
            events.hear(Event::ExtraShips { count });
        }
    }

    /// Runs after the tick's points are in, so that an extra ship saves the game.
    pub(super) fn end_if_no_ships(&mut self, events: &mut dyn Listener) {
        if self.player.lives == 0 {
            self.end(Outcome::Lost, events);
        }
    }

    pub(super) fn end(&mut self, outcome: Outcome, events: &mut dyn Listener) {
        if !self.is_over() {
            self.outcome = Some(outcome);
            self.player.respawn.cancel();
            self.player.respawn_limit.cancel();
            events.hear(Event::GameEnded { outcome });
        }
    }
}
