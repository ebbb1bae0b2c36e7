//! `asteroids play`.

use std::path::PathBuf;

use clap::Args;
use sim::agents::Lineup;
use ui::export::page::Page;
use ui::scenes::Games;
#[cfg(feature = "window")]
use {
    super::output::say,
    crate::signals,
    ui::window::{self, Archive},
};

use super::options::{RULES_HELP, SeedOption, TaskOption};
use super::{Failure, Status, export};

/// Play in a window, where every game is recorded; or write a web page to play in
#[derive(Args)]
#[command(mut_arg("rules", |it| it.help(format!("{RULES_HELP} [default: the env's, or classic]"))))]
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
    pub fn run(self) -> Result<Status, Failure> {
        let lineup = Lineup { callers: self.seats, ..self.task.lineup()? };
        let games = games(self.task.load(None, None)?, &self.seed, lineup)?;
        let Some(path) = &self.page else { return in_window(games, self.record) };
        let page = Page::for_playing(&games).map_err(Failure::new)?;
        export::write(path, |_| Ok(page.save(path)?)).map(|()| Status::Good)
    }
}

#[cfg(feature = "window")]
fn in_window(games: Games, record: Option<PathBuf>) -> Result<Status, Failure> {
    signals::catch();
    window::play(games, archive(record), signals::requested).map_err(failure)?;
    Failure::check_signals().map(|()| Status::Good)
}

#[cfg(not(feature = "window"))]
fn in_window(_: Games, _: Option<PathBuf>) -> Result<Status, Failure> {
    Err(no_window())
}

pub fn games(task: sim::tasks::Task, seed: &SeedOption, lineup: Lineup) -> Result<Games, Failure> {
    Ok(Games { task, seed: seed.or_random()?, repeat_seed: seed.seed.is_some(), lineup })
}

#[cfg(feature = "window")]
pub fn failure(error: window::Error) -> Failure {
    match error {
        window::Error::Env(error) => error.into(),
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
