//! The classes that take or give one another. Their methods are in the files of their names.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

use engine::seeds::{Purpose, Stream};
use pyo3::prelude::*;
use sim::agents::{AgentKind, Follower, Policy};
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

/// A trained policy. Calling it with an observation, or a batch of them, gives actions.
/// One with a memory also needs `first`, which is True for each row that begins an episode.
///
/// It needs no learning library, and plays the same on every machine.
#[pyclass(name = "Policy", module = "asteroids_rl", frozen)]
pub struct PyPolicy {
    pub policy: Arc<Policy>,
    /// A [`Stream`] that threads share.
    pub random: AtomicU64,
    /// The memory of each row of the last call, one after another.
    pub memory: Mutex<Vec<f32>>,
}

impl PyPolicy {
    pub fn new(policy: Arc<Policy>, seed: u64) -> Self {
        Self {
            policy,
            random: Stream::new(seed, Purpose::Agent).0.into(),
            memory: Mutex::default(),
        }
    }
}

/// A player: anything that `evaluate` takes, such as "autopilot", a policy's path or a function.
///
/// The timeouts are the seconds that a bot which is named by a path has for a move, and to be loaded.
#[pyclass(name = "Agent", module = "asteroids_rl", frozen)]
pub struct PyAgent {
    pub kind: AgentKind,
    pub follower: Mutex<Follower>,
}

/// The agent that an `Agent` or a `Policy` stands for.
pub fn native_agent(given: &Bound<'_, PyAny>) -> Option<AgentKind> {
    let policy = || Some(AgentKind::Policy(given.cast::<PyPolicy>().ok()?.get().policy.clone()));
    given.cast::<PyAgent>().ok().map(|agent| agent.get().kind.clone()).or_else(policy)
}

// Python aligns its objects to no more than this, and a game needs more.
const _: () = assert!(align_of::<PyGame>() <= 16);
