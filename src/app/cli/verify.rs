//! `asteroids verify`.

use std::path::PathBuf;

use clap::Args;
use engine::text;
use rayon::prelude::*;
use serde_json::json;
use sim::replay::{Replay, Results, Verdict};

use super::options::{ThreadsOption, find_replays};
use super::output::{note, progress, say, say_json};
use super::paths::for_python;
use super::{Failure, Python, Status};

/// With more files than this, only the bad ones get a line.
const MOST_LISTED: usize = 20;

/// Play replays again, and check their hashes, scores and lengths
#[derive(Args)]
#[command(
    after_help = "Examples:\n  asteroids verify run.replay\n  asteroids verify episodes/ --json"
)]
pub struct Verify {
    /// Replay files, or folders to search for .replay files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print a JSON list with an entry for each file
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: ThreadsOption,
}

fn status(verdict: &Verdict) -> Status {
    match verdict {
        Verdict::Ok { .. } => Status::Good,
        Verdict::Failed { .. } => Status::Failed,
        Verdict::Unreadable { .. } => Status::Unusable,
    }
}

impl Verify {
    pub fn run(self, python: Python) -> Result<Status, Failure> {
        let paths = find_replays(&self.paths)?;
        let verdicts = match &self.threads.ray {
            None => self.verify_here(&paths)?,
            Some(address) => {
                let paths: Vec<_> = paths.iter().map(|path| for_python(path)).collect();
                let verdicts =
                    python("verify_on_ray", json!({"address": address, "paths": paths}))?;
                serde_json::from_value(verdicts).map_err(Failure::new)?
            }
        };
        if self.json {
            let entries = paths.iter().zip(&verdicts).map(|(path, verdict)| {
                let mut entry = json!(verdict);
                entry["ok"] = (status(verdict) == Status::Good).into();
                entry["path"] = path.to_string_lossy().into();
                entry
            });
            say_json(&entries.collect())?;
        } else {
            report(&paths, &verdicts)?;
        }
        Ok(verdicts.iter().map(status).max().unwrap_or(Status::Good))
    }

    fn verify_here(&self, paths: &[PathBuf]) -> Result<Vec<Verdict>, Failure> {
        let bar = progress(paths.len() as u64, "replays");
        let verdicts =
            paths.par_iter().map(|path| Verdict::of(Replay::load(path))).inspect(|_| bar.inc(1));
        Ok(self.threads.pool()?.install(|| verdicts.collect()))
    }
}

fn report(paths: &[PathBuf], verdicts: &[Verdict]) -> Result<(), Failure> {
    for (path, verdict) in paths.iter().zip(verdicts) {
        let path = path.display();
        match verdict {
            Verdict::Ok { .. } if paths.len() > MOST_LISTED => {}
            Verdict::Ok { ticks, rules, players: Some(Results { scores, ending, .. }), .. } => {
                let scores = text::listed(scores);
                say(format_args!(
                    "{path}: ok, scores {scores} in {ticks} ticks, {ending}, {rules} rules"
                ))?;
            }
            Verdict::Ok { ticks, score, rules, end_reason, .. } => {
                say(format_args!(
                    "{path}: ok, score {score} in {ticks} ticks, {end_reason}, {rules} rules"
                ))?;
            }
            Verdict::Failed { error, .. } => say(format_args!("{path}: FAILED, {error}"))?,
            Verdict::Unreadable { error } => note(format_args!("asteroids: {path}: {error}")),
        }
    }
    if paths.len() > 1 {
        let count = |wanted| verdicts.iter().filter(|verdict| status(verdict) == wanted).count();
        let [good, failed, unreadable] =
            [Status::Good, Status::Failed, Status::Unusable].map(count);
        say(format_args!("{good} ok, {failed} failed, {unreadable} unreadable"))?;
    }
    Ok(())
}
