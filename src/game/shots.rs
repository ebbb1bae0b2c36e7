//! Shots, the ship's and the saucer's.

use bytemuck::NoUninit;

use super::collisions::Victims;
use super::units::UNITS_PER_PX;
use super::{Bodies, Body, Event, Game, Listener, Params, Vector};

/// The most shots in flight, the ship's and the saucer's together.
pub const MAX_SHOTS: usize = 16;

pub(crate) type Shots = Bodies<ShotTag, MAX_SHOTS>;

/// Who fired a shot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, NoUninit)]
#[allow(missing_docs)]
#[non_exhaustive]
#[repr(u16)]
pub enum Owner {
    #[default]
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

#[derive(Clone, Copy, Debug, Default, NoUninit)]
#[repr(C)]
pub(crate) struct ShotTag {
    /// The low bits of the tick at which it expires.
    pub expiry: u16,
    pub owner: Owner,
}

impl Params {
    /// How far from the centre of its firer a shot starts: one pixel clear of it.
    pub fn muzzle(&self, firer_radius: u16) -> u16 {
        firer_radius + self.shot_radius + UNITS_PER_PX as u16
    }
}

impl Game {
    /// The shots in flight, oldest first.
    pub fn shots(&self) -> impl ExactSizeIterator<Item = Shot> + Clone {
        self.shots.iter().map(|(body, ShotTag { expiry, owner })| Shot {
            body,
            owner,
            ticks_left: expiry.wrapping_sub(self.tick as u16),
        })
    }

    pub(crate) fn shot_columns(&self) -> &Shots {
        &self.shots
    }

    pub(super) fn shots_of(&self, owner: Owner) -> usize {
        self.shots().filter(|shot| shot.owner == owner).count()
    }

    pub(super) fn fire(
        &mut self,
        owner: Owner,
        firer: Body,
        direction: Vector,
        events: &mut dyn Listener,
    ) {
        let carried = match owner {
            Owner::Ship => firer.velocity,
            Owner::Saucer => Vector::default(),
        };
        let body = Body {
            id: self.take_id(),
            position: firer.position + direction.with_length(self.params.muzzle(firer.radius)),
            velocity: carried + direction.with_length(self.params.shot_speed),
            radius: self.params.shot_radius,
        };
        self.add_shot(body, owner);
        events.hear(Event::ShotFired { body, owner });
    }

    pub(super) fn add_shot(&mut self, body: Body, owner: Owner) {
        let expiry = (self.tick as u16).wrapping_add(self.params.shot_life);
        self.shots.push(body, ShotTag { expiry, owner });
    }

    /// All shots live equally long, so the oldest is always the first to expire.
    pub(super) fn expire_shots(&mut self, events: &mut dyn Listener) {
        loop {
            let Some(Shot { body, owner, ticks_left: 0 }) = self.shots().next() else { return };
            self.shots.remove(1);
            events.hear(Event::ShotExpired { body, owner });
        }
    }

    pub(super) fn end_shots(&mut self, victims: Victims, events: &mut dyn Listener) {
        for (index, target) in victims.each() {
            let (body, ShotTag { owner, .. }) = self.shots.get(index);
            events.hear(Event::ShotHit { body, owner, target });
        }
        self.shots.remove(victims.bits());
    }
}
