//! From a method's measures to its score, with intervals.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

use serde::{Serialize, Serializer};

use super::bootstrap::{self, Episodes, Resample, interquartile_mean, mean, mean_of};
use super::{EPISODES, Method, Selection, SuiteError, SuiteTask, TaskRuns, VERSIONS};
use crate::results::interval::percentile_interval;

/// What some runs of one method come to.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// The version of the suite, whose scale it is on.
    pub version: usize,
    /// The plain mean of `matrix`.
    pub score: f64,
    /// Its 95% interval, over the seeds and, if there are several, the runs.
    pub ci95: [f64; 2],
    /// The same as `score`.
    pub mean: f64,
    /// The interquartile mean of `matrix`.
    pub iqm: f64,
    /// Its 95% interval.
    pub iqm_ci95: [f64; 2],
    /// The episodes of each task in each run.
    pub episodes: usize,
    /// Whether it has every task, and as many episodes as the protocol asks for.
    pub standard: bool,
    /// As [`Method::seeds`].
    pub seeds: String,
    /// Each task's figures, by its id.
    #[serde(serialize_with = "by_id")]
    pub tasks: Vec<TaskScore>,
    /// The runs' folders.
    pub runs: Vec<String>,
    /// Normalised scores, with a row for each run and a column for each task, as rliable takes them.
    pub matrix: Vec<Vec<f64>>,
}

/// One task, over all the runs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TaskScore {
    /// Its id and references.
    #[serde(skip)]
    pub task: SuiteTask,
    /// The mean measure.
    pub mean: f64,
    /// That mean, on the scale from random to the planner.
    pub normalised: f64,
    /// The 95% interval of `normalised`.
    pub ci95: [f64; 2],
    /// An episode's mean cost, if the task has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_cost: Option<f64>,
    /// The names that the replays give for their agents.
    pub agents: BTreeSet<String>,
    /// What they say the agents observed.
    pub obs_types: BTreeSet<String>,
}

fn by_id<S: Serializer>(tasks: &[TaskScore], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(tasks.iter().map(|it| (it.task.id, it)))
}

/// Checks the results in `folders` as [`Method::check`] does, and scores all that they hold.
pub fn score(
    folders: &[PathBuf],
    salt: Option<&str>,
    keep_going: &mut dyn FnMut(usize, usize) -> bool,
) -> Result<Score, SuiteError> {
    Method::check(folders, &Selection::default(), salt, keep_going).map(|it| it.score())
}

fn interval_of_mean(resamples: &[Resample], tasks: Range<usize>) -> [f64; 2] {
    percentile_interval(resamples.iter().map(|it| mean_of(&it.widened(tasks.clone()))))
}

fn interval_of_iqm(resamples: &[Resample]) -> [f64; 2] {
    let iqm = |it: &Resample| interquartile_mean(it.widened(0..it.scores.len()));
    percentile_interval(resamples.iter().map(iqm))
}

impl Method {
    fn suite_task(&self, runs: &TaskRuns) -> SuiteTask {
        let found = VERSIONS[self.version].iter().find(|task| task.id == runs.id);
        *found.expect("a method has only its version's tasks")
    }

    /// The first `count` episodes of each run.
    pub(super) fn normalised(&self, count: usize) -> Episodes {
        let of_task = |runs: &TaskRuns| {
            let task = self.suite_task(runs);
            let of_run =
                |run: &Vec<f64>| run[..count].iter().map(|&it| task.normalised(it)).collect();
            runs.measures.iter().map(of_run).collect()
        };
        self.tasks.iter().map(of_task).collect()
    }

    /// Its score.
    pub fn score(&self) -> Score {
        let episodes = self.normalised(self.episodes());
        let (scores, resamples) =
            (bootstrap::scores(&episodes), bootstrap::resamples(&episodes, 0));
        let tasks = self.tasks.iter().enumerate().map(|(index, runs)| TaskScore {
            task: self.suite_task(runs),
            mean: mean(runs.measures.iter().map(|run| mean_of(run))),
            normalised: mean_of(&scores[index]),
            ci95: interval_of_mean(&resamples, index..index + 1),
            mean_cost: runs.mean_cost,
            agents: runs.agents.clone(),
            obs_types: runs.obs_types.clone(),
        });
        let row = |run: usize| scores.iter().map(|task| task[run]).collect();
        let score = mean_of(&scores.concat());
        Score {
            version: self.version,
            score,
            ci95: interval_of_mean(&resamples, 0..scores.len()),
            mean: score,
            iqm: interquartile_mean(scores.concat()),
            iqm_ci95: interval_of_iqm(&resamples),
            episodes: self.episodes(),
            standard: self.episodes() as u64 == EPISODES
                && scores.len() == VERSIONS[self.version].len(),
            seeds: self.seeds.clone(),
            tasks: tasks.collect(),
            runs: self.runs.clone(),
            matrix: (0..self.runs.len()).map(row).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use engine::seeds::Stream;

    use super::*;
    use crate::results::interval::uniform;

    #[test]
    fn intervals_of_three_runs_hold_the_methods_true_scores() {
        let (mut random, trials) = (Stream(1), 150);
        let mut noise = |size: f64| size * (0..3).map(|_| uniform(&mut random) - 0.5).sum::<f64>();
        let truth = Vec::from_iter((0..8).map(|task| f64::from(task) / 8.0));
        let mut held = [0; 3];
        for _ in 0..trials {
            let mut run = |task: f64| {
                let level = task + noise(0.1 * (task + 0.5));
                Vec::from_iter((0..8).map(|_| level + noise(0.05)))
            };
            let episodes = truth.iter().map(|&task| Vec::from_iter((0..3).map(|_| run(task))));
            let resamples = bootstrap::resamples(&episodes.collect(), 0);
            let holds =
                |[low, high]: [f64; 2], value: f64| usize::from(low <= value && value <= high);
            held[0] += 8 * holds(interval_of_mean(&resamples, 0..8), mean_of(&truth));
            held[1] += 8 * holds(interval_of_iqm(&resamples), interquartile_mean(truth.clone()));
            for (task, &value) in truth.iter().enumerate() {
                held[2] += holds(interval_of_mean(&resamples, task..task + 1), value);
            }
        }
        let shares = held.map(|held| held as f64 / f64::from(8 * trials));
        assert!(shares.iter().all(|share| (0.92..0.99).contains(share)), "{shares:?}");
    }

    #[test]
    fn interquartile_mean_drops_a_quarter_from_each_end() {
        let values = vec![100.0, 3.0, 1.0, -50.0, 2.0, 0.0, 6.0, 7.0];
        assert_eq!(interquartile_mean(values), 3.0);
    }
}
