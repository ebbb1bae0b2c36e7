//! Options by name: as keywords, task files, replays and policies give them.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{ActionSet, EnvError, ObsType, Options, Reward};
use crate::episode::Terms;
use crate::text;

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

    fn reward(self) -> Result<Reward, EnvError> {
        let mut reward = Reward::default();
        for (key, weight) in self.1.as_object().ok_or_else(|| self.wrong("a table of weights"))? {
            let index = Terms::NAMES.iter().position(|name| name == key);
            let unknown = || EnvError::Invalid(text::unknown("reward weight", key, Terms::NAMES));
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

const SETTERS: [(&str, Setter); 11] = setters! {
    obs_type: |given: Given| given.one_of(&ObsType::ALL),
    screen_size: |given: Given| given.whole().map(Some),
    frame_stack: |given: Given| given.whole().map(Some),
    action_set: |given: Given| given.one_of(&[ActionSet::Ale, ActionSet::Buttons]),
    frameskip: Given::whole,
    repeat_action_probability: Given::number,
    reward: Given::reward,
    reward_clip: Given::flag,
    terminal_on_life_loss: Given::flag,
    max_episode_ticks: Given::whole,
    // Gymnasium's way to say that there is no limit is −1.
    max_episode_steps: |given: Given| (*given.1 != -1).then(|| given.whole()).transpose(),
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

    /// Whether two values of an option mean the same, as 2 and 2.0 do.
    pub(crate) fn is_same_choice(key: &str, one: &Value, other: &Value) -> bool {
        let read = |value| {
            let (mut options, (_, set)) = (Self::default(), SETTERS.iter().find(|it| it.0 == key)?);
            set(&mut options, Given(key, value)).ok().map(|()| options)
        };
        read(one) == read(other)
    }

    /// Reads options that a replay or a policy stores.
    pub fn from_json(stored: &Value) -> Result<Self, EnvError> {
        let malformed = || EnvError::Invalid("its env options are malformed".into());
        Self::default().changed(stored.as_object().ok_or_else(malformed)?)
    }
}
