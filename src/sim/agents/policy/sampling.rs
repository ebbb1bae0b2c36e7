//! From a network's outputs to an action.

use engine::game::Input;
use engine::seeds::Stream;

use crate::env::{ActionSet, actions};

const CONTROLS: usize = actions::CONTINUOUS.len();

/// A logit for each action; or for `"continuous"`, the means of a Gaussian and then the logarithms
/// of its standard deviations.
pub(super) fn output_count(set: ActionSet) -> usize {
    match set {
        ActionSet::Ale => actions::ALE.len(),
        ActionSet::Buttons => usize::from(Input::all().bits()) + 1,
        ActionSet::Continuous => 2 * CONTROLS,
    }
}

/// A sample that takes one word of `random`, or with none the likeliest action.
pub(super) fn action(set: ActionSet, outputs: &mut [f32], random: Option<&mut Stream>) -> Input {
    match set {
        ActionSet::Ale => actions::ALE[category(outputs, random)].1,
        ActionSet::Buttons => Input::from_bits_truncate(category(outputs, random) as u8),
        ActionSet::Continuous => {
            let mut noise = random.map(|random| Stream(random.take()));
            actions::from_continuous(std::array::from_fn(|index| {
                let deviation = libm::expf(outputs[CONTROLS + index]);
                outputs[index] + noise.as_mut().map_or(0.0, |noise| deviation * normal(noise))
            }))
        }
    }
}

/// From 0 up to 1.
fn uniform(random: &mut Stream) -> f32 {
    random.below(1 << 24) as f32 / (1 << 24) as f32
}

/// By the Box–Muller transform.
fn normal(random: &mut Stream) -> f32 {
    let length = libm::sqrtf(-2.0 * libm::logf(1.0 - uniform(random)));
    length * libm::cosf(std::f32::consts::TAU * uniform(random))
}

fn category(logits: &mut [f32], random: Option<&mut Stream>) -> usize {
    let highest = logits.iter().copied().fold(f32::MIN, f32::max);
    let Some(random) = random else {
        return logits.iter().position(|&logit| logit == highest).unwrap_or(0);
    };
    let mut total = 0.0;
    for logit in &mut *logits {
        total += libm::expf(*logit - highest);
        *logit = total;
    }
    let draw = total * uniform(random);
    logits.iter().position(|&total| draw < total).unwrap_or(0)
}
