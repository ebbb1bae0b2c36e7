//! A game that people fly, recorded as it goes.

use std::path::PathBuf;

use super::controls::{draw_keys, draw_others};
use super::crew::Crew;
use super::scores::Scores;
use super::stepped::Stepped;
use super::{Games, Occupant, Opening, Start, attraction};
use crate::game::Players;
use crate::render::{Canvas, View, palette};
use crate::replay::MAX_TICKS;
use crate::sound::Mixer;
use crate::window::archive::Recording;
use crate::window::keys::{Action, Buttons, Key};
use crate::window::page::Page;
use crate::window::scene::{Next, Scene, Shared};
use crate::window::{Error, Watch};
use crate::{Game, Input};

/// For this long after the end, the fire key does not start another game: it is still being hit.
const RESTART_DELAY_TICKS: u32 = 75;

enum Phase {
    /// Waiting for people to find their ships and keys.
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
    occupants: Vec<Occupant>,
    /// The seats that people play.
    people: Players,
    buttons: Buttons,
    crew: Crew,
    /// Only in an env.
    stepped: Option<Stepped>,
    mixer: Mixer,
    path: PathBuf,
    recording: Option<Recording>,
}

impl Flight {
    pub fn new(mut start: Start, shared: &mut Shared) -> Result<Self, Error> {
        let Opening { session, view, episode, task, occupants } = match &mut start {
            Start::Fresh(games) => Opening::of_next(games),
            Start::Takeover(from) => (**from).clone(),
        };
        let seed = episode.as_ref().map_or(session.seed(), |it| it.episode().seed());
        let crew = Crew::new(&occupants, &task, session.rules(), seed, &view)?;
        let is_person = |&seat: &usize| matches!(occupants[seat], Occupant::Person(_));
        let people: Players = (0..occupants.len()).filter(is_person).collect();
        let is_fresh = matches!(start, Start::Fresh(_));
        let recording = shared.archive.record(&session, is_fresh, episode.as_ref(), &occupants)?;
        Ok(Self {
            start,
            phase: if is_fresh && occupants.len() == 1 { Phase::Flying } else { Phase::Ready },
            view,
            occupants,
            people,
            buttons: Buttons::new(people.iter().count()),
            crew,
            stepped: episode.map(Stepped::new),
            mixer: Mixer::new(),
            path: recording.path.clone(),
            recording: Some(recording),
        })
    }

    fn next_inputs(&mut self) -> Result<Vec<Input>, Error> {
        if self.view.game().is_over() {
            return Ok(Vec::new());
        }
        let Some(stepped) = &mut self.stepped else {
            return self.crew.inputs(&self.view, &self.buttons.take());
        };
        let actions = stepped.episode.options().action_set;
        stepped.next_inputs(|| {
            let people =
                Vec::from_iter(self.buttons.take().into_iter().map(|it| actions.nearest(it)));
            self.crew.inputs(&self.view, &people)
        })
    }

    /// Whose sight is shown: the people's, and once they have no ships left, their team-mates' too.
    fn viewers(&self) -> Players {
        let game = self.view.game();
        let are_out = self.people.iter().all(|seat| game.players()[seat].lives == 0);
        let teammates = self.people.iter().flat_map(|seat| game.params().team_with(seat).iter());
        if are_out { teammates.collect() } else { self.people }
    }

    /// The games whose table of high scores this one may enter.
    fn ranked_among(&self) -> Option<&Games> {
        match &self.start {
            Start::Fresh(games) if games.has_high_scores() => Some(games),
            _ => None,
        }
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
        let games = self.ranked_among()?;
        let path = self.path.canonicalize().ok()?;
        shared.archive.high_scores(&games.task.rules).iter().position(|entry| entry.path == path)
    }

    fn press_when_over(&self, key: Key, ticks: u32, shared: &mut Shared) -> Result<Next, Error> {
        Ok(match (key, self.ranked_among()) {
            (Key::Space | Key::Enter, _) if ticks >= RESTART_DELAY_TICKS => self.restart(shared)?,
            (Key::Letter('v'), _) => Next::Open(Box::new(Watch::load(&self.path)?)),
            (Key::Letter('h'), Some(games)) => {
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

    fn draw_waiting(&self, page: &mut Page, heading: &str, in_front: Option<&View>) {
        let (params, is_alone) = (self.view.game().params(), self.occupants.len() == 1);
        // Several ships start on a ring round the middle, which the words then leave clear.
        let [heading_y, prompt_y, keys_y] =
            if is_alone { [250, 640, 680] } else { [164, 390, 470] };
        page.centred(heading, heading_y, 52, palette::TEXT);
        page.centred("PRESS ANY OF THESE TO FLY", prompt_y, 15, palette::DIM_TEXT);
        draw_keys(page, keys_y, params, &self.occupants);
        if let Some(view) = in_front {
            view.draw_scene(page.canvas, page.field);
        }
        draw_others(page, 840, params, &self.occupants);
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
        if self.view.game().params().teams == 1 {
            page.centred(&self.view.game().standing(0).score.to_string(), 470, 44, palette::SHIP);
        }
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
            let has_no_table = self.ranked_among().is_none();
            page.hints(&hints[has_no_table.into()..], 960, 15);
        }
    }
}

impl Scene for Flight {
    fn act(&mut self, action: Action, shared: &mut Shared) -> Result<Next, Error> {
        use Action::{LoseFocus, Press};
        use Key::{Enter, Escape, Letter};

        self.buttons.follow(action);
        let is_flight_key = matches!(action, Press(key) if self.buttons.binding(key).is_some());
        match (&self.phase, action.as_keyboard()) {
            // Enter is the second person's gun, if there is one.
            (Phase::Flying, _) if is_flight_key => {}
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
        let inputs = self.next_inputs()?;
        let events = self.view.step(&inputs);
        let game = self.view.game();
        // The last bang rings out, and then the drifting world is silent.
        let heard = if self.recording.is_some() { &events[..] } else { &[] };
        shared.sound.extend(self.mixer.mix(game, &inputs, heard));
        if let Some(recording) = &mut self.recording {
            recording.add(&inputs, game)?;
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
        let seen = self.view.in_sight_of(self.viewers());
        // At the start of a game of several, no key is to hide a ship that somebody is looking for.
        let is_lining_up = matches!(self.phase, Phase::Ready) && seen.game().is_multiplayer();
        if !is_lining_up {
            seen.draw_scene(page.canvas, page.field);
        }
        match self.phase {
            Phase::Flying => Self::draw_coming_wave(seen.game(), &mut page),
            Phase::Ready => {
                let is_fresh = matches!(self.start, Start::Fresh(_));
                let heading = if is_fresh { "GET READY" } else { "YOUR TURN" };
                page.dim(50);
                self.draw_waiting(&mut page, heading, is_lining_up.then_some(&seen));
            }
            Phase::Paused => {
                page.dim(130);
                self.draw_waiting(&mut page, "PAUSED", None);
            }
            Phase::Over { ticks, rank } => self.draw_ending(&mut page, ticks, rank),
        }
        // People on one screen can hide no score from each other.
        let scored = if seen.game().is_multiplayer() { &self.view } else { &seen };
        scored.draw_hud(page.canvas, page.field);
    }

    fn leave(&mut self, _: &mut Shared) -> Result<(), Error> {
        match (self.recording.take(), &self.stepped) {
            (Some(recording), Some(stepped)) => recording.finish_as(&stepped.episode),
            (Some(recording), None) => recording.finish(self.view.game()),
            (None, _) => Ok(()),
        }
    }
}
