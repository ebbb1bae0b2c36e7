//! Attract mode: a game with no ships, behind the title and the keys.

use engine::game::Input;
use engine::seeds;
use sim::render::{Align, Canvas, Rect, View, palette};

use super::controls::{draw_keys, draw_others};
use super::{Choices, Flight, Games, Start, scores};
use crate::scenes::Error;
use crate::scenes::keys::{Action, Key};
use crate::scenes::layout::Layout;
use crate::scenes::menu::{Column, Menu, Rows, backdrop};
use crate::scenes::scene::{Next, Scene, Shared};

pub struct Title {
    choices: Choices,
    chosen: usize,
    view: View,
    /// Read again after each visit to another scene, which may have changed it.
    high_score: Option<u64>,
}

impl Title {
    pub fn new(games: Games) -> Self {
        Self::among(Choices::beside(games), 0)
    }

    pub(super) fn among(choices: Choices, chosen: usize) -> Self {
        Self { view: backdrop(choices.0[chosen].seed), choices, chosen, high_score: None }
    }

    fn games(&self) -> &Games {
        &self.choices.0[self.chosen]
    }
}

impl Scene for Title {
    fn act(&mut self, action: Action, shared: &mut Shared) -> Result<Next, Error> {
        let Action::Press(key) = action.as_keyboard() else { return Ok(Next::Stay) };
        Ok(match key {
            Key::Escape | Key::Letter('q') => Next::Quit,
            Key::Letter('h') if self.games().has_high_scores() => {
                scores::open(&self.games().task.rules, self.view.clone(), &*shared.store)
            }
            Key::Letter('t') | Key::Tab => {
                let mut menu =
                    Menu::new("TASKS", String::new(), self.choices.clone(), self.view.clone());
                menu.move_to(self.chosen);
                Next::Open(Box::new(menu))
            }
            _ if key.flies() || key == Key::Enter => {
                let flight = Flight::new(Start::Fresh(self.games().clone().into()), shared)?;
                for games in self.choices.0.iter_mut().filter(|games| !games.repeat_seed) {
                    // Off the chain that the flight's own restarts follow.
                    games.seed = seeds::mix(games.seed, 0);
                }
                self.high_score = None;
                Next::Open(Box::new(flight))
            }
            _ => Next::Stay,
        })
    }

    fn is_command(&self, label: char) -> bool {
        matches!(label, 'h' | 'q' | 't')
    }

    fn tick(&mut self, shared: &mut Shared) -> Result<bool, Error> {
        if self.high_score.is_none() && self.games().has_high_scores() {
            let table = shared.store.high_scores(&self.games().task.rules).unwrap_or_default();
            self.high_score = Some(table.first().map_or(0, |best| best.score));
        }
        self.view.step(Input::empty());
        Ok(true)
    }

    fn draw(&self, canvas: &mut Canvas) {
        let mut layout = Layout::square(canvas);
        layout.clear();
        self.view.draw_scene(layout.canvas, layout.field);
        layout.dim(90);
        if let Some(score @ 1..) = self.high_score {
            layout.centred(&format!("HIGH SCORE {score}"), 36, 18, palette::FLAME);
        }
        layout.centred("ASTEROIDS", 130, 92, palette::SHIP);
        layout.centred("GAME OVER", 270, 34, palette::TEXT);
        let games = self.games();
        let params = games.task.rules.params();
        layout.card(Rect::new(142, 360, 740, 630));
        layout.centred(&format!("{:.30}", games.name()), 386, 22, palette::SHIP);
        layout.centred(games.summary(), 422, 14, palette::DIM_TEXT);
        draw_keys(&mut layout, 504, params, &games.lineup);
        draw_others(&mut layout, 718, params, &games.lineup, games.seed);
        let pulse = (self.view.game().tick() % 90).abs_diff(45) as u8;
        let y = if params.players > 2 { 836 } else { 790 };
        layout.centred("PRESS SPACE TO PLAY", y, 26, palette::TEXT.faded(120 + 3 * pulse));
        let hints = [("P", "PAUSE"), ("R", "RESTART"), ("M", "MUTE"), ("F", "FULL SCREEN")];
        layout.hints(&hints, 912, 15);
        let hints = [("H", "HIGH SCORES"), ("T", "TASKS"), ("Q", "QUIT")];
        layout.hints(&hints[usize::from(!games.has_high_scores())..], 947, 15);
    }
}

impl Rows for Choices {
    const COLUMNS: &[Column] =
        &[Column("TASK", 70, Align::Left, 13), Column("", 290, Align::Left, 44)];
    const VERB: &str = "SELECT";

    fn count(&self) -> usize {
        self.0.len()
    }

    fn cells(&self, row: usize) -> Vec<String> {
        vec![self.0[row].name(), self.0[row].summary().into()]
    }

    fn choose(&self, row: usize) -> Result<Next, Error> {
        Ok(Next::Restart(Box::new(Title::among(self.clone(), row))))
    }
}
