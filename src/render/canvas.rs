//! A buffer of pixels to draw on.

use std::ops::Range;

use super::color::mix;
use super::raster::{Profile, Raster};
use super::{Color, PX, Point, Rect};
use crate::game::Angle;

/// The bytes of a pixel, in memory order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Red, green, blue and an opaque alpha.
    Rgba,
    /// Blue, green, red and an opaque alpha: `0xAARRGGBB` as a little-endian `u32`.
    Bgra,
    /// Red, green and blue.
    Rgb,
    /// One byte, which takes a colour's green.
    Grey,
}

impl Format {
    /// Bytes in a pixel.
    pub const fn bytes(self) -> usize {
        match self {
            Self::Rgba | Self::Bgra => 4,
            Self::Rgb => 3,
            Self::Grey => 1,
        }
    }
}

/// What lines are drawn with. Their ends and joints are round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pen {
    /// Its ink.
    pub color: Color,
    /// In 1/256 px.
    pub width: i32,
    /// Whether it fades from its middle to its edge.
    pub soft: bool,
}

impl Pen {
    /// A crisp pen, `width`/256 px wide.
    pub const fn new(color: Color, width: i32) -> Self {
        Self { color, width, soft: false }
    }

    /// A pen that fades from its middle to its edge.
    pub const fn glow(color: Color, width: i32) -> Self {
        Self { color, width, soft: true }
    }
}

/// Rows of pixels, top first and without padding. Whatever falls outside the clip is dropped.
pub struct Canvas<'a> {
    surface: Surface<'a>,
    clip: Rect,
    raster: Raster,
}

impl<'a> Canvas<'a> {
    /// Draws on `pixels`, as they are.
    ///
    /// # Panics
    /// If `pixels` is not `width` × `height` pixels of this format.
    pub fn new(pixels: &'a mut [u8], width: u32, height: u32, format: Format) -> Self {
        let expected = width as usize * height as usize * format.bytes();
        assert_eq!(pixels.len(), expected, "bytes in a {width}×{height} {format:?} picture");
        Self {
            surface: Surface { pixels, width: width as usize, format },
            clip: Rect::new(0, 0, width as i32, height as i32),
            raster: Raster::default(),
        }
    }

    /// The pixels that drawing may change: all of them, except within [`Canvas::with_clip`].
    pub fn clip(&self) -> Rect {
        self.clip
    }

    /// Keeps what `draw` draws inside `area`.
    pub fn with_clip(&mut self, area: Rect, draw: impl FnOnce(&mut Self)) {
        let outer = self.clip;
        self.clip = outer.intersection(area);
        draw(self);
        self.clip = outer;
    }

    /// Fills the whole clip.
    pub fn clear(&mut self, color: Color) {
        self.fill_rect(self.clip, color);
    }

    /// Fills a rectangle. What was there shows through a colour that is not opaque.
    pub fn fill_rect(&mut self, rect: Rect, color: Color) {
        let rect = rect.intersection(self.clip);
        for y in rect.y..rect.bottom() {
            self.surface.fill(rect.x..rect.right(), y, color);
        }
    }

    /// Draws separate lines as one shape: where they meet, the ink is no denser.
    pub fn lines(&mut self, lines: impl IntoIterator<Item = [Point; 2]>, pen: Pen) {
        let profile = if pen.soft { Profile::Glow } else { Profile::Crisp }(pen.width / 2);
        self.raster.stroke(lines.into_iter(), profile, self.clip, |x, y, coverages| {
            self.surface.blend(x, y, coverages, pen.color);
        });
    }

    /// Draws a line.
    pub fn line(&mut self, from: Point, to: Point, pen: Pen) {
        self.lines([[from, to]], pen);
    }

    /// Draws a closed outline.
    pub fn polygon(&mut self, corners: &[Point], pen: Pen) {
        self.lines(edges(corners), pen);
    }

    /// Fills a polygon. Its edge is not anti-aliased until [`Canvas::polygon`] draws over it.
    pub fn fill_polygon(&mut self, corners: &[Point], color: Color) {
        self.raster
            .fill(edges(corners), self.clip, |columns, y| self.surface.fill(columns, y, color));
    }

    /// Draws a circle's outline.
    pub fn circle(&mut self, centre: Point, radius: i32, pen: Pen) {
        let sides: u32 = if radius < 48 * PX { 32 } else { 128 };
        let corner =
            |index: u32| centre + Point::polar(radius, Angle(((index << 16) / sides) as u16));
        self.lines((0..sides).map(|index| [corner(index), corner(index + 1)]), pen);
    }

    /// Fills a circle.
    pub fn disc(&mut self, centre: Point, radius: i32, color: Color) {
        self.line(centre, centre, Pen::new(color, 2 * radius));
    }
}

/// The sides of a polygon.
pub(super) fn edges(corners: &[Point]) -> impl Iterator<Item = [Point; 2]> + Clone {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

struct Surface<'a> {
    pixels: &'a mut [u8],
    width: usize,
    format: Format,
}

/// Runs `$body` with the pixels and a colour as arrays of the format's own length.
macro_rules! with_format {
    ($surface:expr, $color:expr, |$pixels:ident, $ink:ident| $body:expr) => {{
        let Color { red, green, blue, .. } = $color;
        match $surface.format {
            Format::Rgba => with_format!(@ $surface, [red, green, blue, 255], $pixels, $ink, $body),
            Format::Bgra => with_format!(@ $surface, [blue, green, red, 255], $pixels, $ink, $body),
            Format::Rgb => with_format!(@ $surface, [red, green, blue], $pixels, $ink, $body),
            Format::Grey => with_format!(@ $surface, [green], $pixels, $ink, $body),
        }
    }};
    (@ $surface:expr, $bytes:expr, $pixels:ident, $ink:ident, $body:expr) => {{
        let ($pixels, $ink) = ($surface.pixels.as_chunks_mut().0, $bytes);
        $body
    }};
}

impl Surface<'_> {
    fn fill(&mut self, columns: Range<i32>, y: i32, color: Color) {
        let start = y as usize * self.width + columns.start as usize;
        let run = start..start + columns.len();
        with_format!(self, color, |pixels, ink| fill_run(&mut pixels[run], ink, color.alpha));
    }

    fn blend(&mut self, x: usize, y: usize, coverages: &[u8], color: Color) {
        let start = y * self.width + x;
        with_format!(self, color, |pixels, ink| {
            for (pixel, &coverage) in pixels[start..].iter_mut().zip(coverages) {
                blend_pixel(pixel, ink, mix(0, color.alpha, coverage));
            }
        });
    }
}

fn fill_run<const BYTES: usize>(pixels: &mut [[u8; BYTES]], ink: [u8; BYTES], alpha: u8) {
    // Sixteen pixels of any format are whole vectors.
    let (blocks, rest) = pixels.as_chunks_mut::<16>();
    let inks = [ink; 16];
    if alpha == 255 {
        blocks.fill(inks);
        return rest.fill(ink);
    }
    for block in blocks {
        for (byte, &ink) in block.as_flattened_mut().iter_mut().zip(inks.as_flattened()) {
            *byte = mix(*byte, ink, alpha);
        }
    }
    rest.iter_mut().for_each(|pixel| blend_pixel(pixel, ink, alpha));
}

#[inline(always)]
fn blend_pixel<const BYTES: usize>(pixel: &mut [u8; BYTES], ink: [u8; BYTES], alpha: u8) {
    *pixel = std::array::from_fn(|channel| mix(pixel[channel], ink[channel], alpha));
}
