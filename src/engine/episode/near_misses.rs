//! Near misses: things that come close to the ship.

use fearless_simd::{Level, dispatch};

use crate::fast::contacts;
use crate::game::units::UNITS_PER_PX;
use crate::game::{Body, Game, Owner, Shot};

/// Something is near when there is no more than this between its circle and the ship's.
pub const MARGIN: u16 = 32 * UNITS_PER_PX as u16;

/// The rocks, saucer and others' deadly shots that are near a player's ship now, and at their
/// present velocities would not have been `ticks` ago.
pub fn count(game: &Game, player: usize, ticks: u64) -> u32 {
    let Some(ship) = game.player_at(player).ship.map(|ship| ship.body()) else { return 0 };
    let has_come_near = |body: &Body| {
        let earlier = ship.position.after(body.velocity - ship.velocity, ticks);
        body.touches(ship.position, ship.radius + MARGIN)
            && !body.touches(earlier, ship.radius + MARGIN)
    };
    let is_deadly = |shot: &Shot| shot.owner == Owner::Saucer || game.is_threat_to(player, shot);
    let shots = game.shots().filter(is_deadly).map(|shot| shot.body);
    let others = game.saucer().map(|saucer| saucer.body).into_iter().chain(shots);
    game.rocks().map(|rock| rock.body).chain(others).filter(has_come_near).count() as u32
}

/// False only if [`count`] will be 0 for every player throughout the next run of quiet ticks.
pub(super) fn are_possible(level: Level, game: &Game) -> bool {
    dispatch!(level, simd => {
        let mut is_near = false;
        for player in 0..game.players().len() {
            is_near |= contacts::may_come_near(simd, game, player, MARGIN);
        }
        is_near
    })
}
