//! A method's measures: all that its figures are worked out from.

use std::collections::BTreeSet;
use std::path::PathBuf;

use engine::text::listed;
use serde::{Deserialize, Serialize};
use sim::env::Returns;
use sim::replay::find_replays;

use super::bootstrap::mean;
use super::checking::{Run, TaskResult, refused};
use super::curves::{self, Curve};
use super::runs::{find_runs, scope_of};
use super::{Selection, SuiteError};

/// One or more runs of one method. A shipped baseline is one of these, as JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Method {
    /// The suite's version.
    pub version: usize,
    /// The digest of its salt, if it has one.
    pub salt_sha256: Option<String>,
    /// `"public"`; `"salted"`; or `"unchecked"`, if they are salted and the salt was not given.
    pub seeds: String,
    /// The runs' folders.
    pub runs: Vec<String>,
    /// In the suite's order.
    pub tasks: Vec<TaskRuns>,
}

/// A method's runs on one task.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TaskRuns {
    /// The task's id.
    pub id: String,
    /// The names that the replays give for their agents.
    pub agents: BTreeSet<String>,
    /// What they say the agents observed.
    pub obs_types: BTreeSet<String>,
    /// An episode's mean cost, if the task has one.
    pub mean_cost: Option<f64>,
    /// By run, and then in the order of the seeds.
    pub measures: Vec<Vec<f64>>,
    /// By run. A run that handed in no curve has an empty one.
    pub curves: Vec<Curve>,
}

impl Method {
    /// Checks the results in `folders`, which must be different runs of one method on the same seeds.
    ///
    /// With a `salt`, they must have been played with that one. `keep_going` is told how many replays
    /// have passed, and of how many, and can stop the work.
    pub fn check(
        folders: &[PathBuf],
        selection: &Selection,
        salt: Option<&str>,
        keep_going: &mut dyn FnMut(usize, usize) -> bool,
    ) -> Result<Self, SuiteError> {
        let folders = find_runs(folders)?;
        let scopes = folders.iter().map(|folder| scope_of(folder, selection));
        let scopes = scopes.collect::<Result<Vec<_>, _>>()?;
        let tasks = folders.iter().flat_map(|run| scopes[0].tasks.iter().map(|it| run.join(it.id)));
        let (total, mut done) =
            (tasks.flat_map(|it| find_replays(&it)).map(|it| it.len()).sum(), 0);
        let mut keep_going = |count| {
            done += count;
            keep_going(done, total)
        };
        let mut runs = Vec::<Run>::new();
        for (folder, scope) in folders.iter().zip(scopes) {
            let run = Run::check(folder, scope, salt, &mut keep_going)?;
            if let Some(cause) = runs.iter().find_map(|other| conflict(&run, other)) {
                return Err(refused(folder, cause));
            }
            runs.push(run);
        }
        Self::of(&runs)
    }

    fn of(runs: &[Run]) -> Result<Self, SuiteError> {
        let Run { scope, salt_sha256, seeds_are_trusted, .. } = &runs[0];
        let tasks = scope.tasks.iter().enumerate().map(|(index, task)| {
            let results = runs.iter().map(|run| &run.tasks[index]);
            let cost = |run: &TaskResult| mean(run.episodes.iter().map(|it| it.cost));
            let measures =
                |run: &TaskResult| run.episodes.iter().map(Returns::within_limit).collect();
            let obs_type = |run: &TaskResult| {
                serde_json::json!(run.identity.options.obs_type).as_str().map(Into::into)
            };
            let curves = runs.iter().map(|run| curves::read(&run.folder.join(task.id)));
            Ok(TaskRuns {
                id: task.id.into(),
                agents: results.clone().map(TaskResult::agent).collect(),
                obs_types: results.clone().flat_map(obs_type).collect(),
                mean_cost: task.task().options().cost.map(|_| mean(results.clone().map(cost))),
                measures: results.map(measures).collect(),
                curves: curves.collect::<Result<_, _>>()?,
            })
        });
        let seeds = match (salt_sha256, seeds_are_trusted) {
            (None, _) => "public",
            (_, true) => "salted",
            (_, false) => "unchecked",
        };
        Ok(Self {
            version: scope.version,
            salt_sha256: salt_sha256.clone(),
            seeds: seeds.into(),
            runs: runs.iter().map(|run| run.folder.to_string_lossy().into()).collect(),
            tasks: tasks.collect::<Result<_, SuiteError>>()?,
        })
    }

    /// The episodes of each task in each run.
    pub fn episodes(&self) -> usize {
        self.tasks[0].measures[0].len()
    }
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
    if run.scope != other.scope {
        let [ours, theirs] = [&run.scope, &other.scope].map(|scope| {
            format!("version {}'s {}", scope.version, listed(scope.tasks.iter().map(|it| it.id)))
        });
        return Some(format!("it has {ours}, but {name} has {theirs}"));
    } else if ours != theirs {
        return Some(format!("it has {ours} episodes a task, but {name} has {theirs}"));
    } else if run.salt_sha256 != other.salt_sha256 {
        return Some(format!("its salt is not that of {name}"));
    } else if pairs.clone().all(is_copy) {
        return Some(format!("it has the same games as {name}, and a run counts once"));
    }
    run.scope.tasks.iter().zip(pairs).find_map(|(task, (ours, theirs))| {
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
