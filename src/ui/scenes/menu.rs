//! A table to choose a row from: the high scores, the tasks, or the replays in a folder.

use engine::game::units::FIELD_PX;
use engine::game::{Game, Input, Rules};
use sim::render::{Align, Canvas, Color, Rect, View, palette};

use super::Error;
use super::keys::{Action, Key};
use super::layout::{LINE, Layout, place_in};
use super::scene::{Next, Scene, Shared};

const SHOWN_ROWS: usize = 16;
const ROW_PITCH: i32 = 38;
const TABLE: Rect = Rect::new(40, 260, 944, ROW_PITCH * SHOWN_ROWS as i32);

/// A heading, the x that its cells are aligned to, and the most characters in one.
pub struct Column(pub &'static str, pub i32, pub Align, pub usize);

/// What a menu lists. Only the rows on screen are asked for, so there may be any number.
pub trait Rows: 'static {
    const COLUMNS: &[Column];
    /// What choosing one does.
    const VERB: &str;

    fn count(&self) -> usize;

    fn cells(&self, row: usize) -> Vec<String>;

    fn choose(&self, row: usize) -> Result<Next, Error>;
}

pub struct Menu<R> {
    title: &'static str,
    subtitle: String,
    rows: R,
    chosen: usize,
    /// The first row on screen, and the cells from there on.
    first: usize,
    shown: Vec<Vec<String>>,
    /// Why the chosen row could not be opened.
    complaint: Option<String>,
    pointer: [i32; 2],
    backdrop: View,
}

impl<R: Rows> Menu<R> {
    pub fn new(title: &'static str, subtitle: String, rows: R, backdrop: View) -> Self {
        let shown = (0..rows.count().min(SHOWN_ROWS)).map(|row| rows.cells(row)).collect();
        let (chosen, first, complaint, pointer) = (0, 0, None, [0; 2]);
        Self { title, subtitle, rows, chosen, first, shown, complaint, pointer, backdrop }
    }

    pub fn move_to(&mut self, row: usize) {
        (self.chosen, self.complaint) = (row.min(self.rows.count().saturating_sub(1)), None);
        let first = self.chosen / SHOWN_ROWS * SHOWN_ROWS;
        if first != self.first {
            let rows = (first..self.rows.count()).take(SHOWN_ROWS);
            (self.first, self.shown) = (first, rows.map(|row| self.rows.cells(row)).collect());
        }
    }

    fn choose(&mut self) -> Next {
        if self.rows.count() == 0 {
            return Next::Back;
        }
        self.rows.choose(self.chosen).unwrap_or_else(|error| {
            self.complaint = Some(match error {
                Error::Env(sim::env::EnvError::File { source: cause, .. }) => cause.to_string(),
                other => other.to_string(),
            });
            Next::Stay
        })
    }

    fn row_under_pointer(&self, area: Rect) -> Option<usize> {
        let below_top = place_in(area, FIELD_PX as i32, self.pointer)[1] - f64::from(TABLE.y);
        let row = usize::try_from((below_top / f64::from(ROW_PITCH)).floor() as i64).ok()?;
        (row < self.shown.len()).then_some(self.first + row)
    }
}

impl<R: Rows> Scene for Menu<R> {
    fn act(&mut self, action: Action, shared: &mut Shared) -> Result<Next, Error> {
        use Action::{Grab, Point, Press, Repeat};
        match action.as_keyboard() {
            Press(Key::Enter | Key::Space) => return Ok(self.choose()),
            Press(Key::Escape | Key::Letter('h' | 't')) => return Ok(Next::Back),
            Press(Key::Letter('q')) => return Ok(Next::Quit),
            Press(key) | Repeat(key) => self.move_to(match key {
                Key::Up | Key::W => self.chosen.saturating_sub(1),
                Key::Down | Key::S => self.chosen + 1,
                Key::PageUp | Key::Left => self.chosen.saturating_sub(SHOWN_ROWS),
                Key::PageDown | Key::Right => self.chosen + SHOWN_ROWS,
                Key::Home => 0,
                Key::End => usize::MAX,
                _ => self.chosen,
            }),
            Point(pointer) => self.pointer = pointer,
            Grab => {
                if let Some(row) = self.row_under_pointer(shared.area) {
                    self.move_to(row);
                    return Ok(self.choose());
                }
            }
            _ => {}
        }
        Ok(Next::Stay)
    }

    fn tick(&mut self, _: &mut Shared) -> Result<bool, Error> {
        self.backdrop.step(Input::empty());
        Ok(true)
    }

    fn draw(&self, canvas: &mut Canvas) {
        let mut layout = Layout::square(canvas);
        layout.clear();
        self.backdrop.draw_scene(layout.canvas, layout.field);
        layout.dim(90);
        layout.card(Rect::new(24, 56, 976, 930));
        layout.centred(self.title, 90, 44, palette::SHIP);
        layout.centred(&ending_of(&self.subtitle, 56), 160, 16, palette::DIM_TEXT);
        if self.shown.is_empty() {
            layout.centred("NONE YET", 480, 26, palette::TEXT);
            return layout.hints(&[("ESC", "BACK")], 945, 15);
        }
        let headings = Vec::from_iter(R::COLUMNS.iter().map(|column| column.0.into()));
        draw_row(&mut layout, R::COLUMNS, &headings, TABLE.y - 36, palette::DIM_TEXT);
        layout.fill(Rect { y: TABLE.y - 6, height: 1, ..TABLE }, LINE);
        for (cells, index) in self.shown.iter().zip(0..) {
            let (y, is_chosen) =
                (TABLE.y + ROW_PITCH * index as i32, self.first + index == self.chosen);
            let color = if is_chosen { palette::SHIP } else { palette::TEXT };
            if is_chosen {
                layout.fill(Rect { y, height: ROW_PITCH, ..TABLE }, color.faded(32));
            }
            draw_row(&mut layout, R::COLUMNS, cells, y + 11, color);
        }
        let has_pages = self.rows.count() > SHOWN_ROWS;
        if let Some(complaint) = &self.complaint {
            layout.centred(&format!("{complaint:.70}"), 895, 13, palette::FLAME);
        } else if has_pages {
            let place = format!("{} OF {}", self.chosen + 1, self.rows.count());
            layout.centred(&place, 895, 15, palette::DIM_TEXT);
        }
        let hints = [("←→", "PAGE"), ("↑↓", "CHOOSE"), ("ENTER", R::VERB), ("ESC", "BACK")];
        layout.hints(&hints[usize::from(!has_pages)..], 945, 15);
    }
}

/// The last characters of `text`, which is where names differ.
fn ending_of(text: &str, most: usize) -> String {
    match text.chars().count().saturating_sub(most) {
        0 => text.into(),
        surplus => std::iter::once('…').chain(text.chars().skip(surplus + 1)).collect(),
    }
}

fn draw_row(layout: &mut Layout, columns: &[Column], cells: &[String], y: i32, color: Color) {
    for (cell, &Column(_, x, align, most)) in cells.iter().zip(columns) {
        layout.text(&ending_of(cell, most), x, y, layout.style(16, color).aligned(align));
    }
}

/// By then saucers have broken some of the rocks, which makes a livelier picture.
const HEAD_START_TICKS: usize = 4000;

/// Rocks and saucers to look at, behind a title or a menu.
pub fn backdrop(seed: u64) -> View {
    let rules = Rules::classic().with(|values| (values.ships, values.first_wave_rocks) = (0, 6));
    let rules = rules.expect("these are playable numbers");
    let mut game = Game::new(&rules, seed);
    game.play(std::iter::repeat_n(Input::empty(), HEAD_START_TICKS), &mut ());
    View::new(game)
}
