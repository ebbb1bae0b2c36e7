//! The game's random stream: ChaCha8 words, and our own fixed way of drawing from them.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::Angle;

#[derive(Clone, Debug)]
pub(super) struct Random {
    seed: u64,
    words_taken: u64,
    /// Made at the next draw, since that takes as long as a step and most steps draw nothing.
    generator: Option<ChaCha8Rng>,
}

#[cold]
fn generator(seed: u64, words_taken: u64) -> ChaCha8Rng {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    let mut generator = ChaCha8Rng::from_seed(key);
    generator.set_word_pos(words_taken.into());
    generator
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self { seed, words_taken: 0, generator: None }
    }

    /// Goes on from a [`Random::logical_state`].
    pub fn resume(&mut self, seed: u64, words_taken: u64) {
        (self.seed, self.words_taken, self.generator) = (seed, words_taken, None);
    }

    /// A whole number from 0 to `count - 1`. Always takes exactly one word.
    pub fn below(&mut self, count: u32) -> u32 {
        let generator =
            self.generator.get_or_insert_with(|| generator(self.seed, self.words_taken));
        self.words_taken = self.words_taken.wrapping_add(1);
        ((u64::from(generator.next_u32()) * u64::from(count)) >> 32) as u32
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
