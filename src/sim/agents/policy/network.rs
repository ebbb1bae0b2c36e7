//! A policy's network: its layers, and how they are joined.
//!
//! With state observations an encoder may come first: a small network that is applied to each
//! of some objects alike, and whose highest outputs are appended to the observation. A memory may
//! follow one of the layers: its state is appended to that layer's outputs.

use super::layers::{Scratch, Stack, Weights, relu};
use super::memory::Memory;
use crate::options::{ObsType, Options};

const MAX_OBJECTS: usize = 256;
pub(super) struct Network {
    /// For each object, the observation's indices that the encoder reads, and its constant inputs.
    objects: Vec<(Vec<usize>, Vec<f32>)>,
    encoder: Stack,
    trunk: Stack,
    /// It follows the trunk, and these layers follow it.
    memory: Option<(Memory, Stack)>,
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
        if trunk.is_empty() || outputs != wanted {
            return Err(format!("its last layer must give {wanted} values, for its action set"));
        }
        Ok(Self { objects, encoder, trunk, memory })
    }

    pub fn memory_size(&self) -> usize {
        self.memory.as_ref().map_or(0, |(memory, _)| memory.size)
    }

    /// Without a memory or pictures, `observations` may be several, and so are the outputs then.
    pub fn run<'a>(
        &self,
        options: &Options,
        observations: &[u8],
        state: &mut [f32],
        scratch: &'a mut Scratch,
    ) -> &'a mut [f32] {
        scratch.output.clear();
        if options.obs_type == ObsType::Pixels {
            let frames = options.stack_depth();
            scratch.output.resize(observations.len(), 0.0);
            for (frame, pixels) in
                observations.chunks_exact(observations.len() / frames).enumerate()
            {
                let values = scratch.output[frame..].iter_mut().step_by(frames);
                values.zip(pixels).for_each(|(value, &pixel)| *value = pixel.into());
            }
        } else {
            let rows = || {
                observations.chunks_exact(options.observation_bytes()).map(|row| row.as_chunks().0)
            };
            for row in rows() {
                for (indices, constants) in &self.objects {
                    scratch
                        .output
                        .extend(indices.iter().map(|&index| f32::from_ne_bytes(row[index])));
                    scratch.output.extend(constants.iter().copied());
                }
            }
            self.encoder.run(scratch);
            let each = scratch.output.len() / rows().len().max(1);
            let width = each / self.objects.len().max(1);
            scratch.input.clear();
            for (index, row) in rows().enumerate() {
                scratch.input.extend(row.iter().map(|&bytes| f32::from_ne_bytes(bytes)));
                let start = scratch.input.len();
                scratch.input.resize(start + width, f32::MIN);
                for object in scratch.output[index * each..][..each].chunks(width.max(1)) {
                    for (highest, &value) in scratch.input[start..].iter_mut().zip(object) {
                        *highest = if value > *highest { value } else { *highest };
                    }
                }
            }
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
