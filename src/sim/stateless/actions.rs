//! Actions as the arrays hold them.

use bytemuck::Pod;
use engine::game::{Input, Reader};

use super::Stateless;
use crate::env::ActionSet;
use crate::env::actions::{from_ale, from_buttons, from_continuous};

impl Stateless {
    /// The size of one player's action.
    pub(super) fn action_bytes(&self) -> usize {
        match self.options.action_set {
            ActionSet::Ale => size_of::<i32>(),
            ActionSet::Buttons => size_of::<[f32; 5]>(),
            ActionSet::Continuous => size_of::<[f32; 4]>(),
        }
    }

    /// Fills `inputs`, unless there is an action that the Gymnasium env would refuse.
    #[inline(always)]
    pub(super) fn read_actions(&self, actions: &[u8], inputs: &mut [Input]) -> bool {
        match self.options.action_set {
            ActionSet::Ale => read(actions, inputs, |action: i32| from_ale(action.into())),
            ActionSet::Buttons => read(actions, inputs, from_buttons::<f32>),
            ActionSet::Continuous => read(actions, inputs, |values: [f32; 4]| {
                (!values.iter().any(|value| value.is_nan())).then(|| from_continuous(values))
            }),
        }
    }
}

#[inline(always)]
fn read<T: Pod>(
    actions: &[u8],
    inputs: &mut [Input],
    input_of: impl Fn(T) -> Option<Input>,
) -> bool {
    let (mut actions, mut are_valid) = (Reader(actions), true);
    for input in inputs {
        let read = input_of(actions.take());
        (*input, are_valid) = (read.unwrap_or_default(), are_valid & read.is_some());
    }
    are_valid
}
