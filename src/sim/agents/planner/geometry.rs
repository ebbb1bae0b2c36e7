//! Aiming, in floats. The engine's integer forms are too slow to call at each step of each plan.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use engine::game::units::{DIRECTION_SCALE, UNITS_PER_PX};
use engine::game::{Angle, Body, Vector};

/// A pixel, in the engine's units.
pub const PX: f32 = UNITS_PER_PX as f32;
/// One of an [`Angle`]'s units.
pub const RADIANS_PER_UNIT: f32 = PI / 32768.0;

pub fn floats(vector: Vector) -> [f32; 2] {
    [vector.x.into(), vector.y.into()]
}

pub fn unit(angle: Angle) -> [f32; 2] {
    floats(angle.direction()).map(|part| part / DIRECTION_SCALE as f32)
}

pub fn length(vector: Vector) -> f32 {
    (vector.length_squared() as f32).sqrt()
}

/// The clockwise turn from `heading` to a direction, to within 0.004 radians.
pub fn turn_to(heading: Angle, [x, y]: [f32; 2]) -> f32 {
    let [facing_x, facing_y] = floats(heading.direction());
    let (along, across) = (facing_x * x + facing_y * y, facing_x * y - facing_y * x);
    let is_steep = across.abs() > along.abs();
    let (less, more) = if is_steep { (along, across) } else { (across, along) };
    let slope = less.abs() / (more.abs() + 1.0);
    let angle = slope * (FRAC_PI_4 + 0.273 * (1.0 - slope));
    let angle = if is_steep { FRAC_PI_2 - angle } else { angle };
    (if along < 0.0 { PI - angle } else { angle }).copysign(across)
}

/// The offset at which a shot that `ship` fires in `delay` ticks would meet `target`, and its length.
pub fn intercept(ship: &Body, target: &Body, delay: u64, shot_speed: f32) -> ([f32; 2], f32) {
    let velocity = target.velocity - ship.velocity;
    let offset = target.position.after(velocity, delay) - ship.position;
    let (square, away) = (offset.length_squared() as f32, offset.dot(velocity) as f32);
    let spare = shot_speed * shot_speed - velocity.length_squared() as f32;
    let discriminant = away * away + spare * square;
    let closing = if discriminant > 0.0 { discriminant.sqrt() - away } else { 0.0 };
    // Where no shot can catch it, the ship points at it.
    let ticks = if closing > 1.0 { square / closing } else { 0.0 };
    let lead = ticks * (1.0 - f32::from(ship.radius) / (square + 1.0).sqrt());
    let ([x, y], [speed_x, speed_y]) = (floats(offset), floats(velocity));
    ([x + speed_x * lead, y + speed_y * lead], ticks * shot_speed)
}

/// The first whole tick at which two bodies touch, counted from `elapsed` ticks ago.
pub fn first_touch(one: &Body, other: &Body, elapsed: u64) -> Option<u64> {
    let (offset, velocity) = (other.position - one.position, other.velocity - one.velocity);
    let reach = f32::from(one.radius) + f32::from(other.radius);
    let (square, across) = (velocity.length_squared() as f32, offset.cross(velocity) as f32);
    let discriminant = reach * reach * square - across * across;
    if discriminant <= 0.0 {
        return None;
    }
    let nearest = elapsed as f32 - offset.dot(velocity) as f32 / square;
    let half_chord = discriminant.sqrt() / square;
    let first = (nearest - half_chord) as u64 + 1;
    (first as f32 <= nearest + half_chord).then_some(first)
}
