//! From checked runs to one number, with its interval.

use std::collections::BTreeSet;

use engine::seeds::{Purpose, Stream};
use rayon::prelude::*;
use serde::{Serialize, Serializer};
use sim::env::Returns;

use super::{EPISODES, Run, SuiteError, TASKS};
use crate::evaluation::{RESAMPLES, percentile_interval};

/// What some runs of one method come to.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// The interquartile mean of `matrix`.
    pub score: f64,
    /// Its 95% interval. Within each task, the bootstrap resamples the runs and the seeds.
    pub ci95: [f64; 2],
    /// The plain mean of `matrix`.
    pub mean: f64,
    /// The episodes of each task in each run.
    pub episodes: usize,
    /// Whether those are as many as the protocol asks for.
    pub standard: bool,
    /// `"public"`; `"salted"`; or `"unchecked"`, if they are salted and the salt was not given.
    pub seeds: &'static str,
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
    /// Its id.
    #[serde(skip)]
    pub id: &'static str,
    /// The mean of the returns within any limit on cost.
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
    to.collect_map(tasks.iter().map(|task| (task.id, task)))
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len();
    values.sum::<f64>() / count as f64
}

/// The mean without the lowest and the highest quarter, each rounded down, as rliable has it.
fn interquartile_mean(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    let cut = values.len() / 4;
    mean(values[cut..values.len() - cut].iter().copied())
}

/// Each task's normalised scores in one resample. All the runs played the same seeds, so those
/// are drawn once for them all: a copy of a run must not narrow the interval.
fn resample(runs: &[Run], random: &mut Stream) -> [Vec<f64>; TASKS.len()] {
    std::array::from_fn(|task| {
        let count = runs[0].tasks[task].episodes.len();
        let drawn: Vec<_> = (0..count).map(|_| random.below(count)).collect();
        let one_run = |_| {
            let episodes = &runs[random.below(runs.len())].tasks[task].episodes;
            TASKS[task].normalised(mean(drawn.iter().map(|&it| episodes[it].within_limit())))
        };
        runs.iter().map(one_run).collect()
    })
}

impl Score {
    /// Scores one or more runs, which must have the same seeds.
    pub fn of(runs: &[Run]) -> Result<Self, SuiteError> {
        let count = |run: &Run| run.tasks[0].episodes.len();
        let episodes = count(&runs[0]);
        if let Some(run) = runs.iter().find(|run| count(run) != episodes) {
            let first = runs[0].folder.display();
            let cause =
                format!("it has {} episodes a task, but {first} has {episodes}", count(run));
            return Err(SuiteError::Refused { path: run.folder.clone(), cause });
        }
        if let Some(run) = runs.iter().find(|run| run.salt_sha256 != runs[0].salt_sha256) {
            let cause = format!("its salt is not that of {}", runs[0].folder.display());
            return Err(SuiteError::Refused { path: run.folder.clone(), cause });
        }
        let resamples: Vec<_> = (0..RESAMPLES as u64)
            .into_par_iter()
            .map(|index| resample(runs, &mut Stream::new(index, Purpose::Agent)))
            .collect();
        let mean_of = |run: &Run, task: usize, value: fn(&Returns) -> f64| {
            mean(run.tasks[task].episodes.iter().map(value))
        };
        let tasks = TASKS.iter().enumerate().map(|(index, task)| {
            let over_runs = |value| mean(runs.iter().map(|run| mean_of(run, index, value)));
            let results = runs.iter().map(|run| &run.tasks[index]);
            TaskScore {
                id: task.id,
                mean: over_runs(Returns::within_limit),
                normalised: task.normalised(over_runs(Returns::within_limit)),
                ci95: percentile_interval(
                    resamples.iter().map(|it| mean(it[index].iter().copied())),
                ),
                mean_cost: task.task().options().cost.map(|_| over_runs(|it| it.cost)),
                agents: results.clone().map(|it| it.agent.clone()).collect(),
                obs_types: results
                    .flat_map(|it| serde_json::json!(it.obs_type).as_str().map(Into::into))
                    .collect(),
            }
        });
        let row = |run| {
            let cell =
                |task: usize| TASKS[task].normalised(mean_of(run, task, Returns::within_limit));
            (0..TASKS.len()).map(cell).collect()
        };
        let matrix: Vec<Vec<f64>> = runs.iter().map(row).collect();
        Ok(Self {
            score: interquartile_mean(matrix.concat()),
            ci95: percentile_interval(resamples.iter().map(|it| interquartile_mean(it.concat()))),
            mean: mean(matrix.concat().into_iter()),
            episodes,
            standard: episodes as u64 == EPISODES,
            seeds: match (&runs[0].salt_sha256, runs[0].seeds_are_trusted) {
                (None, _) => "public",
                (_, true) => "salted",
                (_, false) => "unchecked",
            },
            tasks: tasks.collect(),
            runs: runs.iter().map(|run| run.folder.to_string_lossy().into()).collect(),
            matrix,
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn interquartile_mean_drops_a_quarter_from_each_end() {
        let values = vec![100.0, 3.0, 1.0, -50.0, 2.0, 0.0, 6.0, 7.0];
        assert_eq!(super::interquartile_mean(values), 3.0);
    }
}
