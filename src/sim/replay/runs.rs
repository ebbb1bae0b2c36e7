//! A stream of inputs as bytes: one code for each tick at most, or each step at a fixed frameskip.

use std::hint::select_unpredictable;

use engine::game::Input;
use serde::{Deserialize, Serialize};

use super::envelope::Version;

/// Marks a byte whose low seven bits count further strides of the input before it.
const REPEAT: u8 = 0x80;
/// Marks buttons that the two bytes of their [`levels`] follow. Only version 2 has it.
const HAS_LEVELS: u8 = 0x40;

/// How far an input turns, either way, and how far it thrusts.
pub(super) fn levels(input: Input) -> [u8; 2] {
    [input.turn().unsigned_abs() as u8, input.thrust() as u8]
}

/// `buttons`, pressed as far as [`levels`] says.
pub(super) fn with_levels(buttons: Input, [turn, thrust]: [u8; 2]) -> Input {
    let thrusting = buttons.with_thrust(thrust.into());
    match buttons.turn().signum() {
        0 => thrusting,
        sign => thrusting.with_turn(sign * i32::from(turn)),
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Runs {
    /// The ticks that one input byte lasts. The last may be cut short.
    stride: u16,
    bytes: Vec<u8>,
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// The input of `buttons` and the next two `bytes`, if that is how it would be written.
fn analogue(buttons: u8, bytes: &mut impl Iterator<Item = u8>) -> Option<Input> {
    let given = [bytes.next()?, bytes.next()?];
    let input = with_levels(Input::from_bits(buttons)?, given);
    (input.is_analogue() && input.bits() == buttons && levels(input) == given).then_some(input)
}

impl Runs {
    pub fn new(inputs: &[Input]) -> Self {
        let runs = inputs.chunk_by(|a, b| a == b);
        let whole_runs = runs.clone().rev().skip(1);
        let stride = whole_runs.map(<[_]>::len).fold(0, greatest_common_divisor);
        let stride = if stride == 0 { inputs.len().max(1) } else { stride };
        let mut bytes = Vec::new();
        for run in runs {
            if run[0].is_analogue() {
                bytes.push(run[0].bits() | HAS_LEVELS);
                bytes.extend(levels(run[0]));
            } else {
                bytes.push(run[0].bits());
            }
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
    pub fn expand(
        &self,
        count: usize,
        version: Version,
        out: &mut Vec<Input>,
    ) -> Result<(), &'static str> {
        const MISFIT: &str = "the inputs do not fit their record's ticks";
        /// Most runs are shorter. Writing this many and taking some back saves a branch on length.
        const BLOCK: usize = 8;
        let (stride, end) = (usize::from(self.stride), out.len() + count);
        let (mut last, mut bytes) = (None, self.bytes.iter().copied());
        while let Some(byte) = bytes.next() {
            let is_repeat = byte & REPEAT != 0;
            let mut input = select_unpredictable(is_repeat, last, Input::from_bits(byte));
            if byte & (REPEAT | HAS_LEVELS) == HAS_LEVELS && version >= Version::Two {
                let analogue = analogue(byte & !HAS_LEVELS, &mut bytes);
                input = Some(analogue.ok_or("an input's levels are wrong")?);
            }
            let input = input.ok_or("an input has unknown buttons")?;
            let ticks = stride * select_unpredictable(is_repeat, usize::from(byte & !REPEAT), 1);
            if ticks == 0 || out.len() + ticks - stride >= end {
                return Err(MISFIT);
            }
            let run_end = end.min(out.len() + ticks);
            while out.len() < run_end {
                out.extend_from_slice(&[input; BLOCK]);
            }
            out.truncate(run_end);
            last = Some(input);
        }
        if out.len() == end { Ok(()) } else { Err(MISFIT) }
    }
}
