//! The "pixels" observation: the last few frames, in grey.
//!
//! No frame is kept as pixels. Each is a short list of tiles to copy from the sprites, and all are
//! drawn again for each observation, which costs less than reading old frames back from memory.

use std::sync::Arc;

use super::objects::{Object, Side, for_each_object};
use super::sprites::{BLANK_ROWS, Placed, STRIP_WIDTH, strip_bytes};
use super::{Canvas, Format, Sprites};
use crate::game::Game;
use crate::simd;

/// Every tile has one size, so drawing them takes no unpredictable branch.
const TILE_ROWS: usize = BLANK_ROWS;
const TILE_BYTES: usize = TILE_ROWS * STRIP_WIDTH;

/// Sixteen bytes from index 16 + n keep the columns of a strip that was read n bytes late.
static COLUMN_MASKS: [[u8; STRIP_WIDTH]; 3] =
    [[0; STRIP_WIDTH], [255; STRIP_WIDTH], [0; STRIP_WIDTH]];

/// Some rows of a strip, and where they go. It lies wholly within the frame.
#[derive(Clone, Copy, Debug)]
struct Tile {
    source: u32,
    target: u32,
    mask: u8,
    sheet: u8,
}

impl Tile {
    #[inline(always)]
    fn source(self, sprites: &Sprites) -> &[u8] {
        let pixels = &sprites.pixels[usize::from(self.sheet) % sprites.pixels.len()];
        &pixels[self.source as usize..][..TILE_BYTES]
    }
}

#[derive(Clone, Debug, Default)]
struct Frame {
    tiles: Vec<Tile>,
    /// Objects too large to have sprites.
    large: Vec<(Object, Side)>,
}

/// The latest frames of a game. Each depends on the [`Game`] alone: no effects and no score.
#[derive(Clone, Debug)]
pub struct FrameStack {
    sprites: Arc<Sprites>,
    frames: Vec<Frame>,
    oldest: usize,
}

impl FrameStack {
    /// A stack of `depth` frames that all show `game`.
    ///
    /// # Panics
    /// If `depth` is 0.
    pub fn new(sprites: Arc<Sprites>, depth: usize, game: &Game) -> Self {
        assert!(depth > 0, "a frame stack needs at least one frame");
        let mut stack = Self { sprites, frames: vec![Frame::default(); depth], oldest: 0 };
        stack.restart(game);
        stack
    }

    /// The sprites that it draws with.
    pub fn sprites(&self) -> &Arc<Sprites> {
        &self.sprites
    }

    /// Makes every frame show `game`. If its radii are new, so are the sprites.
    pub fn restart(&mut self, game: &Game) {
        if !self.sprites.suit(game.params()) {
            self.sprites = Sprites::new(game.params(), self.sprites.size()).into();
        }
        for _ in 0..self.frames.len() {
            self.push(game);
        }
    }

    /// Adds a frame that shows `game`, and drops the oldest.
    pub fn push(&mut self, game: &Game) {
        let (frame, sprites) = (&mut self.frames[self.oldest], &*self.sprites);
        frame.tiles.clear();
        frame.large.clear();
        for_each_object(
            game,
            #[inline(always)]
            |object| {
                let side = Side::of(game.params(), object.player);
                match sprites.place(&object, side) {
                    Some(sprite) => frame.add(sprite, sprites.size() as usize),
                    None => frame.large.push((object, side)),
                }
            },
        );
        self.oldest = if self.oldest + 1 == self.frames.len() { 0 } else { self.oldest + 1 };
    }

    /// Overwrites `out` with the frames, oldest first.
    ///
    /// # Panics
    /// If `out` is not depth × size × size bytes long.
    pub fn write(&self, out: &mut [u8]) {
        let area = (self.sprites.size() as usize).pow(2);
        assert_eq!(out.len(), self.frames.len() * area, "bytes in a stack of frames");
        // Where each game has its own radii, its sprites are seldom in the cache. They can be
        // fetched while the frames are cleared.
        for tile in self.frames.iter().flat_map(|frame| &frame.tiles) {
            let source = tile.source(&self.sprites);
            simd::prefetch::<1, _>(&source[0]);
            simd::prefetch::<1, _>(&source[TILE_BYTES - 1]);
        }
        out.fill(0);
        let (newer, older) = self.frames.split_at(self.oldest);
        for (frame, out) in older.iter().chain(newer).zip(out.chunks_exact_mut(area)) {
            frame.draw(&self.sprites, out);
        }
    }
}

impl Frame {
    #[inline(always)]
    fn add(&mut self, Placed { sheet, mut start, side, mut x, y }: Placed, size: usize) {
        let (side, y, size) = (side as isize, y as isize, size as isize);
        let mut columns = side;
        while columns > 0 {
            let left = x as isize - if x as isize >= size { size } else { 0 };
            self.add_strip((sheet, start), side, left, y, size);
            if left + columns.min(STRIP_WIDTH as isize) > size {
                self.add_strip((sheet, start), side, left - size, y, size);
            }
            start += strip_bytes(side as usize);
            x += STRIP_WIDTH;
            columns -= STRIP_WIDTH as isize;
        }
    }

    /// Covers a strip with tiles, going on from the top where it crosses the bottom edge.
    ///
    /// A tile that would cross an edge is moved inside and reads its source as much further on.
    /// It may then overlap another, which does no harm: the brighter pixel is kept.
    #[inline(always)]
    fn add_strip(
        &mut self,
        (sheet, start): (u8, usize),
        rows: isize,
        x: isize,
        y: isize,
        size: isize,
    ) {
        let (width, height) = (STRIP_WIDTH as isize, TILE_ROWS as isize);
        let left = x.max(0).min(size - width);
        let mut row = 0;
        while row < rows {
            let wanted = y + row - if y + row >= size { size } else { 0 };
            let top = wanted.min(size - height);
            self.tiles.push(Tile {
                source: (start as isize + (row + top - wanted) * width + left - x) as u32,
                target: (top * size + left) as u32,
                mask: (width + left - x) as u8,
                sheet,
            });
            row += height + top - wanted;
        }
    }

    fn draw(&self, sprites: &Sprites, out: &mut [u8]) {
        if !self.large.is_empty() {
            let mut canvas = Canvas::new(out, sprites.size(), sprites.size(), Format::Grey);
            self.large.iter().for_each(|(object, side)| sprites.draw(&mut canvas, object, *side));
        }
        // Knowing that the size is small, the compiler checks bounds once a tile, not once a row.
        let size = usize::from(sprites.size() as u16);
        for tile in &self.tiles {
            let mask = &COLUMN_MASKS.as_flattened()[usize::from(tile.mask % 32)..];
            let mask: [u8; STRIP_WIDTH] = std::array::from_fn(|x| mask[x]);
            let source = tile.source(sprites);
            let target = &mut out[tile.target as usize..][..(TILE_ROWS - 1) * size + STRIP_WIDTH];
            for (row, source) in source.as_chunks::<STRIP_WIDTH>().0.iter().enumerate() {
                let target = &mut target[row * size..][..STRIP_WIDTH];
                let brighter: [u8; STRIP_WIDTH] =
                    std::array::from_fn(|x| target[x].max(source[x] & mask[x]));
                target.copy_from_slice(&brighter);
            }
        }
    }
}
