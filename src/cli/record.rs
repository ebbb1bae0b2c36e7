//! `asteroids record`.

use std::io;
use std::path::PathBuf;

use clap::Args;

use super::options::{AGENT_HELP, MaxTicksOption, RulesOption, SeedOption, load_agent};
use super::output::{progress, say};
use super::{Failure, Status, interrupt};
use crate::files::{self, Kind};
use crate::replay::{EndReason, Replay, ReplayError};
use crate::text::clock;

/// Let an agent play one game, with no window, and save its replay
#[derive(Args)]
#[command(after_help = "Example:\n  asteroids record --agent autopilot --seed 1 -o run.replay")]
pub struct Record {
    #[arg(long, default_value = "autopilot", help = AGENT_HELP)]
    agent: PathBuf,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    rules: RulesOption,
    #[command(flatten)]
    limit: MaxTicksOption,
    /// Add a hash of each part of the state at every tick, so that a failure names both
    #[arg(long)]
    golden: bool,
    /// The file to write, usually ending in .replay; only a replay is replaced
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Record {
    pub fn run(self) -> Result<Status, Failure> {
        let agent = load_agent(&self.agent)?;
        let (rules, seed) = (self.rules.load_for(&agent)?, self.seed.or_random()?);
        interrupt::catch();
        let at_output = |error: ReplayError| Failure::at(&self.output, error);
        files::check_writable(&self.output, Kind::Replay).map_err(|it| at_output(it.into()))?;
        let bar = progress(self.limit.max_ticks, "ticks");
        let played = agent.record(rules, seed, self.limit.max_ticks, |game| {
            if game.tick().is_multiple_of(600) {
                bar.set_position(game.tick());
            }
            !interrupt::requested()
        });
        drop(bar);
        let replay = played
            .and_then(|it| if self.golden { it.rerecord_as_golden() } else { Ok(it) })
            .map_err(at_output)?;
        let path = self.destination(&replay).map_err(|it| at_output(it.into()))?;
        replay.save(&path).map_err(|error| Failure::at(&path, error))?;
        let ending = replay.end().map_or("", |end| end.reason.name());
        let (path, score, time) = (path.display(), replay.score(), clock(replay.ticks()));
        say(format_args!("{path}: score {score} in {time}, {ending} (seed {seed})"))?;
        interrupt::check().map(|()| Status::Good)
    }

    /// A game that was stopped goes beside an older one, and not in its place.
    fn destination(&self, replay: &Replay) -> io::Result<PathBuf> {
        let was_stopped = replay.end().is_some_and(|end| end.reason == EndReason::Stopped);
        if !was_stopped || !files::holds_data(&self.output) {
            return Ok(self.output.clone());
        }
        let mut stem = self.output.file_stem().unwrap_or_default().to_owned();
        stem.push("-stopped");
        let folder = self.output.parent().unwrap_or(&self.output);
        files::create_new(folder, stem, "replay").map(|(path, _)| path)
    }
}
