//! The high-score table. Each row is a replay that can be watched.

use crate::render::{Align, Canvas, Color, Rect, View, palette};
use crate::text::clock;
use crate::window::archive::Entry;
use crate::window::keys::{Action, Key};
use crate::window::page::{LINE, Page};
use crate::window::scene::{Next, Scene, Shared};
use crate::window::{Error, Watch};
use crate::{Input, Rules};

const FIRST_ROW: i32 = 320;
const ROW_PITCH: i32 = 52;
/// Where each column ends.
const COLUMNS: [i32; 5] = [170, 370, 490, 640, 900];

pub struct Scores {
    rules_name: String,
    entries: Vec<Entry>,
    chosen: usize,
    backdrop: View,
}

impl Scores {
    pub fn new(rules: &Rules, backdrop: View, shared: &Shared) -> Self {
        let entries = shared.archive.high_scores(rules);
        Self { rules_name: rules.name().into(), entries, chosen: 0, backdrop }
    }
}

impl Scene for Scores {
    fn act(&mut self, action: Action, _: &mut Shared) -> Result<Next, Error> {
        match action.as_keyboard() {
            Action::Press(Key::Up | Key::W) | Action::Repeat(Key::Up | Key::W) => {
                self.chosen = self.chosen.saturating_sub(1);
            }
            Action::Press(Key::Down | Key::S) | Action::Repeat(Key::Down | Key::S) => {
                self.chosen = (self.chosen + 1).min(self.entries.len().saturating_sub(1));
            }
            Action::Press(Key::Enter | Key::Space) => {
                let Some(entry) = self.entries.get(self.chosen) else { return Ok(Next::Back) };
                return Ok(Next::Open(Box::new(Watch::load(&entry.path)?)));
            }
            Action::Press(Key::Escape | Key::Letter('h')) => return Ok(Next::Back),
            Action::Press(Key::Letter('q')) => return Ok(Next::Quit),
            _ => {}
        }
        Ok(Next::Stay)
    }

    fn tick(&mut self, _: &mut Shared) -> Result<bool, Error> {
        self.backdrop.step(Input::empty());
        Ok(true)
    }

    fn draw(&self, canvas: &mut Canvas) {
        let mut page = Page::square(canvas);
        page.clear();
        self.backdrop.draw_scene(page.canvas, page.field);
        page.dim(180);
        page.centred("HIGH SCORES", 110, 52, palette::SHIP);
        page.centred(&format!("{} RULES", self.rules_name), 190, 16, palette::DIM_TEXT);
        if self.entries.is_empty() {
            page.centred("NONE YET", 480, 26, palette::TEXT);
            return page.hints(&[("ESC", "BACK")], 925, 15);
        }
        let headings = ["", "SCORE", "WAVE", "TIME", "DATE"].map(String::from);
        draw_row(&mut page, headings, FIRST_ROW - 54, 15, palette::DIM_TEXT);
        page.fill(Rect::new(100, FIRST_ROW - 24, 824, 1), LINE);
        for (index, entry) in self.entries.iter().enumerate() {
            let y = FIRST_ROW + ROW_PITCH * index as i32;
            let color = if index == self.chosen { palette::SHIP } else { palette::TEXT };
            if index == self.chosen {
                page.fill(Rect::new(100, y - 12, 824, 46), color.faded(32));
            }
            let cells = [
                (index + 1).to_string(),
                entry.score.to_string(),
                entry.wave.to_string(),
                clock(entry.ticks),
                entry.started.chars().take("2000-01-01".len()).collect(),
            ];
            draw_row(&mut page, cells, y, 22, color);
        }
        page.hints(&[("↑↓", "CHOOSE"), ("ENTER", "WATCH"), ("ESC", "BACK")], 925, 15);
    }
}

fn draw_row(page: &mut Page, cells: [String; 5], y: i32, height: i32, color: Color) {
    for (cell, right) in cells.iter().zip(COLUMNS) {
        page.text(cell, right, y, page.style(height, color).aligned(Align::Right));
    }
}
