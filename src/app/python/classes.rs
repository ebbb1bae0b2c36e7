//! `Game` and `Replay`, each of which gives the other. Their methods are in `game` and `replay`.

use pyo3::prelude::*;
use sim::env::LazyView;
use sim::replay::{Replay, Session};

use super::convert;

/// One game, stepped a tick at a time. It remembers its inputs, so `replay()` is always at hand.
///
/// `rules` is a preset's name, the path of a TOML file, or a `Rules`. With no `seed`, a random one
/// is drawn.
#[pyclass(name = "Game", module = "asteroids_rl")]
#[derive(Clone)]
pub struct PyGame {
    pub session: Box<Session>,
    pub view: LazyView,
}

impl From<Session> for PyGame {
    fn from(session: Session) -> Self {
        Self { session: session.into(), view: LazyView::default() }
    }
}

/// A recorded game: rules, seed and inputs, with checkpoints.
#[pyclass(name = "Replay", module = "asteroids_rl", frozen)]
pub struct PyReplay {
    pub inner: Replay,
    /// Whatever JSON the maker wants to keep. Changes to this dict are saved with the replay.
    #[pyo3(get)]
    pub metadata: Py<PyAny>,
}

impl PyReplay {
    pub fn new(py: Python<'_>, inner: Replay) -> PyResult<Self> {
        Ok(Self { metadata: convert::plain(py, &inner.metadata)?.unbind(), inner })
    }
}

// Python aligns its objects to no more than this, and a game needs more.
const _: () = assert!(align_of::<PyGame>() <= 16);
