//! `asteroids train`. The trainer itself is in the Python package.

use std::path::PathBuf;

use clap::Args;
use serde::{Serialize, Serializer};

use super::options::{ENV_HELP, RULES_HELP};
use super::paths::optional_for_python;
use super::{Failure, Python, Status};

/// Train an agent with PPO; Ctrl-C or SIGTERM saves what it has
#[derive(Args, Serialize)]
#[command(after_help = "\
The folder ends up with policy.npz, report.html, best.replay, best.gif, curve.png, log.csv and
checkpoint.npz.
It needs the Python package with its \"train\" extra.

Examples:
  asteroids train
  asteroids train --env Arcade-v0 --steps 50000000 --seed 1 -o runs/arcade
  asteroids train --set learning_rate=0.005 --reward points=0.01,ships_lost=-5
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
    /// Train this many runs, with the seeds from --seed up, and plot them together
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u16).range(1..=1000))]
    seeds: Option<u16>,
    #[arg(long, value_name = "ID", help = format!("{ENV_HELP} [default: Classic-v0]"))]
    #[serde(serialize_with = "optional_for_python")]
    env: Option<PathBuf>,
    #[arg(long, help = format!("{RULES_HELP} [default: the env's]"))]
    #[serde(serialize_with = "optional_for_python")]
    rules: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    learning: Learning,
    /// The folder for the results; it must hold no earlier run [default: a new one in runs/]
    #[arg(short, long, value_name = "DIR")]
    #[serde(serialize_with = "optional_for_python")]
    output: Option<PathBuf>,
    /// Go on with the run in this folder, for as much longer as --minutes or --steps says
    #[arg(long, value_name = "DIR", conflicts_with_all = ["seed", "seeds", "env", "rules", "obs_type", "hyperparameters", "reward", "output"])]
    #[serde(serialize_with = "optional_for_python")]
    resume: Option<PathBuf>,
    /// Also write TensorBoard logs into the folder; needs the "tensorboard" extra
    #[arg(long)]
    tensorboard: bool,
}

/// How the trainer learns. Python knows the names, and checks them.
#[derive(Args, Serialize)]
pub struct Learning {
    /// What the agent sees; pixels use a small CNN [default: the env's]
    #[arg(long, value_name = "TYPE", value_parser = ["state", "full_state", "pixels"])]
    obs_type: Option<String>,
    /// Change hyper-parameters, such as learning_rate, discount, entropy_weight, rocks or memory
    #[arg(long = "set", value_name = "NAME=NUMBER", value_delimiter = ',', value_parser = setting)]
    #[serde(serialize_with = "as_table")]
    hyperparameters: Vec<(String, f64)>,
    /// Learn from these weights, such as points=0.01,ships_lost=-5. Those left out are 0
    #[arg(long, value_name = "NAME=NUMBER", value_delimiter = ',', value_parser = setting)]
    #[serde(serialize_with = "as_table")]
    reward: Vec<(String, f64)>,
}

fn setting(text: &str) -> Result<(String, f64), String> {
    let parsed = text.split_once('=').and_then(|(name, number)| {
        Some((name.trim().into(), number.trim().parse().ok().filter(|it: &f64| it.is_finite())?))
    });
    parsed.ok_or("it must be a name, = and a number".into())
}

fn as_table<S: Serializer>(settings: &[(String, f64)], to: S) -> Result<S::Ok, S::Error> {
    if settings.is_empty() { to.serialize_none() } else { to.collect_map(settings.iter().cloned()) }
}

pub fn positive(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number > 0.0)
        .ok_or("it must be a number above 0".into())
}

impl Train {
    pub fn run(self, python: Python) -> Result<Status, Failure> {
        python("train", serde_json::json!(self)).map(|_| Status::Good)
    }
}
