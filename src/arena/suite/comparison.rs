//! Several methods side by side: their scores, and how each two differ on the seeds that both played.

use engine::text::listed;
use serde::{Serialize, Serializer};

use super::bootstrap::{self, Resample, Scores, mean, mean_of};
use super::{Method, Score, Selection};
use crate::results::interval::percentile_interval;

/// Every two methods are resampled together, so the work grows as the square of this.
pub const MAX_METHODS: usize = 16;

/// Methods on the tasks that they all have.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The version of the suite.
    pub version: usize,
    /// In the order given.
    pub methods: Vec<NamedScore>,
    /// Each method against each later one.
    pub pairs: Vec<Pair>,
}

/// One method's score.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct NamedScore {
    pub name: String,
    #[serde(flatten)]
    pub score: Score,
}

/// A figure with its 95% interval.
#[derive(Clone, Copy, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Estimate {
    pub value: f64,
    pub ci95: [f64; 2],
}

/// One method against another.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pair {
    /// The first's name.
    pub first: String,
    /// The second's.
    pub second: String,
    /// The episodes of each task that both played. The figures are of those alone.
    pub episodes: usize,
    /// The first's score less the second's.
    pub difference: Estimate,
    /// The chance that a run of the first beats a run of the second, on a task drawn evenly.
    pub probability_of_improvement: Estimate,
    /// The difference on each task.
    #[serde(serialize_with = "as_map")]
    pub tasks: Vec<(String, Estimate)>,
}

fn as_map<S: Serializer>(tasks: &[(String, Estimate)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(tasks.iter().map(|(id, estimate)| (id, estimate)))
}

/// As rliable has it: each task's Mann-Whitney statistic, where a tie is half, and their mean.
fn probability_of_improvement(first: &Scores, second: &Scores) -> f64 {
    let win = |a: f64, b: f64| (f64::from(a > b) + f64::from(a >= b)) / 2.0;
    mean(
        first.iter().zip(second).map(|(ours, theirs)| {
            mean(ours.iter().map(|&a| mean(theirs.iter().map(|&b| win(a, b)))))
        }),
    )
}

impl Pair {
    fn of((first, ours): &(String, Method), (second, theirs): &(String, Method)) -> Self {
        // An episode's seed follows from its index and the salt, which they share.
        let episodes = ours.episodes().min(theirs.episodes());
        let [a, b] = [ours, theirs].map(|method| method.normalised(episodes));
        let resamples = [bootstrap::resamples(&a, 0), bootstrap::resamples(&b, 1)];
        let [a, b] = [&a, &b].map(bootstrap::scores);
        let interval = |figure: &dyn Fn(&Resample, &Resample) -> f64| {
            percentile_interval(resamples[0].iter().zip(&resamples[1]).map(|(a, b)| figure(a, b)))
        };
        let difference = |tasks: std::ops::Range<usize>| {
            let resampled = |it: &Resample| mean_of(&it.widened(tasks.clone()));
            Estimate {
                value: mean(tasks.clone().map(|task| mean_of(&a[task]) - mean_of(&b[task]))),
                ci95: interval(&|a, b| resampled(a) - resampled(b)),
            }
        };
        let tasks = ours.tasks.iter().enumerate();
        Self {
            first: first.clone(),
            second: second.clone(),
            episodes,
            difference: difference(0..a.len()),
            probability_of_improvement: Estimate {
                value: probability_of_improvement(&a, &b),
                ci95: interval(&|a, b| probability_of_improvement(&a.scores, &b.scores)),
            },
            tasks: tasks.map(|(at, task)| (task.id.clone(), difference(at..at + 1))).collect(),
        }
    }
}

impl Method {
    fn has(&self, id: &str) -> bool {
        self.tasks.iter().any(|task| task.id == id)
    }

    /// Keeps only the selected tasks, on the selected version's scale.
    fn select(&mut self, selection: &Selection) -> Result<(), String> {
        let scope = selection.scope(self.version)?;
        if let Some(id) = selection.tasks.iter().flatten().find(|id| !self.has(id)) {
            return Err(format!("it has no result on {id}"));
        }
        self.tasks.retain(|ours| scope.tasks.iter().any(|task| task.id == ours.id));
        self.version = scope.version;
        Ok(())
    }
}

impl Comparison {
    /// Compares from 1 to [`MAX_METHODS`] named methods, which must be of one version and salt.
    pub fn of(mut methods: Vec<(String, Method)>, selection: &Selection) -> Result<Self, String> {
        if !(1..=MAX_METHODS).contains(&methods.len()) {
            return Err(format!("compare from 1 to {MAX_METHODS} methods, not {}", methods.len()));
        }
        for (name, method) in &mut methods {
            method.select(selection).map_err(|cause| format!("{name}: {cause}"))?;
        }
        let (first, usual) = &methods[0];
        let version = usual.version;
        for (name, method) in &methods {
            if method.version != version {
                return Err(format!(
                    "{name} is of version {} of the suite, and {first} of version {version}; \
                     --version with --tasks puts the tasks that they share on one scale",
                    method.version
                ));
            } else if method.salt_sha256 != usual.salt_sha256 {
                return Err(format!("{name} and {first} played other seeds: their salts differ"));
            }
        }
        let ids = usual.tasks.iter().map(|task| task.id.clone());
        let shared = Vec::from_iter(ids.filter(|id| methods.iter().all(|it| it.1.has(id))));
        if shared.is_empty() {
            return Err(format!("no task is in all of {}", listed(methods.iter().map(|it| &it.0))));
        }
        methods.iter_mut().for_each(|it| it.1.tasks.retain(|task| shared.contains(&task.id)));
        let pairs = methods.iter().enumerate().flat_map(|(index, first)| {
            methods[index + 1..].iter().map(move |second| Pair::of(first, second))
        });
        let scores =
            methods.iter().map(|it| NamedScore { name: it.0.clone(), score: it.1.score() });
        Ok(Self { version, methods: scores.collect(), pairs: pairs.collect() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probability_of_improvement_counts_every_two_runs_and_a_tie_as_half() {
        let (first, second) =
            (vec![vec![1.0, 3.0], vec![0.0, 0.0]], vec![vec![1.0, 2.0], vec![5.0]]);
        assert_eq!(probability_of_improvement(&first, &second), (2.5 / 4.0 + 0.0) / 2.0);
    }
}
