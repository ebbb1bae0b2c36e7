//! What there is to draw in a game. Every kind of picture starts from this.

use super::shapes::{self, Outline};
use super::{PX, Viewport};
use crate::game::{Angle, Body, Game, Kind, Position, RockSize};

/// Something on the field.
#[derive(Clone, Copy, Debug)]
pub(super) struct Object {
    pub kind: Kind,
    /// 0 for large, and counting down the sizes of its kind.
    pub size: u8,
    pub id: u32,
    pub position: Position,
    pub radius: u16,
    /// The ship's heading, and 0 for the rest.
    pub heading: Angle,
}

impl Object {
    #[inline(always)]
    pub fn new(kind: Kind, size: u8, body: Body) -> Self {
        let Body { id, position, radius, .. } = body;
        Self { kind, size, id, position, radius, heading: Angle(0) }
    }

    #[inline(always)]
    pub fn rock(size: RockSize, body: Body) -> Self {
        Self::new(Kind::Rock, size as u8, body)
    }

    /// A shot has none: it is a disc.
    pub fn outline(&self) -> Outline {
        match self.kind {
            Kind::Rock => shapes::ROCKS[self.id as usize % shapes::ROCKS.len()],
            Kind::Ship => shapes::SHIP,
            Kind::Saucer => shapes::SAUCER,
            Kind::Shot(_) => &[],
        }
    }

    /// Its true radius where that can be seen, and larger than life in a small picture.
    pub fn shown_radius(&self, viewport: Viewport) -> i32 {
        let least = match self.kind {
            Kind::Rock => PX * 3 / 4,
            Kind::Ship => PX * 23 / 8,
            Kind::Saucer => PX * 7 / 4,
            Kind::Shot(_) => PX * 33 / 32,
        };
        let radius = viewport.length(self.radius.into());
        radius.max(least * viewport.size.clamp(56, 84) / 84 + radius / 2)
    }
}

/// Visits every object, from the back of the picture to the front.
#[inline(always)]
pub(super) fn for_each_object(game: &Game, mut visit: impl FnMut(Object)) {
    for rock in game.rocks() {
        visit(Object::rock(rock.size, rock.body));
    }
    if let Some(saucer) = game.saucer() {
        visit(Object::new(Kind::Saucer, saucer.size as u8, saucer.body));
    }
    if let Some(ship) = game.ship() {
        visit(Object { heading: ship.heading, ..Object::new(Kind::Ship, 0, ship.body()) });
    }
    for shot in game.shots() {
        visit(Object::new(Kind::Shot(shot.owner), 0, shot.body));
    }
}
