//! `Game`.

use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};
use sim::describe;
use sim::env::LazyView;
use sim::replay::Session;

use super::arrays::{Array, Arrays, Fresh};
use super::classes::{PyGame, PyReplay};
use super::errors::OrRaise;
use super::rules::{self, PyRules};
use super::{actions, convert};

/// The side of `render()`'s picture unless another is asked for.
const PICTURE_SIZE: u32 = 512;

#[pymethods]
impl PyGame {
    #[new]
    #[pyo3(signature = (seed=None, rules=None))]
    fn new(seed: Option<&Bound<'_, PyAny>>, rules: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        let seed = seed.map_or_else(|| Ok(crate::cli::random_seed()?), convert::seed)?;
        Ok(Session::new(rules::extract(rules)?, seed).into())
    }

    /// Plays one tick with these buttons held, or with a "continuous" action. With several
    /// players, it takes a list of one for each.
    ///
    /// Returns its events, as dicts with a "type".
    #[pyo3(signature = (input=None))]
    fn step<'py>(
        this: &Bound<'py, Self>,
        input: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let (py, players) = (this.py(), this.try_borrow()?.session.rules().players());
        let inputs = input.map(|it| actions::tick(it, players)).transpose()?.unwrap_or_default();
        // Making Python objects can let another thread run, so the game is not borrowed meanwhile.
        let mut game = this.try_borrow_mut()?;
        // `Events` has room for the busiest tick, and moving it would take longer than the tick.
        let mut events = Vec::new();
        game.session.step_into(&inputs, &mut events);
        if events.is_empty() {
            return Ok(PyTuple::empty(py));
        }
        let params = *game.session.game().params();
        drop(game);
        let events = events.iter().map(|&it| convert::plain(py, &describe::event_in(&params, it)));
        PyTuple::new(py, events.collect::<PyResult<Vec<_>>>()?)
    }

    /// Ticks played so far, at 60 a second.
    #[getter]
    fn tick(&self) -> u64 {
        self.session.game().tick()
    }

    /// Points so far.
    #[getter]
    fn score(&self) -> u64 {
        self.session.game().score()
    }

    /// The ship in play and those in reserve.
    #[getter]
    fn lives(&self) -> u32 {
        self.session.game().lives()
    }

    /// Each player's points. `score` and `lives` are the first player's.
    #[getter]
    fn scores(&self) -> Vec<u64> {
        self.session.game().players().iter().map(|player| player.score).collect()
    }

    /// The players who have won: a whole team, or nobody.
    #[getter]
    fn winners(&self) -> Vec<usize> {
        self.session.game().winners().iter().collect()
    }

    /// The wave, from 1.
    #[getter]
    fn wave(&self) -> u32 {
        self.session.game().wave()
    }

    /// Whether the game has been lost or won. The world goes on moving.
    #[getter]
    fn over(&self) -> bool {
        self.session.game().is_over()
    }

    /// The seed that it started from.
    #[getter]
    fn seed(&self) -> u64 {
        self.session.seed()
    }

    /// Its rules.
    #[getter]
    fn rules(&self) -> PyRules {
        PyRules(self.session.rules().clone())
    }

    /// A 64-bit digest of the whole state, the same on every machine.
    fn hash(&self) -> u64 {
        self.session.game().hash()
    }

    /// The state as a plain dict, in px and px/s.
    fn state<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        let state = describe::state(this.try_borrow()?.session.game());
        convert::plain(this.py(), &state)
    }

    /// A copy that goes on identically. With `reseed`, its RNG is reseeded, and it has no replay.
    #[pyo3(signature = (*, reseed=None))]
    fn copy(&self, reseed: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        let mut copy = self.clone();
        if let Some(seed) = reseed {
            copy.session.reseed(convert::seed(seed)?);
            copy.view = LazyView::starting_at(copy.session.game());
        }
        Ok(copy)
    }

    /// The picture now, as uint8 (size, size, 3). `size` is 512 unless given.
    #[pyo3(signature = (size=None))]
    fn render<'py>(
        &mut self,
        py: Python<'py>,
        size: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Array<'py>> {
        Fresh(py).picture(
            self.view.of(&self.session),
            size.map_or(Ok(PICTURE_SIZE), convert::picture_size)?,
        )
    }

    /// The game so far.
    fn replay(&self, py: Python<'_>) -> PyResult<PyReplay> {
        PyReplay::new(py, self.session.replay(false).or_raise()?)
    }

    /// The game at the end of a replay that verifies.
    #[classmethod]
    fn from_replay(_class: &Bound<'_, PyType>, replay: &PyReplay) -> PyResult<Self> {
        replay.inner.verify().or_raise()?;
        Ok(replay.inner.session_at(replay.inner.ticks()).into())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (PyReplay,))> {
        Ok((py.get_type::<Self>().getattr("from_replay")?, (self.replay(py)?,)))
    }

    fn __copy__(&self) -> Self {
        self.clone()
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.clone()
    }

    fn __repr__(&self) -> String {
        format!(
            "<Game seed={} tick={} score={} lives={}>",
            self.seed(),
            self.tick(),
            self.score(),
            self.lives()
        )
    }
}
