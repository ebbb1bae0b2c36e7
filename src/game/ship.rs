//! The ship: flight, gun, hyperspace, loss and return.

use std::hint::select_unpredictable;

use super::rules::{DRAG_SCALE, Scenario};
use super::units::{DIRECTION_SCALE, FINE_BITS};
use super::{Angle, Body, Event, Game, Input, Kind, Listener, Numbers, Owner, Position, Vector};

/// A jump lands between these on each axis: the inner 80% of the field.
const JUMP_RANGE: (u16, u16) = (6554, 58982);
/// A jump draws a whole number below this.
const JUMP_DRAWS: u32 = 63;

/// The ship along one axis.
// Kept by axis so that the compiler does not read both velocities at once, which stalls on the two
// separate writes just before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FineAxis {
    /// In 2⁻²² px.
    pub position: u32,
    /// In 2⁻²² px per tick.
    pub velocity: i32,
}

/// The player's ship. It keeps finer units than the rest, for gentle thrust and drag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

    /// Turns, then thrusts or coasts, for one tick.
    #[inline(always)]
    pub fn steer(&mut self, input: Input, numbers: &Numbers) {
        let turn = i16::from(input.contains(Input::RIGHT)) - i16::from(input.contains(Input::LEFT));
        self.heading.0 = self.heading.0.wrapping_add_signed(turn * numbers.ship_turn_rate as i16);

        let thrusting = input.contains(Input::THRUST);
        let kept = i64::from(select_unpredictable(thrusting, DRAG_SCALE, numbers.drag_kept));
        let thrust = i64::from(select_unpredictable(thrusting, numbers.ship_thrust, 0));
        let change = |speed: i32, along: i16| {
            i64::from(speed) * kept / i64::from(DRAG_SCALE)
                + thrust * i64::from(along) / i64::from(DIRECTION_SCALE)
        };
        let direction = self.heading.direction();
        let mut x = change(self.axes[0].velocity, direction.x);
        let mut y = change(self.axes[1].velocity, direction.y);

        let top = i64::from(numbers.ship_top_speed);
        if x * x + y * y > top * top {
            (x, y) = slow_to(top, x, y);
        }
        (self.axes[0].velocity, self.axes[1].velocity) = (x as i32, y as i32);
    }

    /// Moves by one tick's velocity.
    #[inline(always)]
    pub fn advance(&mut self) {
        for axis in &mut self.axes {
            axis.position = axis.position.wrapping_add_signed(axis.velocity);
        }
    }
}

#[cold]
fn slow_to(top: i64, x: i64, y: i64) -> (i64, i64) {
    let speed = (x * x + y * y).isqrt() + 1;
    (x * top / speed, y * top / speed)
}

/// Whether a jump with this draw fails. The more rocks there are, the safer it is.
pub(super) fn jump_fails(draw: u32, rocks: usize, numbers: &Numbers) -> bool {
    draw >= rocks as u32 + u32::from(numbers.hyperspace_luck)
}

impl Game {
    /// The ship, unless it is lost and waiting to return.
    #[inline]
    pub fn ship(&self) -> Option<&Ship> {
        self.ship.as_ref()
    }

    /// Shots left, where the rules limit them.
    pub fn ammo(&self) -> Option<u16> {
        self.ammo
    }

    #[inline(always)]
    pub(crate) fn is_gun_loaded(&self) -> bool {
        (self.shots.count(Owner::Ship) < self.numbers.ship_shots) & (self.ammo != Some(0))
    }

    /// Step 1 of a tick.
    #[inline(always)]
    pub(super) fn steer_ship(&mut self, input: Input, events: &mut dyn Listener) {
        let Some(ship) = &mut self.ship else { return };
        let input = if self.outcome.is_some() { Input::empty() } else { input };
        ship.steer(input, &self.numbers);

        if self.timers.gun.fires_if(self.tick, input.contains(Input::FIRE) & self.is_gun_loaded()) {
            self.fire_gun(events);
        }
        if self.timers.hyperspace.fires_if(self.tick, input.contains(Input::HYPERSPACE)) {
            self.jump(events);
        }
    }

    #[inline(always)]
    pub(super) fn move_ship(&mut self) {
        if let Some(ship) = &mut self.ship {
            ship.advance();
        }
    }

    #[inline(never)]
    fn fire_gun(&mut self, events: &mut dyn Listener) {
        let Some(ship) = self.ship else { return };
        self.timers.gun.arm(self.tick, self.numbers.gun_cooldown);
        self.ammo = self.ammo.map(|left| left - 1);
        self.fire(Owner::Ship, ship.body(), ship.heading.direction(), events);
    }

    #[inline(never)]
    fn jump(&mut self, events: &mut dyn Listener) {
        let Some(ship) = &mut self.ship else { return };
        let x = self.random.between(JUMP_RANGE.0, JUMP_RANGE.1);
        let y = self.random.between(JUMP_RANGE.0, JUMP_RANGE.1);
        ship.place(Position { x, y });
        self.contact_possible = true;
        if jump_fails(self.random.below(JUMP_DRAWS), self.rocks.len(), &self.numbers) {
            self.lose_ship(None, events);
        } else {
            self.timers.hyperspace.arm(self.tick, self.numbers.hyperspace_recharge);
            events.hear(Event::ShipJumped { body: ship.body() });
        }
    }

    pub(super) fn lose_ship(&mut self, by: Option<Kind>, events: &mut dyn Listener) {
        let Some(ship) = self.ship.take() else { return };
        self.timers.gun.cancel();
        self.timers.hyperspace.cancel();
        if !self.is_over() {
            self.lives -= 1;
            self.timers.ship.arm(self.tick, self.numbers.ship_delay);
            self.timers.ship_wait.arm(self.tick, self.numbers.ship_wait_limit);
        }
        events.hear(Event::ShipLost { body: ship.body(), by });
    }

    /// The last part of step 5.
    #[inline(always)]
    pub(super) fn run_ship_timer(&mut self, events: &mut dyn Listener) {
        if self.timers.ship.is_due(self.tick) {
            self.emerge_if_safe(events);
        }
    }

    #[inline(never)]
    fn emerge_if_safe(&mut self, events: &mut dyn Listener) {
        let may_emerge = self.timers.ship_wait.is_due(self.tick) || self.is_safe_to_emerge();
        if self.timers.ship.fires_if(self.tick, may_emerge) {
            self.timers.ship_wait.cancel();
            let body = self.launch_ship(Position::CENTRE, Vector::default(), Angle::UP);
            events.hear(Event::ShipEmerged { body });
        }
    }

    pub(super) fn is_safe_to_emerge(&self) -> bool {
        self.saucer.is_none()
            && self.shots.swarm.is_empty()
            && !self
                .rocks()
                .any(|rock| rock.body.touches(Position::CENTRE, self.numbers.clear_space))
    }

    pub(super) fn place_first_ship(&mut self, scenario: &Scenario) {
        if self.lives > 0 {
            let start = scenario.ship.unwrap_or_default();
            self.launch_ship(start.motion.position(), start.motion.velocity(), start.angle());
        }
    }

    fn launch_ship(&mut self, position: Position, velocity: Vector, heading: Angle) -> Body {
        let mut ship = Ship {
            id: self.take_id(),
            axes: [velocity.x, velocity.y]
                .map(|part| FineAxis { position: 0, velocity: i32::from(part) << FINE_BITS }),
            heading,
            radius: self.numbers.ship_radius,
        };
        ship.place(position);
        self.ship = Some(ship);
        self.ammo = self.numbers.ammo;
        if self.numbers.gun {
            self.timers.gun.arm(self.tick, 0);
        }
        if self.numbers.hyperspace {
            self.timers.hyperspace.arm(self.tick, 0);
        }
        ship.body()
    }
}
