//! Where episodes' seeds come from, and the light random stream of agents and sticky actions.

/// Evaluation plays the seeds from here up. Mixed and derived seeds are never among them.
pub const FIRST_EVALUATION_SEED: u64 = 1 << 61;

const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64's output function.
#[inline]
fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// What a [`Stream`] is for. Streams of one seed for different purposes are unrelated.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Purpose {
    Slots = 1,
    NextEpisode = 2,
    StickyActions = 3,
    Agent = 4,
    Rules = 5,
    Lineup = 6,
    Players = 7,
    Noise = 8,
}

/// SplitMix64, whose words can be read in any order.
#[derive(Clone, Copy, Debug)]
pub struct Stream(#[doc(hidden)] pub u64);

impl Stream {
    /// The stream of `seed` for `purpose`.
    #[inline]
    pub fn new(seed: u64, purpose: Purpose) -> Self {
        Self(Self(scramble(seed)).word(purpose as u64))
    }

    /// The word at `index`.
    #[inline]
    pub fn word(self, index: u64) -> u64 {
        scramble(self.0.wrapping_add(index.wrapping_add(1).wrapping_mul(GOLDEN_GAMMA)))
    }

    /// This stream without its first `count` words.
    #[inline]
    pub fn after(self, count: u64) -> Self {
        Self(self.0.wrapping_add(count.wrapping_mul(GOLDEN_GAMMA)))
    }

    /// Takes the first word.
    #[inline]
    pub fn take(&mut self) -> u64 {
        let word = self.word(0);
        *self = self.after(1);
        word
    }

    /// Takes a whole number from 0 to `count - 1`.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        (((self.take() >> 32) * count as u64) >> 32) as usize
    }
}

/// Whether `seed` is in [2⁶¹, 2⁶²), which evaluation plays.
pub fn is_for_evaluation(seed: u64) -> bool {
    seed / FIRST_EVALUATION_SEED == 1
}

/// A seed in [2⁶², 2⁶³), from a random word.
pub fn for_training(word: u64) -> u64 {
    (1 << 62) | (word >> 2)
}

/// The seed of slot `index` in a batch seeded with `seed`. In [2⁶², 2⁶³).
pub fn mix(seed: u64, index: u64) -> u64 {
    for_training(Stream::new(seed, Purpose::Slots).word(index))
}

/// The seed of the episode after one seeded with `seed`. In [2⁶², 2⁶³).
pub fn derive(seed: u64) -> u64 {
    for_training(Stream::new(seed, Purpose::NextEpisode).word(0))
}

/// The seed of the agent in a player's seat, so that two of one kind do not make the same choices.
pub fn of_player(seed: u64, player: usize) -> u64 {
    if player == 0 { seed } else { Stream::new(seed, Purpose::Players).word(player as u64) }
}
