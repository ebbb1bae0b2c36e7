//! winit's events in our own words.

use winit::event::{ElementState, KeyEvent, MouseButton, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use crate::window::keys::{Action, Key};

pub fn action_of(event: WindowEvent) -> Option<Action> {
    Some(match event {
        // A synthetic press is a key that was already down when the focus came.
        WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
            let KeyEvent { physical_key: PhysicalKey::Code(code), logical_key, .. } = &event else {
                return None;
            };
            let key = key_of(*code, logical_key.to_text())?;
            match (event.state, event.repeat) {
                (ElementState::Pressed, false) => Action::Press(key),
                (ElementState::Pressed, true) => Action::Repeat(key),
                (ElementState::Released, _) => Action::Release(key),
            }
        }
        WindowEvent::CursorMoved { position, .. } => Action::Point(position.cast::<i32>().into()),
        WindowEvent::MouseInput { state, button: MouseButton::Left, .. } => match state {
            ElementState::Pressed => Action::Grab,
            ElementState::Released => Action::LetGo,
        },
        WindowEvent::Resized(_) | WindowEvent::RedrawRequested => Action::Expose,
        WindowEvent::Focused(false) => Action::LoseFocus,
        WindowEvent::CloseRequested | WindowEvent::Destroyed => Action::Close,
        _ => return None,
    })
}

/// Flying goes by a key's place, whatever the layout; commands go by its label.
fn key_of(place: KeyCode, label: Option<&str>) -> Option<Key> {
    Some(match place {
        KeyCode::ArrowLeft => Key::Left,
        KeyCode::ArrowRight => Key::Right,
        KeyCode::ArrowUp => Key::Up,
        KeyCode::ArrowDown => Key::Down,
        KeyCode::KeyW => Key::W,
        KeyCode::KeyA => Key::A,
        KeyCode::KeyS => Key::S,
        KeyCode::KeyD => Key::D,
        KeyCode::Space => Key::Space,
        KeyCode::Enter | KeyCode::NumpadEnter => Key::Enter,
        KeyCode::Escape => Key::Escape,
        KeyCode::Tab => Key::Tab,
        KeyCode::Home => Key::Home,
        KeyCode::End => Key::End,
        KeyCode::PageUp => Key::PageUp,
        KeyCode::PageDown => Key::PageDown,
        KeyCode::F11 => Key::Letter('f'),
        _ => {
            // Keyboards for other scripts also carry the Latin letters, in their US places.
            let name = format!("{place:?}");
            let latin = label.filter(|label| label.is_ascii()).or(name.strip_prefix("Key"));
            Key::Letter(latin?.chars().next()?.to_ascii_lowercase())
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wasd_keeps_its_place_on_azerty() {
        assert_eq!(key_of(KeyCode::KeyW, Some("z")), Some(Key::W));
        assert_eq!(key_of(KeyCode::KeyA, Some("q")), Some(Key::A));
        assert!(!key_of(KeyCode::KeyZ, Some("w")).unwrap().flies());
    }

    #[test]
    fn commands_follow_the_label_on_the_key() {
        assert_eq!(key_of(KeyCode::Semicolon, Some("M")), Some(Key::Letter('m')));
        assert_eq!(key_of(KeyCode::KeyP, Some("з")), Some(Key::Letter('p')));
    }
}
