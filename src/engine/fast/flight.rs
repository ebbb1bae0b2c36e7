//! A ship's flight over a few ticks.

use crate::game::rules::DRAG_SCALE;
use crate::game::{Input, Params, Ship};

/// As [`Ship::steer`] and [`Ship::advance`] for each of `ticks`.
#[inline(always)]
pub(super) fn fly(ship: &mut Ship, params: &Params, ticks: u32, input_at: impl Fn(u32) -> Input) {
    let is_always = |level| (0..ticks).all(|tick| input_at(tick).thrust() == level);
    let mut flown = *ship;
    if is_always(0) && !flown.is_too_fast(params) {
        (0..ticks).for_each(|tick| flown.turn(input_at(tick), params));
        coast(&mut flown, params, ticks);
    } else if is_always(Input::LIMIT) {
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
