//! The forms, for serde's `with`, in which tasks and options go to other processes.

use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub mod task {
    use engine::game::Rules;
    use sim::env::Options;
    use sim::tasks::Task;

    use super::*;

    pub fn serialize<S: Serializer>(task: &Task, to: S) -> Result<S::Ok, S::Error> {
        (&task.name, task.rules.to_table(), &**task.options()).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Task, D::Error> {
        let (name, rules, options) = Deserialize::deserialize(from)?;
        let rules = Rules::classic().changed(&rules).map_err(Error::custom)?;
        let task = Options::from_json(&options).and_then(|it| Task::new(rules.into(), it));
        let mut task = task.map_err(Error::custom)?;
        task.name = name;
        Ok(task)
    }
}

pub mod options {
    use sim::env::Options;

    use super::*;

    pub fn serialize<S: Serializer>(options: &Arc<Options>, to: S) -> Result<S::Ok, S::Error> {
        (serde_json::json!(**options).to_string(), options.players).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Arc<Options>, D::Error> {
        let (text, players) = <(String, usize)>::deserialize(from)?;
        let stored = serde_json::from_str(&text).map_err(Error::custom)?;
        Ok(Options { players, ..Options::from_json(&stored).map_err(Error::custom)? }.into())
    }
}
