//! The `asteroids` command: one [`run`] for the binary and for the Python script.

mod bench;
mod collect;
mod diff;
mod entrants;
mod eval;
mod export;
mod golden;
mod info;
mod options;
mod output;
mod paths;
mod play;
mod record;
mod rules;
mod samples;
mod series;
mod stats;
mod suite;
mod suite_compare;
mod summary;
mod tournament;
mod trace;
mod train;
mod verify;
mod watch;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
pub use options::random_seed;
pub use output::{Failure, Status};
use serde_json::Value;

use crate::signals;

/// Runs the function of this name in the Python package's `_commands`, with these keywords.
pub type Python<'a> = &'a dyn Fn(&str, Value) -> Result<Value, Failure>;

/// A fast Asteroids for reinforcement learning, where every game is an exact replay.
#[derive(Parser)]
#[command(name = "asteroids", bin_name = "asteroids", version, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Examples:
  asteroids play
  asteroids watch --agent pretrained
  asteroids train
  asteroids record --agent autopilot --seed 1 -o run.replay
  asteroids verify run.replay

Each command has a --help of its own, with examples.

Exit status: 0 good, 1 a replay failed or differed, 2 bad usage or a file that cannot be read,
130 Ctrl-C, 143 SIGTERM, 129 SIGHUP.";

#[derive(Subcommand)]
enum Command {
    Play(play::Play),
    Watch(watch::Watch),
    Train(train::Train),
    Eval(eval::Eval),
    Collect(collect::Collect),
    Tournament(tournament::Tournament),
    Suite(suite::Suite),
    Stats(stats::Stats),
    Record(record::Record),
    Verify(verify::Verify),
    Info(info::Info),
    Trace(trace::Trace),
    Diff(diff::Diff),
    Export(export::Export),
    Golden(golden::Golden),
    Rules(rules::Rules),
    Bench(bench::Bench),
}

fn no_python(command: &str, _: Value) -> Result<Value, Failure> {
    let what = if command.ends_with("_on_ray") { "--ray" } else { command };
    Err(Failure::new(format_args!(
        "{what} needs the Python package, which this binary is not part of: see the README's pip install"
    )))
}

/// Runs a command line, whose first word is the program's name, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>, python: Option<Python>) -> u8 {
    let python = python.unwrap_or(&no_python);
    arena::hosts::set_interruption(signals::requested);
    let matches = paths::expanding_home(Arguments::command()).try_get_matches_from(arguments);
    let result = match matches.and_then(|it| Arguments::from_arg_matches(&it)) {
        Err(error) => output::usage(&error),
        Ok(Arguments { command }) => {
            engine::simd::requested().map_err(Failure::new).and_then(|_| match command {
                Command::Play(command) => command.run(),
                Command::Watch(command) => command.run(),
                Command::Record(command) => command.run(),
                Command::Verify(command) => command.run(python),
                Command::Train(command) => command.run(python),
                Command::Eval(command) => command.run(python),
                Command::Collect(command) => command.run(python),
                Command::Tournament(command) => command.run(python),
                Command::Suite(command) => command.run(python),
                Command::Bench(command) => command.run(python),
                Command::Stats(command) => command.run(),
                Command::Info(command) => command.run(),
                Command::Trace(command) => command.run(),
                Command::Diff(command) => command.run(),
                Command::Export(command) => command.run(),
                Command::Golden(command) => command.run(),
                Command::Rules(command) => command.run(),
            })
        }
    };
    let status = result.unwrap_or_else(Failure::report);
    // After SIGHUP, printing fails too, and that is not why the command ended.
    signals::received().map_or(status, Status::Signalled).code()
}
