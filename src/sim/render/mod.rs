//! The one rasteriser, behind the window, exports and picture observations.
//!
//! Its arithmetic is exact, so a picture has the same bytes on every machine.

#![deny(clippy::float_arithmetic)]

mod canvas;
mod color;
mod font;
mod geometry;
mod hud;
mod objects;
mod raster;
mod scene;
mod scoreboard;
mod shapes;
mod sight;
mod splat;
mod sprites;
mod stack;
#[cfg(test)]
mod tests;
mod thumbnail;
mod tiles;
mod view;

// The window's drawing kit.
pub use sprites::Sprites;
pub use stack::FrameStack;
pub use view::View;
#[doc(hidden)]
pub use {
    canvas::{Canvas, Format, Pen},
    color::{Color, palette},
    font::{Align, TextStyle},
    geometry::{PX, Point, Rect, Viewport},
};

/// The sides, in pixels, that a picture of the field may have.
pub const SIZES: std::ops::RangeInclusive<u32> = 16..=4096;
