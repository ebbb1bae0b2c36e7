//! The tasks that a person can choose from.

use sim::agents::Lineup;
use sim::tasks::{self, IDS, Task};

use super::Games;

/// The games that were asked for, and then those of every other id.
#[derive(Clone)]
pub struct Choices(pub Vec<Games>);

impl Choices {
    pub fn beside(given: Games) -> Self {
        let is_given = |task: &Task| task.name == given.task.name && task.rules == given.task.rules;
        let others = IDS.iter().flat_map(|(id, _)| Task::load(id)).filter(|it| !is_given(it));
        let others = others.map(|task| {
            // As much of the lineup as suits the task.
            let alone = Lineup { callers: vec![0], ..given.lineup.clone() };
            let lineup =
                [given.lineup.clone(), alone].into_iter().find(|it| task.seat(it.clone()).is_ok());
            Games { task, lineup: lineup.unwrap_or_default(), ..given.clone() }
        });
        Self(std::iter::once(given.clone()).chain(others).collect())
    }
}

impl Games {
    /// The task's id or file, or else its rules.
    pub fn name(&self) -> String {
        self.task.name.clone().unwrap_or_else(|| self.task.rules.name().into())
    }

    /// The task in a few words.
    pub fn summary(&self) -> &'static str {
        match &self.task.name {
            Some(name) => tasks::summary_of(name).unwrap_or_default(),
            None => "Free play, with the keys read at every tick",
        }
    }
}
