//! Shows that nothing touches, now or in the next few ticks.
//!
//! Each circle is put where it will be halfway through those ticks, and swollen by as far as it can
//! be from there. If none touch even so, none will.

use fearless_simd::{Simd, mask32x16, prelude::*};

use super::lanes::{self, Circles};
use crate::game::rules::DRAG_SCALE;
use crate::game::units::FINE_BITS;
use crate::game::{Body, Game, Params, Ship, Vector};

/// Covers the rounding of the ship's fine units to the common ones, over a window.
const ROUNDING: u32 = 8;

/// At least the length of `vector`.
#[inline(always)]
fn length_bound(vector: Vector) -> u32 {
    u32::from(vector.x.unsigned_abs()) + u32::from(vector.y.unsigned_abs())
}

/// How far thrust, drag and the top speed can take the ship from a straight line in `ticks`.
#[inline(always)]
fn swerve(ship: &Ship, params: &Params, ticks: u32) -> u32 {
    let thrust = (params.ship_thrust >> FINE_BITS) + 1;
    let speed = length_bound(ship.velocity()) + ticks * thrust;
    let drag = (u64::from(speed) * u64::from(DRAG_SCALE - params.drag_kept) / u64::from(DRAG_SCALE))
        as u32
        + 1;
    (thrust + drag) * (ticks * (ticks + 1) / 2) + ROUNDING * ticks.min(1)
}

/// `None` only if nothing touches after any of the next `ticks` quiet ticks; with 0, now. Otherwise
/// a bit for each rock that may be touched.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn suspects<S: Simd>(simd: S, game: &Game, ticks: u32) -> Option<u64> {
    let params = game.params();
    let (middle, spread) = (ticks.div_ceil(2), ticks / 2);
    let halfway =
        |body: Body| Body { position: body.position.after(body.velocity, middle.into()), ..body };
    let ship = game.ship().map(|ship| {
        halfway(Body { radius: ship.radius + swerve(ship, params, ticks) as u16, ..ship.body() })
    });
    let saucer = game.saucer().map(|saucer| halfway(saucer.body));
    let swollen = |craft: Body| u32::from(craft.radius) + spread * length_bound(craft.velocity);

    let shots = Circles::of(simd, game.shot_columns(), 0).after(middle);
    let shot_radius = match ticks {
        0 => params.shot_radius.into(),
        _ => shots.swollen(Vector::default(), spread).radii.reduce_max() as u32,
    };
    let (mut near_shots, mut near_rocks) = (mask32x16::splat(simd, false), 0);
    // A fresh shot is close to its firer, so only their relative speed shows it to be clear.
    if let Some(ship) = ship {
        near_shots |=
            shots.swollen(ship.velocity, spread).touching(ship.position, ship.radius.into());
    }
    if let Some(saucer) = saucer {
        near_shots |=
            shots.swollen(saucer.velocity, spread).touching(saucer.position, saucer.radius.into());
    }
    let crafts = [ship, saucer].map(|craft| craft.map(|it| (it.position, swollen(it))));
    lanes::for_each_block(
        game.rock_columns().len(),
        #[inline(always)]
        |block| {
            let rocks = Circles::of(simd, game.rock_columns(), block)
                .after(middle)
                .swollen(Vector::default(), spread);
            let mut near = rocks.touching_any(&shots, shot_radius);
            if let Some((centre, radius)) = crafts[0] {
                near |= rocks.touching(centre, radius);
            }
            if let Some((centre, radius)) = crafts[1] {
                near |= rocks.touching(centre, radius);
            }
            near_rocks |= rocks.among(near) << (block * lanes::LANES);
        },
    );
    let mut near = shots.among(near_shots);
    if let (Some(ship), Some(saucer)) = (ship, saucer) {
        let reach = i64::from(swollen(ship) + swollen(saucer));
        near |= u64::from((ship.position - saucer.position).length_squared() <= reach * reach);
    }
    // Few rules let shots collide, so those are left to the rules while both sides have some.
    if params.shots_collide {
        let saucers = lanes::saucers_shots(simd, game);
        near |= u64::from(saucers != 0 && saucers != shots.live);
    }
    (near | near_rocks != 0).then_some(near_rocks)
}
