//! What the user does, and how keys and a stick become inputs.

use crate::Input;

/// A key. `W`, `A`, `S` and `D` are places on the keyboard; a `Letter` is what a key's label says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Left,
    Right,
    Up,
    Down,
    W,
    A,
    S,
    D,
    Space,
    Enter,
    Escape,
    Home,
    End,
    PageUp,
    PageDown,
    Letter(char),
}

impl Key {
    /// The ship's button that this key works, if any.
    pub fn button(self) -> Input {
        match self {
            Self::Left | Self::A => Input::LEFT,
            Self::Right | Self::D => Input::RIGHT,
            Self::Up | Self::W => Input::THRUST,
            Self::Down | Self::S => Input::HYPERSPACE,
            Self::Space => Input::FIRE,
            _ => Input::empty(),
        }
    }

    pub fn flies(self) -> bool {
        !self.button().is_empty()
    }
}

/// Something that the user did. Places are in the window's own pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Press(Key),
    /// The keyboard's own repetition of a held key.
    Repeat(Key),
    Release(Key),
    /// A gamepad's stick has moved, and now gives this turn and thrust.
    Lean(Input),
    Point([i32; 2]),
    Grab,
    LetGo,
    /// The window was resized or uncovered.
    Expose,
    LoseFocus,
    Close,
}

/// Turns presses and releases, which come at any time, into one input a tick.
#[derive(Debug, Default)]
pub struct Buttons {
    held: Vec<Key>,
    /// Pressed since the last tick, so that a tap between two ticks counts.
    tapped: Input,
    stick: Input,
}

impl Buttons {
    pub fn follow(&mut self, action: Action) {
        match action {
            Action::Press(key) | Action::Repeat(key) if key.flies() => {
                self.tapped |= key.button();
                if !self.held.contains(&key) {
                    self.held.push(key);
                }
            }
            Action::Release(key) => self.held.retain(|&held| held != key),
            Action::Lean(stick) => self.stick = stick,
            // The releases will go to another window.
            Action::LoseFocus => *self = Self::default(),
            _ => {}
        }
    }

    /// The input for the next tick.
    pub fn take(&mut self) -> Input {
        let tapped = std::mem::take(&mut self.tapped);
        self.held.iter().fold(tapped | self.stick, |input, key| input | key.button())
    }
}

#[cfg(test)]
mod tests {
    use super::Action::{LoseFocus, Press, Release};
    use super::*;

    /// The inputs of the two ticks after these actions.
    fn after(actions: &[Action]) -> [Input; 2] {
        let mut buttons = Buttons::default();
        actions.iter().for_each(|&action| buttons.follow(action));
        [buttons.take(), buttons.take()]
    }

    #[test]
    fn tap_between_two_ticks_counts_once() {
        assert_eq!(after(&[Press(Key::Space), Release(Key::Space)]), [Input::FIRE, Input::empty()]);
    }

    #[test]
    fn button_stays_down_while_either_of_its_keys_does() {
        assert_eq!(after(&[Press(Key::A), Press(Key::Left), Release(Key::A)]), [Input::LEFT; 2]);
    }

    #[test]
    fn stick_is_held_until_it_moves_and_keys_add_to_it() {
        let stick = Input::empty().with_turn(-40);
        let actions = [Action::Lean(stick), Press(Key::Space), Release(Key::Space)];
        assert_eq!(after(&actions), [Input::FIRE.with_turn(-40), stick]);
    }

    #[test]
    fn losing_focus_clears_input() {
        assert_eq!(after(&[Press(Key::Up), Press(Key::Space), LoseFocus]), [Input::empty(); 2]);
    }
}
