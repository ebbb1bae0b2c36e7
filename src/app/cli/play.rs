//! `asteroids play`.

use std::path::PathBuf;

use clap::Args;
use ui::export::page::Page;
use ui::scenes::{Games, Seating};
#[cfg(feature = "window")]
use {
    super::{interrupt, output::say},
    ui::window::{self, Archive},
};

use super::options::{AGENT_HELP, RULES_HELP, SeedOption, TaskOption, load_agent};
use super::{Failure, Python, Status, export};

/// Play in a window, where every game is recorded; or write a web page to play in
#[derive(Args)]
#[command(mut_arg("rules", |it| it.help(format!("{RULES_HELP} [default: the env's, or classic]"))))]
#[command(mut_arg("opponent", |it| it.help(format!("With several players, who plays the other teams: {AGENT_HELP}. If it is given more than once, one is drawn for each game [default: autopilot]"))))]
#[command(mut_arg("teammate", |it| it.help("The same for the first person's team-mates [default: as the opponents]")))]
#[command(after_help = "\
Keys: Left and Right (or A and D) turn, Up (W) thrusts, Down (S) is hyperspace, and Space fires.
P pauses, R restarts, T chooses a task, H shows high scores, V replays the last game, M mutes, F is
full screen, Esc leaves, and Q quits. A gamepad works too. Of two people, the first has W, A, S, D and
Space, and the second the arrows and Enter.

Examples:
  asteroids play
  asteroids play --rules arcade --seed 7 --record mine.replay
  asteroids play --env Classic-v0
  asteroids play --env Duel-v0 --opponent planner
  asteroids play --env Duel-v0 --seats 0,1
  asteroids play --env Classic-v0 --page index.html")]
pub struct Play {
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    task: TaskOption,
    /// The players that people fly, one for each person; agents fly the rest
    #[arg(long, value_name = "N,N", value_delimiter = ',', default_value = "0")]
    seats: Vec<usize>,
    /// Record to this file; a name that is taken gets a number [default: in your data folder]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Open no window, but write a page that plays these games in any browser, with no server
    #[arg(long, value_name = "FILE", conflicts_with = "record")]
    page: Option<PathBuf>,
}

impl Play {
    pub fn run(mut self, python: Python) -> Result<Status, Failure> {
        let seating = Seating { people: self.seats, ..seating(&self.task, python)? };
        // The window seats the agents itself, and so takes Python's too.
        self.task.opponent.clear();
        self.task.teammate.clear();
        let games = games(self.task.load()?, &self.seed, seating)?;
        let Some(path) = &self.page else { return in_window(games, self.record) };
        let page = Page::for_playing(&games).map_err(Failure::new)?;
        export::write(path, |_| Ok(page.save(path)?)).map(|()| Status::Good)
    }
}

#[cfg(feature = "window")]
fn in_window(games: Games, record: Option<PathBuf>) -> Result<Status, Failure> {
    interrupt::catch();
    window::play(games, archive(record), interrupt::requested).map_err(failure)?;
    interrupt::check().map(|()| Status::Good)
}

#[cfg(not(feature = "window"))]
fn in_window(_: Games, _: Option<PathBuf>) -> Result<Status, Failure> {
    Err(no_window())
}

pub fn games(
    task: sim::tasks::Task,
    seed: &SeedOption,
    seating: Seating,
) -> Result<Games, Failure> {
    Ok(Games { task, seed: seed.or_random()?, repeat_seed: seed.seed.is_some(), seating })
}

/// One person in the first seat, among the agents that the options name.
pub fn seating(task: &TaskOption, python: Python) -> Result<Seating, Failure> {
    let load = |pool: &[PathBuf]| -> Result<_, Failure> {
        pool.iter().map(|agent| load_agent(agent, python)).collect()
    };
    Ok(Seating {
        opponents: load(&task.opponent)?,
        teammates: load(&task.teammate)?,
        ..Seating::default()
    })
}

#[cfg(feature = "window")]
pub fn failure(error: window::Error) -> Failure {
    match error {
        window::Error::Agent(error) => error.into(),
        error => Failure::new(error),
    }
}

#[cfg(feature = "window")]
pub fn archive(file: Option<PathBuf>) -> Archive {
    // A closed output is no reason to end somebody's game.
    Archive::new(file, |path| drop(say(path.display())))
}

#[cfg(not(feature = "window"))]
pub fn no_window() -> Failure {
    Failure::new("this build has no window: build it again with `--features window`")
}
