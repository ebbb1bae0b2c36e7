//! Gets `Pixels::render` out of an endless loop.
//!
//! If X11 resizes the window just before a frame, `render` retries for ever at the old size.
//! Destroying the device is the one way to make it return, and painting goes on in software.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use pixels::wgpu::Device;
use winit::dpi::PhysicalSize;
use winit::window::Window;

const PATIENCE: Duration = Duration::from_millis(150);

#[derive(Clone, Copy)]
enum Report {
    Rendering(PhysicalSize<u32>),
    Idle,
    Closing,
}

pub struct Watchdog {
    reports: mpsc::Sender<Report>,
    thread: Option<JoinHandle<()>>,
}

impl Watchdog {
    pub fn new(window: Arc<Window>, device: Device) -> Self {
        let (reports, inbox) = mpsc::channel();
        let thread = thread::spawn(move || {
            let mut last = Report::Idle;
            loop {
                match (inbox.recv_timeout(PATIENCE), last) {
                    (Ok(Report::Closing) | Err(RecvTimeoutError::Disconnected), _) => return,
                    (Ok(report), _) => last = report,
                    (_, Report::Rendering(size)) if window.inner_size() != size => {
                        return device.destroy();
                    }
                    _ => {}
                }
            }
        });
        Self { reports, thread: Some(thread) }
    }

    /// Watches over the rendering of a frame of this size.
    pub fn over<T>(&self, size: PhysicalSize<u32>, render: impl FnOnce() -> T) -> T {
        self.reports.send(Report::Rendering(size)).ok();
        let result = render();
        self.reports.send(Report::Idle).ok();
        result
    }
}

/// Waits for the thread: if it let go of the device while the process exits, the driver would crash.
impl Drop for Watchdog {
    fn drop(&mut self) {
        self.reports.send(Report::Closing).ok();
        self.thread.take().map(JoinHandle::join);
    }
}
