//! Moves everything through a few quiet ticks.

use fearless_simd::Simd;

use super::lanes;
use crate::game::rules::DRAG_SCALE;
use crate::game::{Game, Input, MovingParts, Params, Ship};

/// Plays `ticks` ticks that have no event.
#[inline(always)]
pub(super) fn fly<const N: usize, S: Simd>(
    simd: S,
    game: &mut Game,
    ticks: u32,
    input_at: impl Fn(u32, usize) -> Input,
) {
    let count = game.first_players::<N>().len();
    let MovingParts { tick, players, saucer, rocks, shots, params } = game.moving_parts();
    *tick += u64::from(ticks);
    lanes::for_each_block(
        rocks.len(),
        #[inline(always)]
        |block| lanes::advance(simd, rocks, block, ticks),
    );
    lanes::advance(simd, shots, 0, ticks);
    if let Some(saucer) = saucer {
        saucer.body.position = saucer.body.position.after(saucer.body.velocity, ticks.into());
    }
    for (index, player) in players[..count].iter_mut().enumerate() {
        let Some(ship) = &mut player.ship else { continue };
        fly_ship(ship, params, ticks, |tick| input_at(tick, index));
    }
}

/// As [`Ship::steer`] and [`Ship::advance`] for each of `ticks`.
#[inline(always)]
fn fly_ship(ship: &mut Ship, params: &Params, ticks: u32, input_at: impl Fn(u32) -> Input) {
    let pressed = (0..ticks).fold(0, |buttons, tick| buttons | input_at(tick).bits());
    let mut flown = *ship;
    if pressed & Input::THRUST.bits() == 0 && !flown.is_too_fast(params) {
        (0..ticks).for_each(|tick| flown.turn(input_at(tick), params));
        coast(&mut flown, params, ticks);
    } else if (0..ticks).all(|tick| input_at(tick).thrust() == Input::LIMIT) {
        // There is no drag at full thrust.
        for tick in 0..ticks {
            flown.turn(input_at(tick), params);
            flown.accelerate(params.ship_thrust, params);
            flown.advance();
        }
    } else {
        for tick in 0..ticks {
            flown.steer(input_at(tick), params);
            flown.advance();
        }
    }
    *ship = flown;
}

/// Drag alone never changes a velocity's sign, or takes a ship over its top speed.
#[inline(always)]
fn coast(ship: &mut Ship, params: &Params, ticks: u32) {
    for axis in &mut ship.axes {
        let (mut speed, mut distance) = (u64::from(axis.velocity.unsigned_abs()), 0);
        for _ in 0..ticks {
            speed = speed * u64::from(params.drag_kept) / u64::from(DRAG_SCALE);
            distance += speed;
        }
        let signed = |size: u64| (size as i32).wrapping_mul(axis.velocity >> 31 | 1);
        (axis.position, axis.velocity) =
            (axis.position.wrapping_add_signed(signed(distance)), signed(speed));
    }
}
