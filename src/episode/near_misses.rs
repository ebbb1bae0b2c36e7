//! Near misses: things that come close to the ship.

use crate::game::units::UNITS_PER_PX;
use crate::game::{Body, Game, Owner};

/// Something is near when there is no more than this between its circle and the ship's.
const MARGIN: u16 = 32 * UNITS_PER_PX as u16;

/// The rocks, saucer and saucer's shots that are near the ship now, and at their present
/// velocities would not have been `ticks` ago.
pub(crate) fn count(game: &Game, ticks: u64) -> u32 {
    let Some(ship) = game.ship().map(|ship| ship.body()) else { return 0 };
    let has_come_near = |body: &Body| {
        let earlier = ship.position.after(body.velocity - ship.velocity, ticks);
        body.touches(ship.position, ship.radius + MARGIN)
            && !body.touches(earlier, ship.radius + MARGIN)
    };
    let shots = game.shots().filter(|shot| shot.owner == Owner::Saucer).map(|shot| shot.body);
    let others = game.saucer().map(|saucer| saucer.body).into_iter().chain(shots);
    game.rocks().map(|rock| rock.body).chain(others).filter(has_come_near).count() as u32
}
