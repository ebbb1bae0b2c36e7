//! The games that a page offers first, as the page stores them.

use std::sync::Arc;

use engine::game::Rules;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sim::agents::{AgentKind, Lineup, Policy};
use sim::env::Options;
use sim::tasks::Task;

use crate::scenes::Games;

#[derive(Serialize, Deserialize)]
pub struct Setup {
    env: Option<String>,
    rules: toml::Table,
    options: Value,
    /// That of every game, as text, since JSON's readers round large numbers.
    seed: Option<String>,
    people: Vec<usize>,
    opponents: Vec<String>,
    teammates: Vec<String>,
}

impl Setup {
    pub fn of(Games { task, seed, repeat_seed, lineup }: &Games) -> Self {
        let names = |pool: &[AgentKind]| pool.iter().map(AgentKind::full_name).collect();
        // The rest of a path is nothing that the page's readers need.
        let file_name =
            |name: &String| Some(std::path::Path::new(name).file_name()?.to_str()?.into());
        Self {
            env: task.name.as_ref().and_then(file_name),
            rules: task.rules.to_table(),
            options: json!(**task.options()),
            seed: repeat_seed.then(|| seed.to_string()),
            people: lineup.callers.clone(),
            opponents: names(&lineup.opponents),
            teammates: names(&lineup.teammates),
        }
    }

    /// `policies` has those of the agents that are not built in.
    pub fn games(&self, policies: &[Arc<Policy>]) -> Result<Games, Box<dyn std::error::Error>> {
        let rules = Rules::classic().changed(&self.rules).map_err(|it| it.message)?;
        let mut task = Task::new(rules.into(), Options::from_json(&self.options)?)?;
        task.name.clone_from(&self.env);
        let pool = |names: &[String]| {
            names.iter().flat_map(|name| AgentKind::named(name, policies)).collect()
        };
        let (opponents, teammates) = (pool(&self.opponents), pool(&self.teammates));
        Ok(Games {
            task,
            seed: self.seed.as_deref().map_or(Ok(0), str::parse)?,
            repeat_seed: self.seed.is_some(),
            lineup: Lineup {
                callers: self.people.clone(),
                ..Lineup::against(opponents, teammates)
            },
        })
    }
}
