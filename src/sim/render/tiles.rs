//! Copies sprites onto a frame that wraps round. Where they overlap, the greater byte is kept.
//!
//! Frames and sprites are rows of bytes here, whatever a pixel is.

use engine::simd;

/// Sprites are stored as strips this wide: one vector register on every processor.
pub(super) const STRIP_WIDTH: usize = 16;
/// Every tile has one size, so drawing them takes no unpredictable branch.
const TILE_ROWS: usize = 4;
const TILE_BYTES: usize = TILE_ROWS * STRIP_WIDTH;

/// Sixteen bytes from index 16 + n keep the columns of a strip that was read n bytes late.
static COLUMN_MASKS: [[u8; STRIP_WIDTH]; 3] =
    [[0; STRIP_WIDTH], [255; STRIP_WIDTH], [0; STRIP_WIDTH]];

/// Bytes from the start of one strip to the start of the next. Blank rows lie between them, and
/// before the first, so that a tile may overshoot.
pub(super) const fn strip_bytes(rows: usize) -> usize {
    (rows + TILE_ROWS) * STRIP_WIDTH
}

/// The size of a frame or a sprite.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    /// In bytes.
    pub width: usize,
    pub rows: usize,
}

/// A sprite at its place in a frame.
pub(super) struct Placed {
    /// Which sheet has it, and where its first strip starts there.
    pub sheet: u8,
    pub start: usize,
    pub extent: Extent,
    /// Its top left corner, within the frame.
    pub x: usize,
    pub y: usize,
}

/// Some rows of a strip, and where they go. It lies wholly within the frame.
///
/// It is one word, so that the tile below it is one addition away.
#[derive(Clone, Copy, Debug)]
struct Tile(u64);

impl Tile {
    #[inline(always)]
    fn new(sheet: u8, source: isize, target: isize, mask: isize) -> Self {
        Self(source as u64 | u64::from(sheet) << 28 | (mask as u64) << 32 | (target as u64) << 37)
    }

    /// Its bytes in one of the `sheets`.
    #[inline(always)]
    fn source<'a>(self, sheets: impl Fn(u8) -> &'a [u8]) -> &'a [u8] {
        &sheets((self.0 >> 28) as u8 % 16)[self.0 as usize % (1 << 28)..][..TILE_BYTES]
    }

    /// Which of its columns are kept.
    #[inline(always)]
    fn mask(self) -> [u8; STRIP_WIDTH] {
        let mask = &COLUMN_MASKS.as_flattened()[(self.0 >> 32) as usize % 32..];
        std::array::from_fn(|x| mask[x])
    }

    /// Where it starts in the frame.
    #[inline(always)]
    fn target(self) -> usize {
        (self.0 >> 37) as usize
    }
}

/// What there is to copy onto one frame.
#[derive(Clone, Debug, Default)]
pub(super) struct Tiles(Vec<Tile>);

impl Tiles {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub fn add(&mut self, Placed { sheet, mut start, extent, mut x, y }: Placed, frame: Extent) {
        let (mut columns, width) = (extent.width as isize, frame.width as isize);
        while columns > 0 {
            let left = x as isize - if x as isize >= width { width } else { 0 };
            self.add_strip((sheet, start), extent.rows, left, y, frame);
            if left + columns.min(STRIP_WIDTH as isize) > width {
                self.add_strip((sheet, start), extent.rows, left - width, y, frame);
            }
            start += strip_bytes(extent.rows);
            x += STRIP_WIDTH;
            columns -= STRIP_WIDTH as isize;
        }
    }

    /// Covers a strip with tiles, going on from the top where it crosses the bottom edge.
    ///
    /// A tile that would cross an edge is moved inside and reads its source as much further on.
    /// It may then overlap another, which does no harm: the greater byte is kept.
    #[inline(always)]
    fn add_strip(
        &mut self,
        (sheet, start): (u8, usize),
        rows: usize,
        x: isize,
        y: usize,
        frame: Extent,
    ) {
        let (width, height) = (STRIP_WIDTH as isize, TILE_ROWS as isize);
        let [rows, y, stride, bottom] = [rows, y, frame.width, frame.rows].map(|it| it as isize);
        let left = x.max(0).min(stride - width);
        let (mut row, count) = (0, (rows as usize).div_ceil(TILE_ROWS));
        // Most strips are short and cross no edge. How short cannot be predicted, so more tiles are
        // added than are kept.
        if count <= 4 && y + count as isize * height <= bottom {
            let first =
                Tile::new(sheet, start as isize + left - x, y * stride + left, width + left - x);
            let (step, kept) =
                (Tile::new(0, height * width, height * stride, 0), self.0.len() + count);
            self.0.extend_from_slice(&[0, 1, 2, 3].map(|below| Tile(first.0 + below * step.0)));
            return self.0.truncate(kept);
        }
        while row < rows {
            let wanted = y + row - if y + row >= bottom { bottom } else { 0 };
            let top = wanted.min(bottom - height);
            let source = start as isize + (row + top - wanted) * width + left - x;
            self.0.push(Tile::new(sheet, source, top * stride + left, width + left - x));
            row += height + top - wanted;
        }
    }

    /// Asks for the list, as far as it usually goes, to be brought into the cache.
    #[inline(always)]
    pub fn prefetch(&self) {
        self.0.first().into_iter().for_each(simd::prefetch::<{ 24 * size_of::<Tile>() }, _>);
    }

    /// Asks for the sprites to be brought into the cache.
    #[inline(always)]
    pub fn prefetch_sprites<'a>(&self, sheets: impl Fn(u8) -> &'a [u8]) {
        for tile in &self.0 {
            let source = tile.source(&sheets);
            simd::prefetch::<1, _>(&source[0]);
            simd::prefetch::<1, _>(&source[TILE_BYTES - 1]);
        }
    }

    /// Draws on a frame whose rows are `width` bytes long.
    #[inline(always)]
    pub fn draw<'a>(&self, sheets: impl Fn(u8) -> &'a [u8], width: u16, out: &mut [u8]) {
        // Knowing that the width is small, the compiler checks bounds once a tile, not once a row.
        let width = usize::from(width);
        for tile in &self.0 {
            let (mask, source) = (tile.mask(), tile.source(&sheets));
            let target = &mut out[tile.target()..][..(TILE_ROWS - 1) * width + STRIP_WIDTH];
            for (row, source) in source.as_chunks::<STRIP_WIDTH>().0.iter().enumerate() {
                let target = &mut target[row * width..][..STRIP_WIDTH];
                let brighter: [u8; STRIP_WIDTH] =
                    std::array::from_fn(|x| target[x].max(source[x] & mask[x]));
                target.copy_from_slice(&brighter);
            }
        }
    }
}
