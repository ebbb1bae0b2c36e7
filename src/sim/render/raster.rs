//! Finds which pixels a line or a polygon covers, and by how much.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, i32x8};

use super::{PX, Point, Rect};

/// Directions and slopes have this many fractional bits.
const BITS: u32 = 16;
const PIXEL: i64 = PX as i64;
const PIXEL_BITS: u32 = PX.ilog2();
/// The rows that are measured at once.
const LANES: usize = 8;
/// Below this reach, `f32` holds every squared distance that counts exactly, and its roots and
/// quotients round down to the integer ones.
const EXACT_REACH: i64 = 1 << 12;
/// A shape is drawn in bands of rows with about this many pixels, which stay in the cache.
const BAND_PIXELS: i32 = 1 << 15;

/// Lifts partial coverage, because blending in sRGB would make thin lines look like ropes.
static LIFTED: [u8; 256] = {
    let mut table = [0; 256];
    let mut depth = 0;
    while depth < 256 {
        table[depth] = ((depth + (depth * 255).isqrt()) / 2) as u8;
        depth += 1;
    }
    table
};

static SQUARED: [u8; 256] = {
    let mut table = [0; 256];
    let mut depth = 0;
    while depth < 256 {
        table[depth] = (depth * depth / 255) as u8;
        depth += 1;
    }
    table
};

/// How coverage falls with the distance from a line's middle.
#[derive(Clone, Copy)]
pub(super) enum Profile {
    /// Full within this distance, with an anti-aliased edge.
    Crisp(i32),
    /// Fading to nothing at this distance.
    Glow(i32),
}

impl Profile {
    #[inline(always)]
    fn reach(self) -> i64 {
        match self {
            Self::Crisp(half_width) => i64::from(half_width) + PIXEL / 2,
            Self::Glow(reach) => reach.into(),
        }
    }

    /// How deep in a line a place is, from 0 to 255. It lies `across` from the line's axis, and
    /// `beyond` its nearer end.
    fn depth(self, across: i64, beyond: i64) -> i32 {
        let reach = self.reach();
        let distance = match beyond {
            ..=0 => across,
            _ => root((across * across + beyond * beyond).min(reach * reach)),
        };
        let depth = (reach - distance).max(0);
        match self {
            Self::Crisp(_) => depth.min(255) as i32,
            Self::Glow(_) => (depth * 255 / reach) as i32,
        }
    }

    /// As [`Profile::depth`], for a reach below [`EXACT_REACH`].
    #[inline(always)]
    #[allow(clippy::float_arithmetic)]
    fn depths<S: Simd>(self, simd: S, across: i32x8<S>, beyond: i32x8<S>) -> i32x8<S> {
        let (reach, zero) = (self.reach() as i32, i32x8::splat(simd, 0));
        let (across, beyond): (f32x8<S>, f32x8<S>) =
            (across.to_float(), beyond.max(zero).to_float());
        let distance: i32x8<S> = (across * across + beyond * beyond).sqrt().to_int();
        let depth = (i32x8::splat(simd, reach) - distance).max(zero);
        match self {
            Self::Crisp(_) => depth.min(i32x8::splat(simd, 255)),
            Self::Glow(_) => (depth.to_float::<f32x8<S>>() * 255.0 / reach as f32).to_int(),
        }
    }

    /// The coverage at each depth.
    fn coverages(self) -> &'static [u8; 256] {
        match self {
            Self::Crisp(_) => &LIFTED,
            Self::Glow(_) => &SQUARED,
        }
    }
}

/// As `isqrt`, but several times faster.
#[inline(always)]
fn root(square: i64) -> i64 {
    let root = (square as f64).sqrt() as i64;
    root - i64::from(root * root > square)
}

/// The pixels whose centres lie from `low` up to `high`, among `allowed`.
#[inline(always)]
fn pixels_between(low: i64, high: i64, allowed: Range<i32>) -> Range<i32> {
    let first_from = |at: i64| {
        let pixel = (at + PIXEL / 2 - 1) >> PIXEL_BITS;
        pixel.max(allowed.start.into()).min(allowed.end.into()) as i32
    };
    first_from(low)..first_from(high)
}

fn centre_of(pixel: i32) -> i64 {
    i64::from(pixel) * PIXEL + PIXEL / 2
}

/// A straight piece, from its upper end.
pub(super) struct Segment {
    x: i64,
    y: i64,
    width: i64,
    height: i64,
    slope: i64,
}

impl Segment {
    pub fn new([one, other]: [Point; 2]) -> Self {
        let (top, bottom) = if one.y <= other.y { (one, other) } else { (other, one) };
        let (x, y) = (i64::from(top.x), i64::from(top.y));
        let (width, height) = (i64::from(bottom.x) - x, i64::from(bottom.y) - y);
        Self { x, y, width, height, slope: (width << BITS) / height.max(1) }
    }

    /// Its x at `down` below its upper end.
    #[inline(always)]
    fn x_at(&self, down: i64) -> i64 {
        self.x + if down >= self.height { self.width } else { (down.max(0) * self.slope) >> BITS }
    }

    /// Its length, and its direction's cosine and sine.
    #[inline(always)]
    fn axis(&self) -> [i64; 3] {
        match root(self.width * self.width + self.height * self.height) {
            0 => [0, 1 << BITS, 0],
            length => [length, (self.width << BITS) / length, (self.height << BITS) / length],
        }
    }

    /// The rows of a band whose centres are nearer than `reach`.
    #[inline(always)]
    fn rows(&self, reach: i64, band: Rect) -> Range<i32> {
        pixels_between(self.y - reach + 1, self.y + self.height + reach, band.y..band.bottom())
    }

    /// Adds a [`Mark`] for each pixel of a band that is near it.
    pub fn mark(&self, Band { area, stride, profile }: Band, marks: &mut Vec<Mark>) {
        let (reach, [length, cos, sin]) = (profile.reach(), self.axis());
        for row in self.rows(reach, area) {
            let down = centre_of(row) - self.y;
            let (one, other) = (self.x_at(down - reach), self.x_at(down + reach));
            let (left, right) = (one.min(other) - reach, one.max(other) + reach);
            marks.extend(pixels_between(left, right, area.x..area.right()).map(|column| {
                let right = centre_of(column) - self.x;
                let along = (right * cos + down * sin) >> BITS;
                let across = (right * sin - down * cos).abs() >> BITS;
                let depth = profile.depth(across, (-along).max(along - length));
                ((row - area.y) * stride + column) << 8 | depth
            }));
        }
    }

    /// As [`Segment::mark`], with a row in each lane. It leaves out the marks of no depth.
    #[inline(always)]
    pub fn mark_in_lanes<S: Simd>(&self, simd: S, band: Band, marks: &mut Vec<Mark>) {
        let Band { area, stride, profile } = band;
        let (reach, rows) = (profile.reach(), self.rows(profile.reach(), area));
        if rows.is_empty() {
            return;
        }
        let axis = self.axis();
        if reach >= EXACT_REACH || axis[0] + 4 * reach >= 1 << (31 - BITS) {
            return self.mark(band, marks);
        }
        let [length, cos, sin] = axis.map(|it| it as i32);
        let [x, y, reach] = [self.x, self.y, reach].map(|it| it as i32);
        let [zero, width, height, first_column, end_column] = [
            i32x8::splat(simd, 0),
            i32x8::splat(simd, self.width as i32),
            i32x8::splat(simd, self.height as i32),
            i32x8::splat(simd, area.x),
            i32x8::splat(simd, area.right()),
        ];
        for first in rows.clone().step_by(LANES) {
            let row = i32x8::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7]) + first;
            let down = (row << PIXEL_BITS) + (PX / 2 - y);
            let (above, below, slope) = (down - reach, down + reach, self.slope as i32);
            let one = above.simd_ge(height).select(width, (above.max(zero) * slope) >> BITS);
            let other = below.simd_ge(height).select(width, (below.max(zero) * slope) >> BITS);
            let start = (one.min(other) + (x - reach + PX / 2 - 1)) >> PIXEL_BITS;
            let end = (one.max(other) + (x + reach + PX / 2 - 1)) >> PIXEL_BITS;
            let start = start.max(first_column).min(end_column);
            let count = row.simd_lt(rows.end).select(end.min(end_column) - start, zero);

            let right = (start << PIXEL_BITS) + (PX / 2 - x);
            let (mut along, mut across) = (right * cos + down * sin, right * sin - down * cos);
            let pixel = (row - area.y) * stride + start;
            for step in 0..count.reduce_max() {
                let beyond = (-(along >> BITS)).max((along >> BITS) - length);
                let depth = profile.depths(simd, across.abs() >> BITS, beyond);
                let is_marked = count.simd_gt(step) & depth.simd_gt(0);
                let wanted = marks.len() + is_marked.to_bitmask().count_ones() as usize;
                marks.extend_from_slice(
                    &((pixel + step) << 8 | depth).compress(is_marked).to_array(),
                );
                marks.truncate(wanted);
                along += cos * PX;
                across += sin * PX;
            }
        }
    }
}

/// Some rows of a canvas `stride` pixels wide, and what is drawn there.
#[derive(Clone, Copy)]
pub(super) struct Band {
    pub area: Rect,
    pub stride: i32,
    pub profile: Profile,
}

/// A pixel's index from the start of a band's first row, above eight bits of its depth in a line.
pub(super) type Mark = i32;

/// The pixels of a band that a shape covers.
pub(super) struct Covered<'a> {
    first_pixel: usize,
    marks: &'a [Mark],
    depths: &'a mut [u8],
    coverages: &'a [u8; 256],
}

impl Covered<'_> {
    /// Gives `paint` each one's index in the canvas, and its coverage.
    #[inline(always)]
    pub fn for_each(self, mut paint: impl FnMut(usize, u8)) {
        for &mark in self.marks {
            let index = mark as usize >> 8;
            let depth = std::mem::take(&mut self.depths[index]);
            paint(self.first_pixel + index, self.coverages[usize::from(depth)]);
        }
    }
}

/// Scratch memory, kept from one shape to the next.
#[derive(Default)]
pub(super) struct Raster {
    segments: Vec<Segment>,
    marks: Vec<Mark>,
    /// Each pixel's greatest depth. All zero between bands.
    depths: Vec<u8>,
    /// For each row, where the outline crosses it: how often, and then room for every segment.
    crossings: Vec<i32>,
}

impl Raster {
    /// Takes a shape, and gives the rows of `clip` within `reach` of it.
    fn load(
        &mut self,
        lines: impl Iterator<Item = [Point; 2]>,
        reach: i64,
        clip: Rect,
    ) -> Range<i32> {
        self.segments.clear();
        self.segments.extend(lines.map(Segment::new));
        let top = self.segments.iter().map(|it| it.y - reach).min();
        let bottom = self.segments.iter().map(|it| it.y + it.height + reach).max();
        pixels_between(top.unwrap_or(0), bottom.unwrap_or(0), clip.y..clip.bottom())
    }

    /// Gives `paint` the pixels under some lines with round ends, in a canvas `stride` pixels wide.
    /// No pixel is covered twice, so joints are no brighter than the rest.
    pub fn stroke(
        &mut self,
        lines: impl Iterator<Item = [Point; 2]>,
        profile: Profile,
        clip: Rect,
        stride: i32,
        paint: &mut dyn FnMut(Covered),
    ) {
        if profile.reach() <= 0 {
            return;
        }
        let rows = self.load(lines, profile.reach(), clip);
        let most_rows = (BAND_PIXELS / stride.max(1)).max(1);
        for y in rows.clone().step_by(most_rows as usize) {
            let area = Rect { y, height: most_rows.min(rows.end - y), ..clip };
            self.cover(Band { area, stride, profile });
            paint(Covered {
                first_pixel: y as usize * stride as usize,
                marks: &self.marks,
                depths: &mut self.depths,
                coverages: profile.coverages(),
            });
        }
    }

    /// Finds the depths in a band, and leaves one mark for each pixel that has any.
    fn cover(&mut self, band: Band) {
        self.marks.clear();
        dispatch!(engine::simd::level(), simd => for segment in &self.segments {
            segment.mark_in_lanes(simd, band, &mut self.marks);
        });
        let pixels = (band.area.height * band.stride) as usize;
        self.depths.resize(self.depths.len().max(pixels), 0);
        let (marks, depths, mut kept) = (&mut self.marks[..], &mut self.depths[..], 0);
        for index in 0..marks.len() {
            let mark = marks[index];
            let (depth, greatest) = (mark as u8, &mut depths[mark as usize >> 8]);
            marks[kept] = mark;
            kept += usize::from((*greatest == 0) & (depth > 0));
            *greatest = depth.max(*greatest);
        }
        self.marks.truncate(kept);
    }

    /// Calls `paint(columns, y)` for runs of pixels whose centres are inside a closed outline.
    pub fn fill(
        &mut self,
        outline: impl Iterator<Item = [Point; 2]>,
        clip: Rect,
        mut paint: impl FnMut(Range<i32>, i32),
    ) {
        let (rows, room) = (self.load(outline, 0, clip), 1 + self.segments.len());
        self.crossings.clear();
        self.crossings.resize(rows.len() * room, 0);
        for segment in &self.segments {
            for row in pixels_between(segment.y, segment.y + segment.height, rows.clone()) {
                let x = segment.x_at(centre_of(row) - segment.y);
                let crossings = &mut self.crossings[(row - rows.start) as usize * room..];
                crossings[0] += 1;
                crossings[crossings[0] as usize] = pixels_between(x, x, clip.x..clip.right()).start;
            }
        }
        for (row, crossings) in rows.zip(self.crossings.chunks_exact_mut(room)) {
            let count = crossings[0] as usize;
            match &mut crossings[1..=count] {
                &mut [one, other] => paint(one.min(other)..one.max(other), row),
                crossings => {
                    crossings.sort_unstable();
                    crossings
                        .as_chunks()
                        .0
                        .iter()
                        .for_each(|&[left, right]| paint(left..right, row));
                }
            }
        }
    }
}
