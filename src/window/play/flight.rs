//! A game that the user flies, recorded as it goes.

use std::path::PathBuf;

use super::scores::Scores;
use super::stepped::Stepped;
use super::{Games, attraction};
use crate::env::Slot;
use crate::render::{Canvas, View, palette};
use crate::replay::MAX_TICKS;
use crate::sound::Mixer;
use crate::window::archive::Recording;
use crate::window::keys::{Action, Buttons, Key};
use crate::window::page::Page;
use crate::window::scene::{Next, Scene, Shared};
use crate::window::{Error, Watch};
use crate::{Game, Session};

/// For this long after the end, the fire key does not start another game: it is still being hit.
const RESTART_DELAY_TICKS: u32 = 75;

/// What a flight starts from, and goes back to at a restart.
#[derive(Clone)]
pub enum Start {
    Fresh(Games),
    /// A game in progress, how it looks, and its episode if it is to go on in an env.
    Takeover(Box<(Session, View, Option<Slot>)>),
}

enum Phase {
    /// Taken over, and waiting for the player's hands.
    Ready,
    Flying,
    Paused,
    /// `rank` is its row in the high-score table, from 0.
    Over {
        ticks: u32,
        rank: Option<usize>,
    },
}

pub struct Flight {
    start: Start,
    phase: Phase,
    view: View,
    buttons: Buttons,
    /// Only in an env.
    stepped: Option<Stepped>,
    mixer: Mixer,
    path: PathBuf,
    recording: Option<Recording>,
}

impl Flight {
    pub fn new(mut start: Start, shared: &mut Shared) -> Result<Self, Error> {
        let (session, view, episode) = match &mut start {
            Start::Fresh(games) => {
                let mut episode = games.next();
                (episode.session(), episode.view().clone(), games.task.has_env().then_some(episode))
            }
            Start::Takeover(from) => (**from).clone(),
        };
        let is_fresh = matches!(start, Start::Fresh(_));
        let recording = shared.archive.record(&session, is_fresh, episode.as_ref())?;
        let phase = if is_fresh { Phase::Flying } else { Phase::Ready };
        let stepped = episode.map(Stepped::new);
        let (buttons, mixer, path) = (Buttons::default(), Mixer::new(), recording.path.clone());
        Ok(Self { start, phase, view, buttons, stepped, mixer, path, recording: Some(recording) })
    }

    fn restart(&self, shared: &mut Shared) -> Result<Next, Error> {
        Ok(Next::Replace(Box::new(Self::new(self.start.clone(), shared)?)))
    }

    /// Whether an env's episode, or the room in a replay, has ended before the game.
    fn is_cut_short(&self) -> bool {
        let game = self.view.game();
        game.tick() >= MAX_TICKS
            || (!game.is_over() && self.stepped.as_ref().is_some_and(Stepped::has_ended))
    }

    fn rank(&self, shared: &Shared) -> Option<usize> {
        let Start::Fresh(games) = &self.start else { return None };
        let path = self.path.canonicalize().ok()?;
        shared.archive.high_scores(&games.task.rules).iter().position(|entry| entry.path == path)
    }

    fn press_when_over(&self, key: Key, ticks: u32, shared: &mut Shared) -> Result<Next, Error> {
        Ok(match (key, &self.start) {
            (Key::Space | Key::Enter, _) if ticks >= RESTART_DELAY_TICKS => self.restart(shared)?,
            (Key::Letter('v'), _) => Next::Open(Box::new(Watch::load(&self.path)?)),
            (Key::Letter('h'), Start::Fresh(games)) => {
                Next::Open(Box::new(Scores::new(&games.task.rules, attraction(games.seed), shared)))
            }
            _ => Next::Stay,
        })
    }

    fn draw_coming_wave(game: &Game, page: &mut Page) {
        let Some(left) = game.timers().wave.ticks_left(game.tick()) else { return };
        let from_either_end = left.min(game.params().wave_delay.saturating_sub(left));
        let opacity = 6 * from_either_end.min(30) as u8;
        let words = format!("WAVE {}", u64::from(game.wave()) + 1);
        page.centred(&words, 250, 40, palette::TEXT.faded(opacity));
    }

    fn draw_waiting(&self, page: &mut Page, heading: &str, dimming: u8) {
        page.dim(dimming);
        page.centred(heading, 250, 52, palette::TEXT);
        page.centred("PRESS ANY OF THESE TO FLY", 640, 15, palette::DIM_TEXT);
        page.controls(680);
        page.hints(&[("R", "RESTART"), ("M", "MUTE"), ("ESC", "LEAVE"), ("Q", "QUIT")], 960, 15);
    }

    fn draw_ending(&self, page: &mut Page, ticks: u32, rank: Option<usize>) {
        page.dim((120 * ticks.min(RESTART_DELAY_TICKS) / RESTART_DELAY_TICKS) as u8);
        self.view.draw_banner(page.canvas, page.field);
        if !self.view.game().is_over() {
            let is_lost =
                self.stepped.as_ref().is_some_and(|it| it.episode.episode().is_terminated());
            page.centred(if is_lost { "SHIP LOST" } else { "TIME IS UP" }, 360, 60, palette::TEXT);
        }
        page.centred(&self.view.game().score().to_string(), 470, 44, palette::SHIP);
        match rank {
            Some(0) => page.centred("NEW HIGH SCORE", 545, 22, palette::FLAME),
            Some(row) => {
                page.centred(&format!("NUMBER {} IN THE TABLE", row + 1), 545, 18, palette::FLAME)
            }
            None => {}
        }
        if ticks >= RESTART_DELAY_TICKS {
            page.centred("PRESS SPACE TO PLAY AGAIN", 760, 26, palette::TEXT);
            let hints =
                [("H", "HIGH SCORES"), ("V", "VIEW REPLAY"), ("ESC", "LEAVE"), ("Q", "QUIT")];
            let has_no_table = matches!(self.start, Start::Takeover(_));
            page.hints(&hints[has_no_table.into()..], 960, 15);
        }
    }
}

impl Scene for Flight {
    fn act(&mut self, action: Action, shared: &mut Shared) -> Result<Next, Error> {
        use Action::{LoseFocus, Press};
        use Key::{Enter, Escape, Letter};

        self.buttons.follow(action);
        match (&self.phase, action) {
            (_, Press(Letter('r'))) => return self.restart(shared),
            // Q lies next to A and W, so in flight it only pauses.
            (Phase::Flying, LoseFocus | Press(Enter | Escape | Letter('p' | 'q'))) => {
                self.phase = Phase::Paused;
            }
            (_, Press(Escape)) => return Ok(Next::Back),
            (_, Press(Letter('q'))) => return Ok(Next::Quit),
            (&Phase::Over { ticks, .. }, Press(key)) => {
                return self.press_when_over(key, ticks, shared);
            }
            (_, Press(key)) if key.flies() || matches!(key, Enter | Letter('p')) => {
                self.phase = Phase::Flying;
            }
            _ => {}
        }
        Ok(Next::Stay)
    }

    fn tick(&mut self, shared: &mut Shared) -> Result<bool, Error> {
        match &mut self.phase {
            Phase::Ready | Phase::Paused => return Ok(false),
            Phase::Over { ticks, .. } => *ticks = ticks.saturating_add(1),
            Phase::Flying => {}
        }
        if self.is_cut_short() {
            return Ok(true);
        }
        let input = match &mut self.stepped {
            Some(stepped) => stepped.next_input(|| self.buttons.take()),
            None => self.buttons.take(),
        };
        let events = self.view.step(input);
        let game = self.view.game();
        // The last bang rings out, and then the drifting world is silent.
        let heard = if self.recording.is_some() { &events[..] } else { &[] };
        shared.sound.extend(self.mixer.mix(game, input, heard));
        if let Some(recording) = &mut self.recording {
            recording.add(input, game)?;
            if game.is_over() || self.is_cut_short() {
                self.leave(shared)?;
                self.phase = Phase::Over { ticks: 0, rank: self.rank(shared) };
            }
        }
        Ok(true)
    }

    fn draw(&self, canvas: &mut Canvas) {
        let mut page = Page::square(canvas);
        page.clear();
        let seen = self.view.in_sight();
        seen.draw_scene(page.canvas, page.field);
        match self.phase {
            Phase::Flying => Self::draw_coming_wave(seen.game(), &mut page),
            Phase::Ready => self.draw_waiting(&mut page, "YOUR TURN", 50),
            Phase::Paused => self.draw_waiting(&mut page, "PAUSED", 130),
            Phase::Over { ticks, rank } => self.draw_ending(&mut page, ticks, rank),
        }
        seen.draw_hud(page.canvas, page.field);
    }

    fn leave(&mut self, _: &mut Shared) -> Result<(), Error> {
        match (self.recording.take(), &self.stepped) {
            (Some(recording), Some(stepped)) => recording.finish_as(&stepped.episode),
            (Some(recording), None) => recording.finish(self.view.game()),
            (None, _) => Ok(()),
        }
    }
}
