//! What the user does, and how keys and a stick become inputs.

use std::collections::BTreeMap;

use engine::game::Input;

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
    Tab,
    Home,
    End,
    PageUp,
    PageDown,
    Letter(char),
}

impl Key {
    /// The key at `place`, which is a W3C code such as `KeyA`. Flying goes by a key's place,
    /// whatever the layout; commands go by its label.
    pub fn of(place: &str, label: Option<&str>) -> Option<Self> {
        Some(match place {
            "ArrowLeft" => Self::Left,
            "ArrowRight" => Self::Right,
            "ArrowUp" => Self::Up,
            "ArrowDown" => Self::Down,
            "KeyW" => Self::W,
            "KeyA" => Self::A,
            "KeyS" => Self::S,
            "KeyD" => Self::D,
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
                // Keyboards for other scripts also carry the Latin letters, in their US places.
                let latin = label.filter(|label| label.len() == 1).or(place.strip_prefix("Key"));
                Self::Letter(latin?.chars().next()?.to_ascii_lowercase())
            }
        })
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
    fn wasd_keeps_its_place_on_azerty() {
        assert_eq!(Key::of("KeyW", Some("z")), Some(Key::W));
        assert_eq!(Key::of("KeyA", Some("q")), Some(Key::A));
        assert!(!Key::of("KeyZ", Some("w")).unwrap().flies());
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
