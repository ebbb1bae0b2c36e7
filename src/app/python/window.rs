//! `render_mode="human"`.

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use sim::env::Slot;

/// A window that opens when it is first needed.
#[derive(Default)]
pub struct Window {
    #[cfg(feature = "window")]
    viewer: Option<ui::window::Viewer>,
}

fn unavailable(cause: impl std::fmt::Display) -> PyErr {
    PyRuntimeError::new_err(format!(
        r#"render_mode="human": {cause}; "rgb_array" needs no display"#
    ))
}

impl Window {
    #[cfg(feature = "window")]
    pub fn show(&mut self, py: Python<'_>, slots: &mut [Slot]) -> PyResult<()> {
        const MOST_SHOWN: usize = 16;
        let viewer = match &mut self.viewer {
            Some(viewer) => viewer,
            closed => closed.insert(ui::window::Viewer::open().map_err(unavailable)?),
        };
        let views: Vec<_> = slots.iter_mut().take(MOST_SHOWN).map(Slot::view).collect();
        py.detach(|| viewer.show(&views)).map_err(unavailable)
    }

    #[cfg(not(feature = "window"))]
    pub fn show(&mut self, _: Python<'_>, _: &mut [Slot]) -> PyResult<()> {
        Err(unavailable("this build lacks the cargo feature `window`"))
    }
}

/// Whether this build and machine have what a window needs.
#[pyfunction]
pub fn has_display() -> bool {
    #[cfg(feature = "window")]
    return ui::window::check_display().is_ok();
    #[cfg(not(feature = "window"))]
    false
}
