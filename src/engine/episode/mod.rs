//! An episode: a game with frameskip, sticky actions, an end, a tally and float observations.
//!
//! Like a [`Game`], an [`Episode`] is a fixed-size value that needs no `std`, heap or global.
//! `env` puts input history, pictures, recording and threads round it.

pub mod actions;
pub mod draws;
mod features;
#[doc(hidden)]
pub mod full_state;
pub mod layout;
#[doc(hidden)]
pub mod near_misses;
mod nearest;
#[doc(hidden)]
pub mod objects;
mod other_players;
#[doc(hidden)]
pub mod packed;
mod packed_bodies;
mod reward;
mod sight;
#[doc(hidden)]
pub mod state;
#[doc(hidden)]
pub mod status;
mod stepping;
mod tally;

use fearless_simd::Level;
pub use objects::{LAST_KIND, OBJECT_BOUNDS};
pub use reward::{Reward, Sharing};
pub use sight::Sight;
pub use tally::{Deaths, Tally, Terms};

use crate::fast::Lookahead;
use crate::game::{Game, Input, MAX_PLAYERS, Players, Rules};
use crate::seeds::{Purpose, Stream};

const TERMINATED: u8 = 1;
const TRUNCATED: u8 = 2;

/// How a game is cut into steps, and where its episode ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepSettings {
    /// Ticks in a step.
    pub frameskip: u32,
    /// The tick at which the episode is truncated.
    pub tick_limit: u32,
    /// The chance that a tick repeats the input of the tick before, out of 2³².
    pub stickiness: u64,
    /// Whether losing any ship ends the episode.
    pub terminal_on_life_loss: bool,
    /// Whether the tally has near misses, which take a look at every tick.
    pub counts_near_misses: bool,
    /// What the observations are limited to.
    pub sight: Option<Sight>,
    /// The games that episodes are chosen from.
    pub levels: Levels,
}

/// A finite set of games, or every game if `count` is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Levels {
    /// The seed of the first game.
    pub first: u32,
    /// How many there are.
    pub count: u32,
}

impl Levels {
    /// The seed of the game that the episode of `seed` plays.
    pub fn game_seed(self, seed: u64) -> u64 {
        seed.checked_rem(self.count.into()).map_or(seed, |index| u64::from(self.first) + index)
    }
}

/// The inputs that one step executed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Executed {
    /// The input that stuck, and for how many ticks.
    pub stuck: (Input, u32),
    /// The ticks of the step's own action after those.
    pub action_ticks: u32,
}

/// What an episode keeps for one player.
#[derive(Clone, Copy, Debug)]
struct Seat {
    tally: Tally,
    last_input: Option<Input>,
    /// The episode's so far, if it is counted.
    cost: f64,
}

impl Seat {
    fn of(player: usize, rules: &Rules) -> Self {
        Self { tally: Tally::of(player, rules.params()), last_input: None, cost: 0.0 }
    }
}

/// One episode. Cloning it is a plain copy, and the copy goes on identically.
///
/// Where there are several players, methods that name none are about the first.
#[derive(Debug)]
#[repr(C)]
pub struct Episode {
    settings: StepSettings,
    seed: u64,
    sticky_stream: Stream,
    lookahead: Lookahead,
    /// `TERMINATED` and `TRUNCATED`. As two fields they would be read as one, which stalls.
    ends: u8,
    seats: [Seat; MAX_PLAYERS],
    game: Game,
    /// Last, since most episodes never read it.
    cost_weights: Option<Reward>,
}

// As with a game, a derived one would copy it by way of temporaries.
impl Clone for Episode {
    #[inline(never)]
    fn clone(&self) -> Self {
        Self { game: self.game.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { settings, seed, sticky_stream, lookahead, ends, seats, game, cost_weights } =
            source;
        (self.settings, self.seed, self.sticky_stream) = (*settings, *seed, *sticky_stream);
        (self.lookahead, self.ends, self.cost_weights) = (*lookahead, *ends, *cost_weights);
        let players = game.players().len();
        self.seats[..players].copy_from_slice(&seats[..players]);
        self.game.clone_from(game);
    }
}

impl Episode {
    /// Starts the episode of `seed`. Any [`draws`] have been applied to `rules`.
    pub fn new(rules: &Rules, settings: StepSettings, seed: u64) -> Self {
        Self {
            settings,
            seed,
            sticky_stream: Stream::new(seed, Purpose::StickyActions),
            lookahead: Lookahead::default(),
            ends: 0,
            seats: core::array::from_fn(|player| Seat::of(player, rules)),
            game: Game::new(rules, settings.levels.game_seed(seed)),
            cost_weights: None,
        }
    }

    /// As [`Episode::new`] with the same settings, in place.
    #[doc(hidden)]
    pub fn restart(&mut self, rules: &Rules, new_seed: u64) {
        // Every field is named, so that a new one cannot be forgotten here.
        let Self { settings, seed, sticky_stream, lookahead, ends, seats, game, cost_weights: _ } =
            self;
        (*seed, *sticky_stream) = (new_seed, Stream::new(new_seed, Purpose::StickyActions));
        (*lookahead, *ends) = Default::default();
        for (player, seat) in seats[..rules.players()].iter_mut().enumerate() {
            *seat = Seat::of(player, rules);
        }
        game.restart(rules, settings.levels.game_seed(new_seed));
    }

    /// The seed of the episode that follows this one, where a reset is given none.
    #[inline]
    pub fn next_seed(&self) -> u64 {
        crate::seeds::derive(self.seed)
    }

    /// Asks for what a lone player's step usually reads to be brought into the cache.
    #[cfg(feature = "std")]
    #[doc(hidden)]
    pub fn prefetch(&self) {
        use core::mem::offset_of;

        use crate::game::Player;
        use crate::simd::prefetch;
        prefetch::<{ offset_of!(Episode, seats) + size_of::<Seat>() }, _>(self);
        prefetch::<{ offset_of!(Game, players) + size_of::<Player>() }, _>(&self.game);
        let (rocks, shots) = (self.game.rock_columns(), self.game.shot_columns());
        [&rocks.positions[0], &shots.positions[0]].into_iter().for_each(prefetch::<1, _>);
        [&rocks.velocities[0], &shots.velocities[0]].into_iter().for_each(prefetch::<1, _>);
        [&rocks.len, &shots.len, &shots.ids[0]].into_iter().for_each(prefetch::<1, _>);
        prefetch::<1, _>(&shots.tags);
    }

    /// Hides the true future of the game and of sticky actions.
    pub fn reseed(&mut self, seed: u64) {
        self.game.reseed(seed);
        self.sticky_stream = Stream::new(seed, Purpose::StickyActions);
    }

    /// Writes the `"state"` observation of one ship.
    pub fn observe_state(&self, level: Level, out: &mut [f32; layout::state::LEN]) {
        self.observe(|game| state::write(level, game, bytemuck::cast_slice_mut(out)));
    }

    /// Writes the `"full_state"` observation of one ship.
    pub fn observe_full_state(&self, level: Level, out: &mut [f32; layout::full_state::LEN]) {
        self.observe(|game| full_state::write(level, game, bytemuck::cast_slice_mut(out)));
    }

    /// Writes the `"objects"` observation of one ship.
    pub fn observe_objects(
        &self,
        out: &mut [[f32; layout::objects::COLUMNS]; layout::objects::ROWS],
    ) {
        self.observe(|game| objects::write(game, bytemuck::cast_slice_mut(out)));
    }

    /// Overwrites `out` with every player's `"state"`, in order, with no limit of sight.
    pub fn observe_globally(&self, level: Level, out: &mut [u8]) {
        let bytes = out.len() / self.game.players().len();
        for (player, out) in out.chunks_exact_mut(bytes).enumerate() {
            Sight::through_as(None, &self.game, player, |game| state::write(level, game, out));
        }
    }

    /// Gives `observer` as much of the game as is in sight.
    #[inline(always)]
    pub fn observe<T>(&self, observer: impl FnOnce(&Game) -> T) -> T {
        self.observe_as(0, observer)
    }

    /// Gives `observer` as much of the game as `player` sees, with that player as the first.
    #[inline(always)]
    pub fn observe_as<T>(&self, player: usize, observer: impl FnOnce(&Game) -> T) -> T {
        Sight::through_as(self.settings.sight, &self.game, player, observer)
    }

    /// Each player's reward for the last step: its own terms by `weights`, and its share of the
    /// others'. `out` has a place for each player, or for as many of the first as are wanted.
    #[inline(always)]
    pub fn rewards(&self, weights: &Reward, sharing: Sharing, out: &mut [f64]) {
        let (players, params) = (self.game.players().len(), self.game.params());
        if players == 1 {
            return out.fill(weights.of(&self.tally().step));
        }
        let mut own = [0.0; MAX_PLAYERS];
        for (own, seat) in own.iter_mut().zip(&self.seats[..players]) {
            *own = weights.of(&seat.tally.step);
        }
        // In most steps nobody earns anything.
        if own[..players].iter().all(|own| own.to_bits() == 0) {
            return out.iter_mut().for_each(|reward| *reward = 0.0);
        }
        let sum = |of: Players| of.iter().fold(0.0, |sum, player| sum + own[player % MAX_PLAYERS]);
        let other_teams = f64::from(params.teams.max(2) - 1);
        for (player, reward) in out.iter_mut().enumerate() {
            let teammates = sum(params.team_with(player) - Players::only(player));
            let opponents = sum(params.opponents_of(player)) / other_teams;
            *reward = own[player] + sharing.teammates * teammates + sharing.opponents * opponents;
        }
    }

    /// Has the tally count near misses from now on.
    pub fn count_near_misses(&mut self) {
        self.settings.counts_near_misses = true;
    }

    /// Has each player's cost added up by these weights, if there are any, from now on.
    pub fn count_cost(&mut self, weights: Option<Reward>) {
        self.cost_weights = weights;
        // It is added up on the path that counts near misses, which other episodes never take.
        self.settings.counts_near_misses |= weights.is_some();
    }

    /// A player's cost so far. It is 0 without [`Episode::count_cost`].
    #[inline]
    pub fn cost_of(&self, player: usize) -> f64 {
        self.seats[player % MAX_PLAYERS].cost
    }

    /// The game now.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The seed that it started from.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Its settings.
    pub fn settings(&self) -> StepSettings {
        self.settings
    }

    /// The first player's events so far.
    pub fn tally(&self) -> &Tally {
        self.tally_of(0)
    }

    /// The events so far, as they count for one player.
    pub fn tally_of(&self, player: usize) -> &Tally {
        &self.seats[player].tally
    }

    /// The last tick's input, if it has had a tick.
    pub fn last_input(&self) -> Option<Input> {
        self.last_input_of(0)
    }

    /// One player's input in the last tick, if there has been one.
    pub fn last_input_of(&self, player: usize) -> Option<Input> {
        self.seats[player].last_input
    }

    /// Whether the game or task has ended.
    pub fn is_terminated(&self) -> bool {
        self.ends & TERMINATED != 0
    }

    /// Whether the time limit has been reached.
    pub fn is_truncated(&self) -> bool {
        self.ends & TRUNCATED != 0
    }

    /// Whether it is terminated or truncated.
    pub fn has_ended(&self) -> bool {
        self.ends != 0
    }
}
