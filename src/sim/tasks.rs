//! A task: rules and env options, named by an id or written in a file.
//!
//! The precedence of options stands here alone. From the weakest: the defaults, a task's
//! `[defaults]`, what an agent needs, what the task states, and the user's changes.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use engine::game::Rules;
use engine::game::rules::RuleSpec;
pub use engine::rule_files::ids::IDS;
use engine::rule_files::{InvalidChange, RulesError, ids, is_set_by, toml_file};
use engine::text;
use serde_json::{Map, Value, json};

use crate::agents::{AgentKind, Lineup};
use crate::env::{EnvError, Options, Slot};
use crate::replay::DEFAULT_MAX_TICKS;

/// What an id may start with.
pub const NAMESPACE: &str = "AsteroidsRL/";

/// An id's task in a few words: the start of its file's first comment.
#[doc(hidden)]
pub fn summary_of(id: &str) -> Option<&'static str> {
    IDS.iter().find(|(it, _)| *it == id)?.1.strip_prefix("# ")?.split([':', '.']).next()
}

/// The table of a task file whose options an agent may choose otherwise.
const DEFAULTS: &str = "defaults";

/// What is played, and how it is cut into steps.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Task {
    /// The id or the file that it came from, if any.
    pub name: Option<String>,
    /// Its rules, before any are drawn. [`Task::with_rules`] checks new ones against its draws.
    pub rules: Arc<Rules>,
    options: Arc<Options>,
    /// The options that were asked for by name, which no agent may change.
    stated: Map<String, Value>,
    /// The observations, actions and frameskip before an agent chose its own, if one has.
    offered: Map<String, Value>,
}

fn is_agents_choice(key: &str) -> bool {
    Options::INTERFACE_KEYS.contains(&key)
}

/// `message`, with the keys of a task file that it names: the innermost and earliest first.
fn at_fault(options: &toml::Table, defaults: &toml::Table, message: String) -> InvalidChange {
    let named = |table: &toml::Table, prefix: &str| {
        let mut keys: Vec<_> = table.keys().filter(|key| message.contains(*key)).collect();
        keys.sort_by_key(|key| message.find(*key));
        Vec::from_iter(keys.into_iter().map(|key| format!("{prefix}{key}")))
    };
    let outer = named(options, "");
    let inner =
        outer.iter().flat_map(|key| Some(named(options[key].as_table()?, &format!("{key}."))));
    let keys = inner.flatten().chain(outer.clone()).chain(named(defaults, "defaults.")).collect();
    InvalidChange { keys, message }
}

impl Task {
    /// A task with no name.
    pub fn new(rules: Arc<Rules>, options: Options) -> Result<Self, EnvError> {
        options.check_with(&rules)?;
        Ok(Self::unchecked(rules, options))
    }

    fn unchecked(rules: Arc<Rules>, options: Options) -> Self {
        let options = options.for_rules(&rules).into();
        Self { name: None, rules, options, stated: Map::new(), offered: Map::new() }
    }

    /// The bare game: any buttons, at every tick.
    pub fn every_tick(rules: Arc<Rules>, max_ticks: u64) -> Self {
        let offered = Options::default().interface();
        Self { offered, ..Self::unchecked(rules, Options::of_every_tick(max_ticks)) }
    }

    /// What `agent` plays: `env` with `changes`, and with the options that the agent needs.
    ///
    /// With no `env`, a policy plays its own task and the others classic, and a script that is
    /// given only a time limit plays at every tick.
    pub fn for_agent(
        agent: &AgentKind,
        env: Option<Self>,
        changes: &Map<String, Value>,
    ) -> Result<Self, EnvError> {
        let (rules, is_bare) =
            (agent.usual_rules(), changes.keys().all(|it| it == "max_episode_ticks"));
        let task = match (env, agent.policy()) {
            (Some(task), _) => task,
            (None, Some(policy)) => Self::of_policy(rules, policy.options())?,
            _ if is_bare && agent.external().is_none() => {
                Self::every_tick(rules, DEFAULT_MAX_TICKS)
            }
            _ => Self::new(rules, Options::default())?,
        };
        let mut offered =
            task.clone().changed(changes).unwrap_or_else(|_| task.clone()).options.interface();
        for key in ["observe_rules", "observe_cost"] {
            offered.entry(key).or_insert(false.into());
        }
        let task = task.fitted(&agent.needs(), changes)?;
        Ok(if task.has_env() { Self { offered, ..task } } else { task })
    }

    /// The task that a policy was trained on. A file with no reward, as all of 0.2.0's are, has
    /// that of the id that it matches in all else.
    fn of_policy(rules: Arc<Rules>, options: &Options) -> Result<Self, EnvError> {
        let ids = IDS.iter().flat_map(|(id, _)| Self::built_in(id)).filter(|it| it.rules == rules);
        let mut ids = ids.flat_map(|task| task.options.changed(&options.interface()));
        let reward = Options::default().reward;
        let own = ids.find(|own| Options { reward, ..own.clone() } == *options);
        Self::new(rules, own.unwrap_or_else(|| options.clone()))
    }

    /// The task of one of [`IDS`]. Each is parsed once.
    #[doc(hidden)]
    pub fn built_in(id: &str) -> Option<&'static Self> {
        static TASKS: [OnceLock<Task>; IDS.len()] = [const { OnceLock::new() }; IDS.len()];
        let ((_, text), task) = IDS.iter().zip(&TASKS).find(|((known, _), _)| *known == id)?;
        Some(task.get_or_init(|| Self {
            name: Some(id.into()),
            ..Self::from_toml(text).expect("the tests play each id")
        }))
    }

    /// The task of an id, with or without its namespace, or else the one in the file at this path.
    pub fn load(id_or_path: impl AsRef<Path>) -> Result<Self, RulesError> {
        let path = id_or_path.as_ref();
        let given = path.to_string_lossy();
        let name = given.strip_prefix(NAMESPACE).unwrap_or(&given);
        if let Some(task) = Self::built_in(name) {
            return Ok(task.clone());
        } else if !name.contains(['.', '/', '\\']) && !path.is_file() {
            return Err(RulesError::Invalid(text::unknown("env id", name, IDS.map(|(id, _)| id))));
        }
        Ok(Self { name: Some(text::public_name(path)), ..toml_file::load(path, Self::from_toml)? })
    }

    /// Reads a task file's text: `rules`, `defaults`, and env options under their keywords.
    pub fn from_toml(text: &str) -> Result<Self, RulesError> {
        toml_file::parse(text, |mut table| {
            let rules = ids::take_rules(&mut table)?;
            let is_rule =
                |key: &&String| *key == "preset" || RuleSpec::ALL.iter().any(|it| it.key == *key);
            if let Some(key) = table.keys().find(is_rule) {
                let message = format!(
                    "{key} belongs under [rules] in a task file; for a rule file, use --rules or rules="
                );
                return Err(InvalidChange { keys: vec![key.clone()], message });
            }
            let defaults = table.remove(DEFAULTS).unwrap_or_else(|| toml::Table::new().into());
            let defaults =
                defaults.as_table().filter(|it| it.keys().all(|key| is_agents_choice(key)));
            let defaults = defaults.ok_or_else(|| InvalidChange {
                keys: vec![DEFAULTS.into()],
                message: format!("[defaults] may hold only {}", Options::INTERFACE_KEYS.join(", ")),
            })?;
            let usual = Self::unchecked(rules.into(), Options::default());
            let [chosen, stated] = [defaults, &table].map(|it| {
                Map::from_iter(it.iter().map(|(key, value)| (key.clone(), json!(value))))
            });
            let task = usual.fitted(&chosen, &stated);
            task.map_err(|error| at_fault(&table, defaults, error.to_string()))
        })
    }

    /// This task under other rules.
    pub fn with_rules(self, rules: Arc<Rules>) -> Result<Self, EnvError> {
        self.options.check_with(&rules)?;
        Ok(Self { options: Options::shared_for(self.options, &rules), rules, ..self })
    }

    /// This task under rules that a user has given. It no longer draws those that they change, or
    /// that are among the `named` keys, unless the user's `changes` asked for the draws.
    pub fn overruled(
        self,
        rules: Arc<Rules>,
        named: &[&str],
        changes: &Map<String, Value>,
    ) -> Result<Self, EnvError> {
        let pairs = self.rules.values().iter().zip(rules.values().iter());
        // A table of every rule singles none out.
        let is_named = |rule| {
            named.len() < RuleSpec::ALL.len() && named.iter().any(|key| is_set_by(rule, key))
        };
        let is_set =
            Vec::from_iter(pairs.map(|((rule, old), (_, new))| old != new || is_named(rule)));
        let mut drawn = json!(self.options.random_rules);
        for draw in self.options.random_rules.draws() {
            if !changes.contains_key("random_rules") && is_set[draw.rules.clone()].contains(&true) {
                drawn.as_object_mut().map(|drawn| drawn.shift_remove(draw.key));
            }
        }
        let task = match drawn == json!(self.options.random_rules) {
            true => self,
            false => self.changed(&Map::from_iter([("random_rules".into(), drawn)]))?,
        };
        task.with_rules(rules)
    }

    /// This task with some options replaced.
    pub fn changed(self, changes: &Map<String, Value>) -> Result<Self, EnvError> {
        self.fitted(&Map::new(), changes)
    }

    /// This task with `changes`, and with the options that an agent `needs`. An agent may choose
    /// what the task and the changes leave open, but never a named task's reward or end.
    fn fitted(
        mut self,
        needs: &Map<String, Value>,
        changes: &Map<String, Value>,
    ) -> Result<Self, EnvError> {
        if changes.get("obs_type").is_some_and(|it| *it != json!(self.options.obs_type)) {
            // The sizes were meant for the other type.
            self.stated.retain(|key, _| key != "screen_size" && key != "frame_stack");
        }
        // What a task says of a draw or of its cost goes when that is changed.
        let usual = json!(self.options.random_rules);
        if let Some(drawn) = changes.get("random_rules")
            && let Some(Value::Object(held_out)) = self.stated.get_mut("evaluation_rules")
        {
            let is_same = |key: &String, draw| {
                Options::is_same_choice(
                    "random_rules",
                    &json!({key: draw}),
                    &json!({key: usual[key]}),
                )
            };
            held_out.retain(|key, _| drawn.get(key).is_some_and(|draw| is_same(key, draw)));
        }
        if changes.get("cost") == Some(&json!({})) {
            self.stated.insert("cost_limit".into(), "none".into());
        }
        self.stated.extend(changes.clone());
        if self.stated.get("cost_limit").is_some_and(|it| *it == "none")
            && self.options.observe_cost
        {
            self.stated.entry("observe_cost").or_insert(false.into());
        }
        let mut fixed = self.stated.clone();
        if self.name.is_some() {
            let present = json!(*self.options);
            for key in needs.keys().filter(|key| !is_agents_choice(key)) {
                fixed.entry(key).or_insert_with(|| present[key].clone());
            }
        }
        for (key, stated) in &fixed {
            let is_same = |need: &Value| Options::is_same_choice(key, need, stated);
            if let Some(need) = needs.get(key).filter(|need| !is_same(need)) {
                return Err(EnvError::Invalid(Options::conflict(key, need, stated)));
            }
        }
        let all = needs.clone().into_iter().chain(self.stated.clone()).collect();
        self.options = self.options.changed(&all)?.into();
        self.options.check_with(&self.rules).map(|()| self)
    }

    /// `lineup`, checked and made ready for this task's episodes.
    pub fn seat(&self, lineup: Lineup) -> Result<Arc<Lineup>, EnvError> {
        let lineup = Lineup { external_defaults: self.offered.clone(), ..lineup };
        lineup.check(&self.rules, &self.options).map(|()| lineup.into())
    }

    /// The episode of `seed`, at its start. The caller plays every seat.
    pub fn start(&self, seed: u64) -> Slot {
        Slot::new(self.rules.clone(), self.options.clone(), seed)
    }

    /// As [`Task::start`], with the agents of a lineup that [`Task::seat`] gave.
    pub fn start_with(&self, lineup: &Arc<Lineup>, seed: u64) -> Slot {
        Slot::with_lineup(self.rules.clone(), self.options.clone(), Some(lineup.clone()), seed)
    }

    /// Its options.
    pub fn options(&self) -> &Arc<Options> {
        &self.options
    }

    /// The options that its file or its changes name, its defaults among them.
    pub fn stated_options(&self) -> Map<String, Value> {
        self.options.changes_from_default().into_iter().chain(self.stated.clone()).collect()
    }

    /// False for the bare game, whose replays hold no env options.
    pub fn has_env(&self) -> bool {
        self.name.is_some()
            || *self.options
                != Options::of_every_tick(self.options.max_episode_ticks).for_rules(&self.rules)
    }
}
