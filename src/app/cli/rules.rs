//! `asteroids rules`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::options::RULES_HELP;
use super::{Failure, Status};

/// Print rules as a commented TOML file to start from
#[derive(Args)]
#[command(after_help = "\
Examples:
  asteroids rules arcade > mine.toml
  asteroids rules mine.toml            # checks the file, and prints it in full")]
pub struct Rules {
    #[arg(default_value = "classic", help = RULES_HELP)]
    name: PathBuf,
}

impl Rules {
    pub fn run(self) -> Result<Status, Failure> {
        let rules = engine::game::Rules::load(&self.name).map_err(Failure::new)?;
        io::stdout().write_all(rules.to_toml().as_bytes())?;
        Ok(Status::Good)
    }
}
