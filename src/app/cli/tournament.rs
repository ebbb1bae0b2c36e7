//! `asteroids tournament`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use arena::hosts::MACOS_FOLDER;
use arena::report::{head_to_head_table, ranking_heading, ranking_notes, ranking_table};
use arena::runner::{Finished, MAX_MATCHES, Series};
use arena::tournament::{self, Played, REPORT_FILE, Ranked, Ranking};
use clap::Args;
use engine::text::listed;
use rayon::prelude::*;
use sim::files;
use sim::replay::find_replays;
use sim::tasks::Task;

use super::options::{
    AGENT_HELP, BotOptions, ENV_HELP, MaxTicksOption, ThreadsOption, load_replay, time_limit,
};
use super::output::{note, say, say_csv, say_json, text_cell};
use super::series::{ReplayFolder, Venue};
use super::summary::print_table;
use super::{Failure, Python, Status, entrants};

/// With more agents, the table of each against each is too wide for a terminal.
const MOST_HEAD_TO_HEAD: usize = 12;

/// Rank agents by playing each against each, with a replay of each game
#[derive(Args)]
#[command(mut_arg("move_timeout", |it| it.default_value("2")))]
#[command(mut_arg("game_timeout", |it| it.default_value("60")))]
#[command(mut_arg("load_timeout", |it| it.default_value("30")))]
#[command(after_help = "\
Each pair plays each seed twice, with the seats swapped. With one player or one team, agents are
ranked by their mean return. A Python agent that raises, hangs, exits or returns no action
forfeits that game, and a folder that is broken in any way forfeits them all. Each has a process
of its own, which is no sandbox, and what it prints goes to logs/ beside the replays.

Examples:
  asteroids tournament autopilot spin random --games 20
  asteroids tournament bot.py:agent autopilot --env Teams-v0 --games 2 --json
  asteroids tournament autopilot spin random --env Coop-v0 --pairs --csv")]
pub struct Tournament {
    #[arg(required = true, value_name = "AGENT", help = format!("Two or more of: {AGENT_HELP}"))]
    agents: Vec<PathBuf>,
    #[arg(long, value_name = "ID", default_value = "Duel-v0", help = ENV_HELP)]
    env: PathBuf,
    /// Games for each pair of agents, rounded up to an even number; with one team and no --pairs, for each agent
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=MAX_MATCHES))]
    games: u64,
    /// On a task with one team, have each pair of agents play together, and not each with itself
    #[arg(long)]
    pairs: bool,
    #[command(flatten)]
    limit: MaxTicksOption,
    /// Play other seeds, which nobody can know without this text
    #[arg(long, value_name = "TEXT")]
    salt: Option<String>,
    #[command(flatten)]
    bots: BotOptions,
    /// The folder or .zip for the replays and the report; the same tournament in it is resumed, or printed again [default: a new one in runs/]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Print one JSON object, with each game's result too
    #[arg(long)]
    json: bool,
    /// Print a row of CSV for each agent
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    threads: ThreadsOption,
}

impl Tournament {
    pub fn run(mut self, python: Python) -> Result<Status, Failure> {
        let task = Task::load(&self.env).map_err(Failure::new)?;
        let task = task.changed(&time_limit(self.limit.max_ticks))?;
        // `class/*` finds it beside the submissions.
        self.agents.retain(|given| !given.ends_with(MACOS_FOLDER));
        let (count, salt) = (self.agents.len(), self.salt.as_deref());
        let mut tournament =
            tournament::Tournament::new(task, count, self.games, self.pairs, salt)?;
        let (settings, threads) = (self.bots.settings(), self.threads.count());
        let logs = entrants::enter(&mut tournament, &self.agents, &settings, threads)?;

        let stored = self.output.as_deref().map(|folder| stored_games(&tournament, folder));
        let games = stored.transpose()?.unwrap_or_default();
        let output = match &self.output {
            Some(folder) if !games.is_empty() => ReplayFolder::resumed(folder)?,
            output => ReplayFolder::new(output.as_deref(), "tournament")?,
        };
        let (folder, report_path) = (&output.path, output.path.join(REPORT_FILE));
        let venue = Venue { folder, threads: &self.threads, python, unit: "games" };
        let left = Vec::from_iter((0..tournament.count()).filter(|it| !games.contains_key(it)));
        let was_finished = files::exists(&report_path);
        if was_finished && !left.is_empty() {
            return Err(Failure::at(folder, "it already holds a report; name another folder"));
        }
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
        // The bots' processes end with it, and their logs are then whole.
        drop(tournament);
        let logged = if was_finished { Ok(()) } else { logs.write(folder, &ranking) };
        if was_finished {
            note(format_args!(
                "asteroids: {} holds all the games, so none was played",
                folder.display()
            ));
        } else if outcome.is_ok() {
            files::write_atomically(&report_path, |file| writeln!(file, "{report:#}"))
                .map_err(|error| Failure::at(&report_path, error))?;
        } else {
            note(format_args!(
                "asteroids: to resume, repeat the command with -o {}",
                folder.display()
            ));
        }
        report["folder"] = folder.to_string_lossy().into();
        let printed = match (self.json, self.csv) {
            (true, _) => say_json(&report),
            (_, true) => print_csv(&ranking),
            _ => print(&ranking, folder),
        };
        outcome.and(logged).and(printed).map(|()| Status::Good)
    }
}

/// The games in `folder`, which must be of this tournament.
fn stored_games(
    tournament: &tournament::Tournament,
    folder: &Path,
) -> Result<BTreeMap<u64, Played>, Failure> {
    let paths = find_replays(folder).ok().filter(|_| files::is_folder(folder)).unwrap_or_default();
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
    let pairs = (ranking.ranking.len() <= MOST_HEAD_TO_HEAD).then(|| head_to_head_table(ranking));
    for table in [ranking_table(ranking)].into_iter().chain(pairs) {
        say("").and_then(|()| print_table(&table, &[1]))?;
    }
    say("")?;
    ranking_notes(ranking).into_iter().try_for_each(say)?;
    say(format_args!("replays       {}", folder.display()))
}

fn print_csv(ranking: &Ranking) -> Result<(), Failure> {
    let columns =
        "agent rating ci95_low ci95_high wins draws losses forfeits first_forfeit agent_sha256";
    let rows = ranking.ranking.iter().map(|ranked| {
        let Ranked { agent, agent_sha256, rating, ci95, record, forfeits, .. } = ranked;
        let cause = ranking.first_forfeit_of(agent).map_or("", |(_, it)| &it.fault.cause);
        let mut row = vec![text_cell(agent), rating.to_string()];
        row.extend([0, 1].map(|end| listed(ci95.map(|it| it[end]))));
        row.extend(
            [record.wins, record.draws, record.losses, *forfeits as u64]
                .map(|count| count.to_string()),
        );
        row.extend([text_cell(cause), listed(agent_sha256)]);
        row
    });
    say_csv(std::iter::once(columns.split(' ').map(String::from).collect()).chain(rows))
}
