//! The ship's flight.

use bytemuck::{Pod, Zeroable};

use super::rules::DRAG_SCALE;
use super::units::{DIRECTION_SCALE, FINE_BITS, length};
use super::{Angle, Body, Input, Params, Position, Vector};

/// The ship along one axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct FineAxis {
    /// In 2⁻²² px.
    pub position: u32,
    /// In 2⁻²² px per tick.
    pub velocity: i32,
}

/// The player's ship. It keeps finer units than the rest, for gentle thrust and drag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Ship {
    /// Its birth serial. Each new ship has a new one.
    pub id: u32,
    /// Its x and y.
    pub axes: [FineAxis; 2],
    /// Where its nose points.
    pub heading: Angle,
    /// In 1/64 px.
    pub radius: u16,
}

impl Ship {
    pub(super) fn new(body: Body, heading: Angle) -> Self {
        let axes = [body.velocity.x, body.velocity.y]
            .map(|part| FineAxis { position: 0, velocity: i32::from(part) << FINE_BITS });
        let mut ship = Self { id: body.id, axes, heading, radius: body.radius };
        ship.place(body.position);
        ship
    }

    /// Its centre, rounded down to the common units.
    #[inline]
    pub fn position(&self) -> Position {
        let [x, y] = self.axes.map(|axis| (axis.position >> FINE_BITS) as u16);
        Position { x, y }
    }

    /// Its velocity, rounded to the common units with halves upwards.
    #[inline]
    pub fn velocity(&self) -> Vector {
        let half = 1 << (FINE_BITS - 1);
        let [x, y] = self.axes.map(|axis| ((axis.velocity + half) >> FINE_BITS) as i16);
        Vector { x, y }
    }

    /// The ship as a moving circle.
    #[inline]
    pub fn body(&self) -> Body {
        Body {
            id: self.id,
            position: self.position(),
            velocity: self.velocity(),
            radius: self.radius,
        }
    }

    pub(super) fn place(&mut self, position: Position) {
        self.axes[0].position = u32::from(position.x) << FINE_BITS;
        self.axes[1].position = u32::from(position.y) << FINE_BITS;
    }

    /// Turns and thrusts, for one tick. Drag falls off as thrust rises, to none at its limit.
    pub fn steer(&mut self, input: Input, params: &Params) {
        let level = input.thrust() as u64;
        let share = |whole: u32| (u64::from(whole) * level / Input::LIMIT as u64) as u32;
        let kept = i64::from(params.drag_kept + share(DRAG_SCALE - params.drag_kept));
        self.turn(input, params);
        for axis in &mut self.axes {
            axis.velocity = (i64::from(axis.velocity) * kept / i64::from(DRAG_SCALE)) as i32;
        }
        self.accelerate(share(params.ship_thrust), params);
    }

    pub(crate) fn turn(&mut self, input: Input, params: &Params) {
        let turn = input.turn() * i32::from(params.ship_turn_rate) / Input::LIMIT;
        self.heading.0 = self.heading.0.wrapping_add_signed(turn as i16);
    }

    /// Adds `thrust` along the heading, up to the top speed.
    pub(crate) fn accelerate(&mut self, thrust: u32, params: &Params) {
        let direction = self.heading.direction();
        let gain = |along: i16| i64::from(thrust) * i64::from(along) / i64::from(DIRECTION_SCALE);
        self.axes[0].velocity += gain(direction.x) as i32;
        self.axes[1].velocity += gain(direction.y) as i32;
        if self.is_too_fast(params) {
            let [x, y] = self.axes.map(|axis| i64::from(axis.velocity));
            let (x, y) = slow_to(params.ship_top_speed.into(), x, y);
            (self.axes[0].velocity, self.axes[1].velocity) = (x as i32, y as i32);
        }
    }

    pub(crate) fn is_too_fast(&self, params: &Params) -> bool {
        let [x, y] = self.axes.map(|axis| i64::from(axis.velocity));
        x * x + y * y > i64::from(params.ship_top_speed).pow(2)
    }

    /// Moves by one tick's velocity.
    pub fn advance(&mut self) {
        for axis in &mut self.axes {
            axis.position = axis.position.wrapping_add_signed(axis.velocity);
        }
    }
}

fn slow_to(top: i64, x: i64, y: i64) -> (i64, i64) {
    let speed = length(x, y) + 1;
    (x * top / speed, y * top / speed)
}
