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
#[derive(Clone, Copy, Debug)]
struct Tile {
    source: u32,
    target: u32,
    mask: u8,
    sheet: u8,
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
        let mut row = 0;
        while row < rows {
            let wanted = y + row - if y + row >= bottom { bottom } else { 0 };
            let top = wanted.min(bottom - height);
            self.0.push(Tile {
                source: (start as isize + (row + top - wanted) * width + left - x) as u32,
                target: (top * stride + left) as u32,
                mask: (width + left - x) as u8,
                sheet,
            });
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
            let source = &sheets(tile.sheet)[tile.source as usize..][..TILE_BYTES];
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
            let mask = &COLUMN_MASKS.as_flattened()[usize::from(tile.mask % 32)..];
            let mask: [u8; STRIP_WIDTH] = std::array::from_fn(|x| mask[x]);
            let source = &sheets(tile.sheet)[tile.source as usize..][..TILE_BYTES];
            let target = &mut out[tile.target as usize..][..(TILE_ROWS - 1) * width + STRIP_WIDTH];
            for (row, source) in source.as_chunks::<STRIP_WIDTH>().0.iter().enumerate() {
                let target = &mut target[row * width..][..STRIP_WIDTH];
                let brighter: [u8; STRIP_WIDTH] =
                    std::array::from_fn(|x| target[x].max(source[x] & mask[x]));
                target.copy_from_slice(&brighter);
            }
        }
    }
}
