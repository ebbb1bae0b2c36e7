//! `Agent`.

use std::sync::{Mutex, PoisonError};

use engine::game::Game;
use pyo3::prelude::*;
use pyo3::types::PyType;
use sim::agents::{AgentKind, AnyAgent, Follower, PlayError};
use sim::env::ActionSet;
use sim::replay::{DEFAULT_MAX_TICKS, MAX_TICKS};

use super::classes::{PyGame, PyReplay};
use super::errors::{OrRaise, Signals};
use super::policy::PyPolicy;
use super::{actions, convert, rules};

/// A player: "random", "spin", "autopilot", "planner", "pretrained", "duellist", a policy's path, or a Policy.
#[pyclass(name = "Agent", module = "asteroids_rl", frozen)]
pub struct PyAgent {
    pub kind: AgentKind,
    follower: Mutex<Follower>,
}

/// Plays a game with the GIL released, until Ctrl-C.
pub fn play<T: Send>(
    py: Python<'_>,
    game: impl FnOnce(&mut dyn FnMut(&Game) -> bool) -> Result<T, PlayError> + Send,
) -> PyResult<T> {
    let mut signals = Signals::default();
    let result = py.detach(|| game(&mut |game| game.tick() % 64 != 0 || signals.are_quiet()));
    signals.into_result()?;
    result.or_raise()
}

#[pymethods]
impl PyAgent {
    #[new]
    fn new(agent: &Bound<'_, PyAny>) -> PyResult<Self> {
        let kind = match agent.cast::<PyPolicy>() {
            Ok(policy) => AgentKind::Policy(policy.get().policy.clone()),
            Err(_) => AgentKind::load(convert::path(agent)?).or_raise()?,
        };
        Ok(Self { follower: Follower::new(kind.clone()).into(), kind })
    }

    fn __repr__(&self) -> String {
        format!("<Agent: {}>", AnyAgent::from(self.kind.clone()).name())
    }

    /// The input for the game's next tick. A continuous policy gives a continuous action.
    ///
    /// It can be asked at every tick, when it plays as `record` does, or at each step of an env,
    /// and about any number of games in turn. With several players, `player` is its seat.
    #[pyo3(signature = (game, player=None))]
    fn act<'py>(
        &self,
        game: PyRef<'py, PyGame>,
        player: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, player) = (game.py(), convert::player(player, game.session.rules().players())?);
        let input = self
            .follower
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .act_as(player, &game.session);
        // Python code runs from here on, and with it other threads.
        drop(game);
        if matches!(&self.kind, AgentKind::Policy(it) if it.options().action_set == ActionSet::Continuous)
        {
            return actions::to_action(py, ActionSet::Continuous, input);
        }
        static INPUT: pyo3::sync::PyOnceLock<Py<PyType>> = pyo3::sync::PyOnceLock::new();
        INPUT.import(py, "asteroids_rl._input", "Input")?.call1((input.bits(),))
    }

    /// Plays a whole game. `rules` replace a policy's own, or else classic; a dict changes those.
    #[pyo3(signature = (seed, rules=None, *, max_ticks=None))]
    fn record(
        &self,
        seed: &Bound<'_, PyAny>,
        rules: Option<&Bound<'_, PyAny>>,
        max_ticks: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<PyReplay> {
        let usual = self.kind.usual_rules();
        let rules = rules.map_or(Ok(usual.clone()), |it| rules::in_place_of(&usual, it))?;
        let usual_limit = match &self.kind {
            AgentKind::Policy(policy) => policy.options().max_episode_ticks,
            _ => DEFAULT_MAX_TICKS,
        };
        let max_ticks = max_ticks
            .map_or(Ok(usual_limit), |it| convert::whole("max_ticks", it, 1..=MAX_TICKS))?;
        let (py, seed) = (seed.py(), convert::seed(seed)?);
        PyReplay::new(
            py,
            play(py, |keep_going| self.kind.record(rules, seed, max_ticks, keep_going))?,
        )
    }

    /// Plays the game of `replay` afresh: its rules, seed and options, and its length if it was cut
    /// short.
    fn record_like(this: &Bound<'_, Self>, replay: &PyReplay) -> PyResult<PyReplay> {
        super::goldens::record_like(this, replay)
    }

    /// Whether an agent of this kind played `replay`. All policies are of one kind.
    fn is_kind_of(&self, replay: &PyReplay) -> bool {
        AnyAgent::from(self.kind.clone()).is_kind_of(&replay.inner)
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyType>, (Bound<'py, PyAny>,))> {
        let agent = match &self.kind {
            AgentKind::Policy(policy) => {
                Bound::new(py, PyPolicy::new(policy.clone(), 0))?.into_any()
            }
            kind => kind.name().into_pyobject(py)?.into_any(),
        };
        Ok((py.get_type::<Self>(), (agent,)))
    }
}
