//! `asteroids tournament`.

mod tables;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use arena::evaluation::threads::on_threads;
use arena::evaluation::{Evaluation, MAX_EPISODES};
use arena::tournament::messages::Script;
use arena::tournament::{self, Entrant, Entry, Hosts, Outcome, REPORT_FILE, Timeouts};
use clap::Args;
use serde_json::json;
use sim::agents::{AgentKind, PlayError};
use sim::files;
use sim::tasks::Task;

use super::folder::ReplayFolder;
use super::options::{
    AGENT_HELP, ENV_HELP, MaxTicksOption, ThreadsOption, is_python_agent, thread_count,
};
use super::output::{note, progress, say_json};
use super::paths::for_python;
use super::{Failure, Python, Status, interrupt};

/// Rank agents by playing each against each, with a replay of each game
#[derive(Args)]
#[command(after_help = "\
Each pair plays each seed twice, with the seats swapped. With one player or one team, agents are
ranked by score. A Python agent that raises, hangs, exits or returns no action forfeits that game.
It has a process of its own, which is no sandbox.

Examples:
  asteroids tournament autopilot spin random --games 20
  asteroids tournament bot.py:agent autopilot --env Teams-v0 --games 2 --json")]
pub struct Tournament {
    #[arg(required = true, value_name = "AGENT", help = format!("Two or more of: {AGENT_HELP}"))]
    agents: Vec<PathBuf>,
    #[arg(long, value_name = "ID", default_value = "Duel-v0", help = ENV_HELP)]
    env: PathBuf,
    /// Games for each pair of agents, rounded up to an even number; with one team, for each agent
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=MAX_EPISODES))]
    games: u64,
    #[command(flatten)]
    limit: MaxTicksOption,
    /// Play other seeds, which nobody can know without this text
    #[arg(long, value_name = "TEXT")]
    salt: Option<String>,
    /// The time that a Python agent has for each move
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = seconds)]
    move_timeout: Duration,
    /// The time that a Python agent has to be imported
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    load_timeout: Duration,
    /// The folder for the replays and the report; it must hold none yet [default: a new one in runs/]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Print one JSON object, with each game's result too
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: ThreadsOption,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    duration.filter(|it| !it.is_zero()).ok_or("expected a number of seconds above 0")
}

impl Tournament {
    pub fn run(self, python: Python) -> Result<Status, Failure> {
        let task = Task::load(&self.env).map_err(Failure::new)?;
        let limit = self.limit.max_ticks.map(|ticks| ("max_episode_ticks".into(), ticks.into()));
        let task = task.changed(&limit.into_iter().collect()).map_err(Failure::new)?;
        let timeouts = Timeouts { per_move: self.move_timeout, to_load: self.load_timeout };
        let (agents, salt) = (self.agents.len(), self.salt.clone());
        let mut tournament = tournament::Tournament::new(&task, agents, self.games, salt, timeouts)
            .map_err(Failure::new)?;
        let hosts = Hosts::new(self.host_command(python)?, timeouts);
        tournament.enter(self.load_entrants(&task, &hosts)?);

        let folder = ReplayFolder::new(self.output.as_deref(), "tournament")?;
        let report_path = folder.join(REPORT_FILE);
        if report_path.exists() {
            return Err(Failure::at(&folder, "it already holds a report; name another folder"));
        }
        let outcomes = match &self.threads.ray {
            Some(address) => {
                drop(hosts);
                play_on_ray(&tournament, address, &folder, python)
            }
            None => self.play_here(&tournament, hosts, &folder),
        };
        let report = tournament.report(&outcomes.inspect_err(|_| folder.note_kept("games"))?);
        files::write_atomically(&report_path, |file| {
            serde_json::to_writer_pretty(&mut *file, &report)?;
            writeln!(file)
        })
        .map_err(|error| Failure::at(&report_path, error))?;

        if self.json {
            let mut report = json!(report);
            report["folder"] = folder.to_string_lossy().into();
            say_json(&report)?;
        } else {
            tables::print(&serde_json::from_value(json!(report)).map_err(Failure::new)?, &folder)?;
        }
        Ok(Status::Good)
    }

    /// What starts a Python agent's process. Without such an agent, Python is not needed.
    fn host_command(&self, python: Python) -> Result<Vec<OsString>, Failure> {
        if !self.agents.iter().any(|it| is_python_agent(it)) {
            return Ok(Vec::new());
        }
        let words =
            serde_json::from_value::<Vec<String>>(python.call("a Python agent", json!({}))?);
        Ok(words.map_err(Failure::new)?.into_iter().map(Into::into).collect())
    }

    fn load_entrants(&self, task: &Task, hosts: &Hosts) -> Result<Vec<Entrant>, Failure> {
        let entry = |given: &PathBuf| match is_python_agent(given) {
            true => Ok(Entry::Python(Script::new(given))),
            false => AgentKind::load(given).map(Entry::Native).map_err(Failure::new),
        };
        let entries = self.agents.iter().map(entry).collect::<Result<Vec<_>, _>>()?;
        let entrants = self.for_each(entries.len() as u64, "agents", |index, is_stopped| {
            let (index, name) = (index as usize, self.agents[index as usize].to_string_lossy());
            Ok(Entrant::load(index, &name, entries[index].clone(), task, hosts, is_stopped)?)
        })?;
        for Entrant { name, entry, .. } in &entrants {
            if let Entry::Broken(fault) = entry {
                fault.traceback.iter().flat_map(|it| it.lines()).for_each(note);
                note(format_args!("asteroids: {name} forfeits every game: {}", fault.cause));
            }
        }
        Ok(entrants)
    }

    fn play_here(
        &self,
        tournament: &tournament::Tournament,
        hosts: Hosts,
        folder: &Path,
    ) -> Result<Vec<Outcome>, Failure> {
        self.for_each(tournament.games(), "games", |index, is_stopped| {
            let played = tournament.play(index, &hosts, is_stopped)?;
            let keep =
                |(replay, outcome)| Evaluation::save(folder, index, &replay).map(|()| outcome);
            played.map(keep).transpose()
        })
    }

    /// What `job` gives for each index below `count`, on threads, with a progress bar.
    fn for_each<T: Send + Sync>(
        &self,
        count: u64,
        unit: &str,
        job: impl Fn(u64, &AtomicBool) -> Result<Option<T>, PlayError> + Sync,
    ) -> Result<Vec<T>, Failure> {
        interrupt::catch();
        let (bar, indices) = (progress(count, unit), Vec::from_iter(0..count));
        let results = Vec::from_iter(indices.iter().map(|_| OnceLock::new()));
        let work = |index: u64, is_stopped: &AtomicBool| {
            if let Some(result) = job(index, is_stopped)? {
                results[index as usize].get_or_init(|| result);
                bar.inc(1);
            }
            Ok(())
        };
        let threads = thread_count(self.threads.threads);
        let done = on_threads(&indices, threads, &work, &mut || !interrupt::requested());
        drop(bar);
        interrupt::check()?;
        done?;
        Ok(results.into_iter().filter_map(OnceLock::into_inner).collect())
    }
}

/// Python has the replays written.
fn play_on_ray(
    tournament: &tournament::Tournament,
    address: &str,
    folder: &Path,
    python: Python,
) -> Result<Vec<Outcome>, Failure> {
    let paths = (0..tournament.games()).map(|index| for_python(&Evaluation::path(folder, index)));
    let setup = serde_json::to_string(tournament).map_err(Failure::new)?;
    let job = json!({"address": address, "setup": setup, "paths": Vec::from_iter(paths)});
    let outcomes = serde_json::from_value::<Vec<String>>(python.call("tournament_on_ray", job)?);
    let outcomes = outcomes.and_then(|all| all.iter().map(|it| serde_json::from_str(it)).collect());
    outcomes.map_err(Failure::new)
}
