//! An episode's state at every few steps, packed and with its zeros left out.

use engine::episode::Episode;
use engine::simd;

/// Steps between snapshots, before any are dropped.
const LEAST_INTERVAL: usize = 8;
/// Packed episodes are checked against a key, which here has nothing to tell apart.
const KEY: u32 = 0;
/// The words that one mask stands for.
const GROUP: usize = u32::BITS as usize;

pub struct Snapshots {
    interval: usize,
    /// Where each starts in `words`, and then where the last ends.
    starts: Vec<u32>,
    /// For each group of words, a mask of those that are not zero, and then those. Groups of zeros
    /// at a snapshot's end are left out.
    words: Vec<u32>,
}

/// Room for a packed episode.
pub fn scratch(players: usize) -> Vec<u32> {
    vec![0; (Episode::packed_bytes(players) / 4).next_multiple_of(GROUP)]
}

impl Snapshots {
    pub fn new() -> Self {
        Self { interval: LEAST_INTERVAL, starts: vec![0], words: Vec::new() }
    }

    /// Call with the episode after each number of steps in turn. `scratch` is kept between calls.
    #[inline]
    pub fn offer(&mut self, step: usize, episode: &Episode, scratch: &mut [u32]) {
        if !step.is_multiple_of(LEAST_INTERVAL) {
            return;
        }
        episode.pack(simd::level(), KEY, bytemuck::cast_slice_mut(scratch));
        let groups = scratch.as_chunks::<GROUP>().0;
        let used = groups.iter().rposition(|group| *group != [0; GROUP]).map_or(0, |it| it + 1);
        for group in &groups[..used] {
            let (mut kept, mut count, mut mask) = ([0; GROUP], 0, 0);
            for (index, &word) in group.iter().enumerate() {
                kept[count % GROUP] = word;
                count += usize::from(word != 0);
                mask |= u32::from(word != 0) << index;
            }
            self.words.push(mask);
            self.words.extend_from_slice(&kept[..count]);
        }
        self.starts.push(self.words.len() as u32);
    }

    /// Keeps only as many as fit in `most_bytes`, evenly spaced, and at least the first.
    pub fn thinned(self, most_bytes: usize) -> Self {
        let bytes = 4 * (self.starts.len() + self.words.len());
        let stride = bytes.div_ceil(most_bytes.max(1)).max(1);
        let kept = self.starts.windows(2).step_by(stride);
        let kept = kept.map(|ends| &self.words[ends[0] as usize..ends[1] as usize]);
        let mut words = Vec::with_capacity(kept.clone().map(<[_]>::len).sum());
        let mut starts = Vec::with_capacity(1 + kept.len());
        starts.push(0);
        for snapshot in kept {
            words.extend_from_slice(snapshot);
            starts.push(words.len() as u32);
        }
        Self { interval: self.interval * stride, starts, words }
    }

    /// The latest that is not after `step`, and its step.
    #[inline]
    pub fn before(&self, step: usize) -> (&[u32], usize) {
        let index = step / self.interval;
        let ends = &self.starts[index..index + 2];
        (&self.words[ends[0] as usize..ends[1] as usize], index * self.interval)
    }
}

/// Makes `episode`, which has its rules and settings, the one in `snapshot`.
#[inline]
pub fn restore(mut snapshot: &[u32], episode: &mut Episode, scratch: &mut [u32]) {
    scratch.fill(0);
    for group in scratch.as_chunks_mut::<GROUP>().0 {
        let Some((&(mut mask), rest)) = snapshot.split_first() else { break };
        let words;
        (words, snapshot) = rest.split_at(mask.count_ones() as usize);
        for &word in words {
            group[mask.trailing_zeros() as usize % GROUP] = word;
            mask &= mask.wrapping_sub(1);
        }
    }
    let is_whole = episode.unpack(simd::level(), KEY, bytemuck::cast_slice(scratch));
    assert!(is_whole, "a snapshot holds what was packed");
}
