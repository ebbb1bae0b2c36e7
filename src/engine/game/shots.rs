//! Shots, the ships' and the saucer's.

use bytemuck::{CheckedBitPattern, NoUninit};

use super::collisions::Victims;
use super::units::UNITS_PER_PX;
use super::{Bodies, Body, Event, Game, Listener, Params, Vector};

/// The most shots in flight, all ships' and the saucer's together.
pub const MAX_SHOTS: usize = 48;
/// The most shots of one ship and the saucer together.
pub const MAX_SHOTS_OF_ONE_SHIP_GAME: usize = 16;

pub(crate) type Shots = Bodies<ShotTag, MAX_SHOTS>;

/// Who fired a shot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[allow(missing_docs)]
#[repr(u8)]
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
    /// The player whose ship did. It is 0 for the saucer.
    pub player: usize,
    /// It is gone after this many more ticks.
    pub ticks_left: u16,
}

impl Shot {
    /// Whether a player other than this one fired it.
    pub fn is_anothers(&self, player: usize) -> bool {
        self.owner == Owner::Ship && self.player != player
    }
}

#[derive(Clone, Copy, Debug, Default, NoUninit, CheckedBitPattern)]
#[repr(C)]
#[doc(hidden)]
pub struct ShotTag {
    /// The low bits of the tick at which it expires.
    pub expiry: u16,
    pub owner: Owner,
    pub player: u8,
}

impl Params {
    /// How far from the centre of its firer a shot starts: one pixel clear of it.
    pub fn muzzle(&self, firer_radius: u16) -> u16 {
        firer_radius + self.shot_radius + UNITS_PER_PX as u16
    }
}

impl Game {
    /// The shots in flight, oldest first.
    #[inline]
    pub fn shots(&self) -> impl ExactSizeIterator<Item = Shot> + Clone {
        (0..self.shots.len()).map(|index| self.shot(index))
    }

    #[inline]
    pub(crate) fn shot(&self, index: usize) -> Shot {
        let (body, ShotTag { expiry, owner, player }) = self.shots.get(index);
        let ticks_left = expiry.wrapping_sub(self.tick as u16);
        Shot { body, owner, player: player.into(), ticks_left }
    }

    /// Whether `shot` is another player's, and would destroy this player's ship.
    pub fn is_threat_to(&self, player: usize, shot: &Shot) -> bool {
        shot.is_anothers(player) && self.params.shots_kill(shot.player, player)
    }

    /// A copy with only this player's shots and the saucer's, as a game of one ship would have them.
    #[inline(never)]
    pub(crate) fn without_others_shots(&self, player: usize) -> Self {
        let others = self.shots().enumerate().filter(|(_, shot)| shot.is_anothers(player));
        let mut game = self.clone();
        game.shots.remove(others.fold(0, |bits, (index, _)| bits | 1 << index));
        game
    }

    pub(crate) fn shot_columns(&self) -> &Shots {
        &self.shots
    }

    pub(super) fn shots_of(&self, owner: Owner, player: usize) -> usize {
        self.shots().filter(|shot| (shot.owner, shot.player) == (owner, player)).count()
    }

    pub(super) fn fire(
        &mut self,
        owner: Owner,
        player: usize,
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
        self.add_shot(body, owner, player);
        events.hear(Event::ShotFired { body, owner, player });
    }

    pub(super) fn add_shot(&mut self, body: Body, owner: Owner, player: usize) {
        let expiry = (self.tick as u16).wrapping_add(self.params.shot_life);
        self.shots.push(body, ShotTag { expiry, owner, player: player as u8 });
    }

    /// All shots live equally long, so the oldest is always the first to expire.
    pub(crate) fn expire_shots(&mut self, events: &mut dyn Listener) {
        loop {
            let Some(Shot { body, owner, player, ticks_left: 0 }) = self.shots().next() else {
                return;
            };
            self.shots.remove(1);
            events.hear(Event::ShotExpired { body, owner, player });
        }
    }

    pub(super) fn expire_shots_of(&mut self, player: usize, events: &mut dyn Listener) {
        let mut gone = 0;
        for (index, Shot { body, owner, player: firer, .. }) in self.shots().enumerate() {
            if (owner, firer) == (Owner::Ship, player) {
                events.hear(Event::ShotExpired { body, owner, player });
                gone |= 1 << index;
            }
        }
        self.shots.remove(gone);
    }

    pub(super) fn end_shots(
        &mut self,
        victims: &Victims<MAX_SHOTS>,
        hits: u64,
        events: &mut dyn Listener,
    ) {
        for (index, cause) in victims.each() {
            let (body, ShotTag { owner, player, .. }) = self.shots.get(index);
            let (player, target, is_hit) = (player.into(), cause.kind, (hits >> index) & 1 == 1);
            events.hear(Event::ShotHit { body, owner, player, target, is_hit });
        }
        self.shots.remove(victims.bits());
    }
}
