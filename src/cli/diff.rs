//! `asteroids diff`.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};

use super::output::{say, say_json};
use super::{Failure, Status};
use crate::replay::{Replay, diff_replays, diff_traces, trace};

/// Far above the fullest game's line.
const MAX_LINE_BYTES: u64 = 1 << 20;

/// Name the first tick and field at which two replays, or a replay and a trace, differ
#[derive(Args)]
#[command(
    after_help = "Examples:\n  asteroids diff mine.replay theirs.replay\n  asteroids diff run.replay run.jsonl"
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

/// Opens a trace, which starts with `{` or a byte-order mark; or else a replay.
fn open<'a>(path: &'a Path, replay: &mut Option<Replay>) -> Result<Option<Lines<'a>>, Failure> {
    let mut file = BufReader::new(File::open(path).map_err(|error| Failure::at(path, error))?);
    let start = file.fill_buf().map_err(|error| Failure::at(path, error))?;
    if !start.starts_with(b"{") && !start.starts_with("\u{feff}{".as_bytes()) {
        *replay = Some(Replay::read(file).map_err(|error| Failure::at(path, error))?);
        return Ok(None);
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
    Ok(Some(Box::new(lines)))
}

/// A saved trace's lines, and the same stretch of `replay`. A trace may start at any tick.
fn with_replay<'a>(saved: Lines<'a>, replay: &'a Replay) -> (Lines<'a>, Lines<'a>) {
    let mut saved = saved.peekable();
    let first = saved.peek().and_then(|line| line.as_ref().ok()?["tick"].as_u64());
    (Box::new(saved), Box::new(trace(replay, first.unwrap_or(0)).map(|line| Ok(json!(line)))))
}

impl Diff {
    pub fn run(self) -> Result<Status, Failure> {
        let (mut first, mut second) = (None, None);
        let traces = (open(&self.first, &mut first)?, open(&self.second, &mut second)?);
        let difference = match (traces, &first, &second) {
            ((Some(a), Some(b)), ..) => diff_traces(a, b)?,
            ((Some(saved), None), _, Some(replay)) => {
                let (saved, played) = with_replay(saved, replay);
                diff_traces(saved, played)?
            }
            ((None, Some(saved)), Some(replay), _) => {
                let (saved, played) = with_replay(saved, replay);
                diff_traces(played, saved)?
            }
            _ => first.as_ref().zip(second.as_ref()).and_then(|(a, b)| diff_replays(a, b)),
        };
        match &difference {
            _ if self.json => say_json(&json!(difference))?,
            Some(difference) => say(format_args!("first difference at {difference}"))?,
            None => say("no difference")?,
        }
        Ok(if difference.is_some() { Status::Failed } else { Status::Good })
    }
}
