//! What there is to draw in a game. Every kind of picture starts from this.

use engine::game::{Angle, Body, Game, Kind, Params, Position, RockSize};

use super::shapes::{self, Outline};
use super::{PX, Viewport};

/// Whose a ship or a ship's shot is, to the first player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Own,
    Teammate,
    Opponent,
}

impl Side {
    #[inline(always)]
    pub fn of(params: &Params, player: u8) -> Self {
        match player {
            0 => Self::Own,
            _ if params.team_of(player.into()) == 0 => Self::Teammate,
            _ => Self::Opponent,
        }
    }
}

/// Something on the field.
#[derive(Clone, Copy, Debug)]
pub(super) struct Object {
    pub kind: Kind,
    /// 0 for large, and counting down the sizes of its kind.
    pub size: u8,
    pub id: u32,
    pub position: Position,
    pub radius: u16,
    /// The ship's heading, and 0 for the rest until a rock is [tumbled](Object::tumbled).
    pub heading: Angle,
    /// Whose ship or shot it is, and 0 for the rest.
    pub player: u8,
    pub is_shielded: bool,
}

impl Object {
    #[inline(always)]
    pub fn new(kind: Kind, size: u8, body: Body) -> Self {
        let Body { id, position, radius, .. } = body;
        Self { kind, size, id, position, radius, heading: Angle(0), player: 0, is_shielded: false }
    }

    #[inline(always)]
    pub fn owned(kind: Kind, player: usize, body: Body) -> Self {
        Self { player: player as u8, ..Self::new(kind, 0, body) }
    }

    #[inline(always)]
    pub fn rock(size: RockSize, body: Body) -> Self {
        Self::new(Kind::Rock, size as u8, body)
    }

    /// As it is turned at `tick`. Rocks tumble, the smaller the faster. That is for the eye only.
    #[inline(always)]
    pub fn tumbled(self, tick: u64) -> Self {
        if self.kind != Kind::Rock {
            return self;
        }
        let turned = (tick as u16).wrapping_mul(64 * (u16::from(self.size) + 1));
        let start = (self.id as u16).wrapping_mul(40_503);
        let turned = if start & 0x100 == 0 { turned } else { turned.wrapping_neg() };
        Self { heading: Angle(start.wrapping_add(turned)), ..self }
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
    for (player, state) in game.players().iter().enumerate().rev() {
        if let Some(ship) = &state.ship {
            let (heading, is_shielded) = (ship.heading, state.shield_ticks(game.tick()) > 0);
            visit(Object {
                heading,
                is_shielded,
                ..Object::owned(Kind::Ship, player, ship.body())
            });
        }
    }
    for shot in game.shots() {
        visit(Object::owned(Kind::Shot(shot.owner), shot.player, shot.body));
    }
}
