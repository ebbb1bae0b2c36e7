//! The inputs so far, kept so that a copy costs the same however many there are.

use std::sync::Arc;

use crate::game::Input;

const BUTTON_BITS: u32 = 5;
const LONGEST_RUN: u32 = 1 << (u8::BITS - BUTTON_BITS);
const CHUNK_RUNS: usize = 119;

/// The latest runs of equal inputs, after a chain of full chunks that copies share.
#[derive(Clone, Debug)]
pub(crate) struct History {
    earlier: Option<Arc<History>>,
    used: u8,
    /// The buttons in the low bits, and the run's length less one above them.
    runs: [u8; CHUNK_RUNS],
}

impl Default for History {
    fn default() -> Self {
        Self { earlier: None, used: 0, runs: [0; CHUNK_RUNS] }
    }
}

impl History {
    #[inline(always)]
    pub fn push(&mut self, input: Input, mut ticks: u32) {
        while ticks > 0 {
            if usize::from(self.used) >= CHUNK_RUNS {
                self.start_chunk();
            }
            let run = ticks.min(LONGEST_RUN);
            self.runs[usize::from(self.used)] = input.bits() | ((run - 1) << BUTTON_BITS) as u8;
            self.used += 1;
            ticks -= run;
        }
    }

    #[cold]
    fn start_chunk(&mut self) {
        self.earlier = Some(Arc::new(std::mem::take(self)));
    }

    /// The inputs of the last `ticks` ticks, oldest first.
    pub fn last(&self, ticks: u64) -> Vec<Input> {
        let mut inputs = vec![Input::empty(); ticks as usize];
        let mut end = inputs.len();
        let chunks = std::iter::successors(Some(self), |chunk| chunk.earlier.as_deref());
        for &run in chunks.flat_map(|chunk| chunk.runs[..chunk.used.into()].iter().rev()) {
            if end == 0 {
                break;
            }
            let start = end.saturating_sub(usize::from(run >> BUTTON_BITS) + 1);
            inputs[start..end].fill(Input::from_bits_truncate(run));
            end = start;
        }
        inputs
    }
}

/// Frees the chain in a loop: recursion would overflow the stack after a long game.
impl Drop for History {
    #[inline]
    fn drop(&mut self) {
        let mut earlier = self.earlier.take();
        while let Some(mut chunk) = earlier.and_then(Arc::into_inner) {
            earlier = chunk.earlier.take();
        }
    }
}
