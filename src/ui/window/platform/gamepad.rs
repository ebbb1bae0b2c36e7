//! Gamepads, as buttons and an analogue stick. One may be plugged in at any time.

use devices::Devices;
use engine::game::Input;
use sim::env::actions;

use crate::scenes::keys::{Action, Key};

/// A stick at rest strays this far, of its full travel.
const DEAD_ZONE: f32 = 0.2;
/// From here on a control is at its limit. A round stick reaches 0.7 on both axes at once.
const FULL_LEAN: f32 = 0.7;

/// The state of one gamepad.
#[derive(Clone, Copy, Default)]
struct Pad {
    /// The left stick, from -1 to 1: to the right, and forwards.
    stick: [f32; 2],
    /// Left, right, up and down.
    cross: [bool; 4],
    /// The bottom, right and other two face buttons.
    face: [bool; 4],
    /// Left and right.
    shoulders: [bool; 2],
    start: bool,
    select: bool,
}

impl Pad {
    fn lean(self) -> Input {
        let level = |lean: f32| (lean.abs() - DEAD_ZONE).max(0.0) / (FULL_LEAN - DEAD_ZONE);
        let [turn, thrust] = self.stick.map(|lean| level(lean).copysign(lean));
        actions::from_continuous([turn, thrust, 0.0, 0.0])
    }

    fn input(self) -> Input {
        self.keys().fold(self.lean(), |input, key| input | key.button())
    }

    fn keys(self) -> impl Iterator<Item = Key> {
        let [left, right, up, down] = self.cross;
        let keys = [
            (Key::Left, left),
            (Key::Right, right),
            (Key::Up, up || self.face[1] || self.shoulders[0]),
            (Key::Down, down || self.face[2] || self.face[3]),
            (Key::Space, self.face[0] || self.shoulders[1]),
            (Key::Enter, self.start),
            (Key::Escape, self.select),
        ];
        keys.into_iter().filter_map(|(key, is_down)| is_down.then_some(key))
    }
}

pub struct Gamepads {
    devices: Devices,
    known: Numbered,
}

/// The gamepads at the last look, with their devices' ids. Each keeps its place in this list, which
/// is its number, so that unplugging one does not hand the others' ships around.
type Numbered = Vec<Option<(usize, Pad)>>;

impl Gamepads {
    pub fn open() -> Self {
        Self { devices: Devices::open(), known: Vec::new() }
    }

    /// What has changed since the last call. Unplugging a gamepad releases its buttons.
    pub fn actions(&mut self) -> Vec<Action> {
        let pads = self.devices.read();
        changes(&mut self.known, pads)
    }
}

fn changes(known: &mut Numbered, mut pads: Vec<(usize, Pad)>) -> Vec<Action> {
    let before = known.clone();
    for place in known.iter_mut() {
        let index = place.and_then(|(id, _)| pads.iter().position(|pad| pad.0 == id));
        *place = index.map(|index| pads.remove(index));
    }
    for new in pads {
        match known.iter_mut().find(|place| place.is_none()) {
            Some(place) => *place = Some(new),
            None => known.push(Some(new)),
        }
    }
    let mut actions = Vec::new();
    for number in 0..known.len() {
        let state = |pads: &Numbered| pads.get(number).copied().flatten().unwrap_or_default().1;
        let (old, new) = (state(&before), state(known));
        let pressed = new.keys().filter(|&key| old.keys().all(|held| held != key));
        actions.extend(pressed.map(Action::PadPress));
        actions.extend((new.input() != old.input()).then(|| Action::PadInput(number, new.input())));
    }
    actions
}

/// Reads the kernel's event devices, and so needs no library.
#[cfg(target_os = "linux")]
mod devices {
    use std::collections::HashSet;
    use std::path::PathBuf;
    use std::sync::mpsc;
    use std::time::Duration;

    use evdev::{AbsoluteAxisCode as Axis, Device, KeyCode as Code};

    use super::Pad;

    pub struct Devices {
        open: Vec<(usize, Device)>,
        ids: std::ops::RangeFrom<usize>,
        found: mpsc::Receiver<Vec<Device>>,
    }

    impl Devices {
        /// Opening a device can take longer than a tick, so a thread looks for them.
        pub fn open() -> Self {
            let (sender, found) = mpsc::channel();
            std::thread::spawn(move || {
                let mut known = HashSet::new();
                while sender.send(find_new(&mut known)).is_ok() {
                    std::thread::sleep(Duration::from_secs(1));
                }
            });
            Self { open: Vec::new(), ids: 0.., found }
        }

        pub fn read(&mut self) -> Vec<(usize, Pad)> {
            let found = self.found.try_iter().flatten();
            self.open.extend(found.zip(&mut self.ids).map(|(device, id)| (id, device)));
            let mut pads = Vec::new();
            self.open
                .retain(|(id, device)| state_of(device).map(|pad| pads.push((*id, pad))).is_ok());
            pads
        }
    }

    fn find_new(known: &mut HashSet<PathBuf>) -> Vec<Device> {
        known.retain(|path| path.exists());
        let entries = std::fs::read_dir("/dev/input").into_iter().flatten().flatten();
        let events =
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("event"));
        let new = events.map(|entry| entry.path()).filter_map(|path| {
            let device = (!known.contains(&path)).then(|| Device::open(&path))?.ok()?;
            known.insert(path);
            device.supported_keys()?.contains(Code::BTN_SOUTH).then_some(device)
        });
        new.collect()
    }

    fn state_of(device: &Device) -> std::io::Result<Pad> {
        let (keys, axes) = (device.get_key_state()?, device.get_abs_state()?);
        let down = |code| keys.contains(code);
        let lean = |axis: Axis| {
            let axis = axes[usize::from(axis.0)];
            let [value, low, high] = [axis.value, axis.minimum, axis.maximum].map(|it| it as f32);
            (2.0 * value - low - high) / (high - low).max(1.0)
        };
        let (across, along) = (lean(Axis::ABS_HAT0X), lean(Axis::ABS_HAT0Y));
        Ok(Pad {
            // The kernel's y grows backwards.
            stick: [lean(Axis::ABS_X), -lean(Axis::ABS_Y)],
            cross: [
                down(Code::BTN_DPAD_LEFT) || across < 0.0,
                down(Code::BTN_DPAD_RIGHT) || across > 0.0,
                down(Code::BTN_DPAD_UP) || along < 0.0,
                down(Code::BTN_DPAD_DOWN) || along > 0.0,
            ],
            face: [Code::BTN_SOUTH, Code::BTN_EAST, Code::BTN_NORTH, Code::BTN_WEST].map(down),
            shoulders: [Code::BTN_TL, Code::BTN_TR].map(down),
            start: down(Code::BTN_START),
            select: down(Code::BTN_SELECT),
        })
    }
}

#[cfg(not(target_os = "linux"))]
mod devices {
    use gilrs::{Axis, Button, Gilrs};

    use super::Pad;

    pub struct Devices(Option<Gilrs>);

    impl Devices {
        pub fn open() -> Self {
            Self(Gilrs::new().ok())
        }

        pub fn read(&mut self) -> Vec<(usize, Pad)> {
            let Some(gilrs) = &mut self.0 else { return Vec::new() };
            // Taking the events is what brings the state up to date.
            while gilrs.next_event().is_some() {}
            gilrs.gamepads().map(|(id, gamepad)| (usize::from(id), state_of(gamepad))).collect()
        }
    }

    fn state_of(gamepad: gilrs::Gamepad) -> Pad {
        let down = |button| gamepad.is_pressed(button);
        Pad {
            stick: [Axis::LeftStickX, Axis::LeftStickY].map(|axis| gamepad.value(axis)),
            cross: [Button::DPadLeft, Button::DPadRight, Button::DPadUp, Button::DPadDown]
                .map(down),
            face: [Button::South, Button::East, Button::North, Button::West].map(down),
            shoulders: [Button::LeftTrigger, Button::RightTrigger].map(down),
            start: down(Button::Start),
            select: down(Button::Select),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stick_turns_and_thrusts_as_far_as_it_leans_and_unplugging_releases_it() {
        let (mut known, leaning) = (Vec::new(), |stick| vec![(7, Pad { stick, ..Pad::default() })]);
        assert_eq!(changes(&mut known, leaning([-0.2, -0.9])), []);
        let half = Input::empty().with_turn(-64).with_thrust(64);
        assert_eq!(changes(&mut known, leaning([-0.45, 0.45])), [Action::PadInput(0, half)]);
        assert_eq!(changes(&mut known, leaning([-0.8, 0.0])), [Action::PadInput(0, Input::LEFT)]);
        assert_eq!(changes(&mut known, leaning([-1.0, 0.0])), []);
        assert_eq!(changes(&mut known, vec![]), [Action::PadInput(0, Input::empty())]);
    }

    #[test]
    fn gamepad_keeps_its_number_and_a_new_one_takes_the_first_that_is_free() {
        let (mut known, idle) = (Vec::new(), Pad::default());
        let firing = Pad { shoulders: [false, true], ..idle };
        let fire = |number| [Action::PadPress(Key::Space), Action::PadInput(number, Input::FIRE)];
        assert_eq!(changes(&mut known, vec![(7, idle), (8, idle)]), []);
        assert_eq!(changes(&mut known, vec![(8, firing)]), fire(1));
        assert_eq!(changes(&mut known, vec![(8, firing), (9, firing)]), fire(0));
    }
}
