//! The saucer: its visits, its course and its gun.

use super::units::lead;
use super::waves::Edge;
use super::{Angle, Body, Event, Game, Kind, Listener, Owner, Position, Vector};

/// The sizes of saucer.
// The hash holds a size's index, so a new one goes last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum SaucerSize {
    #[default]
    Large,
    Small,
}

impl SaucerSize {
    pub(crate) const ALL: [Self; 2] = [Self::Large, Self::Small];

    /// "large" or "small".
    pub fn name(self) -> &'static str {
        match self {
            Self::Large => "large",
            Self::Small => "small",
        }
    }
}

/// A saucer on the field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Saucer {
    /// Its circle.
    pub body: Body,
    /// Its size.
    pub size: SaucerSize,
}

/// The saucer as the game keeps it: `body.position` is where its present course was at tick 0.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Flight(Saucer);

impl Flight {
    pub fn new(mut saucer: Saucer, tick: u64) -> Self {
        saucer.body.position = saucer.body.position.before(saucer.body.velocity, tick);
        Self(saucer)
    }

    #[inline(always)]
    pub fn at(self, tick: u64) -> Saucer {
        let Self(mut saucer) = self;
        saucer.body.position = saucer.body.position.after(saucer.body.velocity, tick);
        saucer
    }
}

impl Game {
    /// The saucer, during its stay.
    #[inline]
    pub fn saucer(&self) -> Option<Saucer> {
        self.saucer.map(|flight| flight.at(self.tick))
    }

    /// Starts the time away in full.
    pub(super) fn await_saucer(&mut self) {
        self.saucer = None;
        self.timers.saucer.cancel();
        self.timers.saucer_course.cancel();
        self.timers.saucer_gun.cancel();
        if self.numbers.saucer {
            self.timers.saucer.arm(self.tick, self.numbers.saucer_away);
        }
    }

    /// The second part of step 5.
    #[inline(always)]
    pub(super) fn run_saucer_timers(&mut self, events: &mut dyn Listener) {
        if self.timers.saucer.fires(self.tick) {
            self.bring_or_remove_saucer(events);
        }
        if self.timers.saucer_course.fires(self.tick) {
            self.change_course();
        }
        if self.timers.saucer_gun.fires_if(self.tick, self.may_saucer_fire()) {
            self.fire_saucer_gun(events);
        }
    }

    #[inline(always)]
    pub(super) fn may_saucer_fire(&self) -> bool {
        (self.shots.count(Owner::Saucer) < self.numbers.saucer_shots) & self.ship.is_some()
    }

    #[inline(never)]
    fn bring_or_remove_saucer(&mut self, events: &mut dyn Listener) {
        if let Some(Saucer { body, size }) = self.saucer() {
            self.await_saucer();
            return events.hear(Event::SaucerLeft { body, size });
        }
        let is_small =
            self.numbers.small_saucer_from.is_some_and(|from| self.score >= u64::from(from));
        let size = if is_small { SaucerSize::Small } else { SaucerSize::Large };
        let radius = self.numbers.saucer_radius[size as usize];
        let position = self.entry_point(Edge::Left, radius);
        self.next_saucer_heads_right ^= true;
        let body = Body { id: self.take_id(), position, velocity: self.saucer_velocity(0), radius };
        self.saucer = Some(Flight::new(Saucer { body, size }, self.tick));
        self.timers.saucer.arm(self.tick, self.numbers.saucer_stay);
        self.timers.saucer_course.arm(self.tick, self.numbers.saucer_course_interval);
        self.timers.saucer_gun.arm(self.tick, self.numbers.saucer_fire_interval);
        events.hear(Event::SaucerEntered { body, size });
    }

    /// The present saucer's velocity at `slope` eighths of a turn below level.
    fn saucer_velocity(&self, slope: i16) -> Vector {
        let Vector { x, y } =
            Angle((slope << 13) as u16).direction().with_length(self.numbers.saucer_speed);
        Vector { x: if self.next_saucer_heads_right { -x } else { x }, y }
    }

    #[inline(never)]
    fn change_course(&mut self) {
        let Some(mut saucer) = self.saucer() else { return };
        let slope = [0, 0, -1, 1][self.random.below(4) as usize];
        saucer.body.velocity = self.saucer_velocity(slope);
        self.saucer = Some(Flight::new(saucer, self.tick));
        self.contact_possible = true;
        self.timers.saucer_course.arm(self.tick, self.numbers.saucer_course_interval);
    }

    #[inline(never)]
    fn fire_saucer_gun(&mut self, events: &mut dyn Listener) {
        let (Some(Saucer { body, size }), Some(ship)) = (self.saucer(), self.ship) else { return };
        let is_aimed = self.random.below(1000) < self.numbers.saucer_aimed[size as usize].into();
        let direction = if is_aimed {
            self.aim(body, ship.position(), ship.velocity())
        } else {
            self.random.angle().direction()
        };
        self.fire(Owner::Saucer, body, direction, events);
        self.timers.saucer_gun.arm(self.tick, self.numbers.saucer_fire_interval);
    }

    fn aim(&mut self, saucer: Body, target: Position, velocity: Vector) -> Vector {
        let spread = self.numbers.saucer_aim_error;
        let error = Angle(self.random.between(0, 2 * spread).wrapping_sub(spread));
        let muzzle = self.numbers.muzzle(saucer.radius);
        lead(target - saucer.position, velocity, muzzle, self.numbers.shot_speed).rotated(error)
    }

    /// Returns the points earned.
    pub(super) fn destroy_saucer(&mut self, by: Kind, events: &mut dyn Listener) -> u32 {
        let Some(Saucer { body, size }) = self.saucer() else { return 0 };
        let points = self.earned(self.numbers.saucer_points[size as usize], by);
        self.await_saucer();
        events.hear(Event::SaucerDestroyed { body, size, by, points });
        points
    }
}
