//! The saucer: its visits, its course and its gun.

use super::collisions::Cause;
use super::score::Points;
use super::units::lead;
use super::waves::Edge;
use super::{Angle, Body, Event, Game, Listener, Owner, Position, Timer, Vector};

/// The sizes of saucer.
// The hash holds a size's index, so a new one goes last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum SaucerSize {
    #[default]
    Large,
    Small,
}

impl SaucerSize {
    #[doc(hidden)]
    pub const ALL: [Self; 2] = [Self::Large, Self::Small];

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

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SaucerTimers {
    /// Its coming, or its going.
    pub visit: Timer,
    pub course: Timer,
    pub gun: Timer,
}

impl Game {
    /// The saucer, during its stay.
    pub fn saucer(&self) -> Option<Saucer> {
        self.saucer
    }

    /// Starts the time away in full.
    pub(super) fn schedule_saucer(&mut self) {
        if self.params.saucer {
            self.saucer_timers.visit.arm(self.tick, self.params.saucer_away);
        }
    }

    pub(super) fn remove_saucer(&mut self) {
        self.saucer = None;
        self.saucer_timers = SaucerTimers::default();
        self.schedule_saucer();
    }

    pub(super) fn run_saucer_timers(&mut self, events: &mut dyn Listener) {
        if self.saucer_timers.visit.fires(self.tick) {
            self.bring_or_remove_saucer(events);
        }
        if self.saucer_timers.course.fires(self.tick) {
            self.change_course();
        }
        if self.saucer_timers.gun.is_due(self.tick)
            && self.shots_of(Owner::Saucer, 0) < self.params.saucer_shots.into()
            && self.ships().next().is_some()
        {
            self.saucer_timers.gun.cancel();
            self.fire_saucer_gun(events);
        }
    }

    fn bring_or_remove_saucer(&mut self, events: &mut dyn Listener) {
        if let Some(Saucer { body, size }) = self.saucer() {
            self.remove_saucer();
            return events.hear(Event::SaucerLeft { body, size });
        }
        let has_reached = |from: u32| self.players().iter().any(|it| it.score >= u64::from(from));
        let is_small = self.params.small_saucer_from.is_some_and(has_reached);
        let size = if is_small { SaucerSize::Small } else { SaucerSize::Large };
        let radius = self.params.saucer_radius[size as usize];
        let position = self.entry_point(Edge::Left, radius);
        self.next_saucer_heads_right ^= true;
        let body = Body { id: self.take_id(), position, velocity: self.saucer_velocity(0), radius };
        self.saucer = Some(Saucer { body, size });
        self.saucer_timers.visit.arm(self.tick, self.params.saucer_stay);
        self.saucer_timers.course.arm(self.tick, self.params.saucer_course_interval);
        self.saucer_timers.gun.arm(self.tick, self.params.saucer_fire_interval);
        events.hear(Event::SaucerEntered { body, size });
    }

    /// The present saucer's velocity at `slope` eighths of a turn below level.
    fn saucer_velocity(&self, slope: i16) -> Vector {
        let Vector { x, y } =
            Angle((slope << 13) as u16).direction().with_length(self.params.saucer_speed);
        Vector { x: if self.next_saucer_heads_right { -x } else { x }, y }
    }

    fn change_course(&mut self) {
        let Some(mut saucer) = self.saucer() else { return };
        let slope = [0, 0, -1, 1][self.random.below(4) as usize];
        saucer.body.velocity = self.saucer_velocity(slope);
        self.saucer = Some(saucer);
        self.saucer_timers.course.arm(self.tick, self.params.saucer_course_interval);
    }

    fn fire_saucer_gun(&mut self, events: &mut dyn Listener) {
        let Some(Saucer { body, size }) = self.saucer() else { return };
        let ships = self.in_turn().filter_map(|player| self.players[player].ship);
        let nearest = ships.min_by_key(|ship| (ship.position() - body.position).length_squared());
        let Some(ship) = nearest else { return };
        let is_aimed = self.random.below(1000) < self.params.saucer_aimed[size as usize].into();
        let direction = if is_aimed {
            self.aim(body, ship.position(), ship.velocity())
        } else {
            self.random.angle().direction()
        };
        self.fire(Owner::Saucer, 0, body, direction, events);
        self.saucer_timers.gun.arm(self.tick, self.params.saucer_fire_interval);
    }

    fn aim(&mut self, saucer: Body, target: Position, velocity: Vector) -> Vector {
        let spread = self.params.saucer_aim_error;
        let error = Angle(self.random.between(0, 2 * spread).wrapping_sub(spread));
        let muzzle = self.params.muzzle(saucer.radius);
        lead(target - saucer.position, velocity, muzzle, self.params.shot_speed).rotated(error)
    }

    pub(super) fn destroy_saucer(
        &mut self,
        Cause { kind: by, credit }: Cause,
        earned: &mut Points,
        events: &mut dyn Listener,
    ) {
        let Some(Saucer { body, size }) = self.saucer() else { return };
        let points = self.award(self.params.saucer_points[size as usize], by, credit, earned);
        self.remove_saucer();
        events.hear(Event::SaucerDestroyed { body, size, by, credit, points });
    }
}
