//! Finds the touching pairs, fast and exactly.
//!
//! Once in every `WINDOW_TICKS` the circles are tested swollen by as far as they can move in that
//! time. If none touch even then, the window's ticks need no test. Anything that appears, jumps or
//! changes course sets `contact_possible`, which brings the exact test back.

use fearless_simd::{Simd, dispatch};

use super::collisions::{Contacts, Kind};
use super::lanes::{LANES, pack};
use super::units::FINE_BITS;
use super::{Game, Owner};
use crate::simd;

const WINDOW_TICKS: u16 = 4;

/// When the circles are tested, and how much each kind is swollen.
#[derive(Clone, Copy, Default)]
struct Sweep {
    ticks_ahead: u16,
    ship_margin: u16,
}

/// Takes, for one object, a bit for each object of one kind that touches it.
trait Pairs {
    fn add(&mut self, kind: Kind, index: usize, other: Kind, others: u64);
}

impl Pairs for u64 {
    #[inline(always)]
    fn add(&mut self, _: Kind, _: usize, _: Kind, others: u64) {
        *self |= others;
    }
}

impl Pairs for Contacts {
    #[inline(always)]
    fn add(&mut self, kind: Kind, index: usize, other: Kind, others: u64) {
        if others != 0 {
            self.note(kind, index, other, others);
        }
    }
}

impl Game {
    /// Whether step 3 of a tick would find a pair.
    #[inline(always)]
    pub(super) fn anything_touches(&mut self) -> bool {
        if self.tick % u64::from(WINDOW_TICKS) == 1 {
            self.contact_possible = self.any_touch(self.window_sweep());
        }
        self.contact_possible && self.any_touch(Sweep::default())
    }

    /// Step 3 of a tick.
    #[inline(never)]
    pub(super) fn find_contacts(&self) -> Contacts {
        let mut contacts = Contacts::default();
        dispatch!(simd::level(), simd => self.test_pairs(simd, Sweep::default(), &mut contacts));
        contacts
    }

    /// Straight flyers are tested at the window's middle; the ship, which steers, where it is.
    #[inline(always)]
    fn window_sweep(&self) -> Sweep {
        let rest = WINDOW_TICKS - 1;
        let speed = self.ship.unwrap_or_default().velocity().length_bound();
        // The 2s cover rounding between the ship's fine units and the coarse ones.
        let gain = (self.numbers.ship_thrust >> FINE_BITS) as u16 + 2;
        Sweep { ticks_ahead: WINDOW_TICKS / 2, ship_margin: rest * (speed + rest * gain) + 2 }
    }

    #[inline(never)]
    fn any_touch(&self, sweep: Sweep) -> bool {
        dispatch!(simd::level(), simd => {
            let mut any = 0u64;
            self.test_pairs(simd, sweep, &mut any);
            any != 0
        })
    }

    /// Absent objects are tested too and masked out, which is cheaper than branching on them.
    #[inline(always)]
    fn test_pairs<S: Simd>(&self, simd: S, sweep: Sweep, pairs: &mut impl Pairs) {
        let mask = |present: bool| u64::from(present).wrapping_neg();
        let numbers = &self.numbers;
        let tick = self.tick + u64::from(sweep.ticks_ahead);

        let ship = self.ship.unwrap_or_default().position();
        let ship_radius = numbers.ship_radius + sweep.ship_margin;
        let ship_mask = mask(self.ship.is_some());
        let mut saucer = self.saucer.unwrap_or_default().at(tick).body;
        saucer.radius += sweep.ticks_ahead * (numbers.saucer_speed + 2);
        let saucer_mask = mask(self.saucer.is_some());
        let touch = u64::from(saucer.touches(ship, ship_radius));
        pairs.add(Kind::Ship, 0, Kind::Saucer, touch & ship_mask & saucer_mask);
        let craft = [
            (Kind::Ship, pack(ship.x, ship.y), ship_radius, ship_mask),
            (Kind::Saucer, pack(saucer.position.x, saucer.position.y), saucer.radius, saucer_mask),
        ];

        let shots = self.shots.swarm.circles(simd, 0, tick);
        let shot_centres = shots.centres();
        let shot_margin = sweep.ticks_ahead * self.shots.swarm.speed_bound();
        let shot_radius = numbers.shot_radius + shot_margin;
        let shot_lanes = usize::from(numbers.ship_shots + numbers.saucer_shots).min(LANES);
        let saucers = u64::from(self.shots.saucers);
        for (kind, centre, radius, present) in craft {
            let touching = shots.touching(centre, radius + shot_margin) & present;
            pairs.add(kind, 0, Kind::Shot(Owner::Ship), touching & !saucers);
            pairs.add(kind, 0, Kind::Shot(Owner::Saucer), touching & saucers);
        }
        if numbers.shots_collide {
            for (lane, &centre) in shot_centres[..shot_lanes].iter().enumerate() {
                let touching = shots.touching(centre, shot_radius + shot_margin) & !saucers;
                let present = mask((saucers >> lane) & 1 == 1);
                pairs.add(
                    Kind::Shot(Owner::Saucer),
                    lane,
                    Kind::Shot(Owner::Ship),
                    touching & present,
                );
            }
        }

        let rock_margin = sweep.ticks_ahead * self.rocks.speed_bound();
        for block in 0..self.rocks.block_count() {
            let rocks = self.rocks.circles(simd, block, tick);
            for (kind, centre, radius, present) in craft {
                let touching = rocks.touching(centre, radius + rock_margin) & present;
                pairs.add(kind, 0, Kind::Rock, touching << (block * LANES));
            }
            for (lane, &centre) in shot_centres[..shot_lanes].iter().enumerate() {
                let present = mask(lane < self.shots.swarm.len());
                let touching = rocks.touching(centre, shot_radius + rock_margin) & present;
                let kind = Kind::Shot(self.shots.owner(lane));
                pairs.add(kind, lane, Kind::Rock, touching << (block * LANES));
            }
        }
    }
}
