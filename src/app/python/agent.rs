//! `Agent`, which stands for anything that can play.

use std::sync::{Arc, PoisonError};

use arena::hosts::{self, Bot, Settings};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyType};
use sim::agents::{AgentKind, Follower, Lineup};
use sim::env::ActionSet;
use sim::replay::MAX_TICKS;

use super::classes::{PyAgent, PyGame, PyPolicy, PyReplay, native_agent};
use super::errors::{OrRaise, interruptibly};
use super::{actions, bot_host, convert, external, tasks};

/// The pools of opponents and of team-mates, as `_seats.pools` gives them.
#[derive(FromPyObject)]
pub struct GivenPools(Vec<Py<PyAgent>>, Vec<Py<PyAgent>>);

impl GivenPools {
    pub fn lineup(&self) -> Lineup {
        let kinds = |pool: &[Py<PyAgent>]| pool.iter().map(|it| it.get().kind.clone()).collect();
        Lineup::against(kinds(&self.0), kinds(&self.1))
    }
}

/// Anything that `evaluate` takes as an agent.
pub fn resolve(given: &Bound<'_, PyAny>, settings: Settings) -> PyResult<AgentKind> {
    let py = given.py();
    if let Some(agent) = native_agent(given) {
        return Ok(agent);
    } else if given.is_instance_of::<PyString>() || given.hasattr("__fspath__")? {
        let path = convert::path(given)?;
        // No other process could import the program that is running.
        if !path.to_string_lossy().starts_with("__main__:") {
            bot_host::enable(py)?;
            return interruptibly(py, |keep_going| hosts::load(&path, settings, keep_going));
        }
    }
    let agent = py.import("_asteroids_rl.agents")?.call_method1("in_process", (given,))?;
    Ok(AgentKind::External(external::in_process(&agent, given)?.into()))
}

impl From<AgentKind> for PyAgent {
    fn from(kind: AgentKind) -> Self {
        Self { follower: Follower::new(kind.clone()).into(), kind }
    }
}

#[pymethods]
impl PyAgent {
    #[new]
    #[pyo3(signature = (agent, *, move_timeout=None, load_timeout=None))]
    fn new(
        agent: &Bound<'_, PyAny>,
        move_timeout: Option<f64>,
        load_timeout: Option<f64>,
    ) -> PyResult<Self> {
        let move_timeout = convert::seconds("move_timeout", move_timeout)?;
        let load_timeout = convert::seconds("load_timeout", load_timeout)?;
        let kind = resolve(agent, Settings { move_timeout, load_timeout, ..Settings::default() })?;
        if move_timeout.or(load_timeout).is_some()
            && kind.external().is_some_and(|it| it.profile.is_in_process)
        {
            let message =
                "a time limit needs an agent that is named by a path, such as bot.py:agent";
            return Err(PyTypeError::new_err(message));
        }
        Ok(kind.into())
    }

    fn __repr__(&self) -> String {
        format!("<Agent: {}>", self.kind.full_name())
    }

    /// Whether it is written in Python, and so is given observations in place of the game.
    #[getter]
    fn is_python(&self) -> bool {
        self.kind.external().is_some()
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
        if self.is_python() {
            return Err(PyTypeError::new_err(
                "a Python agent takes an env's observations, not a Game",
            ));
        }
        let (py, player) = (game.py(), convert::player(player, game.session.rules().players())?);
        let mut follower = self.follower.lock().unwrap_or_else(PoisonError::into_inner);
        let input = follower.act_as(player, &game.session);
        // Python code runs from here on, and with it other threads.
        drop((game, follower));
        if self.kind.policy().is_some_and(|it| it.options().action_set == ActionSet::Continuous) {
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
        let options = PyDict::new(seed.py());
        if let Some(ticks) = max_ticks {
            options.set_item(
                "max_episode_ticks",
                convert::whole("max_ticks", ticks, 1..=MAX_TICKS)?,
            )?;
        }
        self._record(seed, None, rules, &options, GivenPools(Vec::new(), Vec::new()), false)
    }

    /// As `record`, in any task. A golden is refused if its other seats could not be played again.
    fn _record(
        &self,
        seed: &Bound<'_, PyAny>,
        env: Option<&Bound<'_, PyAny>>,
        rules: Option<&Bound<'_, PyAny>>,
        options: &Bound<'_, PyDict>,
        pools: GivenPools,
        is_golden: bool,
    ) -> PyResult<PyReplay> {
        let changes = convert::options(Some(options), ["seed", "task", "rules"])?;
        let task = tasks::resolve(Some(&self.kind), env, rules, &changes)?;
        let (py, seed, lineup) =
            (seed.py(), convert::seed(seed)?, pools.lineup().led_by(self.kind.clone()));
        let replay =
            interruptibly(py, |keep_going| task.record(lineup, seed, u64::MAX, keep_going))?;
        if is_golden {
            Lineup::recorded(&replay, &[], Vec::new()).or_raise()?;
        }
        PyReplay::new(py, replay)
    }

    /// Plays the game of `replay` afresh: its rules, seed and options, and its length if it was cut
    /// short.
    fn record_like(&self, py: Python<'_>, replay: &PyReplay) -> PyResult<PyReplay> {
        PyReplay::new(
            py,
            interruptibly(py, |keep_going| self.kind.record_like(&replay.inner, keep_going))?,
        )
    }

    fn _first_change(&self, py: Python<'_>, golden: &PyReplay) -> PyResult<Option<String>> {
        interruptibly(py, |keep_going| self.kind.first_change(&golden.inner, keep_going))
    }

    /// Whether an agent of this kind played `replay`. All policies are of one kind.
    fn is_kind_of(&self, replay: &PyReplay) -> bool {
        self.kind.is_kind_of(&replay.inner)
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyType>, (Bound<'py, PyAny>,))> {
        let object = self.kind.external().and_then(|it| it.origin.downcast_ref::<Py<PyAny>>());
        let origin = match (object, Bot::of(&self.kind), self.kind.policy()) {
            (Some(object), ..) => object.bind(py).clone(),
            (_, Some(bot), _) => bot.path().into_pyobject(py)?.into_any(),
            (.., Some(policy)) => Bound::new(py, PyPolicy::new(Arc::clone(policy), 0))?.into_any(),
            _ => self.kind.name().into_pyobject(py)?.into_any(),
        };
        Ok((py.get_type::<Self>(), (origin,)))
    }
}
