//! The "pixels" observation: the last few frames, in grey.
//!
//! No frame is kept as pixels. Each is a short list of tiles to copy from the sprites, and all are
//! drawn again for each observation, which costs less than reading old frames back from memory.

use std::sync::Arc;

use engine::game::{Game, MAX_PLAYERS};

use super::objects::{Object, Side, for_each_object};
use super::tiles::{Extent, Tiles};
use super::{Canvas, Format, Sprites};

#[derive(Clone, Debug, Default)]
struct Frame {
    tiles: Tiles,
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
            self.sprites = Sprites::shared(game.params(), self.sprites.size());
        }
        for _ in 0..self.frames.len() {
            self.push(game);
        }
    }

    /// Adds a frame that shows `game`, and drops the oldest.
    pub fn push(&mut self, game: &Game) {
        // They are about to be drawn, and a large batch has pushed them out of the cache.
        self.frames.iter().for_each(|frame| frame.tiles.prefetch());
        let (frame, sprites) = (&mut self.frames[self.oldest], &*self.sprites);
        let size = sprites.size() as usize;
        frame.tiles.clear();
        frame.large.clear();
        for_each_object(
            game,
            #[inline(always)]
            |object| {
                let side = Side::of(game.params(), object.player);
                match sprites.place(&object, side) {
                    Some(sprite) => frame.tiles.add(sprite, Extent { width: size, rows: size }),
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
        if Arc::strong_count(&self.sprites) <= MAX_PLAYERS + 1 {
            for frame in &self.frames {
                frame.tiles.prefetch_sprites(|sheet| self.sprites.sheet(sheet));
            }
        }
        out.fill(0);
        let (newer, older) = self.frames.split_at(self.oldest);
        for (frame, out) in older.iter().chain(newer).zip(out.chunks_exact_mut(area)) {
            frame.draw(&self.sprites, out);
        }
    }
}

impl Frame {
    fn draw(&self, sprites: &Sprites, out: &mut [u8]) {
        if !self.large.is_empty() {
            let mut canvas = Canvas::new(out, sprites.size(), sprites.size(), Format::Grey);
            self.large.iter().for_each(|(object, side)| sprites.draw(&mut canvas, object, *side));
        }
        self.tiles.draw(|sheet| sprites.sheet(sheet), sprites.size() as u16, out);
    }
}
