//! A game that people fly, recorded as it goes.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use engine::game::{Game, Input, Players};
use sim::agents::Lineup;
use sim::env::Slot;
use sim::matches::Matches;
use sim::render::{Canvas, Rect, View, palette};
use sim::replay::Replay;

use super::{Games, Opening, Start, scores, waiting};
use crate::scenes::keys::{Action, Buttons, Key};
use crate::scenes::layout::{Hint, Layout};
use crate::scenes::menu::backdrop;
use crate::scenes::scene::{Next, Scene, Shared};
use crate::scenes::store::Recording;
use crate::scenes::{Error, cues};
use crate::sound::Mixer;

/// For this long after the end, the fire key does not start another game: it is still being hit.
const RESTART_DELAY_TICKS: u32 = 75;

#[derive(Clone, Copy, serde::Serialize)]
#[serde(tag = "phase", rename_all = "lowercase")]
pub enum Phase {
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
    pub start: Start,
    pub phase: Phase,
    view: View,
    /// It runs up to a step ahead of the view.
    matches: Matches,
    /// The inputs of that step that are still to be shown.
    pending: VecDeque<Input>,
    lineup: Arc<Lineup>,
    has_env: bool,
    /// The seats that people play.
    people: Players,
    buttons: Buttons,
    mixer: Mixer,
    is_in_page: bool,
    has_keys: bool,
    pub path: PathBuf,
    recording: Option<Recording>,
    /// Once the recording has ended.
    finished: Option<Replay>,
}

impl Flight {
    pub fn new(mut start: Start, shared: &mut Shared) -> Result<Self, Error> {
        let opening = match &mut start {
            Start::Fresh(games) => Opening::of_next(games)?,
            Start::Takeover(from) => (**from).clone(),
        };
        let is_fresh = matches!(start, Start::Fresh(_));
        let Opening { slot, view, lineup, has_env } = opening;
        let recording = Recording::begin(&mut *shared.store, &slot, is_fresh, has_env)?;
        // The title screen has shown a lone player the keys.
        let knows_keys = is_fresh && !view.game().is_multiplayer() && !shared.is_page;
        Ok(Self {
            start,
            phase: if knows_keys { Phase::Flying } else { Phase::Ready },
            view,
            matches: Matches::new(vec![slot], 1),
            pending: VecDeque::new(),
            people: lineup.callers.iter().copied().collect(),
            buttons: Buttons::new(lineup.callers.len()),
            lineup,
            has_env,
            mixer: Mixer::new(),
            path: recording.path.clone(),
            recording: Some(recording),
            finished: None,
            is_in_page: shared.is_page,
            has_keys: shared.has_keys,
        })
    }

    fn slot(&self) -> &Slot {
        &self.matches.slots[0]
    }

    /// The game so far.
    pub fn replay(&self) -> Result<Option<Replay>, Error> {
        let so_far = self.recording.as_ref().map(|it| it.replay(self.slot())).transpose()?;
        Ok(so_far.or_else(|| self.finished.clone()))
    }

    pub fn game(&self) -> &Game {
        self.view.game()
    }

    /// Every player's input for the next tick. After the game's end, there are none.
    fn next_inputs(&mut self) -> Result<Vec<Input>, Error> {
        let players = self.view.game().players().len();
        if self.pending.is_empty() && !self.slot().is_over() {
            let (mut actions, set) =
                (vec![Input::empty(); players], self.slot().options().action_set);
            for (&seat, mut input) in self.lineup.callers.iter().zip(self.buttons.take()) {
                // An "ale" action that jumps cannot steer, even under rules with no hyperspace.
                if !self.view.game().params().hyperspace {
                    input -= Input::HYPERSPACE;
                }
                actions[seat] = if self.has_env { set.nearest(input) } else { input };
            }
            self.matches.step(&actions, &mut || true)?;
            self.pending = self.slot().inputs_since(self.view.game().tick()).into();
        }
        Ok(self.pending.drain(..players.min(self.pending.len())).collect())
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
            Start::Fresh(games) if games.has_high_scores() && !self.is_in_page => Some(games),
            _ => None,
        }
    }

    fn restart(&self, shared: &mut Shared) -> Result<Next, Error> {
        Ok(Next::Replace(Box::new(Self::new(self.start.clone(), shared)?)))
    }

    /// Whether an env's episode, or the room in a replay, has ended before the game.
    fn is_cut_short(&self) -> bool {
        !self.view.game().is_over() && self.slot().has_ended() && self.pending.is_empty()
    }

    fn rank(&self, shared: &Shared) -> Option<usize> {
        let games = self.ranked_among()?;
        let path = self.path.canonicalize().ok()?;
        shared.store.high_scores(&games.task.rules)?.iter().position(|entry| entry.path == path)
    }

    fn press_when_over(&self, key: Key, ticks: u32, shared: &mut Shared) -> Result<Next, Error> {
        Ok(match (key, self.ranked_among()) {
            (Key::Space | Key::Enter, _) if ticks >= RESTART_DELAY_TICKS => self.restart(shared)?,
            (Key::Letter('v'), _) => self
                .finished
                .clone()
                .map_or(Next::Stay, |it| Next::Watch(self.path.clone(), it.into())),
            (Key::Letter('h'), Some(games)) => {
                scores::open(&games.task.rules, backdrop(games.seed), &*shared.store)
            }
            _ => Next::Stay,
        })
    }

    fn draw_coming_wave(game: &Game, layout: &mut Layout) {
        let Some(left) = game.timers().wave.ticks_left(game.tick()) else { return };
        let from_either_end = left.min(game.params().wave_delay.saturating_sub(left));
        let opacity = 6 * from_either_end.min(30) as u8;
        let words = format!("WAVE {}", u64::from(game.wave()) + 1);
        layout.centred(&words, 250, 40, palette::TEXT.faded(opacity));
    }

    /// A page cannot be quit, which is the last of `hints`.
    fn without_quitting<'a>(&self, hints: &'a [Hint<'a>]) -> &'a [Hint<'a>] {
        &hints[..hints.len() - usize::from(self.is_in_page)]
    }

    fn draw_waiting(&self, layout: &mut Layout, seen: &View, heading: &str) {
        let hints = [("R", "RESTART"), ("M", "MUTE"), ("ESC", "LEAVE"), ("Q", "QUIT")];
        layout.dim(70);
        waiting::draw(
            layout,
            seen,
            heading,
            &self.lineup,
            self.slot().episode().seed(),
            self.has_keys.then(|| self.without_quitting(&hints)),
        );
    }

    fn draw_ending(&self, layout: &mut Layout, ticks: u32, rank: Option<usize>) {
        layout.dim((120 * ticks.min(RESTART_DELAY_TICKS) / RESTART_DELAY_TICKS) as u8);
        self.view.draw_banner(layout.canvas, layout.field);
        if !self.view.game().is_over() {
            let is_lost = self.slot().episode().is_terminated();
            layout.centred(
                if is_lost { "SHIP LOST" } else { "TIME IS UP" },
                360,
                60,
                palette::TEXT,
            );
        }
        if self.view.game().params().teams == 1 {
            layout.centred(&self.view.game().standing(0).score.to_string(), 470, 44, palette::SHIP);
        }
        match rank {
            Some(0) => layout.centred("NEW HIGH SCORE", 545, 22, palette::FLAME),
            Some(row) => {
                layout.centred(&format!("NUMBER {} IN THE TABLE", row + 1), 545, 18, palette::FLAME)
            }
            None => {}
        }
        if ticks >= RESTART_DELAY_TICKS && self.has_keys {
            layout.card(Rect::new(142, 840, 740, 130));
            layout.centred("PRESS SPACE TO PLAY AGAIN", 870, 26, palette::TEXT);
            let hints =
                [("H", "HIGH SCORES"), ("V", "VIEW REPLAY"), ("ESC", "LEAVE"), ("Q", "QUIT")];
            let has_no_table = self.ranked_among().is_none();
            layout.hints(self.without_quitting(&hints[has_no_table.into()..]), 928, 14);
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

    fn is_command(&self, label: char) -> bool {
        match self.phase {
            Phase::Flying => false,
            // AZERTY's Q turns left, so it goes on with the game.
            Phase::Ready | Phase::Paused => label == 'r',
            Phase::Over { ticks, .. } => ticks >= RESTART_DELAY_TICKS,
        }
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
        let mut layout = Layout::square(canvas);
        layout.clear();
        let seen = self.view.in_sight_of(self.viewers());
        seen.draw_scene(layout.canvas, layout.field);
        match self.phase {
            Phase::Flying => {
                Self::draw_coming_wave(seen.game(), &mut layout);
                cues::draw(self.view.game(), self.people, &mut layout);
            }
            Phase::Ready => {
                let is_fresh = matches!(self.start, Start::Fresh(_));
                self.draw_waiting(
                    &mut layout,
                    &seen,
                    if is_fresh { "GET READY" } else { "YOUR TURN" },
                );
            }
            Phase::Paused => self.draw_waiting(&mut layout, &seen, "PAUSED"),
            Phase::Over { ticks, rank } => self.draw_ending(&mut layout, ticks, rank),
        }
        // People on one screen can hide no score from each other.
        let scored = if seen.game().is_multiplayer() { &self.view } else { &seen };
        scored.draw_hud(layout.canvas, layout.field);
    }

    fn leave(&mut self, shared: &mut Shared) -> Result<(), Error> {
        if let Some(recording) = self.recording.take() {
            self.finished = Some(recording.finish(self.slot(), &mut *shared.store)?);
        }
        Ok(())
    }
}
