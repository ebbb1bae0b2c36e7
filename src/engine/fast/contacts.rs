//! Shows that nothing touches, now or in the next few ticks.
//!
//! Each circle is put where it will be halfway through those ticks, and swollen by as far as it can
//! be from there. If none touch even so, none will. If some do, each tick is looked at by itself.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, mask32x16};

use super::lanes::{self, Circles};
use super::players;
use crate::game::rules::DRAG_SCALE;
use crate::game::units::FINE_BITS;
use crate::game::{Body, Game, Owner, Params, Ship, Vector};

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

/// Of the next `most` ticks, how many come before the first in which something may touch, as long
/// as they are quiet.
#[inline(always)]
pub(super) fn clear_ticks<const N: usize, S: Simd>(simd: S, game: &Game, most: u32) -> u32 {
    match suspects::<N, S>(simd, game, most.div_ceil(2), most / 2) {
        None => most,
        Some(_) => clear_ticks_one_by_one::<N, S>(simd, game, most),
    }
}

/// Most things that come near do not touch yet, and a tick of the rules costs several of these looks.
#[inline(never)]
fn clear_ticks_one_by_one<const N: usize, S: Simd>(simd: S, game: &Game, most: u32) -> u32 {
    simd.vectorize(
        #[inline(always)]
        || {
            let mut clear = 0;
            while clear < most && suspects::<N, S>(simd, game, clear + 1, 0).is_none() {
                clear += 1;
            }
            clear
        },
    )
}

/// `None` only if nothing touches after `middle` quiet ticks, or up to `spread` more or fewer.
/// Otherwise a bit for each rock that may be touched.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn suspects<const N: usize, S: Simd>(
    simd: S,
    game: &Game,
    middle: u32,
    spread: u32,
) -> Option<u64> {
    let (params, ticks) = (game.params(), middle + spread);
    let halfway =
        |body: Body| Body { position: body.position.after(body.velocity, middle.into()), ..body };
    let swerving = |ship: &Ship| {
        halfway(Body { radius: ship.radius + swerve(ship, params, ticks) as u16, ..ship.body() })
    };
    let (ship, saucer) = (game.ship().map(swerving), game.saucer().map(|it| halfway(it.body)));
    let mut more_ships = [None; N];
    for (place, player) in more_ships.iter_mut().zip(&players::<N>(game)[1..]) {
        *place = player.ship.as_ref().map(swerving);
    }
    // Loops over indices are unrolled where the number of players is a constant.
    let others = 0..players::<N>(game).len() - 1;
    // The first ship and the saucer have code of their own, so that they can stay in registers.
    macro_rules! for_each_craft {
        ($craft:ident => $body:expr) => {
            if let Some($craft) = ship {
                $body;
            }
            if let Some($craft) = saucer {
                $body;
            }
            for index in others.clone() {
                if let Some($craft) = more_ships[index] {
                    $body;
                }
            }
        };
    }
    let swollen = |craft: Body| u32::from(craft.radius) + spread * length_bound(craft.velocity);

    let shots = Circles::of(simd, game.shot_columns(), 0).after(middle);
    let shot_radius = match spread {
        0 => params.shot_radius.into(),
        _ => shots.swollen(Vector::default(), spread).radii.reduce_max() as u32,
    };
    let (mut near_shots, mut near_rocks) = (mask32x16::splat(simd, false), 0);
    // A fresh shot is close to its firer, so only their relative speed shows it to be clear.
    for_each_craft!(it => {
        near_shots |= shots.swollen(it.velocity, spread).touching(it.position, it.radius.into())
    });
    lanes::for_each_block(
        game.rock_columns().len(),
        #[inline(always)]
        |block| {
            let rocks = Circles::of(simd, game.rock_columns(), block)
                .after(middle)
                .swollen(Vector::default(), spread);
            let mut near = match shots.live {
                0 => mask32x16::splat(simd, false),
                _ => rocks.touching_any(&shots, shot_radius),
            };
            for_each_craft!(it => near |= rocks.touching(it.position, swollen(it)));
            near_rocks |= rocks.among(near) << (block * lanes::LANES);
        },
    );
    let mut near = shots.among(near_shots);
    let meet = |one: Body, other: Body| {
        let reach = i64::from(swollen(one) + swollen(other));
        u64::from((one.position - other.position).length_squared() <= reach * reach)
    };
    if let (Some(ship), Some(saucer)) = (ship, saucer) {
        near |= meet(ship, saucer);
    }
    let do_hulls_kill = params.hulls_kill_opponents | params.hulls_kill_teammates;
    for index in others {
        let Some(one) = more_ships[index] else { continue };
        near |= saucer.map_or(0, |saucer| meet(one, saucer));
        if do_hulls_kill {
            near |= ship.map_or(0, |ship| meet(one, ship));
            for other in &more_ships[..index] {
                near |= other.map_or(0, |other| meet(one, other));
            }
        }
    }
    // Few rules let shots collide, so those are left to the rules while two sides may have some.
    if params.shots_collide {
        let saucers = lanes::shots_of(simd, game.shot_columns(), Owner::Saucer, 0);
        near |= u64::from((saucers != 0 || N > 1) && saucers != shots.live);
    }
    (near | near_rocks != 0).then_some(near_rocks)
}
