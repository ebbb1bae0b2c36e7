//! Paths on their way in from the command line, and on to Python.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Arg, Command, value_parser};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use sim::files::expand_home;

/// Makes every argument of the type `PathBuf`, in every subcommand, take `~` as the home folder.
pub fn expanding_home(command: Command) -> Command {
    let expanding = |argument: Arg| {
        if argument.get_value_parser().type_id() == value_parser!(PathBuf).type_id() {
            argument.value_parser(PathBufValueParser::new().map(expand_home))
        } else {
            argument
        }
    };
    command.mut_args(expanding).mut_subcommands(expanding_home)
}

/// A path as `_commands.py` reads it. JSON's strings cannot hold a name that is not UTF-8.
pub fn for_python(path: &Path) -> Value {
    json!({"path_bytes": path.as_os_str().as_encoded_bytes()})
}

/// [`for_python`], for serde's `serialize_with`.
pub fn optional_for_python<S: Serializer>(
    path: &Option<PathBuf>,
    out: S,
) -> Result<S::Ok, S::Error> {
    path.as_deref().map(for_python).serialize(out)
}
