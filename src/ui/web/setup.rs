//! The games that a page offers first, as the page stores them.

use std::sync::Arc;

use engine::game::Rules;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sim::agents::{AgentKind, AnyAgent, Policy};
use sim::env::Options;
use sim::tasks::Task;

use crate::scenes::{Games, Seating};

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
    pub fn of(Games { task, seed, repeat_seed, seating }: &Games) -> Self {
        let names = |pool: &[AnyAgent]| pool.iter().map(AnyAgent::name).collect();
        // The rest of a path is nothing that the page's readers need.
        let file_name =
            |name: &String| Some(std::path::Path::new(name).file_name()?.to_str()?.into());
        Self {
            env: task.name.as_ref().and_then(file_name),
            rules: task.rules.to_table(),
            options: json!(**task.options()),
            seed: repeat_seed.then(|| seed.to_string()),
            people: seating.people.clone(),
            opponents: names(&seating.opponents),
            teammates: names(&seating.teammates),
        }
    }

    /// `policies` has those of the agents that are not built in.
    pub fn games(&self, policies: &[Arc<Policy>]) -> Result<Games, Box<dyn std::error::Error>> {
        let rules = Rules::classic().changed(&self.rules).map_err(|it| it.message)?;
        let mut task = Task::new(rules.into(), Options::from_json(&self.options)?)?;
        task.name.clone_from(&self.env);
        let pool = |names: &[String]| {
            names.iter().flat_map(|name| AgentKind::named(name, policies)).map(Into::into).collect()
        };
        let (opponents, teammates) = (pool(&self.opponents), pool(&self.teammates));
        Ok(Games {
            task,
            seed: self.seed.as_deref().map_or(Ok(0), str::parse)?,
            repeat_seed: self.seed.is_some(),
            seating: Seating { people: self.people.clone(), opponents, teammates },
        })
    }
}
