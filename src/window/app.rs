//! A stack of scenes, and the loop that runs it in a window.

use std::time::Instant;

use super::clock::Clock;
use super::keys::{Action, Key};
use super::page::Page;
use super::platform::{Gamepads, Screen, Speakers};
use super::scene::{Next, Scene, Shared};
use super::{Archive, Error};
use crate::render::{Align, Canvas, Rect, palette};
use crate::sound::Frame;

pub struct App {
    scenes: Vec<Box<dyn Scene>>,
    shared: Shared,
    is_muted: bool,
    needs_drawing: bool,
}

impl App {
    pub fn new(first: Box<dyn Scene>, archive: Archive) -> Self {
        let shared = Shared { archive, area: Rect::default(), sound: Vec::new() };
        Self { scenes: vec![first], shared, is_muted: false, needs_drawing: true }
    }

    pub fn is_running(&self) -> bool {
        !self.scenes.is_empty()
    }

    pub fn act(&mut self, action: Action) -> Result<(), Error> {
        let Some(scene) = self.scenes.last_mut() else { return Ok(()) };
        self.needs_drawing = true;
        self.is_muted ^= action == Action::Press(Key::Letter('m'));
        let next = if action == Action::Close {
            Next::Quit
        } else {
            scene.act(action, &mut self.shared)?
        };
        match next {
            Next::Stay => {}
            Next::Open(scene) => self.scenes.push(scene),
            Next::Replace(scene) => {
                self.leave()?;
                self.scenes.push(scene);
            }
            Next::Back => self.leave()?,
            Next::Quit => {
                while self.is_running() {
                    self.leave()?;
                }
            }
        }
        Ok(())
    }

    fn leave(&mut self) -> Result<(), Error> {
        self.scenes.pop().map_or(Ok(()), |mut scene| scene.leave(&mut self.shared))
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
        scene.draw(canvas);
        if self.is_muted {
            let mut page = Page::square(canvas);
            page.text("MUTED", 512, 8, page.style(12, palette::DIM_TEXT).aligned(Align::Centre));
        }
    }

    pub fn run(mut self, screen: Screen, interrupted: impl Fn() -> bool) -> Result<(), Error> {
        let result = self.run_until_quit(screen, interrupted);
        // After a signal or an error too, the recording gets its end.
        result.and(self.act(Action::Close))
    }

    fn run_until_quit(
        &mut self,
        mut screen: Screen,
        interrupted: impl Fn() -> bool,
    ) -> Result<(), Error> {
        let (speakers, mut gamepads) = (Speakers::open(), Gamepads::open());
        let mut clock = Clock::new(Instant::now());
        while self.is_running() && !interrupted() {
            let timeout = clock.until_next_tick(Instant::now());
            for action in screen.actions(timeout, || drop(self.act(Action::Close)))? {
                self.act(action)?;
            }
            let ticks = clock.take_ticks(Instant::now());
            if ticks == 0 {
                continue;
            }
            for action in gamepads.actions().into_iter().filter(|_| screen.has_focus()) {
                self.act(action)?;
            }
            for _ in 0..ticks {
                speakers.play(self.tick()?);
            }
            if self.needs_drawing && self.is_running() {
                screen.paint(|canvas| self.draw(canvas))?;
            }
        }
        Ok(())
    }
}
