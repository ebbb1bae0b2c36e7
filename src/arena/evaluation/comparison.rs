//! Two sets of episodes on the same seeds, compared seed by seed.

use engine::game::units::TICKS_PER_SECOND;
use engine::text::listed;
use serde::Serialize;
use sim::replay::EndReason;

use super::EpisodeResult;
use super::summary::mean_and_interval;

/// The mean of the first set's values less the second's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// That mean.
    pub mean: f64,
    /// Its 95% confidence interval, by the percentile bootstrap over seeds.
    pub ci95: Option<[f64; 2]>,
}

/// The paired differences between two sets of episodes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// In score.
    #[serde(flatten)]
    pub score: Difference,
    /// In length.
    pub survival_seconds: Difference,
    /// The seeds on which the first scored more.
    pub better: usize,
    /// Those on which it scored less.
    pub worse: usize,
    /// How the two sets were played differently, if they were.
    pub caveat: Option<String>,
}

fn caveat(first: &EpisodeResult, second: &EpisodeResult) -> Option<String> {
    if first.conditions != second.conditions {
        let (first, second) = (&first.conditions, &second.conditions);
        return Some(format!("the two sets have other rules: {first}, against {second}"));
    } else if first.other_agents != second.other_agents {
        let [first, second] = [first, second].map(|it| listed(&it.other_agents));
        return Some(format!(
            "the two sets have other agents in the other seats: {first}, against {second}"
        ));
    }
    let was_outlasted = |it: &EpisodeResult, other: &EpisodeResult| {
        it.end_reason == EndReason::Truncated.name() && it.ticks < other.ticks
    };
    (was_outlasted(first, second) || was_outlasted(second, first))
        .then(|| "the two sets have different time limits".into())
}

impl Comparison {
    /// Fails unless each set has each seed exactly once.
    pub fn of(first: &[EpisodeResult], second: &[EpisodeResult]) -> Result<Self, String> {
        let [first, second] = [first, second].map(|set| {
            let mut sorted: Vec<_> = set.iter().collect();
            sorted.sort_by_key(|it| it.seed);
            sorted
        });
        for (set, other, name) in [(&first, &second, "first"), (&second, &first, "second")] {
            if let Some(twins) = set.windows(2).find(|pair| pair[0].seed == pair[1].seed) {
                return Err(format!("the {name} set has the seed {} twice", twins[0].seed));
            }
            let is_lone =
                |it: &&&EpisodeResult| other.binary_search_by_key(&it.seed, |it| it.seed).is_err();
            if let Some(lone) = set.iter().find(is_lone) {
                return Err(format!(
                    "only the {name} set has the seed {}; evaluate both with the same episodes and salt",
                    lone.seed
                ));
            }
        }
        let pairs = first.iter().zip(&second);
        let difference = |value: fn(&EpisodeResult) -> u64, unit: f64| {
            let mut each: Vec<_> =
                pairs.clone().map(|(a, b)| value(a) as i64 - value(b) as i64).collect();
            let (mean, ci95) = mean_and_interval(&mut each);
            Difference { mean: mean / unit, ci95: ci95.map(|ends| ends.map(|end| end / unit)) }
        };
        Ok(Self {
            score: difference(|it| it.score, 1.0),
            survival_seconds: difference(|it| it.ticks, TICKS_PER_SECOND.into()),
            better: pairs.clone().filter(|(a, b)| a.score > b.score).count(),
            worse: pairs.clone().filter(|(a, b)| a.score < b.score).count(),
            caveat: pairs.clone().find_map(|(a, b)| caveat(a, b)),
        })
    }
}
