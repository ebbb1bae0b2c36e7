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
    /// Another observation, and the drawn rules' values that follow it.
    WithRules(Box<(Self, Vec<f32>)>),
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
        match options.observe_rules {
            true => Self::WithRules(Box::new((observer, options.observed_rules(rules).collect()))),
            false => observer,
        }
    }

    /// One for `player`, at the start of `episode`.
    pub fn of(player: usize, options: &Options, rules: &Rules, episode: &Episode) -> Self {
        episode.observe_as(player, |game| Self::new(options, rules, game))
    }

    /// Starts on a new game with the same options.
    pub fn restart(&mut self, options: &Options, rules: &Rules, game: &Game) {
        match self {
            Self::Pixels(stack) => stack.restart(game),
            Self::WithRules(_) => *self = Self::new(options, rules, game),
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

    /// Shows it the game at a new step, and writes the observation.
    pub fn advance(&mut self, game: &Game, out: &mut [u8]) {
        self.frames().into_iter().for_each(|frames| frames.push(game));
        self.write_without_effects(game, out);
    }

    pub fn write_without_effects(&self, game: &Game, out: &mut [u8]) {
        match self {
            Self::State => state::write(simd::level(), game, out),
            Self::FullState => full_state::write(simd::level(), game, out),
            Self::Objects => objects::write(game, out),
            Self::Pixels(stack) => stack.write(out),
            Self::Rgb(size) => View::new(game.clone()).rgb(*size, out),
            Self::WithRules(both) => {
                let values: &[u8] = bytemuck::cast_slice(&both.1);
                let (start, end) = out.split_at_mut(out.len() - values.len());
                both.0.write_without_effects(game, start);
                end.copy_from_slice(values);
            }
        }
    }
}
