//! Puts a picture in a window: through the GPU where that is safe, and otherwise in software.

use std::error::Error as StdError;
use std::num::NonZeroU32;
use std::sync::Arc;

use pixels::{Pixels, PixelsBuilder, SurfaceTexture, wgpu};
use sim::render::{Canvas, Format};
use winit::dpi::PhysicalSize;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::Window;

use crate::window::Error;

type Size = PhysicalSize<u32>;
type Software = softbuffer::Surface<Arc<Window>, Arc<Window>>;

pub struct Painter {
    gpu: Option<Gpu>,
    /// Made once there is no GPU, or no longer one.
    software: Option<Software>,
}

impl Painter {
    pub fn new(window: &Arc<Window>) -> Self {
        // X11 can resize a window just before a frame. `Pixels::render` then retries for ever at
        // the old size, and cannot be stopped safely.
        let is_x11 = window.window_handle().is_ok_and(|handle| {
            matches!(handle.as_raw(), RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_))
        });
        Self { gpu: if is_x11 { None } else { Gpu::new(window).ok() }, software: None }
    }

    pub fn paint(
        &mut self,
        window: &Arc<Window>,
        mut draw: impl FnMut(&mut Canvas),
    ) -> Result<(), Error> {
        let size = window.inner_size();
        let (Some(width), Some(height)) =
            (NonZeroU32::new(size.width), NonZeroU32::new(size.height))
        else {
            return Ok(());
        };
        if self.gpu.as_mut().is_some_and(|gpu| gpu.paint(size, &mut draw).is_ok()) {
            return Ok(());
        }
        self.gpu = None;
        self.paint_in_software(window, width, height, draw)
            .map_err(|error| Error::Unavailable(error.to_string()))
    }

    fn paint_in_software(
        &mut self,
        window: &Arc<Window>,
        width: NonZeroU32,
        height: NonZeroU32,
        draw: impl FnOnce(&mut Canvas),
    ) -> Result<(), softbuffer::SoftBufferError> {
        let surface = match &mut self.software {
            Some(surface) => surface,
            none => none
                .insert(Software::new(&softbuffer::Context::new(window.clone())?, window.clone())?),
        };
        surface.resize(width, height)?;
        let mut buffer = surface.buffer_mut()?;
        let bytes = bytemuck::cast_slice_mut(&mut buffer);
        draw(&mut Canvas::new(bytes, width.get(), height.get(), Format::Bgra));
        buffer.present()
    }
}

struct Gpu {
    pixels: Pixels<'static>,
    size: Size,
}

impl Gpu {
    fn new(window: &Arc<Window>) -> Result<Self, pixels::Error> {
        let size = window.inner_size();
        let size = Size::new(size.width.max(1), size.height.max(1));
        let surface = SurfaceTexture::new(size.width, size.height, window.clone());
        let pixels = PixelsBuilder::new(size.width, size.height, surface)
            .wgpu_backend(wgpu::Backends::from_env().unwrap_or(wgpu::Backends::PRIMARY))
            // Where it exists: no tearing, and no queue of frames between a key and its effect.
            .present_mode(wgpu::PresentMode::Mailbox)
            .build()?;
        // The default is to panic. What matters comes back from `render` as well.
        pixels.device().on_uncaptured_error(Arc::new(drop));
        Ok(Self { pixels, size })
    }

    fn paint(
        &mut self,
        size: Size,
        draw: impl FnOnce(&mut Canvas),
    ) -> Result<(), Box<dyn StdError>> {
        if size != self.size {
            self.pixels.resize_surface(size.width, size.height)?;
            self.pixels.resize_buffer(size.width, size.height)?;
            self.size = size;
        }
        draw(&mut Canvas::new(self.pixels.frame_mut(), size.width, size.height, Format::Rgba));
        Ok(self.pixels.render()?)
    }
}
