//! Finds the touching pairs, fast and exactly.
//!
//! Once in every `WINDOW_TICKS` the circles are tested swollen by as far as they can move in that
//! time. If none touch even then, the window's ticks need no test. Anything that appears, jumps or
//! changes course sets `contact_possible`, which brings the test at every tick back.

use fearless_simd::{Simd, dispatch};

use super::collisions::{Contacts, Kind};
use super::lanes::LANES;
use super::units::FINE_BITS;
use super::{Game, Owner};
use crate::simd;

const WINDOW_TICKS: u16 = 4;

impl Game {
    /// False if step 3 of this tick would find nothing.
    #[inline(always)]
    pub(super) fn anything_may_touch(&mut self) -> bool {
        if self.tick % u64::from(WINDOW_TICKS) == 1 {
            self.contact_possible = self.may_touch_within::<{ WINDOW_TICKS - 1 }>();
        }
        self.contact_possible && self.may_touch_within::<0>()
    }

    /// How many of the coming ticks are known to have no contact, unless something changes.
    #[inline(always)]
    pub(super) fn ticks_without_contact(&self) -> u32 {
        let left_in_window = self.tick.wrapping_neg() % u64::from(WINDOW_TICKS);
        if self.contact_possible { 0 } else { left_in_window as u32 }
    }

    /// Step 3 of a tick.
    #[inline(never)]
    pub(super) fn find_contacts(&self) -> Contacts {
        dispatch!(simd::level(), simd => self.contacts(simd))
    }

    #[inline(always)]
    fn contacts<S: Simd>(&self, simd: S) -> Contacts {
        let mut contacts = Contacts::default();
        let ship = self.ship.map(|ship| (Kind::Ship, 0, ship.body()));
        let saucer = self.saucer().map(|saucer| (Kind::Saucer, 0, saucer.body));
        if let (Some((.., ship)), Some((.., saucer))) = (ship, saucer) {
            contacts.note(
                Kind::Ship,
                0,
                Kind::Saucer,
                ship.touches(saucer.position, saucer.radius).into(),
            );
        }
        let each_shot =
            self.shots().enumerate().map(|(index, it)| (Kind::Shot(it.owner), index, it.body));
        let (shots, saucers) =
            (self.shots.swarm.circles(simd, 0, self.tick), u64::from(self.shots.saucers));
        for (kind, index, body) in ship.into_iter().chain(saucer).chain(each_shot) {
            for block in 0..self.rocks.block_count() {
                let rocks =
                    self.rocks.circles(simd, block, self.tick).touching(body.position, body.radius);
                contacts.note(kind, index, Kind::Rock, rocks << (block * LANES));
            }
            if !matches!(kind, Kind::Shot(_)) || self.numbers.shots_collide {
                let touching = shots.touching(body.position, body.radius);
                contacts.note(kind, index, Kind::Shot(Owner::Ship), touching & !saucers);
                contacts.note(kind, index, Kind::Shot(Owner::Saucer), touching & saucers);
            }
        }
        contacts
    }

    #[inline(always)]
    fn may_touch_within<const TICKS: u16>(&self) -> bool {
        dispatch!(simd::level(), simd => self.may_touch(simd, TICKS))
    }

    /// False only if nothing touches now or in the next `ticks`.
    #[inline(always)]
    fn may_touch<S: Simd>(&self, simd: S, ticks: u16) -> bool {
        let numbers = &self.numbers;
        // Straight flyers are tested at the middle of the time; the ship, which steers, where it is.
        let half = ticks.div_ceil(2);
        let middle = self.tick + u64::from(half);
        let shots = self.shots.swarm.circles(simd, 0, middle);
        let (shot_margin, rock_margin) =
            (half * self.shots.swarm.speed_bound(), half * self.rocks.speed_bound());
        let shot_reach = numbers.shot_radius + shot_margin + rock_margin;
        let first = self.rocks.circles(simd, 0, middle);
        let mut near = first.touching_any(&shots, shot_reach);
        // The 2s cover rounding, between the ship's fine units and the coarse ones above all.
        let ship = self.ship.map(|ship| {
            let gain = (numbers.ship_thrust >> FINE_BITS) as u16 + 2;
            let travel = ticks * (ship.velocity().length_bound() + ticks * gain + 2);
            (ship.position(), ship.radius + travel)
        });
        let saucer = self.saucer.map(|flight| {
            let mut body = flight.at(middle).body;
            body.radius += half * (numbers.saucer_speed + 2);
            body
        });
        if let Some((centre, radius)) = ship {
            near |= shots.touching(centre, radius + shot_margin);
            near |= first.touching(centre, radius + rock_margin);
        }
        if let Some(saucer) = saucer {
            near |= shots.touching(saucer.position, saucer.radius + shot_margin);
            near |= first.touching(saucer.position, saucer.radius + rock_margin);
            near |= u64::from(ship.is_some_and(|(centre, radius)| saucer.touches(centre, radius)));
        }
        // Few rules let shots collide, so those are simply tested in full while both sides have some.
        if numbers.shots_collide {
            near |= u64::from(self.shots.count(Owner::Ship).min(self.shots.count(Owner::Saucer)));
        }
        for block in 1..self.rocks.block_count() {
            let rocks = self.rocks.circles(simd, block, middle);
            near |= rocks.touching_any(&shots, shot_reach);
            if let Some((centre, radius)) = ship {
                near |= rocks.touching(centre, radius + rock_margin);
            }
            if let Some(saucer) = saucer {
                near |= rocks.touching(saucer.position, saucer.radius + rock_margin);
            }
        }
        near != 0
    }
}
