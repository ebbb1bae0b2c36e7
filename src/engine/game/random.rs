//! The game's random stream: ChaCha8 words, and our own fixed way of drawing from them.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::Angle;

/// The words that the generator makes at a time.
const BLOCK_WORDS: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Random {
    seed: u64,
    words_taken: u64,
    /// The block that holds the next word. It is made at the next draw, since that takes as long as
    /// a step and most steps draw nothing.
    block: Option<[[u8; 4]; BLOCK_WORDS]>,
}

#[cold]
fn block_at(seed: u64, first_word: u64) -> [[u8; 4]; BLOCK_WORDS] {
    let (mut key, mut block) = ([0; 32], [[0; 4]; BLOCK_WORDS]);
    key[..8].copy_from_slice(&seed.to_le_bytes());
    let mut generator = ChaCha8Rng::from_seed(key);
    generator.set_word_pos(first_word.into());
    generator.fill_bytes(block.as_flattened_mut());
    block
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self { seed, words_taken: 0, block: None }
    }

    /// Goes on from a [`Random::logical_state`].
    pub fn resume(&mut self, seed: u64, words_taken: u64) {
        (self.seed, self.words_taken, self.block) = (seed, words_taken, None);
    }

    /// A whole number from 0 to `count - 1`. Always takes exactly one word.
    pub fn below(&mut self, count: u32) -> u32 {
        let place = self.words_taken % BLOCK_WORDS as u64;
        let block = self.block.get_or_insert_with(|| block_at(self.seed, self.words_taken - place));
        let word = u32::from_le_bytes(block[place as usize]);
        self.words_taken = self.words_taken.wrapping_add(1);
        if self.words_taken.is_multiple_of(BLOCK_WORDS as u64) {
            self.block = None;
        }
        ((u64::from(word) * u64::from(count)) >> 32) as u32
    }

    /// A whole number from `low` to `high`, both included.
    pub fn between(&mut self, low: u16, high: u16) -> u16 {
        low + self.below(u32::from(high - low) + 1) as u16
    }

    /// A place along one axis of the field.
    pub fn coordinate(&mut self) -> u16 {
        self.between(0, u16::MAX)
    }

    pub fn angle(&mut self) -> Angle {
        Angle(self.between(0, u16::MAX))
    }

    /// The seed and the number of words taken, which are all there is to the stream.
    pub fn logical_state(&self) -> (u64, u64) {
        (self.seed, self.words_taken)
    }
}
