//! The display, the speakers and gamepads.

mod actions;
mod desktop;
mod gamepad;
mod painter;
mod speakers;

use std::sync::Arc;
use std::time::Duration;

use desktop::Desktop;
pub use desktop::check_display;
pub use gamepad::Gamepads;
use painter::Painter;
use sim::render::Canvas;
pub use speakers::Speakers;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::window::{Fullscreen, Window, WindowId};

use super::Error;
use crate::scenes::keys::{Action, Key};

/// One window.
pub struct Screen {
    painter: Painter,
    window: Arc<Window>,
    has_focus: bool,
    /// Last, so that it is dropped after the window.
    address: Address,
}

struct Address(WindowId);

impl Drop for Address {
    fn drop(&mut self) {
        // On another thread this fails, and the window goes when its own thread next looks.
        Desktop::with(|desktop| desktop.sweep_up(self.0)).ok();
    }
}

impl Screen {
    /// `size` is before the display's scaling.
    pub fn open(title: &str, size: [u32; 2]) -> Result<Self, Error> {
        let attributes = Window::default_attributes()
            .with_title(title)
            .with_inner_size(LogicalSize::<u32>::from(size))
            .with_min_inner_size(LogicalSize::new(240, 240));
        // Nothing is dropped on it, and winit's set-up panics on a thread with multithreaded COM.
        #[cfg(target_os = "windows")]
        let attributes = winit::platform::windows::WindowAttributesExtWindows::with_drag_and_drop(
            attributes, false,
        );
        let window = Arc::new(Desktop::with(|desktop| desktop.open(attributes))?);
        let address = Address(window.id());
        Ok(Self { painter: Painter::new(&window), window, has_focus: true, address })
    }

    /// What the user has done, after waiting up to `timeout` for anything at all.
    ///
    /// On macOS, Cmd-Q, the Dock's Quit and logging out end the process inside this call, just
    /// after `before_exit`.
    pub fn actions(
        &mut self,
        timeout: Duration,
        before_exit: impl FnMut(),
    ) -> Result<Vec<Action>, Error> {
        let mut actions = Vec::new();
        for event in Desktop::with(|desktop| desktop.events(self.address.0, timeout, before_exit))?
        {
            if let WindowEvent::Focused(has_focus) = event {
                self.has_focus = has_focus;
            }
            actions.extend(actions::action_of(event).inspect(|&action| self.react(action)));
        }
        Ok(actions)
    }

    /// What every window does, whatever it shows.
    fn react(&self, action: Action) {
        match action {
            Action::Press(Key::Letter('f')) => {
                let is_windowed = self.window.fullscreen().is_none();
                self.window.set_fullscreen(is_windowed.then_some(Fullscreen::Borderless(None)));
            }
            Action::Press(_) => self.window.set_cursor_visible(false),
            Action::Point(_) => self.window.set_cursor_visible(true),
            _ => {}
        }
    }

    pub fn has_focus(&self) -> bool {
        self.has_focus
    }

    /// Shows what `draw` draws, on a canvas of the window's real pixels.
    pub fn paint(&mut self, draw: impl FnMut(&mut Canvas)) -> Result<(), Error> {
        self.painter.paint(&self.window, draw)
    }
}
