//! An experiment's episodes, summed up.

use engine::episode::Deaths;
use engine::game::units::TICKS_PER_SECOND;
use serde::Serialize;

use super::episode::EpisodeResult;
use super::interval::{UNBOUNDED, mean_and_interval};

/// Several episodes in figures. If none is whole, the means are NaN.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How many whole ones there are.
    pub episodes: usize,
    /// The mean of the measure.
    pub mean: f64,
    /// That mean's 95% confidence interval. One game gives none.
    pub ci95: Option<[f64; 2]>,
    /// The median of the measure.
    pub median: f64,
    /// The best measure.
    pub best: f64,
    /// The mean of the points.
    pub mean_score: f64,
    /// The mean of the sums of rewards.
    pub mean_return: f64,
    /// The mean of the sums of costs, if the task has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_cost: Option<f64>,
    /// The mean of the measure, if the task has a limit on cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_return_within_limit: Option<f64>,
    /// The share of all shots that hit, if there were any.
    pub accuracy: Option<f64>,
    /// The mean of the waves reached.
    pub waves: f64,
    /// The episodes' mean length.
    pub survival_seconds: f64,
    /// The mean of the ships lost.
    pub ships_lost: f64,
    /// The ships lost in all, by cause.
    pub deaths: Deaths<u64>,
    /// The episodes that reached the time limit.
    pub truncated: usize,
    /// The episodes that were won.
    pub won: usize,
    /// The episodes that another team won, if any had another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lost: Option<usize>,
    /// The episodes that were stopped before their end. They count in no other figure.
    pub stopped: usize,
}

impl Summary {
    /// The figures of one experiment's episodes.
    pub fn of<'a>(episodes: impl IntoIterator<Item = &'a EpisodeResult>) -> Self {
        let (whole, stopped): (Vec<_>, Vec<_>) = episodes.into_iter().partition(|it| it.is_whole());
        let sum = |value: fn(&EpisodeResult) -> f64| {
            whole.iter().fold(0.0, |sum, episode| sum + value(episode))
        };
        let mean_of = |value| sum(value) / whole.len() as f64;
        let count = |holds: fn(&EpisodeResult) -> bool| whole.iter().filter(|it| holds(it)).count();
        let first = whole.first();
        let (mean, ci95) = mean_and_interval(
            whole.iter().map(|it| (it.game_seed, it.measure)),
            first.map_or(UNBOUNDED, |it| it.range),
        );
        let mut measures = Vec::from_iter(whole.iter().map(|it| it.measure));
        measures.sort_unstable_by(f64::total_cmp);
        let ranked = |rank: usize| measures.get(rank).copied().unwrap_or(f64::NAN);
        let (last, shots) = (whole.len().saturating_sub(1), sum(|it| it.shots.into()));
        let mut deaths = Deaths::default();
        whole.iter().for_each(|episode| deaths += episode.deaths);
        Self {
            episodes: whole.len(),
            mean,
            ci95,
            median: (ranked(last / 2) + ranked(last.div_ceil(2))) / 2.0,
            best: ranked(last),
            mean_score: mean_of(|it| it.score as f64),
            mean_return: mean_of(|it| it.total_reward),
            mean_cost: first.and_then(|it| it.cost).map(|_| mean_of(|it| it.cost.unwrap_or(0.0))),
            mean_return_within_limit: first.and_then(|it| it.return_within_limit).map(|_| mean),
            accuracy: (shots > 0.0).then(|| sum(|it| it.hits.into()) / shots),
            waves: mean_of(|it| it.wave.into()),
            survival_seconds: mean_of(|it| it.ticks as f64) / f64::from(TICKS_PER_SECOND),
            ships_lost: mean_of(|it| it.ships_lost.into()),
            deaths,
            truncated: count(|it| it.end_reason == "truncated"),
            won: count(|it| it.end_reason == "won"),
            lost: first.and_then(|it| it.result).map(|_| count(|it| it.result == Some(-1))),
            stopped: stopped.len(),
        }
    }
}
