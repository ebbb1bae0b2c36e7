//! One screenful of the program: the title, a game, the high scores or a replay.

use super::keys::Action;
use super::{Archive, Error};
use crate::render::{Canvas, Rect};
use crate::sound::Frame;

/// What all scenes share.
pub struct Shared {
    pub archive: Archive,
    /// The window's pixels when it was last drawn.
    pub area: Rect,
    /// Mixed, and not yet sent to the speakers.
    pub sound: Vec<Frame>,
}

/// Where an action leads.
pub enum Next {
    Stay,
    /// To another scene, from which `Back` returns to this one.
    Open(Box<dyn Scene>),
    /// To another scene, in place of this one.
    Replace(Box<dyn Scene>),
    Back,
    Quit,
}

pub trait Scene {
    fn act(&mut self, action: Action, shared: &mut Shared) -> Result<Next, Error>;

    /// A sixtieth of a second passes. Returns whether the picture has changed.
    fn tick(&mut self, shared: &mut Shared) -> Result<bool, Error>;

    fn draw(&self, canvas: &mut Canvas);

    /// Finishes any recording. Called however the scene ends.
    fn leave(&mut self, _: &mut Shared) -> Result<(), Error> {
        Ok(())
    }
}
