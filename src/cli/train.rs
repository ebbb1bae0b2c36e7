//! `asteroids train`. The trainer itself is in the Python package.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::options::{ENV_HELP, RULES_HELP};
use super::paths::optional_for_python;
use super::{Failure, Python, Status};

/// Train an agent with PPO; Ctrl-C or SIGTERM saves what it has
#[derive(Args, Serialize)]
#[command(after_help = "\
The folder ends up with policy.npz, best.replay, best.gif, curve.png, log.csv and checkpoint.npz.
It needs the Python package with its \"train\" extra.

Examples:
  asteroids train
  asteroids train --env Arcade-v0 --steps 50000000 --seed 1 -o runs/arcade
  asteroids train --resume runs/arcade --minutes 10")]
pub struct Train {
    /// Train for this many minutes; 0.5 is 30 seconds [default: 5]
    #[arg(long, value_name = "M", value_parser = positive, conflicts_with = "steps")]
    minutes: Option<f64>,
    /// Train for this many steps instead. The same seed then gives the same policy
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    steps: Option<u64>,
    /// The seed of the network and the games [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[arg(long, value_name = "ID", help = format!("{ENV_HELP} [default: Classic-v0]"))]
    #[serde(serialize_with = "optional_for_python")]
    env: Option<PathBuf>,
    #[arg(long, help = format!("{RULES_HELP} [default: the env's]"))]
    #[serde(serialize_with = "optional_for_python")]
    rules: Option<PathBuf>,
    /// What the agent sees; pixels use a small CNN [default: the env's]
    #[arg(long, value_name = "TYPE", value_parser = ["state", "pixels"])]
    obs_type: Option<String>,
    /// The folder for the results; it must hold no earlier run [default: a new one in runs/]
    #[arg(short, long, value_name = "DIR")]
    #[serde(serialize_with = "optional_for_python")]
    output: Option<PathBuf>,
    /// Go on with the run in this folder, for as much longer as --minutes or --steps says
    #[arg(long, value_name = "DIR", conflicts_with_all = ["seed", "env", "rules", "obs_type", "output"])]
    #[serde(serialize_with = "optional_for_python")]
    resume: Option<PathBuf>,
    /// Also write TensorBoard logs into the folder; needs the "tensorboard" extra
    #[arg(long)]
    tensorboard: bool,
}

pub fn positive(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number > 0.0)
        .ok_or("it must be a number above 0".into())
}

impl Train {
    pub fn run(self, python: Python) -> Result<Status, Failure> {
        python.call("train", serde_json::json!(self)).map(|_| Status::Good)
    }
}
