//! `asteroids stats`.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use arena::evaluation::{Comparison, Totals};
use arena::report::{Counts, Row, interval};
use clap::Args;
use engine::episode::Deaths;
use engine::text::printable;
use rayon::prelude::*;
use serde_json::json;
use sim::replay::Replay;

use super::options::find_replays;
use super::output::{note, progress, say, say_json};
use super::{Failure, Status, summary};

/// Replays that are read at a time, which bounds memory.
const CHUNK: usize = 512;

/// Sum up any replays: scores, accuracy and causes of death
#[derive(Args)]
#[command(after_help = "\
Each replay is played again and checked. One that fails is named, and left out.

Examples:
  asteroids stats episodes/
  asteroids stats episodes/ --csv > episodes.csv
  asteroids stats new/ --against old/ --json")]
pub struct Stats {
    /// Replay files, or folders to search for .replay files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also give the paired difference from these replays, which must have the same seeds
    #[arg(long, value_name = "PATH")]
    against: Option<PathBuf>,
    /// In games of several players, whose figures to give
    #[arg(long, value_name = "N", default_value_t = 0)]
    player: usize,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Print a CSV row for each replay, and no summary
    #[arg(long, conflicts_with_all = ["json", "against"])]
    csv: bool,
}

fn read_row(path: &Path, player: usize) -> Result<Row, (Status, String)> {
    let replay = Replay::load(path).map_err(|error| (Status::Unusable, error.to_string()))?;
    if player >= replay.players() {
        return Err((Status::Unusable, format!("it has no player {player}")));
    }
    Row::of(&replay, player).map_err(|error| (Status::Failed, error.to_string()))
}

/// Visits the replays that verify, in order, and names the others.
fn read_rows(
    given: &[PathBuf],
    player: usize,
    mut visit: impl FnMut(&Path, Row) -> Result<(), Failure>,
) -> Result<Status, Failure> {
    let (mut paths, mut status) = (find_replays(given)?, Status::Good);
    if given.len() > 1 {
        // A file that counted twice would narrow the interval.
        let mut seen = HashSet::new();
        paths.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    }
    let mut evaluations = BTreeMap::<&Path, (u64, u64)>::new();
    let bar = progress(paths.len() as u64, "replays");
    for chunk in paths.chunks(CHUNK) {
        let rows: Vec<_> = chunk.par_iter().map(|path| read_row(path, player)).collect();
        for (path, row) in chunk.iter().zip(rows) {
            match row {
                Ok(row) => {
                    if let Some((folder, wanted)) = path.parent().zip(row.one_of) {
                        evaluations.entry(folder).or_insert((0, wanted)).0 += 1;
                    }
                    visit(path, row)?;
                }
                Err((fault, error)) => {
                    bar.suspend(|| note(format_args!("asteroids: {}: {error}", path.display())));
                    status = status.max(fault);
                }
            }
        }
        bar.inc(chunk.len() as u64);
    }
    drop(bar);
    // An evaluation that was stopped has kept its shortest games.
    for (folder, (found, wanted)) in evaluations {
        if found < wanted && given.iter().any(|it| folder.starts_with(it)) {
            let folder = folder.display();
            note(format_args!(
                "asteroids: {folder} has only {found} of its evaluation's {wanted} episodes"
            ));
        }
    }
    Ok(status)
}

/// A spreadsheet would take a cell that starts with one of these for a formula.
fn text_cell(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{}", printable(text))
}

impl Stats {
    pub fn run(self) -> Result<Status, Failure> {
        if self.csv {
            return self.print_csv();
        }
        let (mut totals, mut sources, mut rules) =
            (Totals::default(), Counts::default(), Counts::default());
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        let mut status = read_rows(&self.paths, self.player, |_, row| {
            totals.add(&row.result);
            sources.add(row.source);
            rules.add(row.rules);
            ours.extend(self.against.as_ref().map(|_| row.result));
            Ok(())
        })?;
        let Some(summary) = totals.summary() else { return Ok(status) };
        status = status.max(read_rows(self.against.as_slice(), self.player, |_, row| {
            theirs.push(row.result);
            Ok(())
        })?);
        let comparison = self.against.as_ref().map(|_| Comparison::of(&ours, &theirs));
        let comparison = comparison.transpose().map_err(Failure::new)?;
        if let Some(caveat) = comparison.as_ref().and_then(|it| it.caveat.as_ref()) {
            note(format_args!("asteroids: {caveat}"));
        }

        if self.json {
            let mut report = json!(summary);
            (report["sources"], report["rules"]) = (json!(sources.0), json!(rules.0));
            if let Some(comparison) = comparison {
                report["difference"] = json!(comparison);
            }
            return say_json(&report).map(|()| status);
        }
        say(format_args!("episodes    {}", summary.episodes))?;
        say(format_args!("played by   {}", sources.line()))?;
        say(format_args!("rules       {}", rules.line()))?;
        summary::print(&summary)?;
        if let Some((Comparison { score, survival_seconds: life, better, worse, .. }, other)) =
            comparison.zip(self.against)
        {
            say(format_args!(
                "against     {}: better on {better} seeds, worse on {worse}",
                other.display()
            ))?;
            say(format_args!("  score     {:+.0}{}", score.mean, interval(score.ci95, 0)))?;
            say(format_args!("  survival  {:+.1} s{}", life.mean, interval(life.ci95, 1)))?;
        }
        Ok(status)
    }

    fn print_csv(&self) -> Result<Status, Failure> {
        let mut out = csv::Writer::from_writer(io::stdout().lock());
        let mut write = |cells: Vec<String>| {
            out.write_record(cells).map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(error) => error.into(),
                other => Failure::new(format_args!("{other:?}")),
            })
        };
        let columns =
            "path source rules end_reason seed score ticks wave shots hits ships_lost".split(' ');
        let causes = Deaths::CAUSES.map(|cause| format!("deaths_{}", Deaths::name(cause)));
        write(columns.map(String::from).chain(causes).chain(["result".into()]).collect())?;
        let status =
            read_rows(&self.paths, self.player, |path, Row { source, rules, result: it, .. }| {
                let texts =
                    [&path.to_string_lossy(), &*source, &rules, it.end_reason].map(text_cell);
                let counts =
                    [it.wave, it.shots, it.hits, it.ships_lost].into_iter().chain(it.deaths.0);
                let numbers =
                    [it.seed, it.score, it.ticks].into_iter().chain(counts.map(u64::from));
                let result = it.result.map_or(String::new(), |result| result.to_string());
                write(
                    texts
                        .into_iter()
                        .chain(numbers.map(|it| it.to_string()))
                        .chain([result])
                        .collect(),
                )
            })?;
        out.flush()?;
        Ok(status)
    }
}
