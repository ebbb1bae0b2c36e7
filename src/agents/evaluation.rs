//! Scores that anyone can check: figures from replays.
//!
//! Each evaluation seed is played exactly once, to its end, so short episodes count no more often
//! than long ones.

use serde::Serialize;

use crate::env::Tally;
use crate::game::units::TICKS_PER_SECOND;
use crate::replay::{EndReason, Replay};
use crate::seeds::{Purpose, Stream};

const RESAMPLES: usize = 2000;

/// One episode in figures, from playing its inputs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Episode {
    /// As text, since JSON's readers round large numbers.
    pub seed: String,
    pub score: u64,
    pub ticks: u64,
    pub wave: u32,
    pub shots: u32,
    pub hits: u32,
    pub ships_lost: u32,
    pub end_reason: &'static str,
}

impl Episode {
    /// The figures of `replay`.
    pub fn of(replay: &Replay) -> Self {
        let (mut game, mut tally) = (replay.first_game(), Tally::default());
        game.play(replay.inputs().iter().copied(), &mut tally);
        Self {
            seed: replay.seed().to_string(),
            score: game.score(),
            ticks: game.tick(),
            wave: game.wave(),
            shots: tally.shots_fired,
            hits: tally.hits,
            ships_lost: tally.ships_lost,
            end_reason: replay.end().map_or("incomplete", |end| end.reason.name()),
        }
    }
}

/// Several episodes in figures.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// How many there are.
    pub episodes: usize,
    /// The mean score.
    pub mean: f64,
    /// The mean's 95% confidence interval, by the percentile bootstrap. One episode gives none.
    pub ci95: Option<[f64; 2]>,
    /// The median score.
    pub median: f64,
    /// The best score.
    pub best: u64,
    /// The share of all shots that hit, if there were any.
    pub accuracy: Option<f64>,
    /// The mean of the waves reached.
    pub waves: f64,
    /// The episodes' mean length.
    pub survival_seconds: f64,
    /// The mean of the ships lost.
    pub ships_lost: f64,
    /// The episodes that reached the time limit.
    pub truncated: usize,
    /// The episodes that were won.
    pub won: usize,
}

impl Summary {
    /// The figures of one or more episodes.
    pub fn of(episodes: &[Episode]) -> Self {
        let count = episodes.len();
        let total = |field: fn(&Episode) -> u64| episodes.iter().map(field).sum::<u64>() as f64;
        let mean = |field| total(field) / count as f64;
        let ended =
            |reason: EndReason| episodes.iter().filter(|it| it.end_reason == reason.name()).count();
        let mut scores: Vec<_> = episodes.iter().map(|it| it.score).collect();
        scores.sort_unstable();
        let shots = total(|it| it.shots.into());
        Self {
            episodes: count,
            mean: mean(|it| it.score),
            ci95: (count > 1).then(|| bootstrap(&scores)),
            median: (scores[(count - 1) / 2] + scores[count / 2]) as f64 / 2.0,
            best: scores[count - 1],
            accuracy: (shots > 0.0).then(|| total(|it| it.hits.into()) / shots),
            waves: mean(|it| it.wave.into()),
            survival_seconds: mean(|it| it.ticks) / f64::from(TICKS_PER_SECOND),
            ships_lost: mean(|it| it.ships_lost.into()),
            truncated: ended(EndReason::Truncated),
            won: ended(EndReason::Won),
        }
    }
}

fn bootstrap(scores: &[u64]) -> [f64; 2] {
    let mut random = Stream::new(0, Purpose::Agent);
    let mut resample = || scores.iter().map(|_| scores[random.below(scores.len())]).sum::<u64>();
    let mut totals: Vec<_> = (0..RESAMPLES).map(|_| resample()).collect();
    totals.sort_unstable();
    [RESAMPLES / 40, RESAMPLES - 1 - RESAMPLES / 40]
        .map(|index| totals[index] as f64 / scores.len() as f64)
}
