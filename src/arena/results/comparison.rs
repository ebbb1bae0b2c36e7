//! Two experiments on the same seeds, compared seed by seed.

use engine::game::units::TICKS_PER_SECOND;
use serde::Serialize;

use super::episode::EpisodeResult;
use super::experiment::Results;
use super::interval::{UNBOUNDED, mean_and_interval};

/// The mean of the first set's values less the second's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// That mean.
    pub mean: f64,
    /// Its 95% confidence interval.
    pub ci95: Option<[f64; 2]>,
}

/// The paired differences between two sets of episodes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// In the measure.
    #[serde(flatten)]
    pub measure: Difference,
    /// In points.
    pub score: Difference,
    /// In length.
    pub survival_seconds: Difference,
    /// The seeds on which the first had the higher measure.
    pub better: usize,
    /// Those on which it had the lower.
    pub worse: usize,
}

impl Comparison {
    /// Fails unless each set is one experiment, the two had the same conditions, and each has one
    /// whole episode of each seed.
    pub fn of(first: &Results, second: &Results) -> Result<Self, String> {
        let first = first.only().map_err(|cause| format!("the first set {cause}"))?;
        let second = second.only().map_err(|cause| format!("the second set {cause}"))?;
        let unlike = |how: &str| {
            format!(
                "the two sets differ in {how}; evaluate both with the same env, options and salt"
            )
        };
        if let Some(difference) = first.identity.other_conditions(&second.identity) {
            return Err(unlike(&difference));
        }
        let [first, second] = [first, second].map(|experiment| {
            let mut whole = Vec::from_iter(experiment.episodes().filter(|it| it.is_whole()));
            whole.sort_by_key(|it| it.seed);
            whole
        });
        for (set, other, name) in [(&first, &second, "first"), (&second, &first, "second")] {
            let lacks = |seed: u64| other.binary_search_by_key(&seed, |it| it.seed).is_err();
            // A game that no env had a part in does not say what its time limit was.
            let limit = set.iter().find(|it| it.end_reason == "truncated").map(|it| it.ticks);
            if let Some(twins) = set.windows(2).find(|pair| pair[0].seed == pair[1].seed) {
                return Err(format!("the {name} set has the seed {} twice", twins[0].seed));
            } else if let Some(seed) = set.iter().map(|it| it.seed).find(|&seed| lacks(seed)) {
                return Err(format!(
                    "only the {name} set has the seed {seed}; evaluate both with the same episodes"
                ));
            } else if limit.is_some_and(|limit| other.iter().any(|it| it.ticks > limit)) {
                return Err(unlike("their time limits"));
            } else if set.is_empty() && other.is_empty() {
                return Err("neither set has an episode that was played to its end".into());
            }
        }
        let pairs = first.iter().zip(&second);
        let difference = |value: fn(&EpisodeResult) -> f64| {
            let each = pairs.clone().map(|(a, b)| (a.game_seed, value(a) - value(b)));
            let (mean, ci95) = mean_and_interval(each, UNBOUNDED);
            Difference { mean, ci95 }
        };
        Ok(Self {
            measure: difference(|it| it.measure),
            score: difference(|it| it.score as f64),
            survival_seconds: difference(|it| it.ticks as f64 / f64::from(TICKS_PER_SECOND)),
            better: pairs.clone().filter(|(a, b)| a.measure > b.measure).count(),
            worse: pairs.clone().filter(|(a, b)| a.measure < b.measure).count(),
        })
    }
}
