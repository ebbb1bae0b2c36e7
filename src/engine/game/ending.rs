//! The end of the game, and who has won it.

use super::{Event, Game, Listener, Players};

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Nobody has won: one team has lost its last ship, or several have drawn.
    Lost,
    /// A team has won. [`Game::winners`] has its players.
    Won,
}

/// What a team has, in all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub struct Standing {
    pub lives: u64,
    pub score: u64,
}

impl Game {
    /// How the game ended, if it has.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// Whether the game has ended. The world goes on moving.
    pub fn is_over(&self) -> bool {
        self.outcome.is_some()
    }

    /// The players who have won: a whole team, or nobody.
    pub fn winners(&self) -> Players {
        self.winners
    }

    /// The sums over a team's players. A team has the number of its first player.
    pub fn standing(&self, team: usize) -> Standing {
        let members = self.params.team_with(team).iter().map(|player| self.player_at(player));
        members.fold(Standing::default(), |sum, player| Standing {
            lives: sum.lives + u64::from(player.lives),
            score: sum.score + player.score,
        })
    }

    pub(super) fn schedule_end(&mut self) {
        if let Some(ticks) = self.params.time_limit.filter(|_| !self.is_over()) {
            self.end_timer.arm(self.tick, ticks);
        }
    }

    /// Runs after the tick's points are in, so that an extra ship saves the game.
    pub(super) fn end_if_decided(&mut self, players: usize, events: &mut dyn Listener) {
        let is_anyone_out = self.players[..players].iter().any(|player| player.lives == 0);
        if (is_anyone_out && self.has_too_few_teams()) || self.end_timer.is_due(self.tick) {
            self.end(events);
        }
    }

    fn has_too_few_teams(&self) -> bool {
        let teams = usize::from(self.params.teams);
        let left = (0..teams).filter(|&team| self.standing(team).lives > 0).count();
        left == 0 || (left == 1 && teams > 1 && self.params.last_team_wins)
    }

    /// The only team, if it has a ship left. Of several, the one that is ahead of all the others.
    fn leading_team(&self) -> Option<usize> {
        let teams = 0..usize::from(self.params.teams);
        if teams.len() == 1 {
            return (self.standing(0).lives > 0).then_some(0);
        }
        let rank = |&team: &usize| match self.standing(team) {
            standing if self.params.last_team_wins => standing,
            standing => Standing { lives: 0, ..standing },
        };
        let best = teams.clone().max_by_key(rank)?;
        (teams.filter(|team| rank(team) == rank(&best)).count() == 1).then_some(best)
    }

    pub(super) fn end(&mut self, events: &mut dyn Listener) {
        if self.is_over() {
            return;
        }
        let winner = self.leading_team();
        let outcome = if winner.is_some() { Outcome::Won } else { Outcome::Lost };
        self.outcome = Some(outcome);
        self.winners = winner.map(|team| self.params.team_with(team)).unwrap_or_default();
        self.end_timer.cancel();
        for player in &mut self.players {
            player.respawn.cancel();
            player.respawn_limit.cancel();
        }
        events.hear(Event::GameEnded { outcome, winners: self.winners });
    }
}
