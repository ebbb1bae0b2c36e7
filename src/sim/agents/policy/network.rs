//! Convolutions and then dense layers, with ReLU between them.
//!
//! With state observations an encoder may come first: a small network that is applied to each
//! of some objects alike, and whose highest outputs are appended to the observation. A memory may
//! follow one of the layers: its state is appended to that layer's outputs.

use fearless_simd::dispatch;

use super::memory::Memory;
use crate::options::{ObsType, Options};

/// The most values that a layer may give.
const MAX_VALUES: usize = 1 << 26;
const MAX_OBJECTS: usize = 256;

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
    weights: Vec<f32>,
    biases: Vec<f32>,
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

pub(super) struct Network {
    /// For each object, the observation's indices that the encoder reads, and its constant inputs.
    objects: Vec<(Vec<usize>, Vec<f32>)>,
    encoder: Stack,
    trunk: Stack,
    /// It follows the trunk, and these layers follow it.
    memory: Option<(Memory, Stack)>,
}

/// Working memory, to keep between calls.
#[derive(Default)]
pub struct Scratch {
    input: Vec<f32>,
    pub(super) output: Vec<f32>,
    /// What the memory sets aside.
    pub(super) kept: Vec<f32>,
    /// A window's values that are not zero, each with the start of its weights.
    terms: Vec<(f32, usize)>,
}

impl Network {
    /// Checks that the layers fit the observation, each other, and the actions.
    pub fn new(
        options: &Options,
        objects: Vec<(Vec<usize>, Vec<f32>)>,
        encoder: Vec<Weights>,
        mut trunk: Vec<Weights>,
        memory: Option<(usize, [Weights; 2])>,
        wanted: usize,
    ) -> Result<Self, String> {
        let [height, width, channels] = match options.observation_shape()[..] {
            [frames, height, width] => [height, width, frames],
            ref flat => [1, 1, flat.iter().product()],
        };
        let inputs =
            objects.first().map_or(0, |(indices, constants)| indices.len() + constants.len());
        let fits = |(indices, constants): &(Vec<usize>, Vec<f32>)| {
            height == 1
                && indices.len() + constants.len() == inputs
                && indices.iter().all(|&it| it < channels)
        };
        if objects.len() > MAX_OBJECTS
            || !objects.iter().all(fits)
            || objects.is_empty() != encoder.is_empty()
        {
            return Err("its encoder's objects do not fit the observation".into());
        }
        let (encoder, encoded) = Stack::new([objects.len(), 1, inputs], encoder)?;
        let encoded = encoded / objects.len().max(1);
        let head = match memory {
            Some((layer, _)) if layer >= trunk.len().saturating_sub(1) => {
                return Err("its memory must follow one of its layers, and not the last".into());
            }
            Some((layer, _)) => trunk.split_off(layer + 1),
            None => Vec::new(),
        };
        let (trunk, mut outputs) = Stack::new([height, width, channels + encoded], trunk)?;
        let memory = memory.map(|(_, weights)| {
            let memory = Memory::new(outputs, weights)?;
            let (head, last) = Stack::new([1, 1, outputs + memory.size], head)
                .map_err(|cause| format!("after its memory, {cause}"))?;
            outputs = last;
            Ok::<_, String>((memory, head))
        });
        let memory = memory.transpose()?;
        if trunk.0.is_empty() || outputs != wanted {
            return Err(format!("its last layer must give {wanted} values, for its action set"));
        }
        Ok(Self { objects, encoder, trunk, memory })
    }

    pub fn memory_size(&self) -> usize {
        self.memory.as_ref().map_or(0, |(memory, _)| memory.size)
    }

    pub fn run<'a>(
        &self,
        options: &Options,
        observation: &[u8],
        state: &mut [f32],
        scratch: &'a mut Scratch,
    ) -> &'a mut [f32] {
        let floats = || observation.as_chunks().0.iter().map(|&bytes| f32::from_ne_bytes(bytes));
        scratch.output.clear();
        if options.obs_type == ObsType::Pixels {
            let frames = options.stack_depth();
            scratch.output.resize(observation.len(), 0.0);
            for (frame, pixels) in observation.chunks_exact(observation.len() / frames).enumerate()
            {
                let values = scratch.output[frame..].iter_mut().step_by(frames);
                values.zip(pixels).for_each(|(value, &pixel)| *value = pixel.into());
            }
        } else {
            for (indices, constants) in &self.objects {
                scratch.output.extend(indices.iter().filter_map(|&index| floats().nth(index)));
                scratch.output.extend(constants);
            }
            self.encoder.run(scratch);
            let (encoded, values) = (&scratch.output, &mut scratch.input);
            values.clear();
            values.extend(floats());
            let width = encoded.len() / self.objects.len().max(1);
            let highest =
                |lane| encoded[lane..].iter().copied().step_by(width).fold(f32::MIN, f32::max);
            values.extend((0..width).map(highest));
            std::mem::swap(&mut scratch.input, &mut scratch.output);
        }
        self.trunk.run(scratch);
        if let Some((memory, head)) = &self.memory {
            relu(&mut scratch.output);
            memory.run(state, scratch);
            head.run(scratch);
        }
        &mut scratch.output
    }
}

fn relu(values: &mut [f32]) {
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
            layers.push(Layer { weights, biases, input_row, window_row, steps, places });
            [height, width, channels] = [places[0], places[1], outputs];
        }
        Ok((Self(layers), height * width * channels))
    }

    /// Takes its input from `scratch.output`, and leaves its result there.
    pub fn run(&self, scratch: &mut Scratch) {
        for (index, layer) in self.0.iter().enumerate() {
            if index > 0 {
                relu(&mut scratch.output);
            }
            std::mem::swap(&mut scratch.input, &mut scratch.output);
            dispatch!(engine::simd::level(), _simd => layer.apply(scratch));
        }
    }
}

impl Layer {
    #[inline(always)]
    fn apply(&self, Scratch { input, output, terms, .. }: &mut Scratch) {
        let outputs = self.biases.len();
        let window_size = self.weights.len() / outputs;
        terms.resize(window_size, (0.0, 0));
        output.clear();
        for down in 0..self.places[0] {
            for across in 0..self.places[1] {
                // Most inputs are zero, after a ReLU or in a picture of space.
                let (window, mut count) =
                    (&input[down * self.steps[0] + across * self.steps[1]..], 0);
                for row in 0..window_size / self.window_row {
                    for (column, &value) in
                        window[row * self.input_row..][..self.window_row].iter().enumerate()
                    {
                        terms[count] = (value, (row * self.window_row + column) * outputs);
                        count += usize::from(value != 0.0);
                    }
                }
                let done = self.add_terms::<64>(0, &terms[..count], output);
                let done = self.add_terms::<32>(done, &terms[..count], output);
                let done = self.add_terms::<16>(done, &terms[..count], output);
                let done = self.add_terms::<4>(done, &terms[..count], output);
                self.add_terms::<1>(done, &terms[..count], output);
            }
        }
    }

    /// Appends outputs from `first` on, `N` at a time so that their sums stay in registers.
    #[inline(always)]
    fn add_terms<const N: usize>(
        &self,
        mut first: usize,
        terms: &[(f32, usize)],
        output: &mut Vec<f32>,
    ) -> usize {
        while let Some(mut sums) = self.biases[first..].first_chunk::<N>().copied() {
            for &(value, start) in terms {
                let weights = &self.weights[start + first..][..N];
                for lane in 0..N {
                    sums[lane] += value * weights[lane];
                }
            }
            output.extend(sums);
            first += N;
        }
        first
    }
}
