//! Rules that are drawn afresh for each episode, from its seed alone.

use arrayvec::ArrayVec;

use crate::game::Rules;
use crate::game::rules::{InvalidRules, RuleSpec};
use crate::seeds::{Purpose, Stream};

/// The most values in a [`Choices::OneOf`].
pub const MAX_CHOICES: usize = 64;
/// Draws can work if the rule checks accept [`LEAST_ACCEPTED`] of this many.
const TRIALS: u64 = 1000;
const LEAST_ACCEPTED: usize = 20;
/// So many that draws which can work never run out of them.
const ATTEMPTS: u64 = 10 * TRIALS;

/// The stored values that a rule is drawn from, all equally likely.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, clippy::large_enum_variant)]
pub enum Choices {
    /// `min`, and each `step` from it that is at most `max`.
    Between { min: i64, max: i64, step: i64 },
    /// At least one.
    OneOf(ArrayVec<i64, MAX_CHOICES>),
}

impl Choices {
    fn pick(&self, word: u64) -> i64 {
        let below = |count: u64| ((u128::from(word) * u128::from(count)) >> 64) as i64;
        match self {
            Self::Between { min, max, step } => min + step * below(((max - min) / step + 1) as u64),
            Self::OneOf(values) => values[below(values.len() as u64) as usize],
        }
    }

    /// The lowest and the highest.
    pub fn ends(&self) -> [i64; 2] {
        match self {
            &Self::Between { min, max, .. } => [min, max],
            Self::OneOf(values) => {
                values.iter().fold([values[0]; 2], |[min, max], &it| [min.min(it), max.max(it)])
            }
        }
    }
}

/// One number that is drawn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleDraw {
    /// Its name in rule files.
    pub key: &'static str,
    /// The rules that it sets, as indices into [`RuleSpec::ALL`].
    pub rules: core::ops::Range<usize>,
    /// What it may be.
    pub choices: Choices,
}

impl RuleDraw {
    /// A stored value on the scale on which the lowest choice is −1 and the highest 1.
    pub fn scaled(&self, value: i64) -> f32 {
        let [min, max] = self.choices.ends();
        if min == max { 0.0 } else { ((2 * value - min - max) as f64 / (max - min) as f64) as f32 }
    }

    /// Its stored value in `rules`.
    pub fn value_in(&self, rules: &Rules) -> i64 {
        rules.values().iter().nth(self.rules.start).map_or(0, |(_, value)| value)
    }
}

fn attempts<'a>(
    rules: &Rules,
    draws: impl Iterator<Item = &'a RuleDraw> + Clone,
    seed: u64,
    count: u64,
) -> impl Iterator<Item = Result<Rules, InvalidRules>> {
    let mut random = Stream::new(seed, Purpose::Rules);
    (0..count).map(move |_| {
        let mut values = rules.values().clone();
        for draw in draws.clone() {
            let value = draw.choices.pick(random.take());
            RuleSpec::ALL[draw.rules.clone()].iter().try_for_each(|it| values.set(it, value))?;
        }
        Rules::new(values, rules.scenario().clone())
    })
}

/// `rules` with the first draws of `seed` that the rule checks accept. They must have passed
/// [`check`]. Whatever values the drawn rules had before makes no difference.
pub fn draw<'a>(
    rules: &Rules,
    draws: impl Iterator<Item = &'a RuleDraw> + Clone,
    seed: u64,
) -> Rules {
    attempts(rules, draws, seed, ATTEMPTS).find_map(Result::ok).unwrap_or_else(|| rules.clone())
}

/// Fails, with the cause of one refusal, if the rule checks accept under 2% of draws.
pub fn check<'a>(
    rules: &Rules,
    draws: impl Iterator<Item = &'a RuleDraw> + Clone,
) -> Result<(), InvalidRules> {
    let mut refusal = Ok(());
    let accepted = attempts(rules, draws, 0, TRIALS)
        .filter_map(|attempt| attempt.map_err(|cause| refusal = Err(cause)).ok());
    if accepted.take(LEAST_ACCEPTED).count() == LEAST_ACCEPTED { Ok(()) } else { refusal }
}
