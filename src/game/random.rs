//! The game's random stream: ChaCha8 words, and our own fixed way of drawing from them.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::Angle;

#[derive(Clone, Debug)]
pub(super) struct Random(ChaCha8Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        Self(ChaCha8Rng::from_seed(key))
    }

    /// A whole number from 0 to `count - 1`. Always takes exactly one word.
    pub fn below(&mut self, count: u32) -> u32 {
        ((u64::from(self.0.next_u32()) * u64::from(count)) >> 32) as u32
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
        let key = self.0.get_seed();
        (u64::from_le_bytes(core::array::from_fn(|index| key[index])), self.0.get_word_pos() as u64)
    }
}
