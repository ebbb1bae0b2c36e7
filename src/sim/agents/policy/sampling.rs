//! From a network's outputs to an action.

use arrayvec::ArrayVec;
use engine::episode::actions;
use engine::game::Input;
use engine::seeds::Stream;

use crate::options::ActionSet;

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
pub(super) fn action(set: ActionSet, outputs: &[f32], random: Option<&mut Stream>) -> Input {
    match set {
        ActionSet::Ale | ActionSet::Buttons => discrete(set, category(outputs, random)),
        ActionSet::Continuous => {
            let mut noise = random.map(|random| Stream(random.take()));
            actions::from_continuous(std::array::from_fn(|index| {
                let deviation = libm::expf(outputs[CONTROLS + index]);
                outputs[index] + noise.as_mut().map_or(0.0, |noise| deviation * normal(noise))
            }))
        }
    }
}

fn discrete(set: ActionSet, index: usize) -> Input {
    if set == ActionSet::Ale {
        actions::ALE[index].1
    } else {
        Input::from_bits_truncate(index as u8)
    }
}

fn weights(logits: &[f32]) -> impl Iterator<Item = f32> {
    let highest = logits.iter().copied().fold(f32::MIN, f32::max);
    logits.iter().map(move |logit| libm::expf(logit - highest))
}

/// Each action of a discrete set, with the probability that these logits give it.
pub fn choices(set: ActionSet, logits: &[f32]) -> impl Iterator<Item = (Input, f32)> {
    let total: f32 = weights(logits).sum();
    weights(logits).enumerate().map(move |(index, it)| (discrete(set, index), it / total))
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

fn category(logits: &[f32], random: Option<&mut Stream>) -> usize {
    let Some(random) = random else {
        let highest = logits.iter().copied().fold(f32::MIN, f32::max);
        return logits.iter().position(|&logit| logit == highest).unwrap_or(0);
    };
    let mut total = 0.0;
    let totals = ArrayVec::<f32, 32>::from_iter(weights(logits).map(|weight| {
        total += weight;
        total
    }));
    let draw = total * uniform(random);
    totals.iter().position(|&total| draw < total).unwrap_or(0)
}
