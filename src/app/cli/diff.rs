//! `asteroids diff`.

use std::io::{BufRead, Read};
use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};
use sim::replay::{Difference, Replay, diff_replays, diff_traces, trace};

use super::options::report_if_failing;
use super::output::{note, say, say_json};
use super::{Failure, Status};

/// Far above the fullest game's line.
const MAX_LINE_BYTES: u64 = 1 << 20;

/// Name the first tick and field at which two replays, or a replay and a trace, differ
#[derive(Args)]
#[command(
    after_help = "A trace may cover any stretch of its game, and only that stretch is compared.\n\nExamples:\n  asteroids diff mine.replay theirs.replay\n  asteroids diff run.replay run.jsonl"
)]
pub struct Diff {
    /// A replay, or a saved trace
    first: PathBuf,
    /// The replay or trace to compare it with
    second: PathBuf,
    /// Print the difference as a JSON object, or null
    #[arg(long)]
    json: bool,
}

type Lines<'a> = Box<dyn Iterator<Item = Result<Value, Failure>> + 'a>;

/// One side of the comparison.
enum Run<'a> {
    Replay(Replay),
    /// It may cover any stretch of its game.
    Trace(Peekable<Lines<'a>>),
}

/// Opens a trace, which starts with `{` or a byte-order mark; or else a replay.
fn open(path: &Path) -> Result<Run<'_>, Failure> {
    let mut file = sim::files::open(path).map_err(|error| Failure::at(path, error))?;
    let start = file.fill_buf().map_err(|error| Failure::at(path, error))?;
    if start.is_empty() {
        return Err(Failure::at(path, "the file is empty"));
    }
    if !start.starts_with(b"{") && !start.starts_with("\u{feff}{".as_bytes()) {
        return Replay::read(file).map(Run::Replay).map_err(|error| Failure::at(path, error));
    }
    let mut number = 0;
    let lines = std::iter::from_fn(move || {
        let mut line = String::new();
        while line.trim().is_empty() {
            number += 1;
            line.clear();
            match (&mut file).take(MAX_LINE_BYTES).read_line(&mut line) {
                Ok(0) => return None,
                Ok(_) => {}
                Err(error) => return Some(Err(Failure::at(path, error))),
            }
        }
        let value = serde_json::from_str(line.trim_start_matches('\u{feff}')).ok();
        let value = value.filter(|line: &Value| line["tick"].is_u64());
        Some(value.ok_or_else(|| {
            Failure::at(path, format_args!("line {number} is not a tick of a trace"))
        }))
    });
    Ok(Run::Trace((Box::new(lines) as Lines).peekable()))
}

fn tick_of(line: &Result<Value, Failure>) -> Option<u64> {
    line.as_ref().ok()?["tick"].as_u64()
}

impl Run<'_> {
    fn first_tick(&mut self) -> u64 {
        match self {
            Self::Replay(_) => 0,
            Self::Trace(lines) => lines.peek().and_then(tick_of).unwrap_or(0),
        }
    }

    fn lines_from(&mut self, first: u64) -> Lines<'_> {
        match self {
            Self::Replay(replay) => Box::new(trace(replay, first).map(|line| Ok(json!(line)))),
            Self::Trace(lines) => {
                Box::new(lines.skip_while(move |it| tick_of(it).is_some_and(|tick| tick < first)))
            }
        }
    }
}

/// What a comparison found.
enum Outcome {
    Differs(Difference),
    /// From the first of these ticks to the last.
    Same(RangeInclusive<u64>),
}

/// Compares the ticks that the traces cover. A trace that outlasts a replay differs from it.
fn compare(first: &mut Run, second: &mut Run) -> Result<Outcome, Failure> {
    if let (Run::Replay(a), Run::Replay(b)) = (&*first, &*second) {
        return Ok(diff_replays(a, b).map_or(Outcome::Same(0..=a.ticks()), Outcome::Differs));
    }
    let start = first.first_tick().max(second.first_tick());
    let is_trace = [matches!(first, Run::Trace(_)), matches!(second, Run::Trace(_))];
    let (mut first, mut second, mut last) =
        (first.lines_from(start), second.lines_from(start), None);
    loop {
        let (a, b) = (first.next().transpose()?, second.next().transpose()?);
        if (a.is_none() && is_trace[0]) || (b.is_none() && is_trace[1]) {
            let same = last.map(|last| Outcome::Same(start..=last));
            return same.ok_or_else(|| Failure::new("the two traces have no tick in common"));
        }
        last = a.as_ref().and_then(|line| line["tick"].as_u64());
        let [a, b] = [a, b].map(|line| line.into_iter().map(Ok::<_, Failure>));
        if let Some(difference) = diff_traces(a, b)? {
            return Ok(Outcome::Differs(difference));
        }
    }
}

impl Diff {
    pub fn run(self) -> Result<Status, Failure> {
        let (mut first, mut second) = (open(&self.first)?, open(&self.second)?);
        let mut status = self.report(compare(&mut first, &mut second)?)?;
        for (path, run) in [(&self.first, &first), (&self.second, &second)] {
            if let Run::Replay(replay) = run {
                status = status.max(report_if_failing(path, replay));
            }
        }
        Ok(status)
    }

    fn report(&self, outcome: Outcome) -> Result<Status, Failure> {
        match outcome {
            Outcome::Differs(it) if self.json => say_json(&json!(it)).map(|()| Status::Failed),
            Outcome::Differs(it) => {
                say(format_args!("first difference at {it}")).map(|()| Status::Failed)
            }
            Outcome::Same(ticks) => {
                let line = format!("no difference in ticks {} to {}", ticks.start(), ticks.end());
                if self.json {
                    note(line);
                    say_json(&Value::Null)?;
                } else {
                    say(line)?;
                }
                Ok(Status::Good)
            }
        }
    }
}
