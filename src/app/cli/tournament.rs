//! `asteroids tournament`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use arena::hosts;
use arena::report::{head_to_head_table, ranking_heading, ranking_notes, ranking_table};
use arena::runner::{Finished, MAX_MATCHES, Series};
use arena::threads::on_threads;
use arena::tournament::{self, Played, REPORT_FILE, Ranking};
use clap::Args;
use rayon::prelude::*;
use sim::agents::AgentKind;
use sim::env::{EnvError, Fault};
use sim::files;
use sim::replay::find_replays;
use sim::tasks::Task;

use super::options::{
    AGENT_HELP, BotOptions, ENV_HELP, MaxTicksOption, ThreadsOption, load_replay, time_limit,
};
use super::output::{note, progress, say, say_json};
use super::series::{ReplayFolder, Venue};
use super::summary::print_table;
use super::{Failure, Python, Status};
use crate::signals;

/// Rank agents by playing each against each, with a replay of each game
#[derive(Args)]
#[command(mut_arg("move_timeout", |it| it.default_value("2")))]
#[command(mut_arg("load_timeout", |it| it.default_value("30")))]
#[command(after_help = "\
Each pair plays each seed twice, with the seats swapped. With one player or one team, agents are
ranked by their mean return. A Python agent that raises, hangs, exits or returns no action
forfeits that game. It has a process of its own, which is no sandbox.

Examples:
  asteroids tournament autopilot spin random --games 20
  asteroids tournament bot.py:agent autopilot --env Teams-v0 --games 2 --json")]
pub struct Tournament {
    #[arg(required = true, value_name = "AGENT", help = format!("Two or more of: {AGENT_HELP}"))]
    agents: Vec<PathBuf>,
    #[arg(long, value_name = "ID", default_value = "Duel-v0", help = ENV_HELP)]
    env: PathBuf,
    /// Games for each pair of agents, rounded up to an even number; with one team, for each agent
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=MAX_MATCHES))]
    games: u64,
    #[command(flatten)]
    limit: MaxTicksOption,
    /// Play other seeds, which nobody can know without this text
    #[arg(long, value_name = "TEXT")]
    salt: Option<String>,
    #[command(flatten)]
    bots: BotOptions,
    /// The folder or .zip for the replays and the report; a stopped tournament in it is resumed [default: a new one in runs/]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Print one JSON object, with each game's result too
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: ThreadsOption,
}

impl Tournament {
    pub fn run(self, python: Python) -> Result<Status, Failure> {
        let task = Task::load(&self.env).map_err(Failure::new)?;
        let task = task.changed(&time_limit(self.limit.max_ticks))?;
        let (count, salt) = (self.agents.len(), self.salt.as_deref());
        let mut tournament = tournament::Tournament::new(task, count, self.games, salt)?;
        let agents = self.load_agents()?;
        for (name, agent) in self.names(&agents).into_iter().zip(agents) {
            tournament.enter(name, agent)?;
        }

        let stored = self.output.as_deref().map(|folder| stopped_games(&tournament, folder));
        let games = stored.transpose()?.unwrap_or_default();
        let output = match &self.output {
            Some(folder) if !games.is_empty() => ReplayFolder::resumed(folder)?,
            output => ReplayFolder::new(output.as_deref(), "tournament")?,
        };
        let (folder, report_path) = (&output.path, output.path.join(REPORT_FILE));
        if files::exists(&report_path) {
            return Err(Failure::at(folder, "it already holds a report; name another folder"));
        }
        let venue = Venue { folder, threads: &self.threads, python, unit: "games" };
        let left = Vec::from_iter((0..tournament.count()).filter(|it| !games.contains_key(it)));
        let games = Mutex::new(games);
        let outcome = venue.play(&tournament, &left, |index, finished| {
            let game = Played::of(index, finished);
            games.lock().unwrap_or_else(PoisonError::into_inner).insert(index, game);
        });
        let games = games.into_inner().unwrap_or_else(PoisonError::into_inner);
        if games.is_empty() {
            return outcome.map(|_| Status::Good);
        }

        let ranking = tournament.ranking(games.into_values().collect());
        let mut report = tournament.report(&ranking);
        if outcome.is_ok() {
            files::write_atomically(&report_path, |file| writeln!(file, "{report:#}"))
                .map_err(|error| Failure::at(&report_path, error))?;
        } else {
            note(format_args!(
                "asteroids: to resume, repeat the command with -o {}",
                folder.display()
            ));
        }
        report["folder"] = folder.to_string_lossy().into();
        let printed = if self.json { say_json(&report) } else { print(&ranking, folder) };
        outcome.and(printed).map(|()| Status::Good)
    }

    /// Side by side, since a bot may take long to import.
    fn load_agents(&self) -> Result<Vec<AgentKind>, Failure> {
        signals::catch();
        let bar = progress(self.agents.len() as u64, "agents");
        let agents = Vec::from_iter(self.agents.iter().map(|given| (given, OnceLock::new())));
        on_threads(
            &agents,
            self.threads.count(),
            &|(given, agent), keep_going| {
                let loaded = match hosts::load(given, self.bots.timeouts(), keep_going) {
                    Err(EnvError::Agent(fault)) => bar.suspend(|| broken(given, *fault)),
                    loaded => loaded,
                };
                bar.inc(1);
                loaded.map(|loaded| drop(agent.set(loaded)))
            },
            &mut || !signals::requested(),
        )?;
        Failure::check_signals()?;
        Ok(agents.into_iter().filter_map(|(_, agent)| agent.into_inner()).collect())
    }

    /// Where different paths would have one name, each is shown with its folder.
    fn names(&self, agents: &[AgentKind]) -> Vec<String> {
        let named =
            self.agents.iter().zip(agents).map(|(given, it)| (given, hosts::shown_name(given, it)));
        let named = Vec::from_iter(named);
        let in_folder = |(given, name): &(&PathBuf, String)| {
            let is_shared = named.iter().any(|(other, its)| its == name && other != given);
            let folder = given.parent().and_then(Path::file_name).filter(|_| is_shared);
            folder.map_or(name.clone(), |folder| format!("{}/{name}", folder.display()))
        };
        named.iter().map(in_folder).collect()
    }
}

/// The games in `folder`, if it holds a tournament that was stopped. It must be this one.
fn stopped_games(
    tournament: &tournament::Tournament,
    folder: &Path,
) -> Result<BTreeMap<u64, Played>, Failure> {
    let is_stopped = files::is_folder(folder) && !files::exists(&folder.join(REPORT_FILE));
    let paths = find_replays(folder).ok().filter(|_| is_stopped).unwrap_or_default();
    let game = |path: &PathBuf| {
        let cause = "it is no game of a tournament with these agents, task, salt and number of \
                     games, so that cannot be resumed; name another folder";
        let replay = load_replay(path)?;
        let index = tournament.index_of(&replay).ok_or_else(|| Failure::at(path, cause))?;
        let finished =
            Finished::of_replay(replay, Vec::new()).map_err(|it| Failure::at(path, it))?;
        Ok((index, Played::of(index, finished)))
    };
    paths.par_iter().map(game).collect()
}

fn print(ranking: &Ranking, folder: &Path) -> Result<(), Failure> {
    say(ranking_heading(ranking))?;
    for table in [ranking_table(ranking), head_to_head_table(ranking)] {
        say("").and_then(|()| print_table(&table, &[1]))?;
    }
    say("")?;
    ranking_notes(ranking).into_iter().try_for_each(say)?;
    say(format_args!("replays       {}", folder.display()))
}

fn broken(given: &Path, fault: Fault) -> Result<AgentKind, EnvError> {
    let cause = format!("as it was loaded: {}", fault.cause);
    fault.traceback.iter().flat_map(|it| it.lines()).for_each(note);
    note(format_args!("asteroids: {} forfeits every game: {cause}", given.display()));
    hosts::broken(given, Fault { cause, ..fault })
}
