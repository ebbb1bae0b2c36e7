//! `asteroids record`.

use std::io;
use std::path::PathBuf;

use clap::Args;
use engine::text::{clock, listed};
use sim::files::{self, Kind};
use sim::matches::Matches;
use sim::replay::ReplayError;

use super::options::{AGENT_HELP, MaxTicksOption, SeedOption, TaskOption};
use super::output::{progress, say};
use super::{Failure, Status};
use crate::signals;

/// Let an agent play one game, with no window, and save its replay
#[derive(Args)]
#[command(after_help = "Example:\n  asteroids record --agent autopilot --seed 1 -o run.replay")]
pub struct Record {
    #[arg(long, default_value = "autopilot", help = AGENT_HELP)]
    agent: PathBuf,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    task: TaskOption,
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
        let agent = self.task.bots.load(&self.agent)?;
        let (task, seed) =
            (self.task.load(Some(&agent), self.limit.max_ticks)?, self.seed.or_random()?);
        let mut matches = Matches::one(&task, &task.seat(self.task.lineup()?.led_by(agent))?, seed);
        signals::catch();
        let at_output = |error: ReplayError| Failure::at(&self.output, error);
        files::check_writable(&self.output, Kind::Replay).map_err(|it| at_output(it.into()))?;
        let bar = progress(task.options().step_settings().tick_limit.into(), "ticks");
        let mut played = Ok(());
        while played.is_ok() && !matches.slots[0].is_over() && !signals::requested() {
            bar.set_position(matches.slots[0].game().tick());
            played = matches.play_to(bar.position() + 600, &mut || !signals::requested());
        }
        let slot = &matches.slots[0];
        drop(bar);
        // What an agent played before it failed is kept, as a stopped game.
        let played = if slot.game().tick() == 0 { played.map(Ok)? } else { played };
        let replay = task
            .replay_of(slot)
            .and_then(|it| if self.golden { it.rerecord_as_golden() } else { Ok(it) })
            .map_err(at_output)?;
        let path = self.destination(!slot.is_over()).map_err(|it| at_output(it.into()))?;
        replay.save(&path).map_err(|error| Failure::at(&path, error))?;
        let (ending, scores) = (replay.ending(), listed(replay.scores()));
        let (path, time) = (path.display(), clock(replay.ticks()));
        let plural = if replay.players() > 1 { "s" } else { "" };
        say(format_args!("{path}: score{plural} {scores} in {time}, {ending} (seed {seed})"))?;
        played?;
        Failure::check_signals().map(|()| Status::Good)
    }

    /// A game that was stopped goes beside an older one, and not in its place.
    fn destination(&self, was_stopped: bool) -> io::Result<PathBuf> {
        if !was_stopped || !files::holds_data(&self.output) {
            return Ok(self.output.clone());
        }
        let mut stem = self.output.file_stem().unwrap_or_default().to_owned();
        stem.push("-stopped");
        let folder = self.output.parent().unwrap_or(&self.output);
        files::create_new(folder, stem, "replay").map(|(path, _)| path)
    }
}
