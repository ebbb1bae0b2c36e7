//! The window: playing, watching, and a [`Viewer`] for games that something else steps.
//!
//! It runs the same scenes as the browser's player. Only `platform` knows of displays and devices.

mod archive;
mod platform;
#[cfg(test)]
mod tests;
mod viewer;

use std::path::Path;
use std::time::Instant;

pub use archive::Archive;
pub use platform::check_display;
use platform::{Gamepads, Screen, Speakers};
pub use viewer::Viewer;

use crate::scenes::app::App;
use crate::scenes::clock::Clock;
use crate::scenes::keys::Action;
use crate::scenes::play::Title;
use crate::scenes::scene::Scene;
use crate::scenes::watch::{self, HEIGHT};
pub use crate::scenes::{Error, Games, Watch};

/// Opens in attract mode, and runs until the user quits or `interrupted` says so.
pub fn play(games: Games, archive: Archive, interrupted: impl Fn() -> bool) -> Result<(), Error> {
    games.seated()?;
    let screen = Screen::open("Asteroids", [880, 880])?;
    archive.check_writable()?;
    run(Box::new(Title::new(games)), archive, screen, interrupted)
}

/// Shows a replay or an agent, until the user quits or `interrupted` says so.
pub fn watch(watch: Watch, archive: Archive, interrupted: impl Fn() -> bool) -> Result<(), Error> {
    watch.check_lineup()?;
    let screen = screen_for_watching(watch.name())?;
    run(Box::new(watch), archive, screen, interrupted)
}

/// Lists the replays in `folder`, to be watched. `prepare` is given each that is chosen.
pub fn watch_folder(
    folder: &Path,
    prepare: impl Fn(&Path, Watch) -> Watch + 'static,
    archive: Archive,
    interrupted: impl Fn() -> bool,
) -> Result<(), Error> {
    let paths = sim::replay::find_replays(folder).map_err(|error| Error::at(folder, error))?;
    let screen = screen_for_watching(&folder.to_string_lossy())?;
    run(watch::list(folder, paths, prepare), archive, screen, interrupted)
}

fn screen_for_watching(name: &str) -> Result<Screen, Error> {
    let title = format!("{} - Asteroids", engine::text::printable(name));
    Screen::open(&title, [800, 800 * HEIGHT as u32 / 1024])
}

fn run(
    first: Box<dyn Scene>,
    archive: Archive,
    screen: Screen,
    interrupted: impl Fn() -> bool,
) -> Result<(), Error> {
    let mut app = App::new(first, Box::new(archive));
    let result = run_until_quit(&mut app, screen, interrupted);
    // After a signal or an error too, the recording gets its end.
    result.and(app.act(Action::Close))
}

fn run_until_quit(
    app: &mut App,
    mut screen: Screen,
    interrupted: impl Fn() -> bool,
) -> Result<(), Error> {
    let (speakers, mut gamepads) = (Speakers::open(), Gamepads::open());
    let mut clock = Clock::new(Instant::now());
    while app.is_running() && !interrupted() {
        let timeout = clock.until_next_tick(Instant::now());
        for action in screen.actions(timeout, || drop(app.act(Action::Close)))? {
            app.act(action)?;
        }
        let ticks = clock.take_ticks(Instant::now());
        if ticks == 0 {
            continue;
        }
        for action in gamepads.actions().into_iter().filter(|_| screen.has_focus()) {
            app.act(action)?;
        }
        for _ in 0..ticks {
            speakers.play(app.tick()?);
        }
        if app.needs_drawing && app.is_running() {
            screen.paint(|canvas| app.draw(canvas))?;
        }
    }
    Ok(())
}
