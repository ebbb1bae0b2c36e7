//! Convolutions and dense layers, with ReLU between them.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16, i32x16, mask32x16};

/// The most values that a layer may give.
const MAX_VALUES: usize = 1 << 26;
/// Values in a vector. Buffers end in a spare one, so that any value can start a vector.
const LANES: usize = 16;

/// A vector that lies in one cache line.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Line([f32; LANES]);

fn in_lines(values: &[f32]) -> Vec<Line> {
    let mut lines = vec![Line::default(); values.len() / LANES + 2];
    bytemuck::cast_slice_mut(&mut lines)[..values.len()].copy_from_slice(values);
    lines
}

/// A layer as its file has it.
pub(super) struct Weights {
    /// (inputs, outputs), or (height, width, input channels, output channels).
    pub shape: Vec<usize>,
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
    pub stride: usize,
}

/// A dense layer is a convolution whose one window is its whole input.
struct Layer {
    weights: Vec<Line>,
    biases: Vec<Line>,
    outputs: usize,
    window_rows: usize,
    /// Whether it takes its windows four at a time, so that each weight is loaded once for all. It
    /// then adds some zeros too, which must not change a bit.
    is_batched: bool,
    /// Values in one input. It may be given several, one after another.
    input_len: usize,
    /// Values in a row of the input, and in a row of the window.
    input_row: usize,
    window_row: usize,
    /// How far the window moves, in values: down, and across.
    steps: [usize; 2],
    /// The window's places: down, and across.
    places: [usize; 2],
}

/// Layers with ReLU between them.
pub(super) struct Stack(Vec<Layer>);

/// Working memory, to keep between calls.
#[derive(Default)]
pub struct Scratch {
    pub(super) input: Vec<f32>,
    pub(super) output: Vec<f32>,
    /// What the memory sets aside.
    pub(super) kept: Vec<f32>,
    /// Where in a window its terms are, and where each one's weights start.
    offsets: Vec<i32>,
    starts: Vec<i32>,
}

#[inline(always)]
pub(super) fn relu(values: &mut [f32]) {
    values.iter_mut().for_each(|value| *value = if *value > 0.0 { *value } else { 0.0 });
}

impl Stack {
    /// Also returns the number of values that it gives.
    pub fn new(
        [mut height, mut width, mut channels]: [usize; 3],
        stored: Vec<Weights>,
    ) -> Result<(Self, usize), String> {
        let mut layers = Vec::new();
        for (index, Weights { shape, weights, biases, stride }) in stored.into_iter().enumerate() {
            let window = match shape[..] {
                [inputs, outputs] if inputs == height * width * channels => {
                    Some([height, width, outputs])
                }
                [rows, columns, inputs, outputs] if inputs == channels => {
                    Some([rows, columns, outputs])
                }
                _ => None,
            };
            let fits = |&[rows, columns, outputs]: &[usize; 3]| {
                !weights.is_empty() && rows <= height && columns <= width && outputs == biases.len()
            };
            let [rows, columns, outputs] = window.filter(fits).ok_or_else(|| {
                format!(
                    "layer {index} has shape {shape:?}, which does not fit its input of {:?}",
                    [height, width, channels]
                )
            })?;
            let places = [(height - rows) / stride + 1, (width - columns) / stride + 1];
            if (places[0] * places[1]).saturating_mul(outputs) > MAX_VALUES {
                return Err(format!("layer {index} gives more than {MAX_VALUES} values"));
            }
            let (input_row, window_row) = (width * channels, columns * channels);
            let steps = [stride * input_row, stride * channels];
            let is_batched = (places[1] == 1 && rows == 1)
                && (outputs < LANES || outputs.is_multiple_of(LANES))
                && weights.iter().all(|weight| weight.is_finite())
                && biases.iter().all(|&bias| bias != 0.0 || bias.is_sign_positive());
            layers.push(Layer {
                weights: in_lines(&weights),
                biases: in_lines(&biases),
                outputs,
                window_rows: rows,
                is_batched,
                input_len: height * input_row,
                input_row,
                window_row,
                steps,
                places,
            });
            [height, width, channels] = [places[0], places[1], outputs];
        }
        Ok((Self(layers), height * width * channels))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes its input from `scratch.output`, and leaves its result there.
    pub fn run(&self, scratch: &mut Scratch) {
        dispatch!(engine::simd::level(), simd => for (index, layer) in self.0.iter().enumerate() {
            if index > 0 {
                relu(&mut scratch.output);
            }
            std::mem::swap(&mut scratch.input, &mut scratch.output);
            layer.apply(simd, scratch);
        });
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32]) -> f32x16<S> {
    f32x16::from_slice(simd, &values[..LANES])
}

// Each output is its bias plus its terms in the order of the inputs, however many are summed at
// once. A last vector's spare lanes are overwritten by the next window's outputs, or cut off.
impl Layer {
    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, scratch: &mut Scratch) {
        let [down, across] = self.places;
        let windows = scratch.input.len() / self.input_len * down * across;
        let mut corners = (0..).step_by(self.input_len).flat_map(|input: usize| {
            (0..down).flat_map(move |y| {
                (0..across).map(move |x| input + y * self.steps[0] + x * self.steps[1])
            })
        });
        let mut corner = || corners.next().expect("it has no end");
        scratch.input.extend([0.0; LANES]);
        scratch.output.resize(windows * self.outputs + LANES, 0.0);
        let batched = if self.is_batched { windows - windows % 4 } else { 0 };
        for window in (0..batched).step_by(4) {
            let corners = [corner(), corner(), corner(), corner()];
            let terms = self.find_terms(simd, corners, scratch);
            let done = self.add_terms::<S, 4, 2>(simd, 0, window, corners, terms, scratch);
            self.add_terms::<S, 4, 1>(simd, done, window, corners, terms, scratch);
        }
        for window in batched..windows {
            let corners = [corner()];
            let terms = self.find_terms(simd, corners, scratch);
            let done = self.add_terms::<S, 1, 6>(simd, 0, window, corners, terms, scratch);
            let done = self.add_terms::<S, 1, 4>(simd, done, window, corners, terms, scratch);
            let done = self.add_terms::<S, 1, 2>(simd, done, window, corners, terms, scratch);
            self.add_terms::<S, 1, 1>(simd, done, window, corners, terms, scratch);
        }
        scratch.output.truncate(windows * self.outputs);
    }

    /// Lists the places at which any of `W` windows is not zero, and says how many. Most inputs are
    /// zero, after a ReLU or in a picture of space.
    #[inline(always)]
    fn find_terms<S: Simd, const W: usize>(
        &self,
        simd: S,
        corners: [usize; W],
        scratch: &mut Scratch,
    ) -> usize {
        let Scratch { input, offsets, starts, .. } = scratch;
        let room = starts.len().max(self.window_rows * self.window_row + LANES);
        offsets.resize(room, 0);
        starts.resize(room, 0);
        let (lanes, mut count) = (i32x16::from_fn(simd, |lane| lane as i32), 0);
        for row in 0..self.window_rows {
            for column in (0..self.window_row).step_by(LANES) {
                let offset = row * self.input_row + column;
                let mut is_skipped = mask32x16::splat(simd, true);
                for corner in &corners {
                    is_skipped &= load(simd, &input[corner + offset..]).simd_eq(0.0);
                }
                let is_term = !is_skipped & lanes.simd_lt((self.window_row - column) as i32);
                let kept = lanes.compress(is_term);
                let first = (kept + (row * self.window_row + column) as i32) * self.outputs as i32;
                (kept + offset as i32).store_slice(&mut offsets[count..][..LANES]);
                first.store_slice(&mut starts[count..][..LANES]);
                count += is_term.to_bitmask().count_ones() as usize;
            }
        }
        count
    }

    /// Writes the outputs of `W` windows from vector `first` on, `N` vectors at a time so that their
    /// sums stay in registers. Says where it stopped.
    #[inline(always)]
    fn add_terms<S: Simd, const W: usize, const N: usize>(
        &self,
        simd: S,
        mut first: usize,
        window: usize,
        corners: [usize; W],
        terms: usize,
        Scratch { input, output, offsets, starts, .. }: &mut Scratch,
    ) -> usize {
        // Being equally long, the windows need one bounds check between them.
        let span = (self.window_rows - 1) * self.input_row + self.window_row;
        let mut inputs = [&input[..span]; W];
        for (inputs, corner) in inputs.iter_mut().zip(&corners) {
            *inputs = &input[*corner..][..span];
        }
        while first + N <= self.outputs.div_ceil(LANES) {
            let mut biases = [f32x16::splat(simd, 0.0); N];
            for (bias, line) in biases.iter_mut().zip(&self.biases[first..][..N]) {
                *bias = load(simd, &line.0);
            }
            let (mut sums, weights) = ([biases; W], bytemuck::cast_slice(&self.weights[first..]));
            for (&offset, &start) in offsets[..terms].iter().zip(&starts[..terms]) {
                let weights = &weights[start as u32 as usize..][..N * LANES];
                for (sums, inputs) in sums.iter_mut().zip(&inputs) {
                    for (index, sum) in sums.iter_mut().enumerate() {
                        *sum +=
                            load(simd, &weights[index * LANES..]) * inputs[offset as u32 as usize];
                    }
                }
            }
            for (place, sums) in sums.iter().enumerate() {
                let out = &mut output[(window + place) * self.outputs + first * LANES..];
                for (index, sum) in sums.iter().enumerate() {
                    sum.store_slice(&mut out[index * LANES..][..LANES]);
                }
            }
            first += N;
        }
        first
    }
}

#[cfg(test)]
#[test]
fn layers_of_any_shape_give_the_bits_of_a_plain_sum_of_the_inputs_that_are_not_zero() {
    let mut random = engine::seeds::Stream(1);
    let mut values = |count: usize| -> Vec<f32> {
        let mut value = || (random.below(2001) as f32 / 999.0 - 1.0) * random.below(2) as f32;
        (0..count).map(|_| value()).collect()
    };
    let shapes = [
        (1, 1, 1),
        (1, 37, 14),
        (1, 256, 96),
        (9, 8, 32),
        (8, 32, 64),
        (5, 3, 200),
        (6, 40, 14),
        (4, 20, 48),
    ];
    for (is_zero_signed, (objects, inputs, outputs)) in
        shapes.into_iter().flat_map(|it| [(false, it), (true, it)])
    {
        let (weights, mut biases) = (values(inputs * outputs), values(outputs));
        biases.iter_mut().filter(|_| !is_zero_signed).for_each(|bias| *bias += 0.0);
        let mut input = values(objects * inputs);
        input[..inputs * usize::from(objects > 1)].fill(0.0);
        let sum = |index: usize| {
            let terms =
                input[index / outputs * inputs..][..inputs].iter().zip(weights.chunks(outputs));
            let terms = terms.filter(|(value, _)| **value != 0.0);
            terms.fold(biases[index % outputs], |sum, (value, row)| {
                sum + value * row[index % outputs]
            })
        };
        let expected: Vec<_> = (0..objects * outputs).map(|index| sum(index).to_bits()).collect();

        let layer = Weights { shape: vec![1, 1, inputs, outputs], weights, biases, stride: 1 };
        let mut scratch = Scratch { output: input, ..Scratch::default() };
        Stack::new([objects, 1, inputs], vec![layer]).unwrap().0.run(&mut scratch);
        let bits: Vec<_> = scratch.output.iter().map(|value| value.to_bits()).collect();
        assert_eq!(bits, expected, "{objects} objects, {inputs} inputs, {outputs} outputs");
    }
}
