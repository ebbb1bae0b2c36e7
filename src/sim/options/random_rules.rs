//! The options `random_rules` and `evaluation_rules`, as users write them.

use engine::episode::draws::{Choices, MAX_CHOICES, RuleDraw};
use engine::game::rules::{NONE, RuleSpec, Unit};
use engine::rule_files::{self, ROCK_SPEED};
use engine::text;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use crate::error::EnvError;

/// Radii are drawn half a pixel apart, so that pictures need only so many sprites.
const RADIUS_STEP: i64 = 500;

/// Which rules are drawn for each episode, and from what. They are in the order of the rule table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RandomRules(Vec<RuleDraw>);

impl RandomRules {
    /// Reads a table of `{"min": 80, "max": 200}` or `{"one_of": [1, 2, 4]}` by rule. `option` is
    /// its name in messages.
    pub fn from_table(option: &str, table: &Map<String, Value>) -> Result<Self, EnvError> {
        let draws = table.iter().map(|(key, given)| draw(key, given));
        let mut draws: Vec<_> = draws
            .collect::<Result<_, _>>()
            .map_err(|cause| EnvError::Invalid(format!("{option}: {cause}")))?;
        draws.sort_by_key(|draw| draw.rules.start);
        let overlap = draws.windows(2).find(|pair| pair[0].rules.end > pair[1].rules.start);
        match overlap.map(|pair| [pair[0].key, pair[1].key]) {
            Some([one, other]) => {
                Err(EnvError::Invalid(format!("{option}: {one} and {other} set the same rule")))
            }
            None => Ok(Self(draws)),
        }
    }

    /// Whether nothing is drawn.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The draws.
    pub fn draws(&self) -> &[RuleDraw] {
        &self.0
    }

    /// The draw of this key, if there is one.
    pub fn get(&self, key: &str) -> Option<&RuleDraw> {
        self.0.iter().find(|draw| draw.key == key)
    }
}

fn draw(key: &str, given: &Value) -> Result<RuleDraw, String> {
    let known = RuleSpec::ALL.iter().map(|rule| rule.key).chain([ROCK_SPEED]);
    let unknown = || text::unknown("rule", key, known.clone());
    let key = known.clone().find(|it| *it == key).ok_or_else(unknown)?;
    if ["players", "teams"].contains(&key) {
        return Err(format!("{key} cannot be drawn, since the seats must stay the same"));
    }
    let is_set = |rule: &RuleSpec| rule_files::is_set_by(rule, key);
    let first = RuleSpec::ALL.iter().position(is_set).ok_or_else(unknown)?;
    let rules = first..first + RuleSpec::ALL[first..].iter().take_while(|it| is_set(it)).count();

    let range = RuleSpec::ALL[first].range;
    let stored = |value: &Value| {
        // Python's None has no form in TOML.
        let value = toml::Value::try_from(value).unwrap_or_else(|_| "none".into());
        rule_files::stored(key, range, &value).map_err(|error| error.message)
    };
    let entries = given.as_object().map_or(0, Map::len);
    let choices = match (entries, given.get("min").zip(given.get("max")), &given["one_of"]) {
        (2, Some((min, max)), _) => {
            let (min, max) = (stored(min)?, stored(max)?);
            if min == NONE || max == NONE {
                return Err(format!(r#"{key}: "none" is no end of a range; use one_of"#));
            } else if min > max {
                return Err(format!("{key}: min is above max"));
            }
            let is_radius = range.unit == Unit::Px && key.ends_with("_radius");
            Choices::Between { min, max, step: if is_radius { RADIUS_STEP } else { 1 } }
        }
        (1, _, Value::Array(values)) if (1..=MAX_CHOICES).contains(&values.len()) => {
            Choices::OneOf(values.iter().map(stored).collect::<Result<_, _>>()?)
        }
        _ => {
            return Err(format!(
                "{key} must have min and max, or one_of with a list of 1 to {MAX_CHOICES} values"
            ));
        }
    };
    Ok(RuleDraw { key, rules, choices })
}

impl Serialize for RandomRules {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.0.iter().map(|draw| {
            let range = RuleSpec::ALL[draw.rules.start].range;
            let value = |stored: &i64| rule_files::stated(range, *stored);
            let choices = match &draw.choices {
                Choices::Between { min, max, .. } => json!({"min": value(min), "max": value(max)}),
                Choices::OneOf(all) => json!({"one_of": Vec::from_iter(all.iter().map(value))}),
            };
            (draw.key, choices)
        }))
    }
}
