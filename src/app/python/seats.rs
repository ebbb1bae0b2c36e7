//! Who plays the other seats.

use std::sync::Arc;

use pyo3::prelude::*;
use sim::agents::Pools;
use sim::env::Lineup;
use sim::tasks::Task;

use super::agent::PyAgent;
use super::errors::OrRaise;

/// The pools of opponents and of team-mates, as `_seats.pools` gives them.
#[derive(FromPyObject)]
pub struct GivenPools(Vec<Py<PyAgent>>, Vec<Py<PyAgent>>);

impl GivenPools {
    pub fn lineup(&self) -> Arc<dyn Lineup> {
        let kinds = |pool: &[Py<PyAgent>]| pool.iter().map(|it| it.get().kind.clone()).collect();
        Arc::new(Pools::new(kinds(&self.0), kinds(&self.1)))
    }

    /// `task` with these in its other seats. A lone player's task takes only empty pools.
    pub fn seat_in(&self, task: Task) -> PyResult<Task> {
        let is_unasked = self.0.is_empty() && self.1.is_empty() && task.rules.players() == 1;
        Ok(if is_unasked { task } else { task.with_lineup(self.lineup()).or_raise()? })
    }
}
