//! The game: a fixed-size value that steps by integer arithmetic alone.
//!
//! `docs/rules.md` is its specification.

#![deny(clippy::float_arithmetic, clippy::disallowed_types)]

mod collisions;
mod contacts;
mod events;
mod hash;
mod input;
pub(crate) mod lanes;
mod quiet;
mod random;
mod rocks;
pub mod rules;
mod saucer;
mod score;
mod ship;
mod shots;
pub(crate) mod shuffle;
#[cfg(test)]
mod tests;
mod timer;
pub mod units;
mod waves;

pub use collisions::Kind;
pub use events::{Event, Events, Listener};
pub use hash::Part;
pub use input::Input;
pub use rocks::{MAX_ROCKS, Rock, RockSize};
pub use rules::{Numbers, Rules};
pub use saucer::{Saucer, SaucerSize};
pub use score::Outcome;
pub use ship::{FineAxis, Ship};
pub use shots::{MAX_SHOTS, Owner, Shot};
pub use timer::{Timer, Timers};
pub use units::{Angle, Body, Position, Vector};

use random::Random;
use rocks::Rocks;
use saucer::Flight;
use shots::Shots;

/// One game of Asteroids. Cloning it is a plain copy, and the copy goes on identically.
// In C order, so that what every tick reads shares a few cache lines.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Game {
    tick: u64,
    score: u64,
    ship: Option<Ship>,
    saucer: Option<Flight>,
    lives: u32,
    wave: u32,
    next_id: u32,
    /// Shots left, where the rules limit them.
    ammo: Option<u16>,
    outcome: Option<Outcome>,
    next_saucer_heads_right: bool,
    /// A cache, outside the hash: false while nothing can touch. See `contacts`.
    contact_possible: bool,
    timers: Timers,
    numbers: Numbers,
    pub(crate) shots: Shots,
    pub(crate) rocks: Rocks,
    random: Random,
}

impl Game {
    /// Opens a game, with the ship and the first wave in place.
    pub fn new(rules: &Rules, seed: u64) -> Self {
        let numbers = *rules.numbers();
        let mut game = Self {
            tick: 0,
            score: 0,
            ship: None,
            saucer: None,
            lives: numbers.ships.into(),
            wave: 1,
            next_id: 0,
            ammo: numbers.ammo,
            outcome: (numbers.ships == 0).then_some(Outcome::Lost),
            next_saucer_heads_right: true,
            contact_possible: true,
            timers: Timers::default(),
            numbers,
            shots: Shots::default(),
            rocks: Rocks::default(),
            random: Random::new(seed),
        };
        game.place_first_ship(rules.scenario());
        game.place_first_rocks(rules.scenario());
        game.await_saucer();
        game
    }

    /// Plays one tick, and tells what happened. Does not allocate.
    pub fn step(&mut self, input: Input) -> Events {
        let mut events = Events::default();
        self.step_into(input, &mut events);
        events
    }

    /// Plays a tick for each input. `&mut ()` ignores events.
    pub fn play(&mut self, inputs: impl IntoIterator<Item = Input>, events: &mut impl Listener) {
        for input in inputs {
            self.step_into(input, events);
        }
    }

    /// Plays one tick, and tells `events` what happens.
    #[inline(never)]
    pub fn step_into(&mut self, input: Input, events: &mut dyn Listener) {
        self.run_tick(input, events);
    }

    /// The tick itself, for the one loop that is hot enough to want it inlined.
    #[inline(always)]
    pub(crate) fn run_tick(&mut self, input: Input, events: &mut dyn Listener) {
        self.act_and_move(input, events);
        if self.anything_may_touch() {
            self.resolve(&self.find_contacts(), events);
        }
        self.end_if_no_ships(events);
        self.run_wave_timer(events);
        self.run_saucer_timers(events);
        self.run_ship_timer(events);
    }

    /// Steps 1 and 2 of a tick.
    #[inline(always)]
    fn act_and_move(&mut self, input: Input, events: &mut dyn Listener) {
        // Rocks, shots and the saucer fly straight, so moving the clock moves them.
        self.tick += 1;
        self.steer_ship(input, events);
        self.move_ship();
        self.age_shots(events);
    }

    /// Replaces the random stream, so that a planner's copy does not know the true future.
    pub fn reseed(&mut self, seed: u64) {
        self.random = Random::new(seed);
    }

    /// Ticks played so far.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The rules, in the engine's units.
    pub fn numbers(&self) -> &Numbers {
        &self.numbers
    }

    /// Every wait in progress.
    pub fn timers(&self) -> &Timers {
        &self.timers
    }

    /// The birth serial of an object that is about to appear.
    fn take_id(&mut self) -> u32 {
        self.contact_possible = true;
        let id = self.next_id;
        self.next_id = id.wrapping_add(1);
        id
    }
}
