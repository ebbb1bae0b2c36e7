//! The inputs so far, kept so that a copy costs the same however many there are.

use std::sync::Arc;

use engine::game::Input;

use super::runs;

const BUTTON_BITS: u32 = 5;
/// In place of a run's length: the three bytes before hold its length, turn and thrust.
const ANALOGUE: u8 = 0;
const LONGEST_RUN: u32 = u8::MAX as u32 >> BUTTON_BITS;
const CHUNK_RUNS: usize = 119;

/// Each player's inputs.
#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct Histories {
    first: History,
    others: Box<[History]>,
}

impl Histories {
    pub fn new(players: usize) -> Self {
        Self { first: History::default(), others: vec![History::default(); players - 1].into() }
    }

    pub fn clear(&mut self) {
        self.first = History::default();
        self.others.fill(History::default());
    }

    /// Adds `ticks` of one input of one player's.
    #[inline(always)]
    pub fn push(&mut self, player: usize, input: Input, ticks: u32) {
        match player.checked_sub(1) {
            None => self.first.push(input, ticks),
            Some(other) => self.others[other].push(input, ticks),
        }
    }

    /// The inputs of the last `ticks` ticks, oldest first, and within a tick by player.
    pub fn last(&self, ticks: u64) -> Vec<Input> {
        if self.others.is_empty() {
            return self.first.last(ticks);
        }
        let each = std::iter::once(&self.first).chain(&self.others).map(|it| it.last(ticks));
        interleaved(&each.collect::<Vec<_>>())
    }
}

/// The inputs of several players, which are equally many, tick by tick.
pub(super) fn interleaved(each: &[Vec<Input>]) -> Vec<Input> {
    (0..each[0].len()).flat_map(|tick| each.iter().map(move |inputs| inputs[tick])).collect()
}

/// The latest runs of equal inputs, after a chain of full chunks that copies share.
#[derive(Clone, Debug)]
struct History {
    earlier: Option<Arc<History>>,
    used: u8,
    /// The buttons in the low bits, and the run's length above them.
    runs: [u8; CHUNK_RUNS],
}

impl Default for History {
    fn default() -> Self {
        Self { earlier: None, used: 0, runs: [0; CHUNK_RUNS] }
    }
}

impl History {
    #[inline(always)]
    fn push(&mut self, input: Input, mut ticks: u32) {
        if input.is_analogue() {
            return self.push_analogue(input, ticks);
        }
        while ticks > 0 {
            if usize::from(self.used) >= CHUNK_RUNS {
                self.start_chunk();
            }
            let run = ticks.min(LONGEST_RUN);
            self.runs[usize::from(self.used)] = input.bits() | (run << BUTTON_BITS) as u8;
            self.used += 1;
            ticks -= run;
        }
    }

    #[inline(never)]
    fn push_analogue(&mut self, input: Input, mut ticks: u32) {
        while ticks > 0 {
            let run = ticks.min(u8::MAX.into());
            let [turn, thrust] = runs::levels(input);
            let bytes = [run as u8, turn, thrust, input.bits() | ANALOGUE << BUTTON_BITS];
            if usize::from(self.used) + bytes.len() > CHUNK_RUNS {
                self.start_chunk();
            }
            self.runs[self.used.into()..][..bytes.len()].copy_from_slice(&bytes);
            self.used += bytes.len() as u8;
            ticks -= run;
        }
    }

    #[cold]
    fn start_chunk(&mut self) {
        self.earlier = Some(Arc::new(std::mem::take(self)));
    }

    /// The inputs of the last `ticks` ticks, oldest first.
    fn last(&self, ticks: u64) -> Vec<Input> {
        let mut inputs = vec![Input::empty(); ticks as usize];
        let mut end = inputs.len();
        let chunks = std::iter::successors(Some(self), |chunk| chunk.earlier.as_deref());
        let mut bytes =
            chunks.flat_map(|chunk| chunk.runs[..chunk.used.into()].iter().rev().copied());
        while end > 0
            && let Some(code) = bytes.next()
        {
            let (mut input, mut run) = (Input::from_bits_truncate(code), code >> BUTTON_BITS);
            if run == ANALOGUE {
                let [thrust, turn, length] = [(); 3].map(|()| bytes.next().unwrap_or(0));
                (input, run) = (runs::with_levels(input, [turn, thrust]), length);
            }
            let start = end.saturating_sub(run.into());
            inputs[start..end].fill(input);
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
