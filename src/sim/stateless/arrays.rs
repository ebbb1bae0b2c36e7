//! The arrays of a call, by rows.

use std::ops::Range;

/// An output. One that the operation lacks has rows of no bytes.
#[derive(Default)]
pub(super) struct Output<'a> {
    pub bytes: &'a mut [u8],
    pub row_bytes: usize,
}

impl Output<'_> {
    #[inline(always)]
    pub fn row(&mut self, index: usize) -> &mut [u8] {
        self.rows(index..index + 1)
    }

    #[inline(always)]
    pub fn rows(&mut self, rows: Range<usize>) -> &mut [u8] {
        &mut self.bytes[rows.start * self.row_bytes..rows.end * self.row_bytes]
    }

    fn split_off(&mut self, count: usize) -> Self {
        let bytes = self.bytes.split_off_mut(..count * self.row_bytes).unwrap_or_default();
        Self { bytes, row_bytes: self.row_bytes }
    }
}

/// Some rows of the caller's memory.
pub(super) struct Arrays<'a> {
    pub count: usize,
    pub input: &'a [u8],
    pub input_row_bytes: usize,
    pub states: Output<'a>,
    pub observations: Output<'a>,
    pub final_observations: Output<'a>,
    pub reports: Output<'a>,
}

impl<'a> Arrays<'a> {
    #[inline(always)]
    pub fn input(&self, index: usize) -> &'a [u8] {
        &self.input[index * self.input_row_bytes..][..self.input_row_bytes]
    }

    /// Takes up to `count` rows from the start.
    pub fn split_off(&mut self, count: usize) -> Self {
        let count = count.min(self.count);
        self.count -= count;
        Self {
            count,
            input: self.input.split_off(..count * self.input_row_bytes).unwrap_or_default(),
            input_row_bytes: self.input_row_bytes,
            states: self.states.split_off(count),
            observations: self.observations.split_off(count),
            final_observations: self.final_observations.split_off(count),
            reports: self.reports.split_off(count),
        }
    }
}
