//! The arrays of a call, by rows.

use std::ops::Range;

use super::row::Opening;

/// An output. One that the operation lacks has rows of no bytes.
#[derive(Default)]
pub(super) struct Output<'a> {
    pub bytes: &'a mut [u8],
    pub row_bytes: usize,
}

impl Output<'_> {
    #[inline(always)]
    pub fn row(&mut self, index: usize) -> &mut [u8] {
        &mut self.bytes[index * self.row_bytes..][..self.row_bytes]
    }

    #[inline(always)]
    pub fn rows(&mut self, rows: Range<usize>) -> &mut [u8] {
        &mut self.bytes[rows.start * self.row_bytes..rows.end * self.row_bytes]
    }

    #[inline(always)]
    pub fn start_of(&self, index: usize) -> Option<&u8> {
        self.bytes.get(index * self.row_bytes)
    }

    fn split_off(&mut self, count: usize) -> Self {
        let bytes = self.bytes.split_off_mut(..count * self.row_bytes).unwrap_or_default();
        Self { bytes, row_bytes: self.row_bytes }
    }
}

/// The caller's memory.
pub(super) struct Buffers<'a> {
    pub input: &'a [u8],
    pub input_row_bytes: usize,
    pub states: Output<'a>,
    pub observations: Output<'a>,
    pub final_observations: Output<'a>,
    pub reports: Output<'a>,
}

impl<'a> Buffers<'a> {
    #[inline(always)]
    pub fn input(&self, index: usize) -> &'a [u8] {
        &self.input[index * self.input_row_bytes..][..self.input_row_bytes]
    }
}

/// Some rows of a call.
pub(super) struct Arrays<'a> {
    pub count: usize,
    pub buffers: Buffers<'a>,
    /// Empty unless rules are drawn.
    pub openings: &'a mut [Option<Opening>],
}

impl Arrays<'_> {
    /// Takes up to `count` rows from the start.
    pub fn split_off(&mut self, count: usize) -> Self {
        let (count, rest) = (count.min(self.count), &mut self.buffers);
        self.count -= count;
        let buffers = Buffers {
            input: rest.input.split_off(..count * rest.input_row_bytes).unwrap_or_default(),
            input_row_bytes: rest.input_row_bytes,
            states: rest.states.split_off(count),
            observations: rest.observations.split_off(count),
            final_observations: rest.final_observations.split_off(count),
            reports: rest.reports.split_off(count),
        };
        Self { count, buffers, openings: self.openings.split_off_mut(..count).unwrap_or_default() }
    }
}
