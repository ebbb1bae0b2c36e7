//! `asteroids bench`. It times the Python interface, so the Python package runs it.

use clap::Args;
use serde::Serialize;

use super::train::positive;
use super::{Failure, Python, Status};

/// Time this machine, beside the peers that are installed
#[derive(Args, Serialize)]
#[command(after_help = "\
With ale-py installed (the \"bench\" extra), each case is also given as a ratio to it.

Examples:
  asteroids bench
  asteroids bench --only pixels --json")]
pub struct Bench {
    /// Time every case, and not only the headline ones
    #[arg(long)]
    all: bool,
    /// Time only the cases, of all there are, whose names contain this
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Rounds, each of which times every case and peer once; the medians are reported
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// The time for each case in each round
    #[arg(long, value_name = "S", default_value_t = 0.3, value_parser = positive)]
    seconds: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Bench {
    pub fn run(self, python: Python) -> Result<Status, Failure> {
        python("bench", serde_json::json!(self)).map(|_| Status::Good)
    }
}
