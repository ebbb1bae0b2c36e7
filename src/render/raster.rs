//! Finds which pixels a line or a polygon covers, and by how much.

use std::ops::Range;

use super::{PX, Point, Rect};

/// Directions and slopes have this many fractional bits.
const BITS: u32 = 16;
const PIXEL: i64 = PX as i64;

/// Lifts partial coverage, because blending in sRGB would make thin lines look like ropes.
static LIFTED: [u8; 256] = {
    let mut table = [0; 256];
    let mut coverage = 0;
    while coverage < 256 {
        table[coverage] = ((coverage + (coverage * 255).isqrt()) / 2) as u8;
        coverage += 1;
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
    fn reach(self) -> i64 {
        match self {
            Self::Crisp(half_width) => i64::from(half_width) + PIXEL / 2,
            Self::Glow(reach) => reach.into(),
        }
    }

    /// At `depth` within its reach.
    #[inline(always)]
    fn coverage(self, depth: i64) -> u8 {
        match self {
            Self::Crisp(_) => LIFTED[depth.min(255) as usize],
            Self::Glow(reach) => ((depth as u32 * 255 / reach as u32).pow(2) / 255) as u8,
        }
    }
}

/// The pixels whose centres lie from `low` up to `high`, among `allowed`.
fn pixels_between(low: i64, high: i64, allowed: Range<i32>) -> Range<i32> {
    let first_from = |at: i64| {
        (at + PIXEL / 2 - 1).div_euclid(PIXEL).clamp(allowed.start.into(), allowed.end.into())
            as i32
    };
    first_from(low)..first_from(high)
}

fn centre_of(pixel: i32) -> i64 {
    i64::from(pixel) * PIXEL + PIXEL / 2
}

/// A straight piece, from its upper end.
struct Segment {
    x: i64,
    y: i64,
    width: i64,
    height: i64,
    length: i64,
    direction: [i64; 2],
    slope: i64,
}

impl Segment {
    fn new([one, other]: [Point; 2]) -> Self {
        let (top, bottom) = if one.y <= other.y { (one, other) } else { (other, one) };
        let (x, y) = (i64::from(top.x), i64::from(top.y));
        let (width, height) = (i64::from(bottom.x) - x, i64::from(bottom.y) - y);
        let length = (width * width + height * height).isqrt();
        let direction = if length == 0 {
            [1 << BITS, 0]
        } else {
            [width, height].map(|it| (it << BITS) / length)
        };
        Self { x, y, width, height, length, direction, slope: (width << BITS) / height.max(1) }
    }

    /// Its x at `down` below its upper end.
    fn x_at(&self, down: i64) -> i64 {
        self.x + if down >= self.height { self.width } else { (down.max(0) * self.slope) >> BITS }
    }

    /// Raises `row`, which is at height `y`, to this segment's coverage. Returns the part touched.
    #[inline(always)]
    fn cover(&self, y: i64, profile: Profile, columns: Range<i32>, row: &mut [u8]) -> Range<usize> {
        let (down, reach) = (y - self.y, profile.reach());
        let (one, other) = (self.x_at(down - reach), self.x_at(down + reach));
        let span = pixels_between(one.min(other) - reach, one.max(other) + reach, columns);
        let ([cos, sin], right) = (self.direction, centre_of(span.start) - self.x);
        let (mut along, mut across) = (right * cos + down * sin, right * sin - down * cos);
        let span = span.start as usize..span.end as usize;
        for coverage in &mut row[span.clone()] {
            let beyond = (-(along >> BITS)).max((along >> BITS) - self.length);
            let mut distance = across.abs() >> BITS;
            if beyond > 0 {
                let squared = distance * distance + beyond * beyond;
                distance =
                    if squared < reach * reach { (squared as u64).isqrt() as i64 } else { reach };
            }
            *coverage = profile.coverage((reach - distance).max(0)).max(*coverage);
            along += cos * PIXEL;
            across += sin * PIXEL;
        }
        span
    }
}

/// Scratch memory, kept from one shape to the next.
#[derive(Default)]
pub(super) struct Raster {
    segments: Vec<Segment>,
    /// All zero between rows.
    coverage: Vec<u8>,
    spans: Vec<Range<usize>>,
    crossings: Vec<i64>,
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

    /// Calls `paint(x, y, coverages)` for runs of pixels under some lines with round ends.
    /// No pixel is covered twice, so joints are no brighter than the rest.
    pub fn stroke(
        &mut self,
        lines: impl Iterator<Item = [Point; 2]>,
        profile: Profile,
        clip: Rect,
        mut paint: impl FnMut(usize, usize, &[u8]),
    ) {
        let reach = profile.reach();
        if reach <= 0 {
            return;
        }
        self.coverage.resize(clip.right() as usize, 0);
        for row in self.load(lines, reach, clip) {
            let y = centre_of(row);
            for segment in &self.segments {
                if y > segment.y - reach && y < segment.y + segment.height + reach {
                    let columns = clip.x..clip.right();
                    self.spans.push(segment.cover(y, profile, columns, &mut self.coverage));
                }
            }
            for span in self.spans.drain(..) {
                paint(span.start, row as usize, &self.coverage[span.clone()]);
                self.coverage[span].fill(0);
            }
        }
    }

    /// Calls `paint(columns, y)` for runs of pixels whose centres are inside a closed outline.
    pub fn fill(
        &mut self,
        outline: impl Iterator<Item = [Point; 2]>,
        clip: Rect,
        mut paint: impl FnMut(Range<i32>, i32),
    ) {
        for row in self.load(outline, 0, clip) {
            let y = centre_of(row);
            let crossed = self.segments.iter().filter(|it| (0..it.height).contains(&(y - it.y)));
            self.crossings.clear();
            self.crossings.extend(crossed.map(|it| it.x_at(y - it.y)));
            self.crossings.sort_unstable();
            for &[left, right] in self.crossings.as_chunks().0 {
                paint(pixels_between(left, right, clip.x..clip.right()), row);
            }
        }
    }
}
