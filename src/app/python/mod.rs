//! The thin Python layer. `python/asteroids_rl/_native.pyi` documents it.
// A Python tuple is a Rust tuple here, however long.
#![allow(clippy::type_complexity)]

mod actions;
mod agent;
mod arrays;
mod batch;
mod bot_host;
mod classes;
mod cluster;
mod command;
mod constants;
mod convert;
mod dataset;
mod destination;
mod errors;
mod evaluation;
mod export;
mod external;
mod game;
mod info_columns;
mod infos;
mod parallel;
mod policy;
mod pool;
mod replay;
mod reset;
mod rollouts;
mod rules;
mod sb3;
mod single;
mod state;
mod stateless;
mod suite;
mod tasks;
mod termination;
mod vector;
mod view;
mod window;
mod xla;

use pyo3::prelude::*;

/// `pool` and `termination` rely on the GIL.
#[pymodule(name = "_native", gil_used = true)]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<classes::PyAgent>()?;
    module.add_class::<batch::PyBatch>()?;
    module.add_class::<classes::PyGame>()?;
    module.add_class::<classes::PyReplay>()?;
    module.add_class::<classes::PyPolicy>()?;
    module.add_class::<dataset::PyDataset>()?;
    module.add_class::<rules::PyRules>()?;
    module.add_class::<state::EnvState>()?;
    module.add_class::<stateless::PyStateless>()?;
    module.add_class::<cluster::PySeries>()?;
    module.add_class::<view::PyBody>()?;
    module.add_class::<view::PyOtherShip>()?;
    module.add_function(wrap_pyfunction!(arrays::load_numpy, module)?)?;
    module.add_function(wrap_pyfunction!(bot_host::host_bot, module)?)?;
    module.add_function(wrap_pyfunction!(command::run_command, module)?)?;
    module.add_function(wrap_pyfunction!(command::simd_level, module)?)?;
    module.add_function(wrap_pyfunction!(command::create_run_folder, module)?)?;
    module.add_function(wrap_pyfunction!(command::verdict, module)?)?;
    module.add_function(wrap_pyfunction!(command::verdict_of_file, module)?)?;
    module.add_function(wrap_pyfunction!(command::write_file, module)?)?;
    module.add_function(wrap_pyfunction!(command::is_folder, module)?)?;
    module.add_function(wrap_pyfunction!(command::move_folder, module)?)?;
    module.add_function(wrap_pyfunction!(evaluation::evaluate, module)?)?;
    module.add_function(wrap_pyfunction!(evaluation::paired_difference, module)?)?;
    module.add_function(wrap_pyfunction!(dataset::require_training_game, module)?)?;
    module.add_function(wrap_pyfunction!(export::report_page, module)?)?;
    module.add_function(wrap_pyfunction!(parallel::standings, module)?)?;
    module.add_function(wrap_pyfunction!(parallel::step_players, module)?)?;
    module.add_function(wrap_pyfunction!(replay::repeated_replays, module)?)?;
    module.add_function(wrap_pyfunction!(reset::reset, module)?)?;
    module.add_function(wrap_pyfunction!(reset::seeds_of, module)?)?;
    module.add_function(wrap_pyfunction!(rollouts::rollouts, module)?)?;
    module.add_function(wrap_pyfunction!(sb3::reset_infos, module)?)?;
    module.add_function(wrap_pyfunction!(sb3::step_for_sb3, module)?)?;
    module.add_function(wrap_pyfunction!(single::step_one, module)?)?;
    module.add_function(wrap_pyfunction!(suite::evaluate_suite, module)?)?;
    module.add_function(wrap_pyfunction!(suite::score_suite, module)?)?;
    module.add_function(wrap_pyfunction!(suite::measure_suite, module)?)?;
    module.add_function(wrap_pyfunction!(suite::compare_suite, module)?)?;
    module.add_function(wrap_pyfunction!(suite::select_suite, module)?)?;
    module.add_function(wrap_pyfunction!(suite::write_suite_manifest, module)?)?;
    module.add_function(wrap_pyfunction!(tasks::load_task, module)?)?;
    module.add_function(wrap_pyfunction!(termination::after_fork, module)?)?;
    module.add_function(wrap_pyfunction!(vector::step_many, module)?)?;
    module.add_function(wrap_pyfunction!(vector::step_many_into, module)?)?;
    module.add_function(wrap_pyfunction!(window::has_display, module)?)?;
    module.add_function(wrap_pyfunction!(xla::xla_handler, module)?)?;
    module.add("ReplayError", module.py().get_type::<errors::ReplayError>())?;
    constants::add_to(module)
}
