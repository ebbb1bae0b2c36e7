//! `asteroids record`.

use std::path::PathBuf;

use clap::Args;

use super::options::{AGENT_HELP, MaxTicksOption, RulesOption, SeedOption, load_agent};
use super::output::{progress, say};
use super::{Failure, Status, interrupt};
use crate::files;
use crate::replay::ReplayError;
use crate::text::clock;

/// Let an agent play one game, with no window, and save its replay
#[derive(Args)]
#[command(after_help = "Example:\n  asteroids record --agent autopilot --seed 1 -o run.replay")]
pub struct Record {
    #[arg(long, default_value = "autopilot", help = AGENT_HELP)]
    agent: String,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    rules: RulesOption,
    #[command(flatten)]
    limit: MaxTicksOption,
    /// Add a hash of each part of the state at every tick, so that a failure names both
    #[arg(long)]
    golden: bool,
    /// The file to write or replace, usually ending in .replay
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Record {
    pub fn run(self) -> Result<Status, Failure> {
        let agent = load_agent(&self.agent)?;
        let (rules, seed) = (self.rules.load_for(&agent)?, self.seed.or_random()?);
        interrupt::catch();
        // The file is opened first, so that a bad path does not cost a long game.
        let replay = files::write_atomically(&self.output, |file| {
            let bar = progress(self.limit.max_ticks, "ticks");
            let mut replay = agent.record(rules, seed, self.limit.max_ticks, |game| {
                if game.tick().is_multiple_of(600) {
                    bar.set_position(game.tick());
                }
                !interrupt::requested()
            })?;
            if self.golden {
                replay = replay.rerecord_as_golden()?;
            }
            file.write_all(&replay.to_bytes()?)?;
            Ok(replay)
        })
        .map_err(|error: ReplayError| Failure::at(&self.output, error))?;
        let ending = replay.end().map_or("", |end| end.reason.name());
        let (path, score, time) = (self.output.display(), replay.score(), clock(replay.ticks()));
        say(format_args!("{path}: score {score} in {time}, {ending} (seed {seed})"))?;
        interrupt::check().map(|()| Status::Good)
    }
}
