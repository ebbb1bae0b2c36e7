//! The engine's names and numbers that the Python package needs, so that it restates none.

use engine::episode::layout::{full_state, objects, players, state};
use engine::episode::{LAST_KIND, OBJECT_BOUNDS, actions};
use engine::game::Input;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PySlice};
use sim::env::ActionSet;

pub fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let py = module.py();
    let layout = PyDict::new(py);
    for (name, range) in [
        ("STATUS", state::STATUS),
        ("OTHERS", state::OTHERS),
        ("ROCKS", state::ROCKS),
        ("SAUCER_SHOT_COLUMNS", state::SAUCER_SHOTS),
        ("SHIP_SHOT_COLUMNS", state::SHIP_SHOTS),
        ("FULL_ENEMIES", full_state::ENEMIES),
        ("FULL_OWN_SHOTS", full_state::OWN_SHOTS),
        ("FULL_ROCKS", full_state::ROCKS),
        ("SHOT_ROWS", objects::SHOTS),
        ("ROCK_ROWS", objects::ROCKS),
    ] {
        layout.set_item(name, py.get_type::<PySlice>().call1((range.start, range.end))?)?;
    }
    for (name, number) in [
        ("STATE_SIZE", state::LEN),
        ("FULL_STATE_SIZE", full_state::LEN),
        ("FEATURES", state::FEATURES),
        ("SAUCER_COLUMN", state::SAUCER),
        ("OBJECT_ROWS", objects::ROWS),
        ("STANDING_SIZE", players::STATUS.end),
        ("STATE_THREATS", players::STATE_SHOTS),
        ("ALL_THREATS", players::ALL_SHOTS),
        ("PLAYER_FEATURES", players::SHIP_FEATURES),
        ("LAST_KIND", LAST_KIND.into()),
        ("SHIP_ROW", objects::SHIP),
        ("SAUCER_ROW", objects::SAUCER),
    ] {
        layout.set_item(name, number)?;
    }
    module.add("LAYOUT", layout)?;

    let buttons = Input::BUTTONS.map(|(name, button)| (name, button.bits()));
    module.add("BUTTONS", buttons.into_py_dict(py)?)?;
    module.add("ALE_ACTIONS", actions::ALE.map(|(name, _)| name))?;
    module.add("CONTINUOUS_ACTIONS", actions::CONTINUOUS)?;
    let inputs = (0..=Input::all().bits()).map(Input::from_bits_truncate);
    let nearest = inputs.map(|input| actions::to_ale(ActionSet::Ale.nearest(input)));
    module.add("NEAREST_ALE_ACTIONS", nearest.flatten().map(u32::from).collect::<Vec<_>>())?;
    module.add("OBJECT_BOUNDS", OBJECT_BOUNDS)?;
    module.add("IDS", sim::tasks::IDS.map(|(name, _)| name))?;
    let references = |task: arena::suite::SuiteTask| (task.id, task.random, task.planner);
    module.add("SUITE", arena::suite::VERSIONS.map(|tasks| tasks.map(references)))?;
    module.add("SUITE_EPISODES", arena::suite::EPISODES)?;
    module.add("NAMESPACE", sim::tasks::NAMESPACE)?;
    module.add("FIRST_EVALUATION_SEED", engine::seeds::FIRST_EVALUATION_SEED)?;
    module.add("VERSION", env!("CARGO_PKG_VERSION"))
}
