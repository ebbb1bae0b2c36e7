//! Applies keys and values, from a file or from keywords, to a set of rules.

use toml::{Table, Value};

use super::PRESETS;
use crate::game::rules::scenario::{HEADING, Motion, PLACE, PlacedRock, PlacedShip, VELOCITY};
use crate::game::rules::{InvalidRules, NONE, Range, RuleSpec, Unit};
use crate::game::{MAX_PLAYERS, MAX_ROCKS, RockSize, Rules};
use crate::text;

/// Sets the six speeds of rocks at once.
pub const ROCK_SPEED: &str = "rock_speed";
const TASK_TABLES: [&str; 5] = ["rules", "reward", "cost", "random_rules", "defaults"];
const OTHER_KEYS: [&str; 4] = ["preset", ROCK_SPEED, "ship", "rocks"];

/// Why changes to rules were refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct InvalidChange {
    /// The keys whose values are at fault.
    pub keys: Vec<String>,
    /// The cause, naming those keys.
    pub message: String,
}

impl From<InvalidRules> for InvalidChange {
    fn from(error: InvalidRules) -> Self {
        let keys = error.keys().into_iter().chain([ROCK_SPEED]).map(Into::into).collect();
        Self { keys, message: error.to_string() }
    }
}

fn invalid(path: &str, message: String) -> InvalidChange {
    InvalidChange { keys: vec![path.into()], message }
}

fn wrong(path: &str, wanted: impl std::fmt::Display, value: &Value) -> InvalidChange {
    let shown: String = value.to_string().chars().take(40).collect();
    invalid(path, format!("{path} must be {wanted}, not {shown}"))
}

impl Rules {
    /// These rules with the changes of a rule file's table. A `preset` in it replaces them first.
    pub fn changed(&self, changes: &Table) -> Result<Self, InvalidChange> {
        let base = changes.get("preset").map(preset).transpose()?;
        let base = base.as_ref().unwrap_or(self);
        let (mut values, mut scenario) = (base.values().clone(), base.scenario().clone());

        let known = RuleSpec::ALL.iter().map(|rule| rule.key).chain(OTHER_KEYS);
        refuse_unknown_keys(changes, "", "rule", known)?;
        for rule in RuleSpec::ALL {
            let key = if is_set_by(rule, ROCK_SPEED) && !changes.contains_key(rule.key) {
                ROCK_SPEED
            } else {
                rule.key
            };
            if let Some(given) = changes.get(key) {
                values.set(rule, stored(key, rule.range, given)?)?;
            }
        }
        if let Some(ship) = changes.get("ship") {
            scenario.ships = match ship {
                Value::Array(ships) if ships.len() > MAX_PLAYERS => {
                    let message =
                        format!("there are {} ships; the most is {MAX_PLAYERS}", ships.len());
                    return Err(invalid("ship", message));
                }
                Value::Array(ships) => (ships.iter().enumerate())
                    .map(|(index, ship)| placed_ship(format!("ship.{index}"), ship))
                    .collect::<Result<_, _>>()?,
                _ if is_none(ship) => Default::default(),
                _ => [placed_ship("ship".into(), ship)?].into_iter().collect(),
            };
        }
        if let Some(rocks) = changes.get("rocks") {
            let rocks =
                rocks.as_array().ok_or_else(|| wrong("rocks", "a list of tables", rocks))?;
            if rocks.len() > MAX_ROCKS {
                let message = format!("there are {} rocks; the most is {MAX_ROCKS}", rocks.len());
                return Err(invalid("rocks", message));
            }
            scenario.rocks = rocks.iter().enumerate().map(placed_rock).collect::<Result<_, _>>()?;
        }
        Ok(Self::new(values, scenario)?)
    }
}

/// Whether a rule file's `key` sets `rule`.
pub fn is_set_by(rule: &RuleSpec, key: &str) -> bool {
    let is_rock_speed = rule.key.contains("_rock_") && rule.key.ends_with("_speed");
    rule.key == key || (key == ROCK_SPEED && is_rock_speed)
}

fn preset(name: &Value) -> Result<Rules, InvalidChange> {
    let name = name.as_str().ok_or_else(|| wrong("preset", "a preset's name", name))?;
    Rules::preset(name).ok_or_else(|| invalid("preset", text::unknown("preset", name, PRESETS)))
}

fn refuse_unknown_keys<'a>(
    table: &Table,
    prefix: &str,
    what: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<(), InvalidChange> {
    let is_of_task = |key: &str| prefix.is_empty() && TASK_TABLES.contains(&key);
    let unknown = table.keys().filter(|key| !known.clone().any(|name| name == *key));
    let Some(key) = unknown.min_by_key(|key| !is_of_task(key)) else { return Ok(()) };
    let message = if is_of_task(key) {
        format!("{key} is a key of a task file, which goes to --env or task=")
    } else if !prefix.is_empty() && RuleSpec::ALL.iter().any(|rule| rule.key == key) {
        format!("{key} is a rule, not a {what}: put it above [ship] and [[rocks]]")
    } else {
        text::unknown(what, key, known)
    };
    Err(invalid(&format!("{prefix}{key}"), message))
}

fn is_none(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.eq_ignore_ascii_case("none"))
}

/// The stored form of a value, rounded to a thousandth of its unit.
pub fn stored(path: &str, range: Range, given: &Value) -> Result<i64, InvalidChange> {
    let number = match (range.unit, given) {
        _ if range.optional && is_none(given) => return Ok(NONE),
        (Unit::Flag, &Value::Boolean(flag)) => return Ok(flag.into()),
        (Unit::Flag, _) => None,
        (_, &Value::Integer(whole)) => Some(whole as f64),
        (Unit::Count, &Value::Float(number)) => Some(number).filter(|it| it.fract() == 0.0),
        (_, &Value::Float(number)) => Some(number),
        _ => None,
    };
    number
        .map(|number| (number * range.unit.scale() as f64).round())
        .filter(|stored| (range.min as f64..=range.max as f64).contains(stored))
        .map(|stored| stored as i64)
        .ok_or_else(|| wrong(path, range, given))
}

/// The table of the ship or of one rock.
struct Placement<'a> {
    path: String,
    table: &'a Table,
}

impl<'a> Placement<'a> {
    fn new(
        path: String,
        value: &'a Value,
        what: &str,
        extra_key: &str,
    ) -> Result<Self, InvalidChange> {
        let table = value.as_table().ok_or_else(|| wrong(&path, "a table", value))?;
        let known = ["x", "y", "vx", "vy", extra_key].into_iter();
        refuse_unknown_keys(table, &format!("{path}."), what, known)?;
        Ok(Self { path, table })
    }

    fn number(&self, key: &str, range: Range, default: Option<i64>) -> Result<i64, InvalidChange> {
        let path = format!("{}.{key}", self.path);
        match self.table.get(key) {
            Some(given) => stored(&path, range, given),
            None => default.ok_or_else(|| invalid(&path, format!("{path} is missing"))),
        }
    }

    fn motion(&self, default: Option<Motion>) -> Result<Motion, InvalidChange> {
        Ok(Motion {
            x: self.number("x", PLACE, default.map(|it| it.x))?,
            y: self.number("y", PLACE, default.map(|it| it.y))?,
            vx: self.number("vx", VELOCITY, Some(0))?,
            vy: self.number("vy", VELOCITY, Some(0))?,
        })
    }
}

fn placed_ship(path: String, value: &Value) -> Result<PlacedShip, InvalidChange> {
    let usual = PlacedShip::default();
    let ship = Placement::new(path, value, "key of the ship", "heading")?;
    Ok(PlacedShip {
        motion: ship.motion(Some(usual.motion))?,
        heading: ship.number("heading", HEADING, Some(usual.heading))?,
    })
}

fn placed_rock((index, value): (usize, &Value)) -> Result<PlacedRock, InvalidChange> {
    let rock = Placement::new(format!("rocks.{index}"), value, "key of a rock", "size")?;
    let size = match rock.table.get("size") {
        None => RockSize::Large,
        Some(given) => (RockSize::ALL.into_iter().find(|size| given.as_str() == Some(size.name())))
            .ok_or_else(|| {
                wrong(&format!("{}.size", rock.path), r#""large", "medium" or "small""#, given)
            })?,
    };
    Ok(PlacedRock { motion: rock.motion(None)?, size })
}
