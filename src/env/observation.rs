//! Turns a game into whichever observation the options ask for.

use std::cell::RefCell;
use std::sync::Arc;

use super::{ObsType, Options};
use crate::episode::{objects, state};
use crate::game::{Game, Params};
use crate::render::{FrameStack, Sprites, View};
use crate::simd;

/// What observations are written as: `f32` for `"state"` and `"objects"`, or `u8` for pictures and
/// for the floats' own bytes.
pub trait Observed: bytemuck::Pod + sealed::Sealed {}
impl Observed for f32 {}
impl Observed for u8 {}

mod sealed {
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl Sealed for u8 {}
}

/// What an observation needs besides the game as it is now.
#[derive(Clone, Debug)]
pub(crate) enum Observer {
    State,
    Objects,
    Pixels(Box<FrameStack>),
    /// The side of the picture.
    Rgb(u32),
}

/// Sprites for these radii, shared with whoever asked for the same lately.
fn sprites(params: &Params, size: u32) -> Arc<Sprites> {
    const KEPT: usize = 16;
    thread_local! {
        // Not behind a lock, which a forked child could inherit held.
        static RECENT: RefCell<Vec<Arc<Sprites>>> = const { RefCell::new(Vec::new()) };
    }
    RECENT.with_borrow_mut(|recent| {
        if let Some(found) = recent.iter().find(|it| it.size() == size && it.suit(params)) {
            return found.clone();
        }
        recent.truncate(KEPT - 1);
        recent.insert(0, Arc::new(Sprites::new(params, size)));
        recent[0].clone()
    })
}

impl Observer {
    pub fn new(options: &Options, game: &Game) -> Self {
        match options.obs_type {
            ObsType::State => Self::State,
            ObsType::Objects => Self::Objects,
            ObsType::Rgb => Self::Rgb(options.screen_side()),
            ObsType::Pixels => {
                let sprites = sprites(game.params(), options.screen_side());
                Self::Pixels(Box::new(FrameStack::new(sprites, options.stack_depth(), game)))
            }
        }
    }

    /// Starts on a new game under the same rules.
    pub fn restart(&mut self, game: &Game) {
        if let Self::Pixels(stack) = self {
            stack.restart(game);
        }
    }

    /// Takes note of the game after a step.
    #[inline(always)]
    pub fn follow(&mut self, game: &Game) {
        if let Self::Pixels(stack) = self {
            stack.push(game);
        }
    }

    #[inline]
    pub fn write_without_effects(&self, game: &Game, out: &mut [u8]) {
        match self {
            Self::State => state::write(simd::level(), [game], out),
            Self::Objects => objects::write(game, out),
            Self::Pixels(stack) => stack.write(out),
            Self::Rgb(size) => View::new(game.clone()).rgb(*size, out),
        }
    }
}
