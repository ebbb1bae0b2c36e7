//! `asteroids eval`.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use rayon::prelude::*;
use serde_json::json;

use super::options::{
    AGENT_HELP, MaxTicksOption, RulesOption, ThreadsOption, load_agent, load_replay,
};
use super::output::{progress, say, say_json};
use super::paths::for_python;
use super::{Failure, Python, Status, interrupt};
use crate::agents::{Episode, Summary};
use crate::files;
use crate::seeds::FIRST_EVALUATION_SEED;

/// Score an agent on fixed seeds that training never draws, with a replay of each episode
#[derive(Args)]
#[command(after_help = "\
Episode k has the seed 2^61 + k, and is played to its end.

Examples:
  asteroids eval --agent autopilot
  asteroids eval --agent runs/train/policy.npz --episodes 200 --json")]
pub struct Eval {
    #[arg(long, help = AGENT_HELP)]
    agent: PathBuf,
    /// Episodes to play
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    episodes: u64,
    #[command(flatten)]
    rules: RulesOption,
    #[command(flatten)]
    limit: MaxTicksOption,
    /// The folder for the replays; it must hold none yet [default: a new one in runs/]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Print one JSON object, with each episode's figures too
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: ThreadsOption,
}

impl Eval {
    pub fn run(self, python: Python) -> Result<Status, Failure> {
        let agent = load_agent(&self.agent)?;
        let (rules, max_ticks) = (self.rules.load_for(&agent)?, self.limit.max_ticks);
        let folder = self.folder()?;
        let games: Vec<_> = (0..self.episodes)
            .map(|index| {
                (FIRST_EVALUATION_SEED + index, folder.join(format!("episode-{index:06}.replay")))
            })
            .collect();

        if let Some(address) = &self.threads.ray {
            let games: Vec<_> =
                games.iter().map(|(seed, path)| json!([seed, for_python(path)])).collect();
            let job = json!({
                "address": address, "agent": for_python(&self.agent), "rules": rules.to_table(), "max_ticks": max_ticks, "games": games,
            });
            python("eval_on_ray", job)?;
        }
        interrupt::catch();
        let bar = progress(self.episodes, "episodes");
        let play = |(seed, path): &(u64, PathBuf)| {
            let replay = if self.threads.ray.is_some() {
                load_replay(path)?
            } else {
                let replay =
                    agent.record(rules.clone(), *seed, max_ticks, |_| !interrupt::requested());
                interrupt::check()?;
                replay
                    .and_then(|it| it.save(path).map(|()| it))
                    .map_err(|error| Failure::at(path, error))?
            };
            bar.inc(1);
            Ok(Episode::of(&replay))
        };
        let episodes: Vec<_> = self
            .threads
            .pool()?
            .install(|| games.par_iter().map(play).collect::<Result<_, Failure>>())?;
        drop(bar);

        let summary = Summary::of(&episodes);
        if self.json {
            let mut report = json!(summary);
            report["agent"] = self.agent.to_string_lossy().into();
            report["rules"] = rules.name().into();
            report["folder"] = folder.to_string_lossy().into();
            report["results"] = json!(episodes);
            say_json(&report)?;
        } else {
            say(format_args!(
                "{} under {} rules, {} episodes",
                self.agent.display(),
                rules.name(),
                summary.episodes
            ))?;
            print(&summary, &folder)?;
        }
        Ok(Status::Good)
    }

    /// Replays of two evaluations in one folder would pass for one.
    fn folder(&self) -> Result<PathBuf, Failure> {
        let Some(folder) = &self.output else {
            return files::create_run_folder("eval")
                .map_err(|it| Failure::at(Path::new(files::RUNS), it));
        };
        fs::create_dir_all(folder).map_err(|error| Failure::at(folder, error))?;
        match crate::replay::find_replays(folder) {
            Ok(_) => Err(Failure::at(folder, "it already holds replays; name another folder")),
            Err(_) => Ok(folder.clone()),
        }
    }
}

fn print(summary: &Summary, folder: &Path) -> Result<(), Failure> {
    let Summary { mean, median, best, waves, survival_seconds, ships_lost, truncated, won, .. } =
        summary;
    let interval = summary.ci95.map(|[low, high]| format!(" (95% interval {low:.0} to {high:.0})"));
    let accuracy =
        summary.accuracy.map_or("no shots".into(), |share| format!("{:.1}%", 100.0 * share));
    say(format_args!("mean score  {mean:.0}{}", interval.unwrap_or_default()))?;
    say(format_args!("median      {median:.0}; best {best}"))?;
    say(format_args!("accuracy    {accuracy}"))?;
    say(format_args!("waves       {waves:.1}"))?;
    say(format_args!(
        "survival    {survival_seconds:.1} s; {truncated} reached the time limit, {won} won"
    ))?;
    say(format_args!("ships lost  {ships_lost:.1}"))?;
    say(format_args!("replays     {}", folder.display()))
}
