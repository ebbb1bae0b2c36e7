//! `Agent` and `Policy`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyType};

use super::errors::os_error;
use super::game::PyGame;
use super::replay::PyReplay;
use super::rules::{self, PyRules};
use super::{actions, arrays, convert};
use crate::agents::{Agent, AgentError, AgentKind, Policy, PolicyError, Scratch};
use crate::replay::{DEFAULT_MAX_TICKS, MAX_TICKS};
use crate::seeds::{Purpose, Stream};

/// Observations that a policy answers between two looks at Ctrl-C.
const OBSERVATIONS_BETWEEN_SIGNALS: usize = 256;

impl From<AgentError> for PyErr {
    fn from(error: AgentError) -> Self {
        match error {
            AgentError::Policy { path, source: PolicyError::Io(error) } => os_error(&path, &error),
            error => PyValueError::new_err(error.to_string()),
        }
    }
}

/// A trained policy. Calling it with an observation, or a batch of them, gives actions.
///
/// It needs no learning library, and plays the same on every machine.
#[pyclass(name = "Policy", module = "asteroids_rl", frozen)]
pub struct PyPolicy {
    policy: Arc<Policy>,
    /// A [`Stream`] that threads share.
    random: AtomicU64,
}

impl PyPolicy {
    fn new(policy: Arc<Policy>, seed: u64) -> Self {
        Self { policy, random: Stream::new(seed, Purpose::Agent).0.into() }
    }

    /// The stream, at a word that no other call is given.
    fn next_draw(&self) -> Stream {
        let (Ok(state) | Err(state)) = self.random.fetch_update(Relaxed, Relaxed, |state| {
            let mut stream = Stream(state);
            stream.take();
            Some(stream.0)
        });
        Stream(state)
    }

    /// Gives each observation to `answer`. Returns whether they came as a batch.
    fn each(
        policy: &Policy,
        observations: &Bound<'_, PyAny>,
        mut answer: impl FnMut(&[u8], &mut Scratch) + Send,
    ) -> PyResult<bool> {
        let (py, array, options) =
            (observations.py(), actions::as_array(observations)?, policy.options());
        let shape = options.observation_shape();
        let is_batch = array.ndim() == shape.len() + 1;
        let is_right_kind =
            array.dtype().kind() == if options.observes_floats() { b'f' } else { b'u' };
        if array.shape()[usize::from(is_batch)..] != shape[..] || !is_right_kind {
            return Err(PyValueError::new_err(format!(
                "this policy sees obs_type={} of shape {shape:?}, not {} of shape {:?}",
                serde_json::json!(options.obs_type),
                array.dtype(),
                array.shape()
            )));
        }
        let (mut scratch, size) = (Scratch::default(), options.observation_bytes());
        let mut run = |bytes: &[u8]| {
            bytes.chunks(OBSERVATIONS_BETWEEN_SIGNALS * size).try_for_each(|part| {
                py.detach(|| {
                    part.chunks_exact(size)
                        .for_each(|observation| answer(observation, &mut scratch))
                });
                py.check_signals()
            })
        };
        match options.observes_floats() {
            true => actions::read::<f32>(&array, |floats| run(bytemuck::cast_slice(floats)))?,
            false => actions::read::<u8>(&array, run)?,
        }
        Ok(is_batch)
    }
}

fn unbatched(array: Bound<'_, PyUntypedArray>, is_batch: bool) -> PyResult<Bound<'_, PyAny>> {
    if is_batch { Ok(array.into_any()) } else { array.get_item(0) }
}

#[pymethods]
impl PyPolicy {
    /// Reads a policy file, or "pretrained". With `env`, refuses one that does not fit it.
    ///
    /// `seed` starts the stream from which actions are sampled.
    #[classmethod]
    #[pyo3(signature = (path, *, env=None, seed=0))]
    fn load(
        _class: &Bound<'_, PyType>,
        path: PathBuf,
        env: Option<&Bound<'_, PyAny>>,
        seed: u64,
    ) -> PyResult<Self> {
        let AgentKind::Policy(policy) = AgentKind::load(&path)? else {
            return Err(PyValueError::new_err(format!(
                "{} is no policy: use Agent",
                path.display()
            )));
        };
        let loaded = Self::new(policy, seed);
        env.map(|env| loaded.check(env)).transpose()?;
        Ok(loaded)
    }

    /// As `load`, from a file's bytes.
    #[classmethod]
    #[pyo3(signature = (data, *, seed=0))]
    fn from_bytes(_class: &Bound<'_, PyType>, data: PyBackedBytes, seed: u64) -> PyResult<Self> {
        let policy = Policy::from_bytes(data.to_vec())
            .map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok(Self::new(policy.into(), seed))
    }

    /// Makes a policy of your own network's (weights, biases). See docs/training.md.
    #[classmethod]
    #[pyo3(signature = (layers, *, rules=None, strides=Vec::new(), encoder=None, greedy=false, **options))]
    fn from_layers<'py>(
        class: &Bound<'py, PyType>,
        layers: &Bound<'py, PyAny>,
        rules: Option<&Bound<'py, PyAny>>,
        strides: Vec<u64>,
        encoder: Option<&Bound<'py, PyAny>>,
        greedy: bool,
        options: Option<&Bound<'py, pyo3::types::PyDict>>,
    ) -> PyResult<Self> {
        let options = crate::env::Options::default().changed(&convert::table(options)?)?;
        let settings = serde_json::json!({
            "format": 1, "options": options.interface(), "rules": rules::extract(rules)?.to_table(), "greedy": greedy,
        });
        let pack = convert::from_package(class.py(), "_policies", "pack")?;
        Self::from_bytes(
            class,
            pack.call1((layers, strides, encoder, convert::plain(class.py(), &settings)?))?
                .extract()?,
            0,
        )
    }

    /// Writes the file, whole or not at all.
    fn save(&self, path: PathBuf) -> PyResult<()> {
        super::command::write_file(path, self.policy.bytes())
    }

    /// The env options that it needs, as keywords for `gym.make`.
    #[getter]
    fn options<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        convert::plain(py, &self.policy.options().interface())
    }

    /// The rules that it was trained under.
    #[getter]
    fn rules(&self) -> PyRules {
        PyRules(self.policy.rules().clone())
    }

    /// Raises ValueError unless `env` has the observations, actions and frameskip that it needs.
    fn check(&self, env: &Bound<'_, PyAny>) -> PyResult<()> {
        let theirs = pythonize::depythonize(&env.getattr("unwrapped")?.getattr("options")?)?;
        let (ours, theirs) = (
            self.policy.options().interface(),
            crate::env::Options::from_json(&theirs)?.interface(),
        );
        match ours.iter().find(|&(key, value)| theirs.get(key) != Some(value)) {
            Some((key, value)) => Err(PyValueError::new_err(format!(
                "this policy needs {key}={value}, but the env has {}",
                serde_json::json!(theirs.get(key))
            ))),
            None => Ok(()),
        }
    }

    /// The network's score for each action.
    fn logits<'py>(&self, observations: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let (policy, mut values, mut count) = (&*self.policy, Vec::new(), 0);
        let is_batch = Self::each(policy, observations, |observation, scratch| {
            values.extend_from_slice(policy.logits(observation, scratch));
            count += 1;
        })?;
        unbatched(
            arrays::collect(observations.py(), &[count, values.len() / count.max(1)], values)?,
            is_batch,
        )
    }

    fn __call__<'py>(&self, observations: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let (policy, mut inputs) = (&*self.policy, Vec::new());
        let is_batch = Self::each(policy, observations, |seen, scratch| {
            inputs.push(policy.act(seen, &mut self.next_draw(), scratch))
        })?;
        unbatched(
            actions::to_array(observations.py(), policy.options().action_set, inputs.into_iter())?,
            is_batch,
        )
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyAny>, (Bound<'py, PyBytes>,), u64)> {
        let bytes = PyBytes::new(py, self.policy.bytes());
        Ok((py.get_type::<Self>().getattr("from_bytes")?, (bytes,), self.random.load(Relaxed)))
    }

    fn __repr__(&self) -> String {
        let options = serde_json::json!(self.policy.options().interface());
        format!("<Policy for the {} rules, with {options}>", self.policy.rules().name())
    }

    #[pyo3(signature = (state, /))]
    fn __setstate__(&self, state: u64) {
        self.random.store(state, Relaxed);
    }
}

/// A player: "random", "spin", "autopilot", "planner", "pretrained", a policy's path, or a Policy.
#[pyclass(name = "Agent", module = "asteroids_rl", frozen)]
pub struct PyAgent {
    kind: AgentKind,
    /// The agent that `act` is using, with the seed and tick that it expects next.
    playing: Mutex<Option<(Box<dyn Agent>, (u64, u64))>>,
}

#[pymethods]
impl PyAgent {
    #[new]
    fn new(agent: &Bound<'_, PyAny>) -> PyResult<Self> {
        let kind = match agent.cast::<PyPolicy>() {
            Ok(policy) => AgentKind::Policy(policy.get().policy.clone()),
            Err(_) => AgentKind::load(agent.extract::<PathBuf>()?)?,
        };
        Ok(Self { kind, playing: Mutex::default() })
    }

    fn __repr__(&self) -> String {
        format!("<Agent: {}>", self.kind.name())
    }

    /// The input for the game's next tick. Called at every tick, it plays as `record` does.
    fn act<'py>(&self, py: Python<'py>, game: PyRef<'py, PyGame>) -> PyResult<Bound<'py, PyAny>> {
        let borrowed = game;
        let (seed, game) = (borrowed.session.seed(), borrowed.session.game());
        let mut playing = self.playing.lock().unwrap_or_else(PoisonError::into_inner);
        let going_on = playing.take().filter(|(_, expected)| *expected == (seed, game.tick()));
        let mut agent = going_on.map_or_else(|| self.kind.start(seed), |(agent, _)| agent);
        let input = agent.act(game);
        *playing = Some((agent, (seed, game.tick() + 1)));
        // Python code runs from here on, and with it other threads.
        drop((playing, borrowed));
        static INPUT: pyo3::sync::PyOnceLock<Py<PyType>> = pyo3::sync::PyOnceLock::new();
        INPUT.import(py, "asteroids_rl._input", "Input")?.call1((input.bits(),))
    }

    /// Plays a whole game. `rules` are a policy's own, or else classic, unless given.
    #[pyo3(signature = (seed, rules=None, *, max_ticks=None))]
    fn record(
        &self,
        py: Python<'_>,
        seed: &Bound<'_, PyAny>,
        rules: Option<&Bound<'_, PyAny>>,
        max_ticks: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<PyReplay> {
        let rules = if rules.is_some() { rules::extract(rules)? } else { self.kind.usual_rules() };
        let max_ticks = max_ticks
            .map_or(Ok(DEFAULT_MAX_TICKS), |it| convert::whole("max_ticks", it, 1..=MAX_TICKS))?;
        let (seed, mut signals) = (convert::seed(seed)?, super::errors::Signals::default());
        let replay = py.detach(|| {
            self.kind
                .record(rules, seed, max_ticks, |game| game.tick() % 64 != 0 || signals.are_quiet())
        });
        signals.into_result()?;
        PyReplay::new(py, replay?)
    }

    /// Plays the game of `replay` afresh: its rules and seed, and its length if it was cut short.
    fn record_like(&self, py: Python<'_>, replay: &PyReplay) -> PyResult<PyReplay> {
        let mut signals = super::errors::Signals::default();
        let fresh = py.detach(|| {
            self.kind
                .record_like(&replay.inner, |game| game.tick() % 64 != 0 || signals.are_quiet())
        });
        signals.into_result()?;
        PyReplay::new(py, fresh?)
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
