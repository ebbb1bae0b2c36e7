//! The rules of the game, as a fixed-size value that steps by integer arithmetic alone.
//!
//! `docs/rules.md` is the specification, and [`Game::plain_tick`] is that page as code. Short cuts
//! belong in `fast`, which no rule needs to know of. Only the layout and copying of a [`Game`] are
//! chosen for speed.

#![deny(clippy::float_arithmetic, clippy::disallowed_types)]

mod bodies;
mod collisions;
mod concealment;
mod emerging;
mod ending;
mod events;
mod forecast;
mod hash;
mod input;
mod packed;
mod player;
mod players;
mod random;
mod rocks;
pub mod rules;
mod saucer;
mod score;
mod ship;
mod shots;
#[cfg(test)]
mod tests;
mod timer;
pub mod units;
mod waves;

use arrayvec::ArrayVec;
pub(crate) use bodies::Bodies;
pub use collisions::Kind;
pub(crate) use collisions::Suspects;
pub use ending::{Outcome, Standing};
pub use events::{Event, Events, Listener};
pub use hash::Part;
pub use input::Input;
#[doc(hidden)]
pub use packed::{Reader, Writer};
pub use player::Player;
pub(crate) use players::indices;
pub use players::{MAX_PLAYERS, Players};
use random::Random;
pub(crate) use rocks::Rocks;
pub use rocks::{MAX_ROCKS, Rock, RockSize};
use rules::Scenario;
pub use rules::{Params, Rules};
use saucer::SaucerTimers;
pub use saucer::{Saucer, SaucerSize};
pub use ship::{FineAxis, Ship};
pub use shots::{MAX_SHOTS, MAX_SHOTS_OF_ONE_SHIP_GAME, Owner, Shot};
pub(crate) use shots::{ShotTag, Shots};
pub use timer::{Timer, Timers};
pub use units::{Angle, Body, Position, Vector};

/// One game of Asteroids. Cloning it is a plain copy, and the copy goes on identically.
///
/// Where there are several players, methods that name none are about the first.
// In C order, so that what a lone player's tick reads, up to the first player, is in few cache lines.
#[derive(Debug)]
#[repr(C)]
pub struct Game {
    tick: u64,
    pub(crate) saucer: Option<Saucer>,
    saucer_timers: SaucerTimers,
    wave_timer: Timer,
    end_timer: Timer,
    wave: u32,
    next_id: u32,
    turn_order: [u8; MAX_PLAYERS],
    outcome: Option<Outcome>,
    winners: Players,
    next_saucer_heads_right: bool,
    params: Params,
    pub(crate) players: [Player; MAX_PLAYERS],
    shots: Shots,
    rocks: Rocks,
    random: Random,
}

// A derived one would copy its 3 KB two or three times, by way of temporaries.
impl Clone for Game {
    #[inline(never)]
    fn clone(&self) -> Self {
        Self { ..*self }
    }

    /// Leaves out the unused places for players, shots and rocks.
    fn clone_from(&mut self, source: &Self) {
        macro_rules! copy_all_but_the_lists {
            ($($field:ident),*) => {
                let Self { $($field,)* players: _, shots: _, rocks: _ } = source;
                $(self.$field = *$field;)*
            };
        }
        copy_all_but_the_lists!(
            tick,
            saucer,
            saucer_timers,
            wave_timer,
            end_timer,
            wave,
            next_id,
            turn_order,
            outcome,
            winners,
            next_saucer_heads_right,
            params,
            random
        );
        self.players[0] = source.players[0];
        if source.is_multiplayer() {
            self.players = source.players;
        }
        self.shots.copy_from(&source.shots);
        self.rocks.copy_from(&source.rocks);
    }
}

impl Game {
    /// Opens a game, with the ships and the first wave in place.
    pub fn new(rules: &Rules, seed: u64) -> Self {
        let mut game = Self::empty(rules.params(), seed);
        game.open(rules.scenario());
        game
    }

    /// As [`Game::new`], in place.
    pub(crate) fn restart(&mut self, rules: &Rules, seed: u64) {
        *self = Self::empty(rules.params(), seed);
        self.open(rules.scenario());
    }

    #[inline(always)]
    fn empty(&params: &Params, seed: u64) -> Self {
        Self {
            tick: 0,
            saucer: None,
            saucer_timers: SaucerTimers::default(),
            wave_timer: Timer::default(),
            end_timer: Timer::default(),
            wave: 1,
            next_id: 0,
            turn_order: core::array::from_fn(|player| player as u8),
            outcome: (params.ships == 0).then_some(Outcome::Lost),
            winners: Players::default(),
            next_saucer_heads_right: true,
            params,
            players: [Player::new(&params); MAX_PLAYERS],
            shots: Shots::default(),
            rocks: Rocks::default(),
            random: Random::new(seed),
        }
    }

    fn open(&mut self, scenario: &Scenario) {
        self.place_first_ships(scenario);
        self.place_first_rocks(scenario);
        self.schedule_saucer();
        self.schedule_end();
    }

    /// Plays one tick by the rule book alone. [`Game::step`] gives the same game, faster.
    pub fn plain_tick(&mut self, inputs: impl AsRef<[Input]>, events: &mut dyn Listener) {
        self.tick_with(self.for_each_player(inputs.as_ref()), events, |_| Some(Suspects::ALL));
    }

    /// Exactly one input for each player. Those past the end of `inputs` press nothing.
    #[doc(hidden)]
    pub fn for_each_player(&self, inputs: &[Input]) -> ArrayVec<Input, MAX_PLAYERS> {
        (0..self.player_count()).map(|it| inputs.get(it).copied().unwrap_or_default()).collect()
    }

    /// One tick, with exactly one input for each player. `suspects` is asked once everything has
    /// moved, and gives `None` if nothing touches.
    #[inline(never)]
    pub(crate) fn tick_with(
        &mut self,
        inputs: impl AsRef<[Input]>,
        events: &mut dyn Listener,
        suspects: impl Fn(&Self) -> Option<Suspects>,
    ) {
        let (inputs, players) = (inputs.as_ref(), inputs.as_ref().len());
        self.tick += 1;
        for player in self.turns_of(players) {
            self.apply_input(player, inputs[player], events);
        }
        self.move_objects(players);
        self.expire_shots(events);
        if let Some(suspects) = suspects(self) {
            self.resolve(&self.find_contacts(suspects), events);
        }
        self.end_if_decided(players, events);
        self.run_wave_timer(events);
        self.run_saucer_timers(events);
        for player in self.turns_of(players) {
            if self.players[player].respawn.is_due(self.tick) {
                self.try_to_emerge(player, events);
            }
        }
    }

    fn move_objects(&mut self, players: usize) {
        for ship in self.players[..players].iter_mut().flat_map(|player| &mut player.ship) {
            ship.advance();
        }
        if let Some(Saucer { body, .. }) = &mut self.saucer {
            body.position = body.position + body.velocity;
        }
        self.rocks.advance();
        self.shots.advance();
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
    pub fn params(&self) -> &Params {
        &self.params
    }

    /// Every wait in progress.
    pub fn timers(&self) -> Timers {
        self.timers_of(0)
    }

    /// One player's waits, and those that all share.
    pub fn timers_of(&self, player: usize) -> Timers {
        let player = self.player_at(player);
        Timers {
            gun: player.gun,
            hyperspace: player.hyperspace,
            wave: self.wave_timer,
            saucer: self.saucer_timers.visit,
            saucer_course: self.saucer_timers.course,
            saucer_gun: self.saucer_timers.gun,
            ship: player.respawn,
            ship_wait: player.respawn_limit,
            shield: player.shield,
            time_limit: self.end_timer,
        }
    }

    /// All that changes in a tick with no event.
    #[doc(hidden)]
    pub fn moving_parts(&mut self) -> MovingParts<'_> {
        MovingParts {
            tick: &mut self.tick,
            players: &mut self.players,
            saucer: self.saucer.as_mut(),
            rocks: &mut self.rocks,
            shots: &mut self.shots,
            params: &self.params,
        }
    }

    /// The birth serial of an object that is about to appear.
    fn take_id(&mut self) -> u32 {
        let id = self.next_id;
        self.next_id = id.wrapping_add(1);
        id
    }
}

/// See [`Game::moving_parts`].
#[doc(hidden)]
pub struct MovingParts<'a> {
    pub tick: &'a mut u64,
    pub players: &'a mut [Player; MAX_PLAYERS],
    pub saucer: Option<&'a mut Saucer>,
    pub rocks: &'a mut Rocks,
    pub shots: &'a mut Shots,
    pub params: &'a Params,
}
