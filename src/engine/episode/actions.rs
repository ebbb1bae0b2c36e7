//! How an action is decoded into an [`Input`], and encoded again.

use bytemuck::Pod;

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

/// The buttons of a `"buttons"` action, if each value is 0 or 1.
#[inline]
pub fn from_buttons<T: Copy + PartialEq + From<i8>>(values: [T; 5]) -> Option<Input> {
    let (off, on) = (T::from(0), T::from(1));
    let is_binary = values.iter().fold(true, |all, &value| all & ((value == off) | (value == on)));
    let bits = values.iter().rev().fold(0, |bits, &value| bits << 1 | u8::from(value == on));
    is_binary.then_some(Input::from_bits_truncate(bits))
}

/// The `"buttons"` action of some buttons.
pub fn to_buttons(input: Input) -> [i8; 5] {
    core::array::from_fn(|bit| (input.bits() >> bit) as i8 & 1)
}

/// The names of a `"continuous"` action's values.
pub const CONTINUOUS: [&str; 4] = ["TURN", "THRUST", "FIRE", "HYPERSPACE"];

/// The controls of a `"continuous"` action. Values beyond ±1 count as ±1, and NaN as 0.
#[inline]
pub fn from_continuous([turn, thrust, fire, jump]: [f32; 4]) -> Input {
    // To the nearest level, with halves away from zero. In `f64`, the sum is exact enough for that.
    let level = |value: f32| {
        (f64::from(value) * f64::from(Input::LIMIT) + 0.5f64.copysign(value.into())) as i32
    };
    let mut input = Input::empty();
    input.set(Input::FIRE, fire > 0.0);
    input.set(Input::HYPERSPACE, jump > 0.0);
    input.with_turn(level(turn)).with_thrust(level(thrust))
}

/// As [`from_continuous`], unless a value is NaN.
#[inline]
pub fn from_numbers(values: [f32; 4]) -> Option<Input> {
    let has_nan = values.iter().fold(false, |any, value| any | value.is_nan());
    (!has_nan).then_some(from_continuous(values))
}

/// Fills `inputs` from the bytes of an array of actions, or gives the first that `one` refuses.
#[inline(always)]
pub fn decode<A: Pod>(
    bytes: &[u8],
    inputs: &mut [Input],
    one: impl Fn(A) -> Option<Input>,
) -> Result<(), A> {
    let mut actions = bytes.chunks_exact(size_of::<A>()).map(bytemuck::pod_read_unaligned);
    // With no early exit, this loop is vectorised.
    let mut are_valid = true;
    for (input, decoded) in inputs.iter_mut().zip(actions.clone().map(&one)) {
        (*input, are_valid) = (decoded.unwrap_or_default(), are_valid & decoded.is_some());
    }
    if are_valid { Ok(()) } else { actions.find(|&it| one(it).is_none()).map_or(Ok(()), Err) }
}

/// The `"continuous"` action of some controls. A button that is not pressed is −1.
pub fn to_continuous(input: Input) -> [f32; 4] {
    let share = |level: i32| level as f32 / Input::LIMIT as f32;
    let button = |button| if input.contains(button) { 1.0 } else { -1.0 };
    [share(input.turn()), share(input.thrust()), button(Input::FIRE), button(Input::HYPERSPACE)]
}
