//! `asteroids trace`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use sim::replay::trace;

use super::options::{load_replay, report_if_failing};
use super::{Failure, Status};

/// Print a replay's state and events at every tick, as JSON lines
#[derive(Args)]
#[command(
    after_help = "Examples:\n  asteroids trace run.replay > run.jsonl\n  asteroids trace run.replay --from 600 --to 605"
)]
pub struct Trace {
    /// A replay file
    file: PathBuf,
    /// The first tick
    #[arg(long, value_name = "TICK", default_value_t = 0)]
    from: u64,
    /// The last tick [default: the replay's last]
    #[arg(long, value_name = "TICK")]
    to: Option<u64>,
}

impl Trace {
    pub fn run(self) -> Result<Status, Failure> {
        let replay = load_replay(&self.file)?;
        let last = self.to.unwrap_or(u64::MAX).min(replay.ticks());
        if self.from > last {
            return Err(Failure::new(format_args!(
                "--from {} is after the last tick, {last}",
                self.from
            )));
        }
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        for line in trace(&replay, self.from).take((last - self.from + 1) as usize) {
            serde_json::to_writer(&mut out, &line).map_err(io::Error::from)?;
            out.write_all(b"\n")?;
        }
        out.flush()?;
        Ok(report_if_failing(&self.file, &replay))
    }
}
