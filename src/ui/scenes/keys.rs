//! What the user does, and how keys and a stick become inputs.

use std::collections::BTreeMap;

use engine::game::Input;

/// A key. `W`, `A`, `S` and `D` fly the ship; a `Letter` is any other.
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
    Tab,
    Home,
    End,
    PageUp,
    PageDown,
    Letter(char),
    /// A letter that a layout such as Dvorak has moved to or from the place of W, A, S or D.
    /// `App` gives a scene one of its two meanings.
    Moved {
        place: char,
        label: char,
    },
}

impl Key {
    /// The key at `place`, which is a W3C code such as `KeyA`.
    pub fn of(place: &str, label: Option<&str>) -> Option<Self> {
        Some(match place {
            "ArrowLeft" => Self::Left,
            "ArrowRight" => Self::Right,
            "ArrowUp" => Self::Up,
            "ArrowDown" => Self::Down,
            "Space" => Self::Space,
            "Enter" | "NumpadEnter" => Self::Enter,
            "Escape" => Self::Escape,
            "Tab" => Self::Tab,
            "Home" => Self::Home,
            "End" => Self::End,
            "PageUp" => Self::PageUp,
            "PageDown" => Self::PageDown,
            "F11" => Self::Letter('f'),
            _ => {
                let first = |text: &str| Some(text.chars().next()?.to_ascii_lowercase());
                let place = place.strip_prefix("Key").and_then(first);
                // Keyboards for other scripts also carry the Latin letters, in their US places.
                let label = label.filter(|label| label.len() == 1).and_then(first).or(place)?;
                let place = place.unwrap_or('?');
                let may_fly = Self::letter(place).flies() || Self::letter(label).flies();
                if may_fly && place != label {
                    Self::Moved { place, label }
                } else {
                    Self::letter(label)
                }
            }
        })
    }

    fn letter(letter: char) -> Self {
        match letter {
            'w' => Self::W,
            'a' => Self::A,
            's' => Self::S,
            'd' => Self::D,
            _ => Self::Letter(letter),
        }
    }

    /// What a moved letter means: its label if that `is_command`, and otherwise its place.
    pub fn resolved(self, is_command: impl Fn(char) -> bool) -> Self {
        match self {
            Self::Moved { label, .. } if is_command(label) => Self::letter(label),
            Self::Moved { place, .. } if Self::letter(place).flies() => Self::letter(place),
            Self::Moved { label, .. } => Self::Letter(label),
            _ => self,
        }
    }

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
    /// A gamepad's button, as the key that it stands for outside a game.
    PadPress(Key),
    /// The gamepad of this number has changed, and now gives this input.
    PadInput(usize, Input),
    Point([i32; 2]),
    Grab,
    LetGo,
    /// The window was resized or uncovered.
    Expose,
    LoseFocus,
    Close,
}

impl Action {
    /// For scenes in which a gamepad is only more keys.
    pub fn as_keyboard(self) -> Self {
        if let Self::PadPress(key) = self { Self::Press(key) } else { self }
    }
}

/// Turns presses and releases, which come at any time, into one input a tick for each person.
#[derive(Debug)]
pub struct Buttons {
    people: usize,
    held: Vec<Key>,
    /// Pressed since the last tick, so that a tap between two ticks counts.
    tapped: Vec<Key>,
    pads: BTreeMap<usize, Input>,
}

impl Buttons {
    pub fn new(people: usize) -> Self {
        Self { people, held: Vec::new(), tapped: Vec::new(), pads: BTreeMap::new() }
    }

    /// The person whose key this is, and the button that it works. Two people share the keyboard.
    pub fn binding(&self, key: Key) -> Option<(usize, Input)> {
        match key {
            Key::Enter if self.people > 1 => Some((1, Input::FIRE)),
            Key::Left | Key::Right | Key::Up | Key::Down if self.people > 1 => {
                Some((1, key.button()))
            }
            _ => key.flies().then(|| (0, key.button())),
        }
    }

    /// Gamepads go to the last people first, since those beyond the second have no keys.
    fn holder_of(&self, pad: usize) -> usize {
        self.people - 1 - pad % self.people
    }

    pub fn follow(&mut self, action: Action) {
        match action {
            Action::Press(key) | Action::Repeat(key) if self.binding(key).is_some() => {
                for keys in [&mut self.held, &mut self.tapped] {
                    if !keys.contains(&key) {
                        keys.push(key);
                    }
                }
            }
            Action::Release(key) => self.held.retain(|&held| held != key),
            Action::PadInput(pad, input) => drop(self.pads.insert(pad, input)),
            // The releases will go to another window.
            Action::LoseFocus => *self = Self::new(self.people),
            _ => {}
        }
    }

    /// Each person's input for the next tick.
    pub fn take(&mut self) -> Vec<Input> {
        let tapped = std::mem::take(&mut self.tapped);
        let keys = self.held.iter().chain(&tapped).filter_map(|&key| self.binding(key));
        let pads = self.pads.iter().map(|(&pad, &input)| (self.holder_of(pad), input));
        let mut inputs = vec![Input::empty(); self.people];
        pads.chain(keys).for_each(|(person, input)| inputs[person] |= input);
        inputs
    }
}

#[cfg(test)]
mod tests {
    use super::Action::{LoseFocus, Press, Release};
    use super::*;

    /// The inputs of the two ticks after these actions.
    fn after(actions: &[Action]) -> [Input; 2] {
        let mut buttons = Buttons::new(1);
        actions.iter().for_each(|&action| buttons.follow(action));
        [buttons.take()[0], buttons.take()[0]]
    }

    #[test]
    fn moved_letter_flies_by_its_place_and_commands_by_its_label() {
        let meanings = |place, label| {
            [false, true].map(|it| Key::of(place, Some(label)).unwrap().resolved(|_| it))
        };
        assert_eq!(meanings("KeyA", "q"), [Key::A, Key::Letter('q')]);
        assert_eq!(meanings("KeyZ", "w"), [Key::Letter('w'), Key::W]);
        assert_eq!(meanings("KeyS", "O"), [Key::S, Key::Letter('o')]);
        assert_eq!(meanings("KeyD", "s"), [Key::D, Key::S]);
        assert_eq!(meanings("KeyD", "в"), [Key::D; 2]);
    }

    #[test]
    fn commands_follow_the_label_on_the_key() {
        assert_eq!(Key::of("Semicolon", Some("M")), Some(Key::Letter('m')));
        assert_eq!(Key::of("KeyP", Some("з")), Some(Key::Letter('p')));
        assert_eq!(Key::of("ControlLeft", Some("Control")), None);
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
        let actions = [Action::PadInput(0, stick), Press(Key::Space), Release(Key::Space)];
        assert_eq!(after(&actions), [Input::FIRE.with_turn(-40), stick]);
    }

    #[test]
    fn each_person_has_a_gamepad_and_the_first_two_share_the_keyboard() {
        let mut buttons = Buttons::new(3);
        let pads = [Action::PadInput(0, Input::THRUST), Action::PadInput(1, Input::HYPERSPACE)];
        let others = [Press(Key::A), Press(Key::Enter), Action::PadPress(Key::Space)];
        pads.into_iter().chain(others).for_each(|action| buttons.follow(action));
        assert_eq!(buttons.take(), [Input::LEFT, Input::FIRE | Input::HYPERSPACE, Input::THRUST]);
    }

    #[test]
    fn losing_focus_clears_input() {
        assert_eq!(after(&[Press(Key::Up), Press(Key::Space), LoseFocus]), [Input::empty(); 2]);
    }
}
