//! `asteroids golden`.

use std::path::PathBuf;

use clap::Args;

use super::options::{AGENT_HELP, find_replays, load_agent, load_replay};
use super::output::say;
use super::{Failure, Status};

/// Record replays again, in place, as goldens: with hashes for every tick
#[derive(Args)]
#[command(after_help = "\
This accepts whatever the engine, or the agent, does now. Use it to turn ordinary replays into
goldens, or after a change that you intended.

Examples:
  asteroids golden tests/goldens/
  asteroids golden --agent policy.npz tests/goldens/")]
pub struct Golden {
    /// The replay files to overwrite, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, help = format!("Replace the inputs too, with this agent's: {AGENT_HELP}"))]
    agent: Option<String>,
}

impl Golden {
    pub fn run(self) -> Result<Status, Failure> {
        let agent = self.agent.as_deref().map(load_agent).transpose()?;
        for path in find_replays(&self.paths)? {
            let old = load_replay(&path)?;
            let played = match &agent {
                Some(agent) => agent.record_like(&old, |_| true),
                None => Ok(old.clone()),
            };
            let new = played
                .and_then(|it| it.rerecord_as_golden())
                .map_err(|it| Failure::at(&path, it))?;
            if new == old {
                say(format_args!("{}: unchanged", path.display()))?;
            } else {
                new.save(&path).map_err(|error| Failure::at(&path, error))?;
                say(format_args!(
                    "{}: recorded again, score {} (was {})",
                    path.display(),
                    new.score(),
                    old.score()
                ))?;
            }
        }
        Ok(Status::Good)
    }
}
