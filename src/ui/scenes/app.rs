//! A stack of scenes.

use std::any::Any;

use sim::render::{Align, Canvas, Rect, palette};

use super::Error;
use super::keys::{Action, Key};
use super::layout::Layout;
use super::scene::{Next, Scene, Shared};
use super::store::Store;
use super::watch::Watch;
use crate::sound::Frame;

pub struct App {
    scenes: Vec<Box<dyn Scene>>,
    pub shared: Shared,
    pub is_muted: bool,
    pub needs_drawing: bool,
    /// How often the scene has changed.
    pub changes: u32,
}

impl App {
    pub fn new(first: Box<dyn Scene>, store: Box<dyn Store>) -> Self {
        Self { scenes: vec![first], ..Self::empty(store) }
    }

    pub fn empty(store: Box<dyn Store>) -> Self {
        let shared = Shared {
            store,
            is_page: false,
            has_keys: true,
            area: Rect::default(),
            sound: Vec::new(),
        };
        Self { scenes: Vec::new(), shared, is_muted: false, needs_drawing: true, changes: 0 }
    }

    pub fn is_running(&self) -> bool {
        !self.scenes.is_empty()
    }

    /// The scene that is shown, if it is a `T`.
    pub fn scene<T: Scene>(&mut self) -> Option<&mut T> {
        (&mut **self.scenes.last_mut()? as &mut dyn Any).downcast_mut()
    }

    /// What a press of `key` means to the scene that is shown.
    pub fn meaning_of(&self, key: Key) -> Key {
        key.resolved(|label| self.scenes.last().is_some_and(|scene| scene.is_command(label)))
    }

    pub fn act(&mut self, action: Action) -> Result<(), Error> {
        let action = match action {
            Action::Press(key) => Action::Press(self.meaning_of(key)),
            Action::Repeat(key) => Action::Repeat(self.meaning_of(key)),
            // Only flying cares for releases.
            Action::Release(key) => Action::Release(key.resolved(|_| false)),
            other => other,
        };
        let Some(scene) = self.scenes.last_mut() else { return Ok(()) };
        self.is_muted ^= action == Action::Press(Key::Letter('m'));
        let next = match action {
            Action::Close => Next::Quit,
            _ => scene.act(action, &mut self.shared)?,
        };
        self.go(next)
    }

    pub fn go(&mut self, next: Next) -> Result<(), Error> {
        self.needs_drawing = true;
        let (left, opened) = match next {
            Next::Stay => return Ok(()),
            Next::Open(scene) => (0, Some(scene)),
            Next::Watch(path, replay) => (0, Some(Box::new(Watch::replay(&path, &replay)) as _)),
            Next::Replace(scene) => (1, Some(scene)),
            Next::Restart(scene) => (self.scenes.len(), Some(scene)),
            Next::Back => (1, None),
            Next::Quit => (self.scenes.len(), None),
        };
        self.changes += 1;
        for _ in 0..left {
            self.scenes.pop().map_or(Ok(()), |mut scene| scene.leave(&mut self.shared))?;
        }
        self.scenes.extend(opened);
        Ok(())
    }

    /// Lets a sixtieth of a second pass, and returns its sound.
    pub fn tick(&mut self) -> Result<&[Frame], Error> {
        self.shared.sound.clear();
        if let Some(scene) = self.scenes.last_mut() {
            self.needs_drawing |= scene.tick(&mut self.shared)?;
        }
        Ok(if self.is_muted { &[] } else { &self.shared.sound })
    }

    pub fn draw(&mut self, canvas: &mut Canvas) {
        let Some(scene) = self.scenes.last() else { return };
        (self.shared.area, self.needs_drawing) = (canvas.clip(), false);
        if self.shared.is_page {
            return scene.draw_field(canvas);
        }
        scene.draw(canvas);
        if self.is_muted {
            let mut layout = Layout::square(canvas);
            let style = layout.style(12, palette::DIM_TEXT).aligned(Align::Centre);
            layout.text("MUTED", 512, 8, style);
        }
    }
}
