//! The `"ale"` action set, and sticky actions.

use crate::game::Input;
use crate::seeds::Stream;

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
    std::array::from_fn(|bit| (input.bits() >> bit) as i8 & 1)
}

/// Of the next `ticks` after tick `now`, how many repeat the previous input.
///
/// Each tick repeats the one before with `probability`, so once the new action is through it stays.
#[inline]
pub(super) fn sticky_ticks(stream: Stream, probability: f64, now: u64, ticks: u32) -> u32 {
    let threshold = (probability * (1u64 << 32) as f64) as u64;
    (0..ticks).take_while(|&tick| stream.word(now + u64::from(tick)) >> 32 < threshold).count()
        as u32
}
