//! The files of the built-in tasks, and the rules in a task file.

use std::sync::LazyLock;

use toml::{Table, Value};

use super::InvalidChange;
use crate::game::Rules;

macro_rules! ids {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../tasks/", $name, ".toml")))),*] };
}

/// Each id, with its task file. Neither changes once released.
pub const IDS: [(&str, &str); 18] = ids!(
    "Classic-v0",
    "Arcade-v0",
    "Dodge-v0",
    "Clear-v0",
    "Ice-v0",
    "Swarm-v0",
    "Sniper-v0",
    "Fog-v0",
    "Shift-v0",
    "Stick-v0",
    "Careful-v0",
    "Sparse-v0",
    "Duel-v0",
    "Coop-v0",
    "Teams-v0",
    "Shift-v1",
    "Careful-v1",
    "Sparse-v1"
);

/// Takes the rules out of a task file's table.
pub fn take_rules(task: &mut Table) -> Result<Rules, InvalidChange> {
    let changes = match task.remove("rules") {
        None => Table::new(),
        Some(Value::Table(changes)) => changes,
        Some(name) => Table::from_iter([("preset".into(), name)]),
    };
    Rules::classic().changed(&changes).map_err(|InvalidChange { keys, message }| InvalidChange {
        keys: keys.iter().map(|key| format!("rules.{key}")).collect(),
        message,
    })
}

/// The first id whose task has these rules, and draws none.
pub(super) fn id_with_rules(rules: &Rules) -> Option<&'static str> {
    static FIXED: LazyLock<Vec<(&str, Rules)>> = LazyLock::new(|| {
        let fixed = |&(id, text): &(&'static str, &str)| {
            let mut task =
                text.parse::<Table>().ok().filter(|it| !it.contains_key("random_rules"))?;
            Some((id, take_rules(&mut task).ok()?))
        };
        IDS.iter().filter_map(fixed).collect()
    });
    FIXED.iter().find(|(_, fixed)| fixed == rules).map(|&(id, _)| id)
}
