//! How actions spell the buttons.

use crate::game::Input;

const UP: Input = Input::THRUST;
const DOWN: Input = Input::HYPERSPACE;

/// ALE's fourteen Asteroids actions, in its order.
pub const ALE: [(&str, Input); 14] = [
    ("NOOP", Input::empty()),
    ("FIRE", Input::FIRE),
    ("UP", UP),
    ("RIGHT", Input::RIGHT),
    ("LEFT", Input::LEFT),
    ("DOWN", DOWN),
    ("UPRIGHT", UP.union(Input::RIGHT)),
    ("UPLEFT", UP.union(Input::LEFT)),
    ("UPFIRE", UP.union(Input::FIRE)),
    ("RIGHTFIRE", Input::RIGHT.union(Input::FIRE)),
    ("LEFTFIRE", Input::LEFT.union(Input::FIRE)),
    ("DOWNFIRE", DOWN.union(Input::FIRE)),
    ("UPRIGHTFIRE", UP.union(Input::RIGHT).union(Input::FIRE)),
    ("UPLEFTFIRE", UP.union(Input::LEFT).union(Input::FIRE)),
];

/// The buttons of an `"ale"` action.
#[inline]
pub fn from_ale(action: i64) -> Option<Input> {
    Some(ALE.get(usize::try_from(action).ok()?)?.1)
}

/// The `"ale"` action of some buttons, if there is one.
#[inline]
pub fn to_ale(input: Input) -> Option<u8> {
    const ACTIONS: [Option<u8>; 32] = {
        let (mut actions, mut action) = ([None; 32], 0);
        while action < ALE.len() {
            actions[ALE[action].1.bits() as usize] = Some(action as u8);
            action += 1;
        }
        actions
    };
    ACTIONS[usize::from(input.bits() & 31)]
}

/// The `"buttons"` action of some buttons.
pub fn to_buttons(input: Input) -> [i8; 5] {
    core::array::from_fn(|bit| (input.bits() >> bit) as i8 & 1)
}
