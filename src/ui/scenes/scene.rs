//! One screenful of the program: the title, a game, a menu or a replay.

use std::any::Any;
use std::path::PathBuf;

use sim::render::{Canvas, Rect};
use sim::replay::Replay;

use super::Error;
use super::keys::Action;
use super::store::Store;
use crate::sound::Frame;

/// What all scenes share.
pub struct Shared {
    pub store: Box<dyn Store>,
    /// In a browser there is no title screen and no quitting, and the page has the controls.
    pub is_page: bool,
    /// False on a phone, where prompts name no keys.
    pub has_keys: bool,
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
    /// To the replay from this file, as `Open` does.
    Watch(PathBuf, Box<Replay>),
    /// To another scene, in place of this one.
    Replace(Box<dyn Scene>),
    /// To another scene, in place of them all.
    Restart(Box<dyn Scene>),
    Back,
    Quit,
}

pub trait Scene: Any {
    fn act(&mut self, action: Action, shared: &mut Shared) -> Result<Next, Error>;

    /// Whether a key with this label now means that letter, wherever the layout has put it.
    fn is_command(&self, _label: char) -> bool {
        true
    }

    /// A sixtieth of a second passes. Returns whether the picture has changed.
    fn tick(&mut self, shared: &mut Shared) -> Result<bool, Error>;

    fn draw(&self, canvas: &mut Canvas);

    /// Draws it without the controls that a page has of its own.
    fn draw_field(&self, canvas: &mut Canvas) {
        self.draw(canvas);
    }

    /// Finishes any recording. Called however the scene ends.
    fn leave(&mut self, _: &mut Shared) -> Result<(), Error> {
        Ok(())
    }
}
