//! A task as text. A compiled program carries that, and no pointer, so it can be cached on disk and
//! run by another process.

use std::sync::{Arc, Mutex, PoisonError};

use engine::game::Rules;
use serde::{Deserialize, Serialize};

use super::Stateless;
use crate::env::{EnvError, Options};

/// Beyond this many tasks, the one that was used longest ago is read again when it is next needed.
const MOST_REMEMBERED: usize = 32;

/// A description, and its task.
type Known = (Box<[u8]>, Arc<Stateless>);

#[derive(Deserialize, Serialize)]
struct Description {
    // The short fields come first, so that descriptions that differ are soon told apart.
    threads: usize,
    has_full_info: bool,
    options: serde_json::Value,
    rules: String,
}

impl Stateless {
    /// All that [`Stateless::described`] needs to make it again.
    pub fn description(&self) -> String {
        let description = Description {
            threads: self.threads,
            has_full_info: self.has_full_info,
            options: serde_json::json!(*self.options),
            rules: self.rules.to_toml(),
        };
        serde_json::json!(description).to_string()
    }

    /// The task of a description. It is read only the first time.
    pub fn described(text: &[u8]) -> Result<Arc<Self>, EnvError> {
        /// The latest is last.
        static REMEMBERED: Mutex<Vec<Known>> = Mutex::new(Vec::new());
        let mut remembered = REMEMBERED.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = match remembered.iter().rposition(|(known, _)| **known == *text) {
            Some(index) => remembered.remove(index),
            None => (text.into(), Self::read(text)?.into()),
        };
        if remembered.len() == MOST_REMEMBERED {
            remembered.remove(0);
        }
        let env = entry.1.clone();
        remembered.push(entry);
        Ok(env)
    }

    fn read(text: &[u8]) -> Result<Self, EnvError> {
        let unreadable =
            |cause: String| EnvError::Invalid(format!("cannot read the task: {cause}"));
        let Description { threads, has_full_info, options, rules } =
            serde_json::from_slice(text).map_err(|error| unreadable(error.to_string()))?;
        let rules = Rules::from_toml(&rules).map_err(|error| unreadable(error.to_string()))?;
        Self::new(rules.into(), Options::from_json(&options)?, has_full_info, threads)
    }
}
