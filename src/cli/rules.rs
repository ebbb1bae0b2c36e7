//! `asteroids rules`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::{Failure, Status};

/// Print rules as a commented TOML file to start from
#[derive(Args)]
#[command(
    after_help = "Examples:\n  asteroids rules arcade > mine.toml\n  asteroids rules mine.toml    (checks the file, and prints it in full)"
)]
pub struct Rules {
    /// A preset (classic, arcade, dodge, clear) or the path of a rule file
    #[arg(default_value = "classic")]
    name: PathBuf,
}

impl Rules {
    pub fn run(self) -> Result<Status, Failure> {
        let rules = crate::Rules::load(&self.name).map_err(Failure::new)?;
        io::stdout().write_all(rules.to_toml().as_bytes())?;
        Ok(Status::Good)
    }
}
