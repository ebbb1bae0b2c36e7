//! A gated recurrent unit, with the equations and the order of gates of PyTorch's `GRUCell`.

use super::layers::{Scratch, Stack, Weights};

pub(super) struct Memory {
    /// Each gives the reset gates' sums, then the update gates', then the candidates'.
    from_input: Stack,
    from_state: Stack,
    pub size: usize,
}

impl Memory {
    pub fn new(inputs: usize, [from_input, from_state]: [Weights; 2]) -> Result<Self, String> {
        let size = from_state.biases.len() / 3;
        let stack = |inputs, weights| match Stack::new([1, 1, inputs], vec![weights]) {
            Ok((stack, sums)) if sums == 3 * size => Ok(stack),
            _ => Err(format!("its memory must have weights of shape ({inputs}, {})", 3 * size)),
        };
        Ok(Self {
            from_input: stack(inputs, from_input)?,
            from_state: stack(size, from_state)?,
            size,
        })
    }

    /// Updates `state` from the values in `scratch.output`, and appends it to them.
    pub fn run(&self, state: &mut [f32], scratch: &mut Scratch) {
        let mut kept = std::mem::take(&mut scratch.kept);
        kept.clone_from(&scratch.output);
        let inputs = kept.len();
        self.from_input.run(scratch);
        kept.append(&mut scratch.output);
        scratch.output.extend_from_slice(state);
        self.from_state.run(scratch);

        let sigmoid = |sum: f32| 1.0 / (1.0 + libm::expf(-sum));
        let (of_input, of_state) = (&kept[inputs..], &scratch.output);
        for (unit, value) in state.iter_mut().enumerate() {
            let [reset, update, candidate] = [0, 1, 2].map(|gate| gate * self.size + unit);
            let [reset, update] = [reset, update].map(|it| sigmoid(of_input[it] + of_state[it]));
            let candidate = libm::tanhf(of_input[candidate] + reset * of_state[candidate]);
            *value = candidate + update * (*value - candidate);
        }
        kept.truncate(inputs);
        kept.extend_from_slice(state);
        scratch.kept = std::mem::replace(&mut scratch.output, kept);
    }
}
