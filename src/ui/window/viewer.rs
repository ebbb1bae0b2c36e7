//! A window on games that something else steps.

use std::thread::{self, ThreadId};
use std::time::Instant;

use engine::game::units::TICKS_PER_SECOND;
use sim::render::{Canvas, Rect, View, Viewport};

use super::Error;
use super::platform::Screen;
use crate::scenes::clock::Clock;
use crate::scenes::keys::{Action, Key};
use crate::scenes::layout::BACKDROP;

/// A window that shows games at their real speed. Dropping it closes it.
///
/// A process may have any number, all on the thread that opened the first.
pub struct Viewer {
    screen: Option<Screen>,
    thread: ThreadId,
    clock: Clock<Instant>,
    shown_ticks: Vec<u64>,
}

impl Viewer {
    /// The most games shown at once. Any after these are left out.
    pub const MOST_GAMES: usize = 64;

    /// Opens an empty window.
    pub fn open() -> Result<Self, Error> {
        let screen = Some(Screen::open("Asteroids", [800, 800])?);
        let (thread, clock) = (thread::current().id(), Clock::new(Instant::now()));
        Ok(Self { screen, thread, clock, shown_ticks: Vec::new() })
    }

    /// Shows games side by side, once the ticks since the last call have taken their time.
    /// It waits a second at most. After the user has closed the window, it does nothing.
    pub fn show(&mut self, views: &[&View]) -> Result<(), Error> {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        if thread::current().id() != self.thread {
            return Err(Error::WrongThread);
        }
        let views = &views[..views.len().min(Self::MOST_GAMES)];
        let ticks: Vec<_> = views.iter().map(|view| view.game().tick()).collect();
        let passed =
            ticks.iter().zip(&self.shown_ticks).map(|(now, then)| now.saturating_sub(*then));
        let passed = passed.max().unwrap_or(0).min(TICKS_PER_SECOND.into());
        let due = self.clock.book(passed as u32, Instant::now());
        self.shown_ticks = ticks;
        loop {
            let actions = screen.actions(due.saturating_duration_since(Instant::now()), || ())?;
            if actions.into_iter().any(closes) {
                self.screen = None;
                return Ok(());
            }
            if Instant::now() >= due {
                return screen.paint(|canvas| draw_tiles(canvas, views));
            }
        }
    }
}

fn closes(action: Action) -> bool {
    match action {
        Action::Press(key) => matches!(key.resolved(|_| true), Key::Escape | Key::Letter('q')),
        _ => action == Action::Close,
    }
}

fn draw_tiles(canvas: &mut Canvas, views: &[&View]) {
    canvas.clear(BACKDROP);
    for (view, tile) in views.iter().zip(tiles(canvas.clip(), views.len() as i32)) {
        view.draw(canvas, tile);
    }
}

/// The grid of `count` squares, as large as fit, in the middle of `area`.
fn tiles(area: Rect, count: i32) -> impl Iterator<Item = Viewport> {
    let grids = (1..=count).map(|columns| {
        let rows = (count + columns - 1) / columns;
        ((area.width / columns).min(area.height / rows), columns, rows)
    });
    let (pitch, columns, rows) = grids.max().unwrap_or_default();
    let gap = if count > 1 { (pitch / 128 + 1).min(pitch / 2) } else { 0 };
    let (left, top) = ((area.width - columns * pitch) / 2, (area.height - rows * pitch) / 2);
    (0..count).map(move |index| Viewport {
        x: area.x + left + index % columns * pitch + gap,
        y: area.y + top + index / columns * pitch + gap,
        size: pitch - 2 * gap,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_lie_inside_the_window_and_apart() {
        let area = Rect::new(0, 0, 1200, 500);
        for count in [0, 1, 2, 5, 64] {
            let tiles: Vec<_> = tiles(area, count).map(Viewport::rect).collect();
            assert_eq!(tiles.len(), count as usize);
            for (index, &tile) in tiles.iter().enumerate() {
                assert!(tile.intersection(area) == tile && tile.width > 80, "{tile:?}");
                assert!(tiles[..index].iter().all(|other| other.intersection(tile).width == 0));
            }
        }
    }
}
