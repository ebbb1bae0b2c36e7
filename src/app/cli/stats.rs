//! `asteroids stats`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use arena::report::{estimate, identity_lines, measure_name};
use arena::results::{Comparison, Experiment, Results};
use clap::Args;
use engine::episode::Deaths;
use engine::text::listed;
use serde_json::{Value, json};
use sim::replay::Replay;

use super::output::{note, progress, say, say_csv, say_json, text_cell};
use super::samples::{find_samples, note_omissions};
use super::{Failure, Status, summary};

/// Sum up any replays: returns, scores, accuracy and causes of death
#[derive(Args)]
#[command(after_help = "\
Each replay is played again and checked. One that fails, or repeats another's game, is named and
left out. Each agent, task and salt has a summary of its own.

Examples:
  asteroids stats episodes/
  asteroids stats episodes/ --csv > episodes.csv
  asteroids stats new/ --against old/ --json")]
pub struct Stats {
    /// Replay files, or folders to search for .replay files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also give the paired difference from these replays, which must have the same task and seeds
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

impl Stats {
    pub fn run(self) -> Result<Status, Failure> {
        let (paths, ours, mut status) = self.read(&self.paths)?;
        if self.csv {
            return print_csv(&paths, &ours).map(|()| status);
        } else if ours.experiments.is_empty() {
            return Ok(status);
        }
        let mut against = None;
        if let Some(other) = &self.against {
            let (_, theirs, their_status) = self.read(self.against.as_slice())?;
            against = Some((other, Comparison::of(&ours, &theirs).map_err(Failure::new)?));
            status = status.max(their_status);
        } else if let Err(cause) = ours.only() {
            note(format_args!("asteroids: this set {cause}; each is summed up by itself"));
        }

        if self.json {
            let mut report = to_json(&ours.experiments);
            if let Some((_, comparison)) = against {
                report["difference"] = json!(comparison);
            }
            return say_json(&report).map(|()| status);
        }
        for (index, experiment) in ours.experiments.iter().enumerate() {
            (index > 0).then(|| say("")).transpose()?;
            summary::print_lines(identity_lines(experiment))?;
            summary::print(&experiment.summary())?;
        }
        if let Some((other, Comparison { measure, survival_seconds, better, worse, .. })) = against
        {
            let (other, name) = (other.display(), measure_name(ours.experiments[0].episodes()));
            let [measure, survival] =
                [measure, survival_seconds].map(|it| estimate(it.mean, it.ci95));
            summary::print_lines([
                ("against", format!("{other}: better on {better} seeds, worse on {worse}")),
                (&format!("  {name}"), measure),
                ("  seconds", survival),
            ])?;
        }
        Ok(status)
    }

    /// Says what is left out, and what is missing.
    fn read(&self, given: &[PathBuf]) -> Result<(Vec<PathBuf>, Results, Status), Failure> {
        let paths = find_samples(given)?;
        let bar = progress(paths.len() as u64, "replays");
        let keep_going = &mut |done| (bar.set_position(done as u64), true).1;
        let results =
            Results::read(&paths, &|it| Replay::load(&paths[it]), Some(self.player), keep_going);
        drop(bar);
        let results = results.expect("nothing stops it");
        for Experiment { games, planned, .. } in
            results.experiments.iter().filter(|it| it.is_partial())
        {
            let first = games.keys().next().and_then(|&index| paths[index].parent());
            if let Some(folder) = first.filter(|it| given.iter().any(|given| it.starts_with(given)))
            {
                let (folder, found) = (folder.display(), games.len());
                note(format_args!(
                    "asteroids: {folder} has only {found} of its evaluation's {planned} episodes"
                ));
            }
        }
        let status = note_omissions(&paths, &results);
        Ok((paths, results, status))
    }
}

/// One experiment's summary, or for several a list of theirs and no mean.
fn to_json(experiments: &[Experiment]) -> Value {
    let mut report = match experiments {
        [only] => json!(only.summary()),
        _ => {
            let each = experiments.iter().map(|experiment| {
                let mut report = to_json(std::slice::from_ref(experiment));
                report["identity"] = json!(experiment.identity);
                report
            });
            let episodes = experiments.iter().flat_map(Experiment::episodes);
            let episodes = episodes.filter(|it| it.is_whole()).count();
            json!({"episodes": episodes, "mean": null, "ci95": null, "experiments": Vec::from_iter(each)})
        }
    };
    let (mut sources, mut rules) = (BTreeMap::<_, usize>::new(), BTreeMap::<_, usize>::new());
    for Experiment { identity, games, .. } in experiments {
        *sources.entry(listed(identity.agent.iter().map(|it| &it.name))).or_default() +=
            games.len();
        *rules.entry(identity.rules_in_words()).or_default() += games.len();
    }
    (report["sources"], report["rules"]) = (json!(sources), json!(rules));
    if let [only] = experiments
        && only.is_partial()
    {
        report["missing"] = (only.planned - only.games.len() as u64).into();
    }
    report
}

fn print_csv(paths: &[PathBuf], results: &Results) -> Result<(), Failure> {
    let columns = "path source rules end_reason seed score ticks wave shots hits ships_lost";
    let causes = Deaths::CAUSES.map(|cause| format!("deaths_{}", Deaths::name(cause)));
    let last = ["result", "measure"].map(String::from);
    let header = columns.split(' ').map(String::from).chain(causes).chain(last).collect();
    let rules = Vec::from_iter(results.experiments.iter().map(|it| it.identity.rules_in_words()));
    let rows = results.experiments.iter().zip(&rules).flat_map(|(experiment, rules)| {
        let source = experiment.identity.agent.as_ref().map_or("", |agent| &agent.name);
        experiment.games.iter().map(move |(index, seats)| (index, (source, rules, &seats[0])))
    });
    let rows = BTreeMap::from_iter(rows).into_iter().map(|(&index, (source, rules, episode))| {
        let texts = [&paths[index].to_string_lossy(), source, rules, episode.end_reason];
        let counts = [episode.wave, episode.shots, episode.hits, episode.ships_lost];
        let counts = counts.into_iter().chain(episode.deaths.0).map(u64::from);
        let numbers = [episode.seed, episode.score, episode.ticks].into_iter().chain(counts);
        // A game that was stopped has no measure, so that a column's mean leaves it out.
        let last = [listed(episode.result), listed(episode.is_whole().then_some(episode.measure))];
        let cells = texts.map(text_cell).into_iter().chain(numbers.map(|it| it.to_string()));
        cells.chain(last).collect()
    });
    say_csv(std::iter::once(header).chain(rows))
}
