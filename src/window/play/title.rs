//! Attract mode: a game with no ships, behind the title and the keys.

use super::controls::{draw_keys, draw_others};
use super::scores::Scores;
use super::{Flight, Games, Start};
use crate::render::{Canvas, View, palette};
use crate::seeds;
use crate::window::Error;
use crate::window::keys::{Action, Key};
use crate::window::page::Page;
use crate::window::scene::{Next, Scene, Shared};
use crate::{Game, Input, Rules};

/// By then saucers have broken some of the rocks, which makes a livelier picture.
const HEAD_START_TICKS: usize = 4000;

/// Rocks and saucers to look at.
pub fn attraction(seed: u64) -> View {
    let rules = Rules::classic().with(|values| (values.ships, values.first_wave_rocks) = (0, 6));
    let rules = rules.expect("these are playable numbers");
    let mut game = Game::new(&rules, seed);
    game.play(std::iter::repeat_n(Input::empty(), HEAD_START_TICKS), &mut ());
    View::new(game)
}

pub struct Title {
    games: Games,
    view: View,
    /// Read again after each visit to another scene, which may have changed it.
    high_score: Option<u64>,
}

impl Title {
    pub fn new(games: Games) -> Self {
        Self { view: attraction(games.seed), games, high_score: None }
    }
}

impl Scene for Title {
    fn act(&mut self, action: Action, shared: &mut Shared) -> Result<Next, Error> {
        let Action::Press(key) = action.as_keyboard() else { return Ok(Next::Stay) };
        Ok(match key {
            Key::Escape | Key::Letter('q') => Next::Quit,
            Key::Letter('h') if self.games.has_high_scores() => {
                Next::Open(Box::new(Scores::new(&self.games.task.rules, self.view.clone(), shared)))
            }
            _ if key.flies() || key == Key::Enter => {
                let flight = Flight::new(Start::Fresh(self.games.clone().into()), shared)?;
                if !self.games.repeat_seed {
                    // Off the chain that the flight's own restarts follow.
                    self.games.seed = seeds::mix(self.games.seed, 0);
                }
                self.high_score = None;
                Next::Open(Box::new(flight))
            }
            _ => Next::Stay,
        })
    }

    fn tick(&mut self, shared: &mut Shared) -> Result<bool, Error> {
        if self.high_score.is_none() && self.games.has_high_scores() {
            let table = shared.archive.high_scores(&self.games.task.rules);
            self.high_score = Some(table.first().map_or(0, |best| best.score));
        }
        self.view.step(Input::empty());
        Ok(true)
    }

    fn draw(&self, canvas: &mut Canvas) {
        let mut page = Page::square(canvas);
        page.clear();
        self.view.draw_scene(page.canvas, page.field);
        page.dim(90);
        if let Some(score @ 1..) = self.high_score {
            page.centred(&format!("HIGH SCORE {score}"), 36, 18, palette::FLAME);
        }
        page.centred("ASTEROIDS", 190, 92, palette::SHIP);
        page.centred("GAME OVER", 330, 34, palette::TEXT);
        let (params, occupants) =
            (self.games.task.rules.params(), self.games.occupants(self.games.seed));
        draw_keys(&mut page, 460, params, &occupants);
        draw_others(&mut page, 810, params, &occupants);
        let pulse = (self.view.game().tick() % 90).abs_diff(45) as u8;
        page.centred("PRESS SPACE TO PLAY", 760, 26, palette::TEXT.faded(120 + 3 * pulse));
        page.hints(
            &[("P", "PAUSE"), ("R", "RESTART"), ("M", "MUTE"), ("F", "FULL SCREEN")],
            925,
            15,
        );
        let hints = [("H", "HIGH SCORES"), ("Q", "QUIT")];
        page.hints(&hints[usize::from(!self.games.has_high_scores())..], 960, 15);
    }
}
