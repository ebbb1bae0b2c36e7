//! The `asteroids` command: one [`run`] for the binary and for the Python script.

mod bench;
mod diff;
mod eval;
mod export;
mod folder;
mod golden;
mod info;
pub mod interrupt;
mod options;
mod output;
mod paths;
mod play;
mod record;
mod rules;
mod stats;
mod suite;
mod summary;
mod tournament;
mod trace;
mod train;
mod verify;
mod watch;

use std::ffi::OsString;
use std::fmt::Display;
use std::path::Path;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
pub use options::random_seed;
pub use output::{Failure, Status, duplicate, keep_stdout};
use serde_json::Value;
use sim::agents::AnyAgent;

/// The Python package, when the command runs within it.
pub trait Host {
    /// Runs the function of this name in its `_commands`, with these keywords.
    fn call(&self, name: &str, keywords: Value) -> Result<Value, Failure>;

    /// The agent `bot.py:name` or `package.module:name`.
    fn load_agent(&self, spec: &Path) -> Result<AnyAgent, Failure>;
}

type Python<'a> = &'a dyn Host;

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

struct NoPython;

fn needs_python(what: impl Display) -> Failure {
    Failure::new(format_args!(
        "{what} needs the Python package, which this binary is not part of: see the README's pip install"
    ))
}

impl Host for NoPython {
    fn call(&self, command: &str, _: Value) -> Result<Value, Failure> {
        Err(needs_python(command.replace("_on_ray", " --ray")))
    }

    fn load_agent(&self, spec: &Path) -> Result<AnyAgent, Failure> {
        Err(needs_python(spec.display()))
    }
}

/// Runs a command line, whose first word is the program's name, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>, python: Option<&dyn Host>) -> u8 {
    let python = python.unwrap_or(&NoPython);
    let matches = paths::expanding_home(Arguments::command()).try_get_matches_from(arguments);
    let result = match matches.and_then(|it| Arguments::from_arg_matches(&it)) {
        Err(error) => output::usage(&error),
        Ok(Arguments { command }) => {
            engine::simd::requested().map_err(Failure::new).and_then(|_| match command {
                Command::Play(command) => command.run(python),
                Command::Watch(command) => command.run(python),
                Command::Record(command) => command.run(python),
                Command::Verify(command) => command.run(python),
                Command::Train(command) => command.run(python),
                Command::Eval(command) => command.run(python),
                Command::Tournament(command) => command.run(python),
                Command::Suite(command) => command.run(python),
                Command::Bench(command) => command.run(python),
                Command::Stats(command) => command.run(),
                Command::Info(command) => command.run(),
                Command::Trace(command) => command.run(),
                Command::Diff(command) => command.run(),
                Command::Export(command) => command.run(),
                Command::Golden(command) => command.run(python),
                Command::Rules(command) => command.run(),
            })
        }
    };
    let status = result.unwrap_or_else(Failure::report);
    // After SIGHUP, printing fails too, and that is not why the command ended.
    interrupt::received().map_or(status, Status::Signalled).code()
}
