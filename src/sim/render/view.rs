//! A game with its visual effects.

use engine::episode::Sight;
use engine::fast::Lookahead;
use engine::game::{Angle, Event, Events, Game, Input, Kind, MAX_PLAYERS, Players};

use super::objects::Object;
use super::splat::{self, Splat};
use super::{Canvas, Format, Viewport, palette, thumbnail};

/// A game, with what its last moments left to be seen: splats, flames and ships dropping in.
///
/// Effects come from inputs and events alone, so a tick looks the same however it was reached.
#[derive(Clone, Debug)]
pub struct View {
    pub(super) game: Game,
    pub(super) lookahead: Lookahead,
    /// What a ship sees. What none sees is drawn faintly, and [`View::in_sight`] leaves it out.
    pub sight: Option<Sight>,
    /// The players whose sight counts: all of them, for a spectator.
    pub(super) viewers: Players,
    pub(super) splats: Vec<Splat>,
    pub(super) ship_effects: [ShipEffects; MAX_PLAYERS],
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ShipEffects {
    /// The tick at which the ship last emerged or ended a jump.
    pub arrived_at: Option<u64>,
    /// The players who saw it arrive.
    pub witnesses: Players,
    pub is_thrusting: bool,
    /// Before the latest tick, in which the ship may have been lost.
    heading: Angle,
}

impl View {
    /// No effect lasts longer. A view made this many ticks before a picture misses nothing.
    pub const MEMORY_TICKS: u64 = splat::LONGEST_TICKS;

    /// Shows a game from now on, with no effects yet.
    pub fn new(game: Game) -> Self {
        let viewers = Players::first(game.players().len());
        Self {
            game,
            lookahead: Lookahead::default(),
            sight: None,
            viewers,
            splats: Vec::new(),
            ship_effects: Default::default(),
        }
    }

    /// The game that is shown.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// As [`Game::for_player`], with the effects renumbered too.
    pub(super) fn for_player(&self, first: usize) -> Self {
        let count = self.game.players().len();
        let number = |old: usize| (old + count - first) % count;
        let renumber = |players: &mut Players| *players = players.iter().map(number).collect();
        let mut view = Self {
            game: self.game.for_player(first),
            lookahead: Lookahead::default(),
            splats: self.splats.clone(),
            ..*self
        };
        renumber(&mut view.viewers);
        view.ship_effects[..count].rotate_left(first);
        view.ship_effects.iter_mut().for_each(|effects| renumber(&mut effects.witnesses));
        for Splat { victim, witnesses, .. } in &mut view.splats {
            victim.player = number(victim.player.into()) as u8;
            renumber(witnesses);
        }
        view
    }

    /// Plays one tick, as [`Game::step`] does.
    pub fn step(&mut self, inputs: impl AsRef<[Input]>) -> Events {
        let mut events = Events::default();
        self.step_into(inputs.as_ref(), &mut events);
        events
    }

    /// As [`View::step`], with no copy of the events, which are large.
    fn step_into(&mut self, inputs: &[Input], events: &mut Events) {
        let players = self.game.players().iter().zip(&mut self.ship_effects);
        for (index, (player, effects)) in players.enumerate() {
            let wants_thrust = inputs.get(index).is_some_and(|it| it.contains(Input::THRUST));
            effects.is_thrusting = wants_thrust && player.ship.is_some() && !self.game.is_over();
            effects.heading = player.ship.map_or(Angle::UP, |ship| ship.heading);
        }
        events.clear();
        let inputs = self.game.for_each_player(inputs);
        self.game.play_on(&mut self.lookahead, &inputs, events);
        events.iter().for_each(|event| self.note(event));
    }

    /// Plays a tick for each input, and makes only the effects that still show after the last.
    pub fn play(&mut self, inputs: &[Input]) {
        let players = self.game.players().len();
        let (unseen, recent) =
            inputs.split_at(inputs.len().saturating_sub(Self::MEMORY_TICKS as usize * players));
        if !unseen.is_empty() {
            self.game.play_on(&mut self.lookahead, unseen, &mut ());
        }
        let mut events = Events::default();
        for inputs in recent.chunks(players) {
            self.step_into(inputs, &mut events);
        }
    }

    fn note(&mut self, event: &Event) {
        let tick = self.game.tick();
        let (victim, body) = match *event {
            Event::RockDestroyed { body, size, .. } => (Object::rock(size, body), body),
            Event::SaucerDestroyed { body, size, .. } => {
                (Object::new(Kind::Saucer, size as u8, body), body)
            }
            Event::ShipLost { body, player, .. } => {
                let heading = self.ship_effects[player].heading;
                (Object { heading, ..Object::owned(Kind::Ship, player, body) }, body)
            }
            Event::ShotHit { body, owner, player, target: Kind::Shot(_), .. } => {
                (Object::owned(Kind::Shot(owner), player, body), body)
            }
            Event::ShipEmerged { body, player } | Event::ShipJumped { body, player } => {
                self.ship_effects[player].arrived_at = Some(tick);
                self.ship_effects[player].witnesses = self.witnesses(body.position);
                return;
            }
            _ => return,
        };
        self.splats.retain(|splat| splat.shows_at(tick));
        let witnesses = self.witnesses(body.position);
        self.splats.push(Splat { victim, velocity: body.velocity, tick, witnesses });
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
    /// Up to 128 px it is made of sprites, so places, angles and the ages of effects are rounded.
    ///
    /// # Panics
    /// If `out` is not `size` × `size` × 3 bytes long.
    pub fn rgb(&self, size: u32, out: &mut [u8]) {
        if thumbnail::SIZES.contains(&size) {
            return thumbnail::draw(self, size, out);
        }
        let viewport = Viewport { x: 0, y: 0, size: size as i32 };
        self.draw(&mut Canvas::new(out, size, size, Format::Rgb), viewport);
    }
}
