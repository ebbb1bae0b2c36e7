//! An environment's options.

mod changes;
mod observation_type;
mod openings;
mod random_rules;

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::sync::Arc;

use arrayvec::ArrayVec;
use engine::episode::{Episode, Reward, Sharing, Sight, StepSettings, actions, layout};
use engine::game::units::{FIELD_PX, UNITS_PER_PX};
use engine::game::{Angle, Input, MAX_PLAYERS, Rules};
pub use observation_type::ObservationType;
pub use random_rules::RandomRules;
use serde::{Deserialize, Serialize};

use crate::error::{EnvError, require};
use crate::render;
use crate::replay::{DEFAULT_MAX_TICKS, EndReason, MAX_TICKS, Replay};

/// The key under which a replay's metadata holds the options of its environment.
pub const OPTIONS_KEY: &str = "env";

/// What an agent sees. `docs/environments.md` gives each layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ObsType {
    /// Floats in the ship's frame.
    State,
    /// A table of every object.
    Objects,
    /// A stack of small grey pictures.
    Pixels,
    /// The picture that a person sees.
    Rgb,
    /// As `State`, with every object on the field.
    FullState,
}

impl ObsType {
    /// Every type.
    pub const ALL: [Self; 5] =
        [Self::State, Self::FullState, Self::Objects, Self::Pixels, Self::Rgb];

    fn is_state(self) -> bool {
        matches!(self, Self::State | Self::FullState)
    }
}

/// How an agent's action is decoded into an [`Input`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ActionSet {
    /// An index into [`actions::ALE`].
    Ale,
    /// Five bits.
    Buttons,
    /// Turn, thrust, fire and hyperspace, each from −1 to 1.
    Continuous,
}

impl ActionSet {
    /// Every set.
    pub const ALL: [Self; 3] = [Self::Ale, Self::Buttons, Self::Continuous];

    /// The shape of one action in an array.
    pub fn shape(self) -> &'static [usize] {
        match self {
            Self::Ale => &[],
            Self::Buttons => const { &[Input::BUTTONS.len()] },
            Self::Continuous => const { &[actions::CONTINUOUS.len()] },
        }
    }

    /// Whether one of its actions is `input`.
    pub fn can_spell(self, input: Input) -> bool {
        self.nearest(input) == input
    }

    /// The nearest input that is one of its actions. An `"ale"` jump neither turns nor thrusts.
    pub fn nearest(self, input: Input) -> Input {
        let turns = Input::LEFT | Input::RIGHT;
        match self {
            Self::Continuous => actions::from_continuous(actions::to_continuous(input)),
            _ if input.is_analogue() => {
                let at_limit = |level: i32| 2 * level / Input::LIMIT * Input::LIMIT;
                let turning = input.with_turn(at_limit(input.turn()));
                self.nearest(turning.with_thrust(at_limit(input.thrust())))
            }
            Self::Buttons => input,
            Self::Ale if input.contains(Input::HYPERSPACE) => input - turns - Input::THRUST,
            Self::Ale if input.contains(turns) => input - turns,
            Self::Ale => input,
        }
    }
}

/// Everything besides rules and seed that decides an episode's observations, rewards and end.
///
/// Later versions may add fields, so end a literal with `..Default::default()`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Options {
    /// What the agent sees.
    pub obs_type: ObsType,
    /// The side of a picture: 84 for pixels and 256 for rgb unless given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screen_size: Option<u32>,
    /// The frames in a stack of pixels: 4 unless given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame_stack: Option<u32>,
    /// How actions are decoded.
    pub action_set: ActionSet,
    /// Ticks in a step.
    pub frameskip: u32,
    /// The chance that a tick repeats the input of the tick before.
    pub repeat_action_probability: f64,
    /// What a step's events are worth.
    pub reward: Reward,
    /// Whether rewards are clipped to [-1, 1].
    pub reward_clip: bool,
    /// Whether losing any ship ends the episode.
    pub terminal_on_life_loss: bool,
    /// Truncates an episode after this many ticks.
    pub max_episode_ticks: u64,
    /// Truncates an episode after this many steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_episode_steps: Option<u64>,
    /// The rules that are drawn afresh for each episode.
    #[serde(skip_serializing_if = "is_default")]
    pub random_rules: RandomRules,
    /// What some of those are drawn from instead, in episodes with an evaluation seed.
    #[serde(skip_serializing_if = "is_default")]
    pub evaluation_rules: RandomRules,
    /// Whether a state observation ends with the drawn values.
    #[serde(skip_serializing_if = "is_default")]
    pub observe_rules: bool,
    /// How many games episodes are chosen from. 0 is no limit.
    #[serde(skip_serializing_if = "is_default")]
    pub num_levels: u64,
    /// The seed of the first of those games.
    #[serde(skip_serializing_if = "is_default")]
    pub start_level: u64,
    /// Objects whose centres are further from the ship's, in px, are hidden.
    #[serde(skip_serializing_if = "is_default")]
    pub sight_radius: Option<f64>,
    /// Objects outside a sector this wide about the ship's heading, in degrees, are hidden.
    #[serde(skip_serializing_if = "is_default")]
    pub sight_angle: Option<f64>,
    /// What a step's events cost.
    #[serde(skip_serializing_if = "is_default")]
    pub cost: Option<Reward>,
    /// The most that an episode should cost. It changes scores, and no step.
    #[serde(skip_serializing_if = "is_default")]
    pub cost_limit: Option<f64>,
    /// Whether a state observation ends with the share of that limit which is spent.
    #[serde(skip_serializing_if = "is_default")]
    pub observe_cost: bool,
    /// The share of its team-mates' rewards that is added to each player's own.
    #[serde(skip_serializing_if = "is_default")]
    pub teammate_weight: f64,
    /// The share of the other teams' rewards that is added: −1 makes a game zero-sum.
    #[serde(skip_serializing_if = "is_default")]
    pub opponent_weight: f64,
    /// The players that an observation has room for. It is set from the rules, never by a user.
    #[serde(skip)]
    pub players: usize,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Levels stay far below the seeds of training and evaluation.
const MAX_LEVEL: u64 = u32::MAX as u64;

impl Default for Options {
    fn default() -> Self {
        Self {
            obs_type: ObsType::State,
            screen_size: None,
            frame_stack: None,
            action_set: ActionSet::Ale,
            frameskip: 4,
            repeat_action_probability: 0.0,
            reward: Reward { points: 1.0, ..Reward::default() },
            reward_clip: false,
            terminal_on_life_loss: false,
            max_episode_ticks: DEFAULT_MAX_TICKS,
            max_episode_steps: None,
            random_rules: RandomRules::default(),
            evaluation_rules: RandomRules::default(),
            observe_rules: false,
            num_levels: 0,
            start_level: 0,
            sight_radius: None,
            sight_angle: None,
            cost: None,
            cost_limit: None,
            observe_cost: false,
            teammate_weight: 0.0,
            opponent_weight: 0.0,
            players: 1,
        }
    }
}

fn require_in<T: PartialOrd + Display>(
    key: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), EnvError> {
    require(range.contains(&value), || {
        format!("{key} must be from {} to {}, not {value}", range.start(), range.end())
    })
}

impl Options {
    /// The options that `replay` was played with. Without any, every tick is a step.
    pub fn of(replay: &Replay) -> Result<Self, EnvError> {
        if let Some(stored) = replay.metadata.get(OPTIONS_KEY) {
            return Ok(Self::from_json(stored)?.for_rules(replay.rules()));
        }
        let is_truncated = replay.end().is_some_and(|end| end.reason == EndReason::Truncated);
        let limit = if is_truncated { replay.ticks().max(1) } else { MAX_TICKS };
        let action_set =
            if replay.is_analogue() { ActionSet::Continuous } else { ActionSet::Buttons };
        Ok(Self { action_set, ..Self::of_every_tick(limit) }.for_rules(replay.rules()))
    }

    /// The options of a game that no env has a part in.
    pub(crate) fn of_every_tick(max_episode_ticks: u64) -> Self {
        Self { action_set: ActionSet::Buttons, frameskip: 1, max_episode_ticks, ..Self::default() }
    }

    /// These options, for a game under `rules`.
    pub fn for_rules(self, rules: &Rules) -> Self {
        Self { players: rules.players(), ..self }
    }

    /// As [`Options::for_rules`], with no copy where they are for such a game already.
    pub(crate) fn shared_for(options: Arc<Self>, rules: &Rules) -> Arc<Self> {
        match options.players == rules.players() {
            true => options,
            false => Self::clone(&options).for_rules(rules).into(),
        }
    }

    /// Overwrites `out` with the players' rewards for the step that `episode` has just played.
    #[inline(always)]
    pub fn rewards(&self, episode: &Episode, out: &mut [f64]) {
        let sharing = Sharing { teammates: self.teammate_weight, opponents: self.opponent_weight };
        episode.rewards(&self.reward, sharing, out);
        out.iter_mut().for_each(|reward| *reward = self.clipped(*reward));
    }

    #[inline(always)]
    pub(crate) fn clipped(&self, reward: f64) -> f64 {
        if self.reward_clip { reward.clamp(-1.0, 1.0) } else { reward }
    }

    /// One player's reward for the step that `episode` has just played.
    #[inline(always)]
    pub fn reward_of(&self, episode: &Episode, player: usize) -> f64 {
        let mut rewards = [0.0; MAX_PLAYERS];
        self.rewards(episode, &mut rewards[..=player]);
        rewards[player]
    }

    /// These options with another observation type, which starts from its own sizes.
    pub fn observing(self, obs_type: ObsType) -> Self {
        if obs_type == self.obs_type {
            return self;
        }
        let [observe_rules, observe_cost] =
            [self.observe_rules, self.observe_cost].map(|is_on| is_on && obs_type.is_state());
        Self { obs_type, screen_size: None, frame_stack: None, observe_rules, observe_cost, ..self }
    }

    /// Refuses values out of range, and options that would have no effect.
    pub fn check(&self) -> Result<(), EnvError> {
        let has_pictures = matches!(self.obs_type, ObsType::Pixels | ObsType::Rgb);
        require(has_pictures || self.screen_size.is_none(), || {
            r#"screen_size is for obs_type "pixels" and "rgb" only"#.into()
        })?;
        require(
            self.obs_type == ObsType::Pixels || self.frame_stack.is_none_or(|it| it == 1),
            || r#"frame_stack is for obs_type "pixels" only"#.into(),
        )?;
        require_in("screen_size", self.screen_side(), render::SIZES)?;
        require_in("frame_stack", self.stack_depth(), 1..=32)?;
        require_in("frameskip", self.frameskip, 1..=600)?;
        require_in("repeat_action_probability", self.repeat_action_probability, 0.0..=1.0)?;
        require_in("max_episode_ticks", self.max_episode_ticks, 1..=MAX_TICKS)?;
        require_in("max_episode_steps", self.max_episode_steps.unwrap_or(1), 1..=i64::MAX as u64)?;
        require_in("num_levels", self.num_levels, 0..=MAX_LEVEL)?;
        require_in("start_level", self.start_level, 0..=MAX_LEVEL)?;
        require_in("sight_radius", self.sight_radius.unwrap_or(1.0), 1.0..=1e6)?;
        require_in("sight_angle", self.sight_angle.unwrap_or(1.0), 1.0..=360.0)?;
        require_in("cost_limit", self.cost_limit.unwrap_or(0.0), 0.0..=1e12)?;
        require_in("teammate_weight", self.teammate_weight, -1e12..=1e12)?;
        require_in("opponent_weight", self.opponent_weight, -1e12..=1e12)?;
        require(self.cost.is_some() || self.cost_limit.is_none(), || {
            "cost_limit needs a cost".into()
        })?;
        require(
            !self.observe_cost || (self.obs_type.is_state() && self.cost_limit > Some(0.0)),
            || {
                r#"observe_cost needs a cost_limit above 0, and obs_type "state" or "full_state""#
                    .into()
            },
        )?;
        for (name, weights) in
            [("a reward weight", Some(self.reward)), ("a cost weight", self.cost)]
        {
            for weight in weights.unwrap_or_default().weights_mut() {
                require_in(name, *weight, -1e12..=1e12)?;
            }
        }
        self.check_draws()
    }

    fn check_draws(&self) -> Result<(), EnvError> {
        for key in self.evaluation_rules.draws().iter().map(|draw| draw.key) {
            require(self.random_rules.get(key).is_some(), || {
                format!("evaluation_rules has {key}, which random_rules lacks")
            })?;
        }
        require(
            !self.observe_rules || (self.obs_type.is_state() && !self.random_rules.is_empty()),
            || r#"observe_rules needs random_rules, and obs_type "state" or "full_state""#.into(),
        )
    }

    /// What the observations are limited to, if anything.
    pub fn sight(&self) -> Option<Sight> {
        self.sight_radius.or(self.sight_angle)?;
        let radius_px = self.sight_radius.unwrap_or(FIELD_PX.into());
        let half_turns = self.sight_angle.unwrap_or(360.0) / 360.0;
        Some(Sight {
            radius: (radius_px * f64::from(UNITS_PER_PX)).round() as u16,
            half_angle: Angle((half_turns * f64::from(1 << 15)).round() as u16),
        })
    }

    /// The side of the pictures.
    pub fn screen_side(&self) -> u32 {
        self.screen_size.unwrap_or(if self.obs_type == ObsType::Rgb { 256 } else { 84 })
    }

    /// The frames in a stack of pixels.
    pub fn stack_depth(&self) -> usize {
        self.frame_stack.unwrap_or(4) as usize
    }

    /// How many steps before an observation can leave a mark on it.
    #[inline]
    pub(crate) fn steps_in_view(&self) -> usize {
        match self.obs_type {
            ObsType::Pixels => self.stack_depth() - 1,
            ObsType::Rgb => render::View::MEMORY_TICKS.div_ceil(self.frameskip.into()) as usize,
            _ => 0,
        }
    }

    /// The shape of one observation.
    #[inline]
    pub fn observation_shape(&self) -> ArrayVec<usize, 3> {
        let side = self.screen_side() as usize;
        let appended = self.observed_draws().len() + usize::from(self.observe_cost);
        let state = |own: usize, shots: usize| {
            ArrayVec::from_iter([own + layout::players::len(shots, self.players) + appended])
        };
        match self.obs_type {
            ObsType::State => state(layout::state::LEN, layout::players::STATE_SHOTS),
            ObsType::FullState => state(layout::full_state::LEN, layout::players::ALL_SHOTS),
            ObsType::Objects => {
                let rows = layout::objects::ROWS + layout::players::rows(self.players);
                ArrayVec::from_iter([rows, layout::objects::COLUMNS])
            }
            ObsType::Pixels => [self.stack_depth(), side, side].into(),
            ObsType::Rgb => [side, side, 3].into(),
        }
    }

    /// The floats that [`Slot::observe_globally`](crate::env::Slot::observe_globally) writes.
    pub fn global_state_len(&self) -> usize {
        self.players * Self { players: self.players, ..Self::default() }.observation_shape()[0]
    }

    /// Whether observations are native-endian `f32`, rather than `u8`.
    pub fn observes_floats(&self) -> bool {
        matches!(self.obs_type, ObsType::State | ObsType::FullState | ObsType::Objects)
    }

    /// The size of one observation.
    pub fn observation_bytes(&self) -> usize {
        self.observation_shape().iter().product::<usize>()
            * if self.observes_floats() { 4 } else { 1 }
    }

    /// The options that a policy depends on, with the sizes of its pictures spelt out.
    pub fn interface(&self) -> serde_json::Map<String, serde_json::Value> {
        let is_stack = self.obs_type == ObsType::Pixels;
        let values = [
            serde_json::json!(self.obs_type),
            (!self.observes_floats()).then(|| self.screen_side()).into(),
            is_stack.then(|| self.stack_depth()).into(),
            serde_json::json!(self.action_set),
            self.frameskip.into(),
            self.observe_rules.then_some(true).into(),
            self.observe_cost.then_some(true).into(),
        ];
        let entries = Self::INTERFACE_KEYS.map(String::from).into_iter().zip(values);
        // These are the scales on which the rules and the cost are observed.
        let scales = [
            ("random_rules", self.observe_rules.then(|| serde_json::json!(self.random_rules))),
            ("cost", self.observe_cost.then(|| serde_json::json!(self.cost))),
            ("cost_limit", self.observe_cost.then(|| self.cost_limit.into())),
        ];
        entries
            .chain(scales.map(|(key, it)| (key.into(), it.into())))
            .filter(|(_, it)| !it.is_null())
            .collect()
    }

    /// The options that an agent may choose, where a task leaves them open.
    #[doc(hidden)]
    pub const INTERFACE_KEYS: [&str; 7] = [
        "obs_type",
        "screen_size",
        "frame_stack",
        "action_set",
        "frameskip",
        "observe_rules",
        "observe_cost",
    ];

    /// Whether observations are a `"state"` with nothing appended.
    #[inline]
    pub(crate) fn is_plain_state(&self) -> bool {
        self.obs_type == ObsType::State && !(self.observe_rules || self.observe_cost)
    }

    /// The weights of the cost that observations show, if they show one.
    pub(crate) fn observed_cost(&self) -> Option<Reward> {
        self.cost.filter(|_| self.observe_cost)
    }

    /// Whether actions are sticky.
    #[inline]
    pub fn is_sticky(&self) -> bool {
        self.repeat_action_probability > 0.0
    }

    /// What an [`Episode`](engine::episode::Episode) needs of them. They must have passed the check.
    pub fn step_settings(&self) -> StepSettings {
        let by_steps =
            self.max_episode_steps.unwrap_or(u64::MAX).saturating_mul(self.frameskip.into());
        StepSettings {
            frameskip: self.frameskip,
            tick_limit: self.max_episode_ticks.min(by_steps) as u32,
            stickiness: (self.repeat_action_probability * (1u64 << 32) as f64) as u64,
            terminal_on_life_loss: self.terminal_on_life_loss,
            counts_near_misses: self.reward.near_misses != 0.0
                || self.cost.is_some_and(|cost| cost.near_misses != 0.0),
            sight: self.sight(),
            levels: self.levels(),
        }
    }
}
