//! Shots, the ship's and the saucer's.

use super::collisions::Victims;
use super::lanes::{LANES, Swarm, indices};
use super::units::UNITS_PER_PX;
use super::{Body, Event, Game, Listener, Numbers, Vector};

/// The most shots in flight, the ship's and the saucer's together.
pub const MAX_SHOTS: usize = LANES;

/// Who fired a shot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Owner {
    Ship,
    Saucer,
}

/// A shot in flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shot {
    /// Its circle.
    pub body: Body,
    /// Who fired it.
    pub owner: Owner,
    /// It is gone after this many more ticks.
    pub ticks_left: u16,
}

#[derive(Clone, Debug, Default)]
#[repr(C)]
pub(crate) struct Shots {
    /// A bit for each shot that is the saucer's.
    pub saucers: u16,
    /// By owner.
    counts: [u8; 2],
    /// Tagged with the low bits of the tick at which each expires.
    pub swarm: Swarm<u16, 1>,
}

impl Shots {
    #[inline(always)]
    pub fn owner(&self, index: usize) -> Owner {
        if (self.saucers >> index) & 1 == 1 { Owner::Saucer } else { Owner::Ship }
    }

    #[inline(always)]
    pub fn count(&self, owner: Owner) -> u8 {
        self.counts[owner as usize]
    }

    fn remove(&mut self, gone: u64) {
        for (removed, index) in indices(gone).enumerate() {
            self.counts[self.owner(index - removed) as usize] -= 1;
            let below = (1 << (index - removed)) - 1;
            self.saucers = (self.saucers & below) | ((self.saucers >> 1) & !below);
        }
        self.swarm.remove(gone);
    }
}

impl Numbers {
    /// How far from the centre of its firer a shot starts: one pixel clear of it.
    pub fn muzzle(&self, firer_radius: u16) -> u16 {
        firer_radius + self.shot_radius + UNITS_PER_PX as u16
    }
}

impl Game {
    /// The shots in flight, oldest first.
    pub fn shots(&self) -> impl ExactSizeIterator<Item = Shot> + Clone {
        (0..self.shots.swarm.len()).map(|index| self.shot(index))
    }

    #[inline]
    fn shot(&self, index: usize) -> Shot {
        Shot {
            body: self.shots.swarm.body(index, self.tick),
            owner: self.shots.owner(index),
            ticks_left: self.shots.swarm.tag(index).wrapping_sub(self.tick as u16),
        }
    }

    pub(super) fn fire(
        &mut self,
        owner: Owner,
        firer: Body,
        direction: Vector,
        events: &mut dyn Listener,
    ) {
        // The ship fires before the tick's move, and the saucer after it.
        let (carried, at_muzzle) = match owner {
            Owner::Ship => (firer.velocity, self.tick - 1),
            Owner::Saucer => (Vector::default(), self.tick),
        };
        let body = Body {
            id: self.take_id(),
            position: firer.position + direction.with_length(self.numbers.muzzle(firer.radius)),
            velocity: carried + direction.with_length(self.numbers.shot_speed),
            radius: self.numbers.shot_radius,
        };
        self.add_shot(body, owner, at_muzzle);
        events.hear(Event::ShotFired { body, owner });
    }

    pub(super) fn add_shot(&mut self, body: Body, owner: Owner, there_at: u64) {
        let expiry = (self.tick as u16).wrapping_add(self.numbers.shot_life);
        self.shots.saucers |= u16::from(owner == Owner::Saucer) << self.shots.swarm.len();
        self.shots.counts[owner as usize] += 1;
        self.shots.swarm.push(body, expiry, there_at);
    }

    /// All shots live equally long, so only the oldest can be due.
    #[inline(always)]
    pub(super) fn age_shots(&mut self, events: &mut dyn Listener) {
        while self.shots.swarm.tag(0) == self.tick as u16 && !self.shots.swarm.is_empty() {
            self.expire_oldest_shot(events);
        }
    }

    /// False only if none expires in the next `ticks`.
    #[inline(always)]
    pub(super) fn may_a_shot_expire(&self, ticks: u32) -> bool {
        u32::from(self.shots.swarm.tag(0).wrapping_sub(self.tick as u16)) <= ticks
    }

    #[inline(never)]
    fn expire_oldest_shot(&mut self, events: &mut dyn Listener) {
        let Shot { body, owner, .. } = self.shot(0);
        self.shots.remove(1);
        events.hear(Event::ShotExpired { body, owner });
    }

    pub(super) fn end_shots(&mut self, victims: Victims, events: &mut dyn Listener) {
        for (index, target) in victims.each() {
            let Shot { body, owner, .. } = self.shot(index);
            events.hear(Event::ShotHit { body, owner, target });
        }
        self.shots.remove(victims.bits());
    }
}
