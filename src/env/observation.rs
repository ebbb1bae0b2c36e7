//! Turns a game into whichever observation the options ask for.

use std::cell::RefCell;
use std::sync::Arc;

use super::{LazyView, ObsType, Options, objects, state};
use crate::game::{Game, Numbers};
use crate::render::{FrameStack, Sprites, View};
use crate::replay::Session;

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
fn sprites(numbers: &Numbers, size: u32) -> Arc<Sprites> {
    const KEPT: usize = 16;
    thread_local! {
        // Not behind a lock, which a forked child could inherit held.
        static RECENT: RefCell<Vec<Arc<Sprites>>> = const { RefCell::new(Vec::new()) };
    }
    RECENT.with_borrow_mut(|recent| {
        if let Some(found) = recent.iter().find(|it| it.size() == size && it.suit(numbers)) {
            return found.clone();
        }
        recent.truncate(KEPT - 1);
        recent.insert(0, Arc::new(Sprites::new(numbers, size)));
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
                let sprites = sprites(game.numbers(), options.screen_side());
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

    /// Writes the observation of `session`, whose effects `view` follows.
    #[inline]
    pub fn write(&self, session: &Session, view: &mut LazyView, out: &mut [u8]) {
        match self {
            Self::Rgb(size) => view.of(session).rgb(*size, out),
            _ => self.write_without_effects(session.game(), out),
        }
    }

    #[inline]
    pub fn write_without_effects(&self, game: &Game, out: &mut [u8]) {
        match self {
            Self::State => state::write([game], out),
            Self::Objects => objects::write(game, out),
            Self::Pixels(stack) => stack.write(out),
            Self::Rgb(size) => View::new(game.clone()).rgb(*size, out),
        }
    }
}
