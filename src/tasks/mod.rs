//! A task: rules and env options, named by an id or written in a file.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use crate::env::{EnvError, Options};
use crate::game::Rules;
use crate::game::rules::RuleSpec;
use crate::rule_files::{InvalidChange, RulesError, toml_file};
use crate::text;

/// What an id may start with.
pub const NAMESPACE: &str = "AsteroidsRL/";

macro_rules! ids {
    ($($name:literal),*) => { [$(($name, include_str!(concat!($name, ".toml")))),*] };
}

/// Each id, with its task file. Neither changes once released.
pub const IDS: [(&str, &str); 4] = ids!("Classic-v0", "Arcade-v0", "Dodge-v0", "Clear-v0");

/// What is played, and how it is cut into steps.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Task {
    /// The id or the file that it came from, if any.
    pub name: Option<String>,
    /// Its rules.
    pub rules: Arc<Rules>,
    options: Arc<Options>,
    /// The options that were asked for by name, which no agent may change.
    stated: Map<String, Value>,
}

impl Task {
    /// A task with no name.
    pub fn new(rules: Arc<Rules>, options: Options) -> Result<Self, EnvError> {
        options.check()?;
        Ok(Self { name: None, rules, options: options.into(), stated: Map::new() })
    }

    /// The bare game: any buttons, at every tick.
    pub fn every_tick(rules: Arc<Rules>, max_ticks: u64) -> Self {
        let options = Options::of_every_tick(max_ticks).into();
        Self { name: None, rules, options, stated: Map::new() }
    }

    /// The task of an id, with or without its namespace, or else the one in the file at this path.
    pub fn load(id_or_path: impl AsRef<Path>) -> Result<Self, RulesError> {
        let path = id_or_path.as_ref();
        let given = path.to_string_lossy();
        let name = given.strip_prefix(NAMESPACE).unwrap_or(&given);
        let task = match IDS.iter().find(|(id, _)| *id == name) {
            Some((_, text)) => Self::from_toml(text),
            None if !name.contains(['.', '/', '\\']) && !path.is_file() => {
                Err(RulesError::Invalid(text::unknown("env id", name, IDS.map(|(id, _)| id))))
            }
            None => toml_file::load(path, Self::from_toml),
        };
        Ok(Self { name: Some(name.into()), ..task? })
    }

    /// Reads a task file's text: `rules`, and env options under their keywords.
    pub fn from_toml(text: &str) -> Result<Self, RulesError> {
        toml_file::parse(text, |mut table| {
            let classic = Rules::classic();
            let rules = match table.remove("rules") {
                None => Ok(classic),
                Some(toml::Value::Table(changes)) => classic.changed(&changes),
                Some(name) => classic.changed(&[("preset".into(), name)].into_iter().collect()),
            };
            let rules = rules.map_err(|InvalidChange { keys, message }| InvalidChange {
                keys: keys.iter().map(|key| format!("rules.{key}")).collect(),
                message,
            })?;
            let is_rule =
                |key: &&String| *key == "preset" || RuleSpec::ALL.iter().any(|it| it.key == *key);
            if let Some(key) = table.keys().find(is_rule) {
                let message = format!(
                    "{key} belongs under [rules] in a task file; for a rule file, use --rules or rules="
                );
                return Err(InvalidChange { keys: vec![key.clone()], message });
            }
            let stated = table.iter().map(|(key, value)| (key.clone(), json!(value))).collect();
            let usual = Self {
                name: None,
                rules: rules.into(),
                options: Arc::default(),
                stated: Map::new(),
            };
            usual.changed(&stated).map_err(|error| {
                let message = error.to_string();
                let mut keys: Vec<_> =
                    table.keys().filter(|key| message.contains(*key)).cloned().collect();
                keys.sort_by_key(|key| message.find(key));
                let weights = table.get("reward").and_then(toml::Value::as_table);
                let is_named = |weight: &&String| message.contains(&format!("{weight:?}"));
                let named = weights.into_iter().flat_map(|it| it.keys()).find(is_named);
                keys.splice(..0, named.map(|weight| format!("reward.{weight}")));
                InvalidChange { keys, message }
            })
        })
    }

    /// This task with some options replaced.
    pub fn changed(self, changes: &Map<String, Value>) -> Result<Self, EnvError> {
        self.fitted(&Map::new(), changes)
    }

    /// This task with `changes`, and with the options that an agent `needs`. An agent may choose
    /// what the task and the changes leave open, but never a named task's reward or end.
    pub fn fitted(
        mut self,
        needs: &Map<String, Value>,
        changes: &Map<String, Value>,
    ) -> Result<Self, EnvError> {
        if changes.get("obs_type").is_some_and(|it| *it != json!(self.options.obs_type)) {
            // The sizes were meant for the other type.
            self.stated.retain(|key, _| key != "screen_size" && key != "frame_stack");
        }
        self.stated.extend(changes.clone());
        let mut fixed = self.stated.clone();
        if self.name.is_some() {
            let present = json!(*self.options);
            for key in needs.keys().filter(|key| !Options::INTERFACE_KEYS.contains(&key.as_str())) {
                fixed.entry(key).or_insert_with(|| present[key].clone());
            }
        }
        for (key, stated) in &fixed {
            let is_same = |need: &Value| Options::is_same_choice(key, need, stated);
            if let Some(need) = needs.get(key).filter(|need| !is_same(need)) {
                let message = format!("the agent needs {key}={need}, but the env has {stated}");
                return Err(EnvError::Invalid(message));
            }
        }
        let all = needs.clone().into_iter().chain(self.stated.clone()).collect();
        self.options = self.options.changed(&all)?.into();
        Ok(self)
    }

    /// Its options.
    pub fn options(&self) -> &Arc<Options> {
        &self.options
    }

    /// The options that its file or its changes name.
    pub fn stated_options(&self) -> &Map<String, Value> {
        &self.stated
    }

    /// False for the bare game, whose replays hold no env options.
    pub fn has_env(&self) -> bool {
        self.name.is_some()
            || *self.options != Options::of_every_tick(self.options.max_episode_ticks)
    }
}
