//! Limited sight: the one mask that stands before every observer.

use super::status::Eye;
use crate::game::{Angle, Game, Position};

/// The part of the field that the ship sees: a sector about its heading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sight {
    /// In 1/64 px.
    pub radius: u16,
    /// To either side of the heading. At most half a turn.
    pub half_angle: Angle,
}

impl Sight {
    /// Whether a place is in the first player's sight in `game`, the short way round the field.
    pub fn test(self, game: &Game) -> impl Fn(Position) -> bool + use<> {
        self.test_for(game, 0)
    }

    /// As [`Sight::test`], for any player.
    pub fn test_for(self, game: &Game, player: usize) -> impl Fn(Position) -> bool + use<> {
        let (eye, edge) = (Eye::of(game.player_at(player)), self.half_angle.direction());
        move |position| {
            let offset = position - eye.position;
            // The place is mirrored to the ship's right, and compared with the sector's edge there.
            let (ahead, aside) = (eye.facing.dot(offset), eye.facing.cross(offset).abs());
            let is_within_angle = ahead * i64::from(edge.y) >= aside * i64::from(edge.x);
            is_within_angle & (offset.length_squared() <= i64::from(self.radius).pow(2))
        }
    }

    /// A copy of `game` with nothing that is out of sight, or tells of it. It is not to be played.
    pub fn mask(self, game: &Game) -> Game {
        self.mask_for(game, 0)
    }

    /// As [`Sight::mask`], [for one player](Game::for_player).
    pub fn mask_for(self, game: &Game, player: usize) -> Game {
        game.concealing(player, self.test_for(game, player))
    }

    /// As [`Sight::mask_for`], in place.
    #[inline(never)]
    #[doc(hidden)]
    pub fn apply(self, game: &mut Game, player: usize) {
        game.conceal(player, self.test_for(game, player));
    }

    /// Gives `observer` the masked game, or with no limit the game itself.
    #[inline(always)]
    pub fn through<T>(sight: Option<Self>, game: &Game, observer: impl FnOnce(&Game) -> T) -> T {
        Self::through_as(sight, game, 0, observer)
    }

    /// As [`Sight::through`], [for one player](Game::for_player).
    #[inline(always)]
    pub fn through_as<T>(
        sight: Option<Self>,
        game: &Game,
        player: usize,
        observer: impl FnOnce(&Game) -> T,
    ) -> T {
        let mut copy;
        observer(if sight.is_none() && player == 0 {
            game
        } else {
            copy = game.clone();
            match sight {
                Some(sight) => sight.apply(&mut copy, player),
                None => copy.renumber(player),
            }
            &copy
        })
    }
}
