//! `asteroids golden`.

use std::path::{Path, PathBuf};

use clap::Args;
use sim::agents::AgentKind;
use sim::replay::Replay;

use super::options::{AGENT_HELP, BotOptions, find_replays, load_replay};
use super::output::say;
use super::{Failure, Status};
use crate::signals;

/// Record replays again, in place, as goldens: with hashes for every tick
#[derive(Args)]
#[command(after_help = "\
A replay that does not verify is left as it is, unless --accept says that you intended a change.
--agent plays again only the games that the same kind of agent played, and keeps their metadata.

Examples:
  asteroids golden tests/goldens/
  asteroids golden --agent autopilot tests/goldens/")]
pub struct Golden {
    /// The replay files to overwrite, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, help = format!("Replace the inputs too, with this agent's: {AGENT_HELP}"))]
    agent: Option<PathBuf>,
    /// Overwrite replays that do not verify, with what this engine makes of their inputs
    #[arg(long)]
    accept: bool,
}

impl Golden {
    pub fn run(self) -> Result<Status, Failure> {
        let agent = self.agent.as_deref().map(|it| BotOptions::default().load(it)).transpose()?;
        let (mut status, mut recorded_any) = (Status::Good, false);
        let paths = find_replays(&self.paths)?;
        // Ending in the middle of a save would leave its temporary file among the goldens.
        signals::catch();
        for path in paths {
            Failure::check_signals()?;
            let old = load_replay(&path)?;
            let is_anothers = agent.as_ref().is_some_and(|it| !it.is_kind_of(&old));
            if (is_anothers || !self.accept)
                && let Err(error) = old.verify()
            {
                let remedy = if is_anothers { "" } else { "; --accept overwrites it" };
                say(format_args!("{}: FAILED, {error}{remedy}", path.display()))?;
                status = Status::Failed;
            } else if is_anothers {
                let player = old.agent().unwrap_or("a person or an env");
                say(format_args!("{}: left as it is, played by {player}", path.display()))?;
            } else {
                record_again(&path, &old, agent.as_ref())?;
                recorded_any = true;
            }
        }
        Failure::check_signals()?;
        match agent {
            Some(agent) if !recorded_any && status == Status::Good => Err(Failure::new(
                format_args!("none of these replays was played by {}", agent.full_name()),
            )),
            _ => Ok(status),
        }
    }
}

fn record_again(path: &Path, old: &Replay, agent: Option<&AgentKind>) -> Result<(), Failure> {
    let played = match agent {
        Some(agent) => agent.record_like(old, &mut || !signals::requested())?,
        None => old.clone(),
    };
    Failure::check_signals()?;
    let mut new = played.rerecord_as_golden().map_err(|it| Failure::at(path, it))?;
    new.metadata = old.metadata.clone().into_iter().chain(new.metadata).collect();
    Failure::check_signals()?;
    if new == *old {
        return say(format_args!("{}: unchanged", path.display()));
    }
    new.save(path).map_err(|error| Failure::at(path, error))?;
    let (path, now, before) = (path.display(), new.score(), old.score());
    say(format_args!("{path}: recorded again, score {now} (was {before})"))
}
