//! `asteroids golden`.

use std::path::PathBuf;

use clap::Args;

use super::options::{AGENT_HELP, find_replays, load_agent, load_replay};
use super::output::say;
use super::{Failure, Status, interrupt};

/// Record replays again, in place, as goldens: with hashes for every tick
#[derive(Args)]
#[command(after_help = "\
A replay that does not verify is left as it is, unless --accept or --agent says that you
intended a change.

Examples:
  asteroids golden tests/goldens/
  asteroids golden --agent policy.npz tests/goldens/")]
pub struct Golden {
    /// The replay files to overwrite, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, help = format!("Replace the inputs too, with this agent's: {AGENT_HELP}"))]
    agent: Option<String>,
    /// Overwrite replays that do not verify, with what this engine makes of their inputs
    #[arg(long)]
    accept: bool,
}

impl Golden {
    pub fn run(self) -> Result<Status, Failure> {
        let agent = self.agent.as_deref().map(load_agent).transpose()?;
        let mut status = Status::Good;
        let paths = find_replays(&self.paths)?;
        // Ending in the middle of a save would leave its temporary file among the goldens.
        interrupt::catch();
        for path in paths {
            interrupt::check()?;
            let old = load_replay(&path)?;
            if !self.accept
                && agent.is_none()
                && let Err(error) = old.verify()
            {
                say(format_args!("{}: FAILED, {error}; --accept overwrites it", path.display()))?;
                status = Status::Failed;
                continue;
            }
            let played = match &agent {
                Some(agent) => agent.record_like(&old, |_| !interrupt::requested()),
                None => Ok(old.clone()),
            };
            interrupt::check()?;
            let new = played
                .and_then(|it| it.rerecord_as_golden())
                .map_err(|it| Failure::at(&path, it))?;
            interrupt::check()?;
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
        interrupt::check().map(|()| status)
    }
}
