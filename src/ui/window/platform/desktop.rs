//! The process's one event loop. winit allows no second, so it outlives every window.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::OnceLock;
use std::time::Duration;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopBuilder};
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};
use winit::window::{Window, WindowAttributes, WindowId};

use crate::window::Error;

thread_local! {
    static DESKTOP: RefCell<Option<Desktop>> = const { RefCell::new(None) };
}

/// A failed attempt uses the event loop up, so its cause is the answer from then on.
static FAILURE: OnceLock<String> = OnceLock::new();
/// The process that made the attempt. A forked child must keep off its parent's connection.
static OWNER: OnceLock<u32> = OnceLock::new();

pub struct Desktop {
    event_loop: EventLoop<()>,
    post: Post,
}

/// Sorts events by window, and makes windows, which only a running event loop may do.
#[derive(Default)]
struct Post {
    mailboxes: HashMap<WindowId, Vec<WindowEvent>>,
    wanted: Option<WindowAttributes>,
    made: Option<Result<Window, Error>>,
}

impl Desktop {
    /// Runs `work` on the desktop, connecting to it the first time.
    pub fn with<T>(work: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        if OWNER.get().is_some_and(|&owner| owner != std::process::id()) {
            return Err(Error::Forked);
        }
        DESKTOP.with_borrow_mut(|desktop| match desktop {
            Some(desktop) => work(desktop),
            None => work(desktop.insert(Self::connect()?)),
        })
    }

    fn connect() -> Result<Self, Error> {
        let mut builder = EventLoop::builder();
        prepare(&mut builder)?;
        if OWNER.set(std::process::id()).is_err() {
            return Err(FAILURE.get().cloned().map_or(Error::WrongThread, Error::Unavailable));
        }
        let event_loop = builder.build().map_err(|error| {
            Error::Unavailable(FAILURE.get_or_init(|| cause_of(&error)).clone())
        })?;
        Ok(Self { event_loop, post: Post::default() })
    }

    pub fn open(&mut self, attributes: WindowAttributes) -> Result<Window, Error> {
        self.post.wanted = Some(attributes);
        loop {
            self.pump(Duration::ZERO, || ())?;
            if let Some(window) = self.post.made.take() {
                return window;
            }
        }
    }

    /// A window's events, after waiting up to `timeout` for anything to happen.
    pub fn events(
        &mut self,
        id: WindowId,
        timeout: Duration,
        before_exit: impl FnMut(),
    ) -> Result<Vec<WindowEvent>, Error> {
        self.pump(timeout, before_exit)?;
        Ok(self.post.mailboxes.get_mut(&id).map(std::mem::take).unwrap_or_default())
    }

    /// A dropped window leaves the screen only when the event loop next runs.
    pub fn sweep_up(&mut self, id: WindowId) -> Result<(), Error> {
        self.post.mailboxes.remove(&id);
        self.pump(Duration::ZERO, || ())
    }

    fn pump(&mut self, timeout: Duration, before_exit: impl FnMut()) -> Result<(), Error> {
        let mut handler = Handler { post: &mut self.post, before_exit };
        match self.event_loop.pump_app_events(Some(timeout), &mut handler) {
            PumpStatus::Continue => Ok(()),
            PumpStatus::Exit(_) => Err(Error::Unavailable("the display has gone".into())),
        }
    }
}

/// Takes the event loop's calls during one pump.
struct Handler<'a, F> {
    post: &'a mut Post,
    before_exit: F,
}

impl<F: FnMut()> ApplicationHandler for Handler<'_, F> {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, _: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        if let Some(mailbox) = self.post.mailboxes.get_mut(&id) {
            mailbox.push(event);
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        (self.before_exit)();
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(attributes) = self.post.wanted.take() else { return };
        let window = event_loop.create_window(fitted(attributes, event_loop));
        if let Ok(window) = &window {
            self.post.mailboxes.insert(window.id(), Vec::new());
        }
        self.post.made = Some(window.map_err(|error| Error::Unavailable(cause_of(&error))));
    }
}

/// Shrinks a window that would not fit on the screen with room for its title and a task bar.
fn fitted(attributes: WindowAttributes, event_loop: &ActiveEventLoop) -> WindowAttributes {
    let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
    let (Some(monitor), Some(size)) = (monitor, attributes.inner_size) else { return attributes };
    let size = size.to_logical::<f64>(monitor.scale_factor());
    let room = monitor.size().to_logical::<f64>(monitor.scale_factor());
    let shrink = (0.85 * (room.width / size.width).min(room.height / size.height)).clamp(0.3, 1.0);
    attributes.with_inner_size(winit::dpi::LogicalSize::new(
        (size.width * shrink).round(),
        (size.height * shrink).round(),
    ))
}

/// winit's message, without the place in its own source, and naming the libraries it means.
fn cause_of(error: &dyn std::error::Error) -> String {
    let message = error.to_string();
    let cause = message.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    cause
        .map_or(message.as_str(), |(_, cause)| cause)
        .replace('\n', " ")
        .replace("xlib's shared libraries", "libX11, libX11-xcb, libXcursor and libXi")
}

/// Refuses what winit would panic on, or spend its one attempt on.
#[cfg(target_os = "linux")]
pub fn check_display() -> Result<(), Error> {
    let is_set = |name| std::env::var(name).is_ok_and(|value| !value.is_empty());
    let is_wayland = is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET");
    let missing = if !is_wayland && !is_set("DISPLAY") {
        "there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set)"
    } else if xkbcommon_dl::xkbcommon_option().is_none() {
        "the library libxkbcommon is missing (on Debian and Ubuntu: apt install libxkbcommon-x11-0)"
    } else if !is_wayland && xkbcommon_dl::x11::xkbcommon_x11_option().is_none() {
        "the library libxkbcommon-x11 is missing (on Debian and Ubuntu: apt install libxkbcommon-x11-0)"
    } else {
        return Ok(());
    };
    Err(Error::Unavailable(missing.into()))
}

/// These systems always have a display.
#[cfg(not(target_os = "linux"))]
pub fn check_display() -> Result<(), Error> {
    Ok(())
}

#[cfg(target_os = "linux")]
fn prepare(builder: &mut EventLoopBuilder<()>) -> Result<(), Error> {
    winit::platform::x11::EventLoopBuilderExtX11::with_any_thread(builder, true);
    check_display()
}

#[cfg(target_os = "macos")]
fn prepare(_: &mut EventLoopBuilder<()>) -> Result<(), Error> {
    let cause = "macOS allows windows on the main thread only";
    objc2::MainThreadMarker::new().map(drop).ok_or_else(|| Error::Unavailable(cause.into()))
}

#[cfg(target_os = "windows")]
fn prepare(builder: &mut EventLoopBuilder<()>) -> Result<(), Error> {
    winit::platform::windows::EventLoopBuilderExtWindows::with_any_thread(builder, true);
    Ok(())
}
