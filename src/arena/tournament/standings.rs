//! From the games' outcomes to who beats whom, and a rating for each agent.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::ratings::{Meeting, rate};
use super::schedule::Fixture;
use super::{Outcome, Tournament};
use crate::evaluation::summary::mean_and_interval;

/// An agent's results against one other, or against all.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Record {
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
}

impl Record {
    fn add(&mut self, result: Ordering) {
        *match result {
            Ordering::Greater => &mut self.wins,
            Ordering::Equal => &mut self.draws,
            Ordering::Less => &mut self.losses,
        } += 1;
    }
}

#[derive(Clone, Default)]
pub struct Standing {
    /// An Elo rating, or with no opponents the mean score.
    pub rating: f64,
    pub ci95: Option<[f64; 2]>,
    pub total: Record,
    /// By agent.
    pub against: Vec<Record>,
}

fn count(standings: &mut [Standing], [one, other]: [usize; 2], result: Ordering) {
    for (agent, opponent, result) in [(one, other, result), (other, one, result.reverse())] {
        standings[agent].total.add(result);
        standings[agent].against[opponent].add(result);
    }
}

impl Tournament {
    /// The agent that won a game against another. If both forfeit, neither has.
    pub(super) fn winner(&self, fixture: Fixture, outcome: &Outcome) -> Option<usize> {
        let team = match &outcome.forfeits[..] {
            [] => outcome.winning_team,
            [forfeit] => Some(self.task.rules.params().team_of(forfeit.player) + 1),
            _ => None,
        };
        team.filter(|_| self.schedule.has_opponents).map(|team| fixture.agent_of(team))
    }

    /// By agent, from every game's outcome in order.
    pub(super) fn standings(&self, outcomes: &[Outcome]) -> Vec<Standing> {
        let agents = self.entrants.len();
        let blank = Standing { against: vec![Record::default(); agents], ..Standing::default() };
        let mut standings = vec![blank; agents];
        match self.schedule.has_opponents {
            true => self.rate_by_wins(outcomes, &mut standings),
            false => self.rate_by_score(outcomes, &mut standings),
        }
        standings
    }

    fn rate_by_wins(&self, outcomes: &[Outcome], standings: &mut [Standing]) {
        let (rounds, mut games) = (self.schedule.rounds as usize, (0..).zip(outcomes));
        let mut meet = |&agents: &[usize; 2]| {
            let mut points = vec![[0.0; 2]; rounds];
            for (index, outcome) in games.by_ref().take(2 * rounds) {
                let fixture = self.schedule.fixture(index);
                let has_won = agents.map(|it| self.winner(fixture, outcome) == Some(it));
                let result = has_won[0].cmp(&has_won[1]);
                count(standings, agents, result);
                let (points, lead) = (&mut points[fixture.round as usize], f32::from(result as i8));
                *points = [points[0] + (1.0 + lead) / 2.0, points[1] + (1.0 - lead) / 2.0];
            }
            Meeting { agents, points }
        };
        let meetings = Vec::from_iter(self.schedule.pairs.iter().map(&mut meet));
        let ratings = rate(standings.len(), &meetings);
        // Digits beyond these are the fit's noise, which must not order agents that are level.
        let rounded = |rating: f64| (rating * 100.0).round() / 100.0 + 0.0;
        for (standing, (rating, ci95)) in standings.iter_mut().zip(ratings) {
            (standing.rating, standing.ci95) = (rounded(rating), Some(ci95.map(rounded)));
        }
    }

    /// Agents are compared seed by seed. Rewards break ties, since some tasks give no points.
    fn rate_by_score(&self, outcomes: &[Outcome], standings: &mut [Standing]) {
        let result = |it: &Outcome| {
            it.forfeits.is_empty().then(|| (it.scores.iter().sum::<u64>(), it.total_reward))
        };
        let results = Vec::from_iter(outcomes.iter().map(result));
        let by_agent = Vec::from_iter(results.chunks(self.schedule.rounds as usize));
        for &[one, other] in &self.schedule.pairs {
            for (ours, theirs) in by_agent[one].iter().zip(by_agent[other]) {
                count(standings, [one, other], ours.partial_cmp(theirs).unwrap_or(Ordering::Equal));
            }
        }
        for (standing, results) in standings.iter_mut().zip(by_agent) {
            let scores = results.iter().map(|it| it.map_or(0, |(score, _)| score as i64));
            (standing.rating, standing.ci95) = mean_and_interval(&mut Vec::from_iter(scores));
        }
    }
}
