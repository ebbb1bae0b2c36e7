//! A buffer of pixels to draw on.

use std::ops::Range;

use engine::game::Angle;
use fearless_simd::dispatch;

use super::color::{mix, mix_four};
use super::raster::{Covered, Profile, Raster};
use super::{Color, PX, Point, Rect};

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
        let (rect, ink) = (rect.intersection(self.clip), self.surface.ink(color));
        if rect.width as usize == self.surface.width {
            // Whole rows are one run.
            return self.surface.fill(0..rect.width * rect.height, rect.y, &ink);
        }
        for y in rect.y..rect.bottom() {
            self.surface.fill(rect.x..rect.right(), y, &ink);
        }
    }

    /// Draws separate lines as one shape: where they meet, the ink is no denser.
    pub fn lines(&mut self, lines: impl IntoIterator<Item = [Point; 2]>, pen: Pen) {
        let profile = if pen.soft { Profile::Glow } else { Profile::Crisp }(pen.width / 2);
        let stride = self.surface.width as i32;
        let paint = &mut |covered: Covered| self.surface.blend(covered, pen.color);
        self.raster.stroke(lines.into_iter(), profile, self.clip, stride, paint);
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
        let ink = self.surface.ink(color);
        self.raster
            .fill(edges(corners), self.clip, |columns, y| self.surface.fill(columns, y, &ink));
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

/// A colour as the bytes of some pixels, so that a run of any format is filled a vector at a time.
struct Ink {
    bytes: [u8; 48],
    alpha: u8,
}

impl Surface<'_> {
    /// A colour's bytes, of which a pixel takes the first few.
    fn pixel(&self, Color { red, green, blue, .. }: Color) -> [u8; 4] {
        match self.format {
            Format::Rgba | Format::Rgb => [red, green, blue, 255],
            Format::Bgra => [blue, green, red, 255],
            Format::Grey => [green; 4],
        }
    }

    fn ink(&self, color: Color) -> Ink {
        let [first, second, third, fourth] = self.pixel(color);
        let bytes = match self.format {
            Format::Rgb => bytemuck::cast([[first, second, third]; 16]),
            _ => bytemuck::cast([[first, second, third, fourth]; 12]),
        };
        Ink { bytes, alpha: color.alpha }
    }

    fn fill(&mut self, columns: Range<i32>, y: i32, ink: &Ink) {
        let (start, bytes) =
            (y as usize * self.width + columns.start as usize, self.format.bytes());
        let run = &mut self.pixels[start * bytes..][..columns.len() * bytes];
        // Twelve bytes are whole pixels in every format.
        match (ink.alpha, run.len()) {
            (255, ..12) => run.copy_from_slice(&ink.bytes[..run.len()]),
            (255, ..48) => fill_blocks::<12>(run, &ink.bytes),
            (255, ..1024) => fill_blocks::<48>(run, &ink.bytes),
            (255, _) => dispatch!(engine::simd::level(), _ => {
                fill_blocks::<192>(run, [ink.bytes; 4].as_flattened());
            }),
            _ => {
                let (blocks, rest) = run.as_chunks_mut::<48>();
                blocks.iter_mut().for_each(|block| blend_run(block, ink));
                blend_run(rest, ink);
            }
        }
    }

    fn blend(&mut self, covered: Covered, color: Color) {
        let ink = self.pixel(color);
        match self.format.bytes() {
            1 => blend_pixels::<1>(self.pixels, covered, ink, color.alpha),
            3 => blend_pixels::<3>(self.pixels, covered, ink, color.alpha),
            _ => blend_pixels::<4>(self.pixels, covered, ink, color.alpha),
        }
    }
}

/// Fills at least `BLOCK` bytes. The last block overlaps the one before.
#[inline(always)]
fn fill_blocks<const BLOCK: usize>(run: &mut [u8], ink: &[u8]) {
    let ink: [u8; BLOCK] = *ink.first_chunk().expect("there is a block of ink");
    for block in run.as_chunks_mut().0 {
        *block = ink;
    }
    *run.last_chunk_mut().expect("there is a whole block") = ink;
}

#[inline(always)]
fn blend_run(run: &mut [u8], ink: &Ink) {
    for (byte, &level) in run.iter_mut().zip(&ink.bytes) {
        *byte = mix(*byte, level, ink.alpha);
    }
}

fn blend_pixels<const BYTES: usize>(pixels: &mut [u8], covered: Covered, ink: [u8; 4], alpha: u8) {
    let pixels = pixels.as_chunks_mut::<BYTES>().0;
    covered.for_each(|index, coverage| {
        let (pixel, mut below) = (&mut pixels[index], [0; 4]);
        below[..BYTES].copy_from_slice(pixel);
        pixel.copy_from_slice(&mix_four(below, ink, mix(0, alpha, coverage))[..BYTES]);
    });
}
