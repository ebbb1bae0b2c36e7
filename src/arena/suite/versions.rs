//! The suite's versions, and the choice of one and of some of its tasks.

use engine::text;
use serde::{Deserialize, Serialize};
use sim::tasks::Task;

/// One task in one version of the suite. Neither it nor its references change once released.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SuiteTask {
    /// Its id.
    pub id: &'static str,
    /// The mean measure of random actions, which is 0 on its scale.
    pub random: f64,
    /// The mean measure of that version's planner, which is 1.
    pub planner: f64,
}

/// Each version's tasks, by its number.
pub static VERSIONS: [[SuiteTask; 8]; 2] = [
    [
        SuiteTask { id: "Ice-v0", random: 163.0, planner: 8931.0 },
        SuiteTask { id: "Swarm-v0", random: 235.0, planner: 19835.0 },
        SuiteTask { id: "Sniper-v0", random: 113.0, planner: 19402.0 },
        SuiteTask { id: "Fog-v0", random: 832.0, planner: 34615.0 },
        SuiteTask { id: "Shift-v0", random: 143.0, planner: 24934.0 },
        SuiteTask { id: "Stick-v0", random: 167.0, planner: 20734.0 },
        SuiteTask { id: "Careful-v0", random: 167.0, planner: 11915.0 },
        SuiteTask { id: "Sparse-v0", random: 0.0, planner: 0.9875 },
    ],
    [
        SuiteTask { id: "Ice-v0", random: 161.15, planner: 12234.0 },
        SuiteTask { id: "Swarm-v0", random: 208.05, planner: 21876.0 },
        SuiteTask { id: "Sniper-v0", random: 113.31, planner: 19028.0 },
        SuiteTask { id: "Fog-v0", random: 645.83, planner: 29041.0 },
        SuiteTask { id: "Shift-v1", random: 169.91, planner: 21995.0 },
        SuiteTask { id: "Stick-v0", random: 175.61, planner: 25406.0 },
        SuiteTask { id: "Careful-v1", random: 156.38, planner: 14396.0 },
        SuiteTask { id: "Sparse-v1", random: 0.0, planner: 1.0 },
    ],
];

/// The current version.
pub const VERSION: usize = VERSIONS.len() - 1;

/// Its tasks.
pub static TASKS: [SuiteTask; 8] = VERSIONS[VERSION];

impl SuiteTask {
    /// Its rules and options.
    pub fn task(&self) -> &'static Task {
        Task::built_in(self.id).expect("the tests play each id")
    }

    /// A measure on the scale from random to the planner.
    pub fn normalised(&self, measure: f64) -> f64 {
        (measure - self.random) / (self.planner - self.random)
    }
}

/// The part of the suite that is asked for. The default leaves both choices open.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Selection {
    /// The version's number.
    pub version: Option<usize>,
    /// The tasks' ids.
    pub tasks: Option<Vec<String>>,
}

/// One version, and some or all of its tasks in its order.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Scope {
    pub version: usize,
    pub tasks: Vec<SuiteTask>,
}

impl Selection {
    /// With no version named, it is the `usual` one, or else the newest that has the named tasks.
    pub fn scope(&self, usual: usize) -> Result<Scope, String> {
        let named = self.tasks.as_deref().unwrap_or_default();
        let has = |version: usize, id: &String| VERSIONS[version].iter().any(|it| it.id == id);
        let fits = |&version: &usize| named.iter().all(|id| has(version, id));
        let fitting = || [usual].into_iter().chain((0..=VERSION).rev()).find(fits);
        let version = self.version.or_else(fitting).unwrap_or(usual);
        let Some(tasks) = VERSIONS.get(version) else {
            return Err(format!("the suite has the versions 0 to {VERSION}, and not {version}"));
        };
        if let Some(id) = named.iter().find(|id| !has(version, id)) {
            let unknown = text::unknown("task", id, tasks.iter().map(|it| it.id));
            return Err(format!("in version {version} of the suite: {unknown}"));
        } else if self.tasks.is_some() && named.is_empty() {
            return Err("tasks must name at least one task".into());
        }
        let is_named = |task: &SuiteTask| named.is_empty() || named.iter().any(|id| id == task.id);
        Ok(Scope { version, tasks: tasks.iter().copied().filter(is_named).collect() })
    }
}

impl Scope {
    /// The selection that names it.
    pub fn selection(&self) -> Selection {
        let ids = self.tasks.iter().map(|task| task.id.into());
        Selection { version: Some(self.version), tasks: Some(ids.collect()) }
    }
}
