//! Points, and the ships that they bring.

use super::{Game, Kind, Listener, MAX_PLAYERS, Players};

/// What each player has earned in this tick.
pub(super) type Points = [u32; MAX_PLAYERS];

impl Game {
    /// Points so far. They stand still once the game is over.
    pub fn score(&self) -> u64 {
        self.player().score
    }

    /// The ship in play and those in reserve.
    pub fn lives(&self) -> u32 {
        self.player().lives
    }

    /// Gives each of `earners` what a target of this `worth` earns when `by` destroys it, and
    /// returns that.
    pub(super) fn award(&self, worth: u32, by: Kind, earners: Players, points: &mut Points) -> u32 {
        if self.is_over() || !by.scores(&self.params) || earners.is_empty() {
            return 0;
        }
        earners.iter().for_each(|player| points[player] += worth);
        worth
    }

    pub(super) fn add_points(&mut self, player: usize, points: u32, events: &mut dyn Listener) {
        let before = self.players[player].score;
        let after = before + u64::from(points);
        self.players[player].score = after;
        let Some(every) = self.params.extra_ship_every.map(u64::from) else { return };
        if let count @ 1.. = (after / every - before / every) as u32 {
            self.give_ships(player, count, events);
        }
    }
}
