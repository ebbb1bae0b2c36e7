//! Limits of sight in a picture: their edges, and a view with only what some players see.

use std::borrow::Cow;

use arrayvec::ArrayVec;
use engine::episode::Sight;
use engine::game::{Angle, Kind, MAX_PLAYERS, Players, Position};

use super::objects::Object;
use super::splat::Splat;
use super::{Canvas, Color, PX, Pen, Point, View, Viewport, palette};

/// The pieces of the arc.
const STEPS: i32 = 96;

impl View {
    /// This view with nothing that is out of the first player's sight. It is not to be played.
    pub fn in_sight(&self) -> Cow<'_, Self> {
        self.in_sight_of(Players::only(0))
    }

    /// As [`View::in_sight`], with `player` as the [first](engine::game::Game::for_player), so that it
    /// looks the same from every seat.
    pub fn seen_by(&self, player: usize) -> Cow<'_, Self> {
        if player == 0 {
            return self.in_sight();
        }
        let renumbered = self.for_player(player);
        Cow::Owned(renumbered.concealing(Players::only(0)).unwrap_or(renumbered))
    }

    /// As [`View::in_sight`], for players who share a screen. Each keeps its number and colour.
    #[doc(hidden)]
    pub fn in_sight_of(&self, viewers: Players) -> Cow<'_, Self> {
        self.concealing(viewers).map_or(Cow::Borrowed(self), Cow::Owned)
    }

    fn concealing(&self, viewers: Players) -> Option<Self> {
        let (is_seen, first) = (self.test_for(self.sight?, viewers), viewers.iter().next()?);
        let mut game = self.game.concealing(first, &is_seen);
        if first > 0 {
            game = game.for_player(game.players().len() - first);
        }
        let is_witnessed = |witnesses: Players| !(witnesses & viewers).is_empty();
        let shows = |Splat { victim, witnesses, .. }: &&Splat| {
            // Among several ships, a player would otherwise vanish with no sign of why.
            let is_own_wreck = victim.kind == Kind::Ship && viewers.contains(victim.player.into());
            (is_own_wreck && game.is_multiplayer())
                || (is_witnessed(*witnesses) && is_seen(victim.position))
        };
        let without_id =
            |&splat: &Splat| Splat { victim: Object { id: 0, ..splat.victim }, ..splat };
        let splats = self.splats.iter().filter(shows).map(without_id).collect();
        let mut ship_effects = self.ship_effects;
        for effects in ship_effects.iter_mut().filter(|it| !is_witnessed(it.witnesses)) {
            effects.arrived_at = None;
        }
        Some(Self { game, lookahead: Default::default(), splats, ship_effects, viewers, ..*self })
    }

    /// Those of `viewers` who have a ship. If none has, the first looks from the field's centre.
    fn eyes(&self, viewers: Players) -> Players {
        let flying = self.game.ships().map(|(player, _)| player).collect::<Players>() & viewers;
        if flying.is_empty() { viewers.iter().take(1).collect() } else { flying }
    }

    /// Whether a place is in the sight of any of `viewers`.
    pub(super) fn test_for(&self, sight: Sight, viewers: Players) -> impl Fn(Position) -> bool {
        let tests: ArrayVec<_, MAX_PLAYERS> =
            self.eyes(viewers).iter().map(|player| sight.test_for(&self.game, player)).collect();
        move |position| tests.iter().any(|is_seen| is_seen(position))
    }

    /// The players who see a place now.
    pub(super) fn witnesses(&self, position: Position) -> Players {
        let sees = |&player: &usize| {
            self.sight.is_none_or(|sight| sight.test_for(&self.game, player)(position))
        };
        (0..self.game.players().len()).filter(sees).collect()
    }

    /// The edge of each viewer's sight, if there is one.
    pub(super) fn edges_of_sight(&self) -> impl Iterator<Item = Edge> {
        self.sight.into_iter().flat_map(move |sight| {
            self.eyes(self.viewers).iter().map(move |player| self.edge_of(sight, player))
        })
    }

    fn edge_of(&self, sight: Sight, player: usize) -> Edge {
        let (position, heading) = (self.game.players()[player].ship)
            .map_or((Position::CENTRE, Angle::UP), |ship| (ship.position(), ship.heading));
        Edge { sight, position, heading, color: palette::of_player(self.game.params(), player) }
    }

    /// Draws the edge of one player's sight, if there is one, in any colour.
    #[doc(hidden)]
    pub fn draw_sight_of(
        &self,
        player: usize,
        color: Color,
        canvas: &mut Canvas,
        viewport: Viewport,
    ) {
        if let Some(sight) = self.sight {
            self.edge_of(sight, player).draw_with(Pen::new(color, PX), canvas, viewport);
        }
    }
}

/// The outline of what one player sees.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub sight: Sight,
    pub position: Position,
    pub heading: Angle,
    pub color: Color,
}

impl Edge {
    pub fn draw(self, canvas: &mut Canvas, viewport: Viewport) {
        self.draw_with(Pen::new(self.color.faded(56), PX), canvas, viewport);
    }

    fn draw_with(self, pen: Pen, canvas: &mut Canvas, viewport: Viewport) {
        let Self { sight, position, heading, .. } = self;
        let (radius, half_field) = (viewport.length(sight.radius.into()), viewport.size * PX / 2);
        let half_angle = i32::from(sight.half_angle.0);
        let arc = (0..=STEPS).map(|step| {
            let turn = half_angle * (2 * step - STEPS) / STEPS;
            let point = Point::polar(radius, Angle(heading.0.wrapping_add(turn as u16)));
            // Sight goes the short way round, and so ends half a field away.
            point.scaled(half_field, point.x.abs().max(point.y.abs()).max(half_field))
        });
        let apex = (half_angle < 1 << 15).then(Point::default);
        let outline: Vec<_> = arc.chain(apex).collect();
        canvas.with_clip(viewport.rect(), |canvas| {
            for centre in viewport.copies(position, radius.min(half_field) + PX) {
                let corners: Vec<_> = outline.iter().map(|&corner| centre + corner).collect();
                canvas.polygon(&corners, pen);
            }
        });
    }
}
