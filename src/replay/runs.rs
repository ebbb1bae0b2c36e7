//! A stream of inputs as bytes: never more than one a tick, nor one a step at a fixed frameskip.

use serde::{Deserialize, Serialize};

use crate::game::Input;

/// Marks a byte whose low seven bits count further strides of the input before it.
const REPEAT: u8 = 0x80;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Runs {
    /// The ticks that one input byte lasts. The last may be cut short.
    stride: u16,
    bytes: Vec<u8>,
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

impl Runs {
    pub fn new(inputs: &[Input]) -> Self {
        let runs = inputs.chunk_by(|a, b| a == b);
        let whole_runs = runs.clone().rev().skip(1);
        let stride = whole_runs.map(<[_]>::len).fold(0, greatest_common_divisor);
        let stride = if stride == 0 { inputs.len().max(1) } else { stride };
        let mut bytes = Vec::new();
        for run in runs {
            bytes.push(run[0].bits());
            let mut repeats = run.len().div_ceil(stride) - 1;
            while repeats > 0 {
                let count = repeats.min(usize::from(!REPEAT));
                bytes.push(REPEAT | count as u8);
                repeats -= count;
            }
        }
        Self { stride: stride as u16, bytes }
    }

    /// Appends exactly `count` inputs to `out`.
    pub fn expand(&self, count: usize, out: &mut Vec<Input>) -> Result<(), &'static str> {
        const MISFIT: &str = "the inputs do not fit their record's ticks";
        let (stride, end) = (usize::from(self.stride), out.len() + count);
        let mut last = None;
        for &byte in &self.bytes {
            let is_repeat = byte & REPEAT != 0;
            let input = if is_repeat { last } else { Input::from_bits(byte) };
            let input = input.ok_or("an input has unknown buttons")?;
            let ticks = stride * if is_repeat { usize::from(byte & !REPEAT) } else { 1 };
            if ticks == 0 || out.len() + ticks - stride >= end {
                return Err(MISFIT);
            }
            out.resize((out.len() + ticks).min(end), input);
            last = Some(input);
        }
        if out.len() == end { Ok(()) } else { Err(MISFIT) }
    }
}
