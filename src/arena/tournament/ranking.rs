//! From a tournament's games to who beats whom, and a rating for each agent.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::played::Played;
use super::ratings::{Meeting, rate};
use crate::results::interval::mean_and_interval;
use crate::runner::Forfeit;

/// All of a tournament's games, or some, and what they come to. `docs/tournaments.md` describes
/// each field.
#[derive(Serialize)]
pub struct Ranking {
    #[serde(flatten)]
    pub about: About,
    pub partial: bool,
    pub seeds: usize,
    pub rated_by: &'static str,
    pub ranking: Vec<Ranked>,
    pub head_to_head: Vec<Vec<Option<Record>>>,
    pub wins_by_seat: Option<Vec<usize>>,
    pub games: Vec<Played>,
    /// Whether the folder's report has other ratings than these, which come from its replays.
    #[serde(skip)]
    pub differs_from_report: bool,
}

/// What a tournament's games share.
#[derive(PartialEq, Serialize)]
pub struct About {
    pub env: Option<String>,
    pub salt_sha256: Option<String>,
    pub planned_games: u64,
    #[serde(skip)]
    pub teams: usize,
}

#[derive(Clone, Default, Serialize)]
pub struct Ranked {
    pub agent: String,
    pub agent_sha256: Option<String>,
    /// An Elo rating, or with no opponents the mean of the measure.
    pub rating: f64,
    pub ci95: Option<[f64; 2]>,
    #[serde(flatten)]
    pub record: Record,
    pub forfeits: usize,
    #[serde(skip)]
    against: BTreeMap<usize, Record>,
}

/// An agent's results against one other, or against all.
#[derive(Clone, Copy, Default, Serialize)]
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

fn count(agents: &mut [Ranked], [one, other]: [usize; 2], result: Ordering) {
    for (agent, opponent, result) in [(one, other, result), (other, one, result.reverse())] {
        agents[agent].record.add(result);
        agents[agent].against.entry(opponent).or_default().add(result);
    }
}

impl Ranking {
    /// The first game that the agent with this name gave up, and why.
    pub fn first_forfeit_of(&self, agent: &str) -> Option<(&Played, &Forfeit)> {
        self.games.iter().find_map(|game| Some((game, game.forfeit_of(agent)?)))
    }

    /// That of the agents that have played any of `games`, which are in order.
    pub fn of(about: About, games: Vec<Played>) -> Self {
        let (mut agents, mut indices) = (Vec::new(), BTreeMap::new());
        for game in &games {
            for (name, sha256) in game.agents.iter().zip(&game.agents_sha256) {
                indices.entry(name).or_insert_with(|| {
                    let (agent, agent_sha256) = (name.clone(), sha256.clone());
                    agents.push(Ranked { agent, agent_sha256, ..Ranked::default() });
                    agents.len() - 1
                });
            }
            game.forfeits
                .iter()
                .for_each(|it| agents[indices[&game.agents[it.player]]].forfeits += 1);
        }
        let seeds =
            Vec::from_iter(BTreeSet::from_iter(games.iter().map(|it| it.first_player.game_seed)));
        let has_opponents = about.teams > 1;
        match has_opponents {
            true => rate_by_wins(&mut agents, &indices, &games, &seeds),
            false => rate_by_measure(&mut agents, &indices, &games),
        }

        let mut order = Vec::from_iter(0..agents.len());
        let lead =
            |agent: usize| agents[agent].record.wins as i64 - agents[agent].record.losses as i64;
        order.sort_by(|&a, &b| {
            agents[b].rating.total_cmp(&agents[a].rating).then(lead(b).cmp(&lead(a)))
        });
        let row = |&agent: &usize| {
            let record = |other| agents[agent].against.get(&other).copied().unwrap_or_default();
            order.iter().map(|&other| (other != agent).then(|| record(other))).collect()
        };
        let wins_of = |team: usize| {
            let is_won = |&(index, game): &(usize, &Played)| {
                game.forfeits.is_empty()
                    && game.winning_seat.is_some_and(|seat| seat % about.teams == team)
                    && !(index > 0 && game.repeats(&games[index - 1]))
            };
            games.iter().enumerate().filter(is_won).count()
        };
        Self {
            partial: (games.len() as u64) < about.planned_games,
            seeds: BTreeSet::from_iter(games.iter().map(|game| &game.seed)).len(),
            rated_by: if has_opponents { "wins" } else { "measure" },
            ranking: order.iter().map(|&agent| agents[agent].clone()).collect(),
            head_to_head: order.iter().map(row).collect(),
            wins_by_seat: has_opponents.then(|| (0..about.teams).map(wins_of).collect()),
            about,
            games,
            differs_from_report: false,
        }
    }
}

/// `seeds` are those of the games, sorted: the episodes of one level are one sample.
fn rate_by_wins(
    agents: &mut [Ranked],
    indices: &BTreeMap<&String, usize>,
    games: &[Played],
    seeds: &[u64],
) {
    let pairs =
        (0..agents.len()).flat_map(|one| (one + 1..agents.len()).map(move |other| [one, other]));
    let mut points = BTreeMap::from_iter(pairs.map(|pair| (pair, vec![[0.0; 2]; seeds.len()])));
    for game in games {
        let mut pair = [0, 1].map(|seat| indices[&game.agents[seat]]);
        pair.sort_unstable();
        let has_won = pair.map(|agent| game.winner.as_ref() == Some(&agents[agent].agent));
        let result = has_won[0].cmp(&has_won[1]);
        count(agents, pair, result);
        let seed = seeds.partition_point(|&seed| seed < game.first_player.game_seed);
        let (points, lead) =
            (&mut points.get_mut(&pair).expect("the two differ")[seed], f32::from(result as i8));
        *points = [points[0] + (1.0 + lead) / 2.0, points[1] + (1.0 - lead) / 2.0];
    }
    let meetings =
        Vec::from_iter(points.into_iter().map(|(agents, points)| Meeting { agents, points }));
    // Digits beyond these are the fit's noise, which must not order agents that are level.
    let rounded = |rating: f64| (rating * 100.0).round() / 100.0 + 0.0;
    // One seed shows nothing of how seeds differ. Only with two agents does the prior allow for that.
    let has_interval = seeds.len() > 1 || agents.len() == 2;
    for (agent, (rating, ci95)) in rate(agents.len(), &meetings).into_iter().enumerate() {
        (agents[agent].rating, agents[agent].ci95) =
            (rounded(rating), has_interval.then(|| ci95.map(rounded)));
    }
}

/// Agents are compared seed by seed. A game that only its partner forfeited does not count for one.
fn rate_by_measure(agents: &mut [Ranked], indices: &BTreeMap<&String, usize>, games: &[Played]) {
    // Where rewards are negative, giving up at once must not pay.
    let worst = games.iter().map(|game| game.first_player.measure).fold(0.0, f64::min);
    let mut by_agent = vec![BTreeMap::<_, Vec<_>>::new(); agents.len()];
    for game in games {
        for name in BTreeSet::from_iter(&game.agents) {
            let merit = game.forfeits.is_empty().then_some(game.first_player.measure);
            if merit.is_some() || game.forfeit_of(name).is_some() {
                let seeds = (&game.seed, game.first_player.game_seed);
                by_agent[indices[name]].entry(seeds).or_default().push(merit);
            }
        }
    }
    // To have played at all beats a forfeit.
    let standing = |merits: &[Option<f64>]| {
        let sum: f64 = merits.iter().map(|merit| merit.unwrap_or(worst)).sum();
        (merits.iter().any(Option::is_some), sum / merits.len() as f64)
    };
    for (one, ours) in by_agent.iter().enumerate() {
        for (other, theirs) in by_agent.iter().enumerate().skip(one + 1) {
            for (a, b) in ours.iter().filter_map(|(seed, merits)| Some((merits, theirs.get(seed)?)))
            {
                let result = standing(a).partial_cmp(&standing(b));
                count(agents, [one, other], result.unwrap_or(Ordering::Equal));
            }
        }
        let measures = ours.iter().flat_map(|(&(_, game_seed), merits)| {
            merits.iter().map(move |merit| (game_seed, merit.unwrap_or(worst)))
        });
        (agents[one].rating, agents[one].ci95) = match ours.is_empty() {
            true => (worst, None),
            false => mean_and_interval(measures, games[0].first_player.range),
        };
    }
}
