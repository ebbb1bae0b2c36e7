//! The thin Python layer. `python/asteroids_rl/_native.pyi` documents it.
// A Python tuple is a Rust tuple here, however long.
#![allow(clippy::type_complexity)]

mod actions;
mod agents;
mod arrays;
mod batch;
mod command;
mod convert;
mod errors;
mod export;
mod game;
mod infos;
mod replay;
mod rules;
mod state;
mod window;

use pyo3::prelude::*;

#[pymodule(name = "_native")]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<agents::PyAgent>()?;
    module.add_class::<agents::PyPolicy>()?;
    module.add_class::<batch::PyBatch>()?;
    module.add_class::<game::PyGame>()?;
    module.add_class::<replay::PyReplay>()?;
    module.add_class::<rules::PyRules>()?;
    module.add_class::<state::EnvState>()?;
    module.add_function(wrap_pyfunction!(arrays::load_numpy, module)?)?;
    module.add_function(wrap_pyfunction!(command::run_command, module)?)?;
    module.add_function(wrap_pyfunction!(command::simd_level, module)?)?;
    module.add_function(wrap_pyfunction!(command::create_run_folder, module)?)?;
    module.add_function(wrap_pyfunction!(command::verdict, module)?)?;
    module.add_function(wrap_pyfunction!(command::verdict_of_file, module)?)?;
    module.add_function(wrap_pyfunction!(command::write_file, module)?)?;
    module.add_function(wrap_pyfunction!(window::has_display, module)?)?;
    module.add("ReplayError", module.py().get_type::<errors::ReplayError>())?;
    module.add("ALE_ACTIONS", crate::env::actions::ALE.map(|(name, _)| name))?;
    module.add("OBJECT_BOUNDS", crate::env::OBJECT_BOUNDS)?;
    module.add("FIRST_EVALUATION_SEED", crate::seeds::FIRST_EVALUATION_SEED)?;
    module.add("VERSION", env!("CARGO_PKG_VERSION"))
}
