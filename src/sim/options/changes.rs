//! Options by name: as keywords, task files, replays and policies give them.

use engine::episode::Reward;
use engine::text;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{ActionSet, ObsType, Options, RandomRules};
use crate::error::EnvError;

/// A value, with the name that it was given under.
#[derive(Clone, Copy)]
struct Given<'a>(&'a str, &'a Value);

impl Given<'_> {
    fn wrong(self, wanted: &str) -> EnvError {
        let shown: String = self.1.to_string().chars().take(40).collect();
        EnvError::Invalid(format!("{} cannot be {shown}: expected {wanted}", self.0))
    }

    fn flag(self) -> Result<bool, EnvError> {
        self.1.as_bool().ok_or_else(|| self.wrong("a boolean"))
    }

    fn number(self) -> Result<f64, EnvError> {
        // NaN and infinity come as text, since JSON lacks them. The check of ranges refuses them.
        let spelt =
            self.1.as_str().and_then(|it| it.parse().ok()).filter(|it: &f64| !it.is_finite());
        self.1.as_f64().or(spelt).ok_or_else(|| self.wrong("a number"))
    }

    fn whole<T: TryFrom<u64>>(self) -> Result<T, EnvError> {
        // 1e5 is a fair way to write a number of ticks.
        let float = self.1.as_f64().filter(|it| it.fract() == 0.0 && (0.0..1e15).contains(it));
        let whole = self.1.as_u64().or(float.map(|it| it as u64));
        whole.and_then(|it| it.try_into().ok()).ok_or_else(|| self.wrong("a whole number in range"))
    }

    fn one_of<T: Serialize + Copy>(self, choices: &[T]) -> Result<T, EnvError> {
        choices.iter().copied().find(|choice| json!(choice) == *self.1).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|choice| json!(choice).to_string()).collect();
            self.wrong(&format!("one of {}", names.join(", ")))
        })
    }

    /// A number, or `"none"` to take a task's away.
    fn limit(self) -> Result<Option<f64>, EnvError> {
        (*self.1 != "none").then(|| self.number()).transpose()
    }

    fn random_rules(self) -> Result<RandomRules, EnvError> {
        let table = self.1.as_object().ok_or_else(|| self.wrong("a table of rules"))?;
        RandomRules::from_table(self.0, table)
    }

    fn weights(self) -> Result<Reward, EnvError> {
        let (mut reward, what) = (Reward::default(), format!("{} weight", self.0));
        for (key, weight) in self.1.as_object().ok_or_else(|| self.wrong("a table of weights"))? {
            let index = Reward::names().position(|name| name == key);
            let unknown = || EnvError::Invalid(text::unknown(&what, key, Reward::names()));
            *reward.weights_mut()[index.ok_or_else(unknown)?] = Given(key, weight).number()?;
        }
        Ok(reward)
    }
}

type Setter = fn(&mut Options, Given) -> Result<(), EnvError>;

macro_rules! setters {
    ($($key:ident: $read:expr,)*) => {
        [$((stringify!($key), |options, given| $read(given).map(|value| options.$key = value))),*]
    };
}

const SETTERS: [(&str, Setter); 23] = setters! {
    obs_type: |given: Given| given.one_of(&ObsType::ALL),
    screen_size: |given: Given| given.whole().map(Some),
    frame_stack: |given: Given| given.whole().map(Some),
    action_set: |given: Given| given.one_of(&ActionSet::ALL),
    frameskip: Given::whole,
    repeat_action_probability: Given::number,
    reward: Given::weights,
    reward_clip: Given::flag,
    terminal_on_life_loss: Given::flag,
    max_episode_ticks: Given::whole,
    // Gymnasium's way to say that there is no limit is −1.
    max_episode_steps: |given: Given| (*given.1 != -1).then(|| given.whole()).transpose(),
    random_rules: Given::random_rules,
    evaluation_rules: Given::random_rules,
    observe_rules: Given::flag,
    num_levels: Given::whole,
    start_level: Given::whole,
    sight_radius: Given::limit,
    sight_angle: Given::limit,
    cost: |given: Given| (*given.1 != json!({})).then(|| given.weights()).transpose(),
    cost_limit: Given::limit,
    observe_cost: Given::flag,
    teammate_weight: Given::number,
    opponent_weight: Given::number,
};

impl Options {
    /// The fields' names.
    pub fn keys() -> impl Iterator<Item = &'static str> + Clone {
        SETTERS.iter().map(|(key, _)| *key)
    }

    /// These options with some replaced, checked. A new `obs_type` starts from its own sizes.
    pub fn changed(&self, changes: &Map<String, Value>) -> Result<Self, EnvError> {
        let mut options = self.clone();
        if let Some(obs_type) = changes.get("obs_type") {
            options = options.observing(Given("obs_type", obs_type).one_of(&ObsType::ALL)?);
        }
        for (key, value) in changes {
            let unknown = || EnvError::Invalid(text::unknown("option", key, Self::keys()));
            let (_, set) = SETTERS.iter().find(|(name, _)| name == key).ok_or_else(unknown)?;
            set(&mut options, Given(key, value))?;
        }
        options.check().map(|()| options)
    }

    /// Those that differ from the defaults, by name.
    pub fn changes_from_default(&self) -> Map<String, Value> {
        let (ours, usual) = (json!(self), json!(Self::default()));
        Self::keys()
            .filter(|&key| ours[key] != usual[key])
            .map(|key| (key.into(), ours[key].clone()))
            .collect()
    }

    /// The first option in which they differ from `other`, with their value and its.
    #[doc(hidden)]
    pub fn first_difference(&self, other: &Self) -> Option<(&'static str, Value, Value)> {
        let (ours, theirs) = (self != other).then(|| (json!(self), json!(other)))?;
        let key = Self::keys().find(|&key| ours[key] != theirs[key])?;
        // An option that is off is not written.
        let off = if key.starts_with("observe_") { json!(false) } else { json!("none") };
        let shown = |value: &Value| if value.is_null() { off.clone() } else { value.clone() };
        Some((key, shown(&ours[key]), shown(&theirs[key])))
    }

    /// Whether two values of an option mean the same, as 2 and 2.0 do.
    pub(crate) fn is_same_choice(key: &str, one: &Value, other: &Value) -> bool {
        let read = |value| {
            let (mut options, (_, set)) = (Self::default(), SETTERS.iter().find(|it| it.0 == key)?);
            set(&mut options, Given(key, value)).ok().map(|()| options)
        };
        read(one) == read(other)
    }

    /// Says that an agent needs another value of an option than an env has.
    pub(crate) fn conflict(key: &str, need: &Value, present: &Value) -> String {
        format!("the agent needs {key}={need}, but the env has {present}")
    }

    /// Reads options that a replay or a policy stores.
    pub fn from_json(stored: &Value) -> Result<Self, EnvError> {
        let malformed = || EnvError::Invalid("its env options are malformed".into());
        Self::default().changed(stored.as_object().ok_or_else(malformed)?)
    }
}
