//! winit's events in our own words.

use winit::event::{ElementState, KeyEvent, MouseButton, WindowEvent};
use winit::keyboard::PhysicalKey;

use crate::scenes::keys::{Action, Key};

pub fn action_of(event: WindowEvent) -> Option<Action> {
    Some(match event {
        // A synthetic press is a key that was already down when the focus came.
        WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
            let KeyEvent { physical_key: PhysicalKey::Code(code), logical_key, .. } = &event else {
                return None;
            };
            let key = Key::of(&format!("{code:?}"), logical_key.to_text())?;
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
