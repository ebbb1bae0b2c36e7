//! From checked runs to one number, with its interval.

use std::collections::BTreeSet;
use std::path::PathBuf;

use engine::seeds::{Purpose, Stream};
use engine::text::listed;
use rayon::prelude::*;
use serde::{Serialize, Serializer};
use sim::env::Returns;
use sim::replay::find_replays;

use super::checking::{Run, TaskResult, refused};
use super::runs::find_runs;
use super::{EPISODES, SuiteError, TASKS};
use crate::results::interval::{RESAMPLES, Z, percentile_interval, student_t};

/// What some runs of one method come to.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// The interquartile mean of `matrix`.
    pub score: f64,
    /// Its 95% interval, over the seeds and, if there are several, the runs.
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

/// Each task's normalised scores in one resample: those of the runs that are drawn, and the mean of
/// all. The runs played the same seeds, so those are drawn once for them all.
fn resample(returns: &[Vec<Vec<f64>>], random: &mut Stream) -> Vec<(Vec<f64>, f64)> {
    let of_task = |runs: &Vec<Vec<f64>>| {
        let drawn = Vec::from_iter(runs[0].iter().map(|_| random.below(runs[0].len())));
        let scores = Vec::from_iter(runs.iter().map(|run| mean(drawn.iter().map(|&it| run[it]))));
        let drawn = scores.iter().map(|_| scores[random.below(scores.len())]).collect();
        (drawn, mean(scores.into_iter()))
    };
    returns.iter().map(of_task).collect()
}

/// The intervals of the interquartile mean, and of each task's mean, given normalised returns by
/// task, run and seed.
///
/// A bootstrap of a few runs is too narrow. So the part of its spread that comes from drawing runs
/// is widened to that of Student's t.
fn intervals(returns: &[Vec<Vec<f64>>]) -> ([f64; 2], Vec<[f64; 2]>) {
    let resamples: Vec<_> = (0..RESAMPLES as u64)
        .into_par_iter()
        .map(|index| resample(returns, &mut Stream::new(index, Purpose::Agent)))
        .collect();
    let runs = returns[0].len();
    let widened = |(drawn, centre): &(Vec<f64>, f64), degrees: usize| {
        let factor = match degrees {
            0 => 1.0,
            _ => student_t(degrees) / Z * (runs as f64 / (runs - 1) as f64).sqrt(),
        };
        Vec::from_iter(drawn.iter().map(|score| centre + factor * (score - centre)))
    };
    // The interquartile mean rests on half of the tasks.
    let of_suite = resamples.iter().map(|tasks| {
        let degrees = tasks.len() / 2 * (runs - 1);
        interquartile_mean(tasks.iter().flat_map(|task| widened(task, degrees)).collect())
    });
    let of_task = |task: usize| {
        percentile_interval(
            resamples.iter().map(|it| mean(widened(&it[task], runs - 1).into_iter())),
        )
    };
    (percentile_interval(of_suite), (0..returns.len()).map(of_task).collect())
}

/// Checks the results in `folders`, which are runs of one method, and scores them.
///
/// With a `salt`, they must have been played with that one. `keep_going` is told how many replays
/// have passed, and of how many, and can stop the work.
pub fn score(
    folders: &[PathBuf],
    salt: Option<&str>,
    keep_going: &mut dyn FnMut(usize, usize) -> bool,
) -> Result<Score, SuiteError> {
    let (folders, mut done) = (find_runs(folders)?, 0);
    let total = folders.iter().flat_map(|it| find_replays(it)).map(|it| it.len()).sum();
    let mut keep_going = |count| {
        done += count;
        keep_going(done, total)
    };
    let runs = folders.iter().map(|folder| Run::check(folder, salt, &mut keep_going));
    Score::of(&runs.collect::<Result<Vec<_>, _>>()?)
}

impl TaskResult {
    fn agent(&self) -> String {
        listed(self.identity.agent.iter().map(|agent| &agent.name))
    }

    /// What its agent shares with those of the method's other runs: its name without numbers.
    fn method(&self) -> String {
        let name = self.agent();
        let is_policy = name.starts_with("policy-");
        if is_policy { "policy".into() } else { name.replace(|it: char| it.is_ascii_digit(), "") }
    }
}

/// Why `run` and `other` are not two runs of one method, if they are not.
fn conflict(run: &Run, other: &Run) -> Option<String> {
    let (name, pairs) = (other.folder.display(), run.tasks.iter().zip(&other.tasks));
    let is_copy =
        |(a, b): (&TaskResult, &TaskResult)| a.identity == b.identity && a.hashes == b.hashes;
    let [ours, theirs] = [run, other].map(|it| it.tasks[0].episodes.len());
    if ours != theirs {
        return Some(format!("it has {ours} episodes a task, but {name} has {theirs}"));
    } else if run.salt_sha256 != other.salt_sha256 {
        return Some(format!("its salt is not that of {name}"));
    } else if pairs.clone().all(is_copy) {
        return Some(format!("it has the same games as {name}, and a run counts once"));
    }
    TASKS.iter().zip(pairs).find_map(|(task, (ours, theirs))| {
        let difference = if ours.method() != theirs.method() {
            format!("its agent is {}, against {}", ours.agent(), theirs.agent())
        } else if ours.method() == "policy" && ours.agent() == theirs.agent() {
            format!("both have {}", ours.agent())
        } else {
            let (key, ours, theirs) =
                ours.identity.options.first_difference(&theirs.identity.options)?;
            format!("it has {key} = {ours}, against {theirs}")
        };
        Some(format!("it and {name} are not two runs of one method: on {}, {difference}", task.id))
    })
}

impl Score {
    /// Scores one or more runs, which must be different runs of one method on the same seeds.
    pub fn of(runs: &[Run]) -> Result<Self, SuiteError> {
        for (index, run) in runs.iter().enumerate() {
            if let Some(cause) = runs[..index].iter().find_map(|other| conflict(run, other)) {
                return Err(refused(&run.folder, cause));
            }
        }
        let episodes = runs[0].tasks[0].episodes.len();
        let returns = TASKS.iter().enumerate().map(|(index, task)| {
            let normalised = |episode: &Returns| task.normalised(episode.within_limit());
            Vec::from_iter(
                runs.iter().map(|run| run.tasks[index].episodes.iter().map(normalised).collect()),
            )
        });
        let (ci95, task_intervals) = intervals(&Vec::from_iter(returns));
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
                ci95: task_intervals[index],
                mean_cost: task.task().options().cost.map(|_| over_runs(|it| it.cost)),
                agents: results.clone().map(TaskResult::agent).collect(),
                obs_types: results
                    .flat_map(|it| {
                        serde_json::json!(it.identity.options.obs_type).as_str().map(Into::into)
                    })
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
            ci95,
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
    use super::*;
    use crate::results::interval::uniform;

    #[test]
    fn intervals_of_three_runs_hold_the_methods_true_scores() {
        let (mut random, trials) = (Stream(1), 150);
        let mut noise = |size: f64| size * (0..3).map(|_| uniform(&mut random) - 0.5).sum::<f64>();
        let truth = Vec::from_iter((0..8).map(|task| f64::from(task) / 8.0));
        let (mut of_suite, mut of_tasks) = (0, 0);
        for _ in 0..trials {
            let mut run = |task: f64| {
                let level = task + noise(0.1);
                Vec::from_iter((0..8).map(|_| level + noise(0.05)))
            };
            let returns = truth.iter().map(|&task| Vec::from_iter((0..3).map(|_| run(task))));
            let (suite, tasks) = intervals(&Vec::from_iter(returns));
            let holds =
                |[low, high]: [f64; 2], value: f64| usize::from(low <= value && value <= high);
            of_suite += holds(suite, interquartile_mean(truth.clone()));
            of_tasks += tasks.iter().zip(&truth).map(|(&it, &task)| holds(it, task)).sum::<usize>();
        }
        let shares = [of_suite * 8, of_tasks].map(|held| held as f64 / f64::from(8 * trials));
        assert!(shares.iter().all(|share| (0.92..0.99).contains(share)), "{shares:?}");
    }

    #[test]
    fn interquartile_mean_drops_a_quarter_from_each_end() {
        let values = vec![100.0, 3.0, 1.0, -50.0, 2.0, 0.0, 6.0, 7.0];
        assert_eq!(super::interquartile_mean(values), 3.0);
    }
}
