//! An episode: a game with frameskip, sticky actions, an end, a tally and float observations.
//!
//! Like a [`Game`], an [`Episode`] is a fixed-size value that needs no `std`, heap or global.
//! [`env`](crate::env) puts input history, pictures, recording and threads round it.
//!
//! ```
//! use asteroids_rl::episode::{Episode, layout};
//! use asteroids_rl::{Input, Rules, env::Options, simd};
//!
//! let mut episode = Episode::new(&Rules::classic(), Options::default().step_settings(), 42);
//! episode.step(simd::level(), Input::FIRE);
//! assert_eq!((episode.game().tick(), episode.tally().step.shots_fired), (4, 1));
//! let mut observation = [0.0; layout::state::LEN];
//! episode.observe_state(simd::level(), &mut observation);
//! ```

pub mod actions;
pub mod draws;
pub(crate) mod full_state;
pub mod layout;
pub(crate) mod near_misses;
mod nearest;
pub(crate) mod objects;
mod reward;
mod sight;
pub(crate) mod state;
mod status;
mod tally;

use fearless_simd::{Level, Simd, dispatch};

pub use objects::OBJECT_BOUNDS;
pub use reward::Reward;
pub use sight::Sight;
pub use tally::{Deaths, Tally, Terms};

use crate::fast::{self, Lookahead};
use crate::game::{Game, Input, Rules};
use crate::seeds::{Purpose, Stream};

/// How a game is cut into steps, and where its episode ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
    /// The seed of the first.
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

/// One episode. Cloning it is a plain copy, and the copy goes on identically.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Episode {
    settings: StepSettings,
    seed: u64,
    sticky_stream: Stream,
    tally: Tally,
    last_input: Option<Input>,
    lookahead: Lookahead,
    terminated: bool,
    truncated: bool,
    game: Game,
}

impl Episode {
    /// Starts the episode of `seed`. Any [`draws`] have been applied to `rules`.
    pub fn new(rules: &Rules, settings: StepSettings, seed: u64) -> Self {
        Self {
            settings,
            seed,
            sticky_stream: Stream::new(seed, Purpose::StickyActions),
            tally: Tally::default(),
            last_input: None,
            lookahead: Lookahead::default(),
            terminated: false,
            truncated: false,
            game: Game::new(rules, settings.levels.game_seed(seed)),
        }
    }

    /// Hides the true future of the game and of sticky actions.
    pub fn reseed(&mut self, seed: u64) {
        self.game.reseed(seed);
        self.sticky_stream = Stream::new(seed, Purpose::StickyActions);
    }

    /// Plays one step of an episode that has not ended. Its reward's terms are then in the tally.
    #[inline(always)]
    pub fn step(&mut self, level: Level, action: Input) -> Executed {
        let StepSettings { frameskip, tick_limit, stickiness, .. } = self.settings;
        let mut ticks = frameskip.min(tick_limit.saturating_sub(self.game.tick() as u32));
        self.tally.step = Terms::default();
        let mut executed = Executed::default();
        if stickiness > 0
            && let stuck @ 1.. = self.sticky_ticks(ticks)
        {
            let previous = self.last_input.unwrap_or_default();
            executed.stuck = (previous, self.hold(level, previous, stuck));
            ticks = if self.terminated { 0 } else { ticks - stuck };
        }
        if ticks > 0 {
            executed.action_ticks = self.hold(level, action, ticks);
        }
        self.truncated = self.game.tick() >= u64::from(tick_limit);
        executed
    }

    /// Holds `input` for `ticks`, or until the episode terminates, and says for how many.
    #[inline(always)]
    fn hold(&mut self, level: Level, input: Input, ticks: u32) -> u32 {
        self.last_input = Some(input);
        let alive_before = self.tally.step.ticks_alive;
        let played = match self.settings.counts_near_misses {
            true => self.play_counting_near_misses(level, input, ticks),
            false => self.play(level, input, ticks),
        };
        let terms = &mut self.tally.step;
        terms.thrust_levels += (terms.ticks_alive - alive_before) * input.thrust() as u32;
        played
    }

    #[inline(never)]
    fn play_counting_near_misses(&mut self, level: Level, input: Input, ticks: u32) -> u32 {
        for played in 1..=ticks {
            self.play(level, input, 1);
            self.tally.step.near_misses += near_misses::count(&self.game, 1);
            if self.terminated {
                return played;
            }
        }
        ticks
    }

    #[inline(always)]
    fn play(&mut self, level: Level, input: Input, ticks: u32) -> u32 {
        dispatch!(level, simd => self.play_with(simd, input, ticks))
    }

    #[inline(always)]
    fn play_with<S: Simd>(&mut self, simd: S, input: Input, ticks: u32) -> u32 {
        let Self { game, lookahead, tally, settings, .. } = self;
        let is_terminal = |game: &Game, tally: &Tally| {
            game.is_over() || (settings.terminal_on_life_loss && tally.step.ships_lost > 0)
        };
        let go_on = |game: &Game, tally: &mut Tally, ticks: u32| {
            tally.step.ticks_alive += ticks * u32::from(game.ship().is_some());
            !is_terminal(game, tally)
        };
        let played = fast::play(simd, game, lookahead, ticks, move |_| input, tally, go_on);
        self.terminated = is_terminal(game, tally);
        played
    }

    /// Of the next `ticks`, how many repeat the previous input. Once the action is through, it stays.
    #[inline(always)]
    fn sticky_ticks(&self, ticks: u32) -> u32 {
        let (now, stickiness) = (self.game.tick(), self.settings.stickiness);
        let sticks =
            |&tick: &u32| self.sticky_stream.word(now + u64::from(tick)) >> 32 < stickiness;
        (0..ticks).take_while(sticks).count() as u32
    }

    /// Writes the `"state"` observation.
    pub fn observe_state(&self, level: Level, out: &mut [f32; layout::state::LEN]) {
        self.observe(|game| state::write(level, [game], bytemuck::cast_slice_mut(out)));
    }

    /// Writes the `"full_state"` observation.
    pub fn observe_full_state(&self, level: Level, out: &mut [f32; layout::full_state::LEN]) {
        self.observe(|game| full_state::write(level, game, bytemuck::cast_slice_mut(out)));
    }

    /// Writes the `"objects"` observation.
    pub fn observe_objects(
        &self,
        out: &mut [[f32; layout::objects::COLUMNS]; layout::objects::ROWS],
    ) {
        self.observe(|game| objects::write(game, bytemuck::cast_slice_mut(out)));
    }

    /// Gives `observer` as much of the game as is in sight.
    #[inline(always)]
    pub fn observe<T>(&self, observer: impl FnOnce(&Game) -> T) -> T {
        Sight::through(self.settings.sight, &self.game, observer)
    }

    /// Has the tally count near misses from now on.
    pub fn count_near_misses(&mut self) {
        self.settings.counts_near_misses = true;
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

    /// Its events so far.
    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// The last tick's input, if it has had a tick.
    pub fn last_input(&self) -> Option<Input> {
        self.last_input
    }

    /// Whether the game or task has ended.
    pub fn is_terminated(&self) -> bool {
        self.terminated
    }

    /// Whether the time limit has been reached.
    pub fn is_truncated(&self) -> bool {
        self.truncated
    }

    /// Whether it is terminated or truncated.
    pub fn has_ended(&self) -> bool {
        self.terminated | self.truncated
    }
}
