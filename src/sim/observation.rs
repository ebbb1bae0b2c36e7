//! Turns a game into whichever observation the options ask for.

use engine::episode::{Episode, full_state, objects, state};
use engine::game::{Game, Rules};
use engine::simd;

use crate::options::{ObsType, Options};
use crate::render::{FrameStack, Sprites, View};

/// What observations are written as: `f32` for states and objects, or `u8` for pictures and
/// for the floats' own bytes.
pub trait Observed: bytemuck::Pod + sealed::Sealed {}
impl Observed for f32 {}
impl Observed for u8 {}

mod sealed {
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl Sealed for u8 {}
}

/// The observed share of `cost_limit` is clipped to this, either side of 0.
pub(crate) const MAX_COST_SHARE: f32 = 2.0;

/// What an observation needs besides the game as it is now. It is given only what is in sight.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub enum Observer {
    State,
    FullState,
    Objects,
    Pixels(Box<FrameStack>),
    /// The side of the picture.
    Rgb(u32),
    Extended(Box<Extended>),
}

/// A state observation, and the values that follow it.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Extended {
    state: Observer,
    rules: Vec<f32>,
    /// If the cost is observed.
    cost_limit: Option<f64>,
}

impl Extended {
    #[inline(never)]
    fn write(&self, game: &Game, cost: f64, mut out: &mut [u8]) {
        let share = self.cost_limit.map(|limit| (cost / limit) as f32);
        let share = share.map(|it| it.clamp(-MAX_COST_SHARE, MAX_COST_SHARE));
        for values in [share.as_slice(), &self.rules] {
            let end;
            (out, end) = out.split_at_mut(out.len() - size_of_val(values));
            end.copy_from_slice(bytemuck::cast_slice(values));
        }
        self.state.write_without_effects(game, cost, out);
    }
}

impl Observer {
    /// `game` is played under `rules`.
    pub fn new(options: &Options, rules: &Rules, game: &Game) -> Self {
        let observer = match options.obs_type {
            ObsType::State => Self::State,
            ObsType::FullState => Self::FullState,
            ObsType::Objects => Self::Objects,
            ObsType::Rgb => Self::Rgb(options.screen_side()),
            ObsType::Pixels => {
                let sprites = Sprites::shared(game.params(), options.screen_side());
                Self::Pixels(Box::new(FrameStack::new(sprites, options.stack_depth(), game)))
            }
        };
        if !(options.observe_rules || options.observe_cost) {
            return observer;
        }
        Self::Extended(Box::new(Extended {
            state: observer,
            rules: options.observed_rules(rules).collect(),
            cost_limit: options.cost_limit.filter(|_| options.observe_cost),
        }))
    }

    /// One for `player`, at the start of `episode`.
    pub fn of(player: usize, options: &Options, rules: &Rules, episode: &Episode) -> Self {
        episode.observe_as(player, |game| Self::new(options, rules, game))
    }

    /// Starts on a new game with the same options.
    pub fn restart(&mut self, options: &Options, rules: &Rules, game: &Game) {
        match self {
            Self::Pixels(stack) => stack.restart(game),
            Self::Extended(_) => *self = Self::new(options, rules, game),
            _ => {}
        }
    }

    /// Starts each player's observer on a new episode with the same options.
    #[inline]
    pub fn restart_all<'a>(
        observers: impl Iterator<Item = &'a mut Self>,
        options: &Options,
        rules: &Rules,
        episode: &Episode,
    ) {
        for (player, observer) in observers.enumerate() {
            episode.observe_as(player, |game| observer.restart(options, rules, game));
        }
    }

    /// Adds a frame to each player's stack, after a step of `episode`.
    #[inline(always)]
    pub fn add_frames<'a>(observers: impl Iterator<Item = &'a mut Self>, episode: &Episode) {
        for (player, frames) in observers.map_while(Self::frames).enumerate() {
            episode.observe_as(player, |game| frames.push(game));
        }
    }

    /// The frames that it keeps, which must be shown the game after each step.
    #[inline(always)]
    fn frames(&mut self) -> Option<&mut FrameStack> {
        if let Self::Pixels(stack) = self { Some(stack) } else { None }
    }

    /// Writes one player's observation of `episode`.
    #[inline(always)]
    pub fn write(&self, episode: &Episode, player: usize, out: &mut [u8]) {
        let cost = episode.cost_of(player);
        episode.observe_as(player, |game| self.write_without_effects(game, cost, out));
    }

    /// Shows it the game at a new step, and writes the observation.
    pub fn advance(&mut self, game: &Game, cost: f64, out: &mut [u8]) {
        self.frames().into_iter().for_each(|frames| frames.push(game));
        self.write_without_effects(game, cost, out);
    }

    /// `cost` is the player's so far.
    pub fn write_without_effects(&self, game: &Game, cost: f64, out: &mut [u8]) {
        match self {
            Self::State => state::write(simd::level(), game, out),
            Self::FullState => full_state::write(simd::level(), game, out),
            Self::Objects => objects::write(game, out),
            Self::Pixels(stack) => stack.write(out),
            Self::Rgb(size) => View::new(game.clone()).rgb(*size, out),
            Self::Extended(extended) => extended.write(game, cost, out),
        }
    }
}
