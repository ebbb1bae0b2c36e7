//! Writes rules out in the form in which they are read.

use toml::{Table, Value};

use super::PRESETS;
use crate::game::Rules;
use crate::game::rules::scenario::{HEADING, Motion, PlacedShip};
use crate::game::rules::{NONE, Range, Unit};

/// A stored value, as a rule file states it.
pub fn stated(range: Range, stored: i64) -> Value {
    let scale = range.unit.scale();
    match range.unit {
        _ if range.optional && stored == NONE => "none".into(),
        Unit::Flag => (stored == 1).into(),
        _ if stored % scale == 0 => (stored / scale).into(),
        _ => (stored as f64 / scale as f64).into(),
    }
}

fn placement(motion: Motion, key: &str, extra: Value) -> Value {
    let fields =
        motion.fields().map(|(key, range, stored)| (key.to_owned(), stated(range, stored)));
    Value::Table(fields.into_iter().chain([(key.to_owned(), extra)]).collect())
}

impl Rules {
    /// Every rule, and the scenario if there is one, as [`Rules::changed`] takes them.
    pub fn to_table(&self) -> Table {
        let rules = self
            .values()
            .iter()
            .map(|(rule, stored)| (rule.key.into(), stated(rule.range, stored)));
        rules.chain(self.scenario_table()).collect()
    }

    /// The part of [`Rules::to_table`] that differs from `base`'s.
    pub fn changes_from(&self, base: &Self) -> Table {
        let base = base.to_table();
        self.to_table().into_iter().filter(|(key, value)| base.get(key) != Some(value)).collect()
    }

    /// The name of the preset or id that has these rules, or else whatever differs from the nearest
    /// preset.
    pub fn description(&self) -> String {
        if self.name() != "custom" {
            return self.name().into();
        } else if let Some(id) = super::ids::id_with_rules(self) {
            return id.into();
        }
        let presets = PRESETS.into_iter().filter_map(|name| Some((name, Self::preset(name)?)));
        let nearest =
            presets.map(|(name, it)| (name, self.changes_from(&it))).min_by_key(|it| it.1.len());
        let (name, changes) = nearest.expect("there are presets");
        let changes: Vec<_> =
            changes.iter().map(|(key, value)| format!("{key} = {value}")).collect();
        format!("{name} with {}", changes.join(", "))
    }

    fn scenario_table(&self) -> Table {
        let mut table = Table::new();
        let scenario = self.scenario();
        let place = |it: &PlacedShip| placement(it.motion, "heading", stated(HEADING, it.heading));
        match &scenario.ships[..] {
            [] => None,
            [only] => table.insert("ship".into(), place(only)),
            ships => table.insert("ship".into(), Value::Array(ships.iter().map(place).collect())),
        };
        if !scenario.rocks.is_empty() {
            let rocks =
                scenario.rocks.iter().map(|it| placement(it.motion, "size", it.size.name().into()));
            table.insert("rocks".into(), Value::Array(rocks.collect()));
        }
        table
    }

    /// A commented rule file that gives exactly these rules.
    pub fn to_toml(&self) -> String {
        let preset = Some(self.name()).filter(|name| Self::preset(name).is_some());
        let mut text = format!("{HEADER}\npreset = {:?}\n", preset.unwrap_or("classic"));
        for (rule, stored) in self.values().iter() {
            let value = stated(rule.range, stored);
            text += &format!("\n# {} ({}).\n{} = {value}\n", rule.about, rule.range, rule.key);
        }
        let scenario = self.scenario_table();
        text + "\n"
            + &if scenario.is_empty() { SCENARIO_EXAMPLE.into() } else { scenario.to_string() }
    }
}

const HEADER: &str = "\
# Rules for asteroids-rl, in pixels and seconds. A rule that is left out keeps the preset's value.";

const SCENARIO_EXAMPLE: &str = "\
# A scenario places the first ship, and the rocks of the first wave. The field is 1024 px square,
# y grows downwards, and a heading is in degrees clockwise from \"right\". Several players take
# a [[ship]] each.
#
# [ship]
# x = 200
# y = 512
# heading = 0
#
# [[rocks]]
# size = \"medium\"
# x = 800
# y = 512
# vx = -60
";
