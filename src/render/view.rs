//! A game with its visual effects.

use std::borrow::Cow;

use super::objects::Object;
use super::splat::{self, Splat};
use super::{Canvas, Format, Viewport, palette};
use crate::episode::Sight;
use crate::game::{Angle, Event, Events, Game, Input, Kind};

/// A game, with what its last moments left to be seen: splats, the flame and a ship dropping in.
///
/// Effects come from inputs and events alone, so a tick looks the same however it was reached.
#[derive(Clone, Debug)]
pub struct View {
    game: Game,
    /// What the ship sees. The rest is drawn faintly, and [`View::in_sight`] leaves it out.
    pub sight: Option<Sight>,
    pub(super) splats: Vec<Splat>,
    /// The tick at which the ship last emerged or ended a jump.
    pub(super) arrived_at: Option<u64>,
    pub(super) thrusting: bool,
}

impl View {
    /// No effect lasts longer. A view made this many ticks before a picture misses nothing.
    pub const MEMORY_TICKS: u64 = splat::LONGEST_TICKS;

    /// Shows a game from now on, with no effects yet.
    pub fn new(game: Game) -> Self {
        Self { game, sight: None, splats: Vec::new(), arrived_at: None, thrusting: false }
    }

    /// The game that is shown.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// This view with nothing that is out of the ship's sight. It is not to be played.
    pub fn in_sight(&self) -> Cow<'_, Self> {
        let Some(sight) = self.sight else { return Cow::Borrowed(self) };
        let is_seen = sight.test(&self.game);
        let seen =
            self.splats.iter().filter(|splat| splat.was_seen && is_seen(splat.victim.position));
        let splats = seen.map(|&splat| Splat { victim: Object { id: 0, ..splat.victim }, ..splat });
        Cow::Owned(Self { game: sight.mask(&self.game), splats: splats.collect(), ..*self })
    }

    /// As [`View::in_sight`], with `player` as the [first](Game::for_player).
    pub fn seen_by(&self, player: usize) -> Cow<'_, Self> {
        if player == 0 {
            return self.in_sight();
        }
        Cow::Owned(
            Self { game: self.game.for_player(player), ..self.clone() }.in_sight().into_owned(),
        )
    }

    /// Plays one tick, as [`Game::step`] does.
    pub fn step(&mut self, inputs: impl AsRef<[Input]>) -> Events {
        let input = inputs.as_ref().first().copied().unwrap_or_default();
        let heading = self.game.ship().map(|ship| ship.heading);
        self.thrusting = input.contains(Input::THRUST) && heading.is_some() && !self.game.is_over();
        let events = self.game.step(inputs);
        for event in &events {
            self.note(event, heading.unwrap_or(Angle::UP));
        }
        events
    }

    /// Plays a tick for each input, and makes only the effects that still show after the last.
    pub fn play(&mut self, inputs: &[Input]) {
        let players = self.game.players().len();
        let (unseen, recent) =
            inputs.split_at(inputs.len().saturating_sub(Self::MEMORY_TICKS as usize * players));
        self.game.play(unseen.iter().copied(), &mut ());
        for inputs in recent.chunks(players) {
            self.step(inputs);
        }
    }

    fn note(&mut self, event: &Event, heading: Angle) {
        let tick = self.game.tick();
        let (victim, body) = match *event {
            Event::RockDestroyed { body, size, .. } => (Object::rock(size, body), body),
            Event::SaucerDestroyed { body, size, .. } => {
                (Object::new(Kind::Saucer, size as u8, body), body)
            }
            Event::ShipLost { body, .. } => {
                (Object { heading, ..Object::new(Kind::Ship, 0, body) }, body)
            }
            Event::ShotHit { body, owner, target: Kind::Shot(_), .. } => {
                (Object::new(Kind::Shot(owner), 0, body), body)
            }
            Event::ShipEmerged { .. } | Event::ShipJumped { .. } => {
                self.arrived_at = Some(tick);
                return;
            }
            _ => return,
        };
        self.splats.retain(|splat| splat.shows_at(tick));
        let was_seen = self.sight.is_none_or(|sight| sight.test(&self.game)(body.position));
        self.splats.push(Splat { victim, velocity: body.velocity, tick, was_seen });
    }

    /// Draws the whole picture: space, the scene, the score line and the banner.
    pub fn draw(&self, canvas: &mut Canvas, viewport: Viewport) {
        canvas.fill_rect(viewport.rect(), palette::SPACE);
        self.draw_scene(canvas, viewport);
        self.draw_hud(canvas, viewport);
        self.draw_banner(canvas, viewport);
    }

    /// Overwrites `out` with the whole picture, as `size` rows of `size` RGB pixels.
    ///
    /// # Panics
    /// If `out` is not `size` × `size` × 3 bytes long.
    pub fn rgb(&self, size: u32, out: &mut [u8]) {
        let viewport = Viewport { x: 0, y: 0, size: size as i32 };
        self.draw(&mut Canvas::new(out, size, size, Format::Rgb), viewport);
    }
}
