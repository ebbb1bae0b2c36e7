//! `Policy`.

use std::path::PathBuf;
use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;

use engine::seeds::Stream;
use numpy::{PyArrayDescrMethods, PyUntypedArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyType};
use sim::agents::{AgentKind, Policy, Scratch};

use super::arrays::{Array, Arrays, Fresh, as_array, read};
use super::classes::PyPolicy;
use super::errors::OrRaise;
use super::rules::{self, PyRules};
use super::{actions, convert};

/// Observations that a policy answers between two looks at Ctrl-C.
const OBSERVATIONS_BETWEEN_SIGNALS: usize = 256;

impl PyPolicy {
    /// The stream, at a word that no other call is given.
    fn next_draw(&self) -> Stream {
        let advance = |state| Some(Stream(state).after(1).0);
        let (Ok(state) | Err(state)) = self.random.fetch_update(Relaxed, Relaxed, advance);
        Stream(state)
    }

    fn memory(&self) -> std::sync::MutexGuard<'_, Vec<f32>> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The memory of `count` rows, cleared for those that are `first` in their episodes.
    fn recall(&self, count: usize, first: Option<&Bound<'_, PyAny>>) -> PyResult<Vec<f32>> {
        let size = self.policy.memory_size();
        if size == 0 {
            return Ok(Vec::new());
        }
        let first = first.ok_or_else(|| {
            PyTypeError::new_err(
                "this policy has a memory, so give first=: True where an episode begins",
            )
        })?;
        let mut flags = Vec::new();
        read::<bool>(&as_array(first)?, |given| {
            flags = if let &[all] = given { vec![all; count] } else { given.into() };
            Ok(())
        })?;
        let mut memory = self.memory().clone();
        if flags.len() != count || (memory.len() != count * size && flags.contains(&false)) {
            let message = "first must have a flag for each row, and all must be True when the number of rows is new";
            return Err(PyValueError::new_err(message));
        }
        memory.resize(count * size, 0.0);
        memory.chunks_mut(size).zip(flags).filter(|it| it.1).for_each(|(row, _)| row.fill(0.0));
        Ok(memory)
    }

    /// Gives each observation and its memory to `answer`. Returns whether they came as a batch.
    fn each(
        &self,
        observations: &Bound<'_, PyAny>,
        first: Option<&Bound<'_, PyAny>>,
        mut answer: impl FnMut(&[u8], &mut [f32], &mut Scratch) + Send,
    ) -> PyResult<bool> {
        let policy = &*self.policy;
        let (py, array, options) = (observations.py(), as_array(observations)?, policy.options());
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
        let mut memory = self.recall(if is_batch { array.shape()[0] } else { 1 }, first)?;
        let mut rest = &mut memory[..];
        let mut run = |bytes: &[u8]| {
            bytes.chunks(OBSERVATIONS_BETWEEN_SIGNALS * size).try_for_each(|part| {
                py.detach(|| {
                    for observation in part.chunks_exact(size) {
                        let row = rest.split_off_mut(..policy.memory_size()).unwrap_or_default();
                        answer(observation, row, &mut scratch);
                    }
                });
                py.check_signals()
            })
        };
        match options.observes_floats() {
            true => read::<f32>(&array, |floats| run(bytemuck::cast_slice(floats)))?,
            false => read::<u8>(&array, run)?,
        }
        *self.memory() = memory;
        Ok(is_batch)
    }
}

fn unbatched(array: Array<'_>, is_batch: bool) -> PyResult<Bound<'_, PyAny>> {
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
        #[pyo3(from_py_with = convert::path)] path: PathBuf,
        env: Option<&Bound<'_, PyAny>>,
        seed: u64,
    ) -> PyResult<Self> {
        let loaded = Self::new(AgentKind::load_policy(&path).or_raise()?, seed);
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
    #[pyo3(signature = (layers, *, rules=None, strides=Vec::new(), encoder=None, memory=None, greedy=false, **options))]
    #[allow(clippy::too_many_arguments)]
    fn from_layers<'py>(
        class: &Bound<'py, PyType>,
        layers: &Bound<'py, PyAny>,
        rules: Option<&Bound<'py, PyAny>>,
        strides: Vec<u64>,
        encoder: Option<&Bound<'py, PyAny>>,
        memory: Option<&Bound<'py, PyAny>>,
        greedy: bool,
        options: Option<&Bound<'py, pyo3::types::PyDict>>,
    ) -> PyResult<Self> {
        let options = sim::env::Options::default()
            .changed(&convert::options(
                options,
                ["rules", "strides", "encoder", "memory", "greedy"],
            )?)
            .or_raise()?;
        let mut kept = options.interface();
        let needed = kept.len();
        kept.extend(options.changes_from_default());
        let format = if memory.is_some() || kept.len() > needed { 2 } else { 1 };
        let settings = serde_json::json!({
            "format": format, "options": kept, "rules": rules::extract(rules)?.to_table(), "greedy": greedy,
        });
        let pack = convert::from_package(class.py(), "_policies", "pack")?;
        Self::from_bytes(
            class,
            pack.call1((layers, strides, encoder, memory, convert::plain(class.py(), &settings)?))?
                .extract()?,
            0,
        )
    }

    /// Writes the file, whole or not at all.
    fn save(&self, #[pyo3(from_py_with = convert::path)] path: PathBuf) -> PyResult<()> {
        let write = |file: &mut dyn std::io::Write| file.write_all(self.policy.bytes());
        sim::files::write_atomically(&path, write)
            .map_err(|error| super::errors::os_error(&path, &error))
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
            sim::env::Options::from_json(&theirs).or_raise()?.interface(),
        );
        match ours.iter().find(|&(key, value)| theirs.get(key) != Some(value)) {
            Some((key, value)) => Err(PyValueError::new_err(format!(
                "this policy needs {key}={value}, but the env has {}",
                serde_json::json!(theirs.get(key))
            ))),
            None => Ok(()),
        }
    }

    /// The network's outputs: for a discrete action set, a score for each action.
    #[pyo3(signature = (observations, first=None))]
    fn logits<'py>(
        &self,
        observations: &Bound<'py, PyAny>,
        first: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (policy, mut values, mut count) = (&*self.policy, Vec::new(), 0);
        let is_batch = self.each(observations, first, |observation, memory, scratch| {
            values.extend_from_slice(policy.logits(observation, memory, scratch));
            count += 1;
        })?;
        unbatched(
            Fresh(observations.py()).collect(&[count, values.len() / count.max(1)], values)?,
            is_batch,
        )
    }

    #[pyo3(signature = (observations, first=None))]
    fn __call__<'py>(
        &self,
        observations: &Bound<'py, PyAny>,
        first: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (policy, mut inputs) = (&*self.policy, Vec::new());
        let is_batch = self.each(observations, first, |seen, memory, scratch| {
            inputs.push(policy.act(seen, memory, &mut self.next_draw(), scratch))
        })?;
        unbatched(
            actions::to_array(observations.py(), policy.options().action_set, inputs.into_iter())?,
            is_batch,
        )
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyAny>, (Bound<'py, PyBytes>,), Bound<'py, PyAny>)> {
        let bytes = PyBytes::new(py, self.policy.bytes());
        let (random, memory) = (self.random.load(Relaxed), self.memory().clone());
        let state = match memory.is_empty() {
            true => random.into_bound_py_any(py)?,
            false => (random, memory).into_bound_py_any(py)?,
        };
        Ok((py.get_type::<Self>().getattr("from_bytes")?, (bytes,), state))
    }

    fn __repr__(&self) -> String {
        let options = serde_json::json!(self.policy.options().interface());
        format!("<Policy for the {} rules, with {options}>", self.policy.rules().name())
    }

    #[pyo3(signature = (state, /))]
    fn __setstate__(&self, state: &Bound<'_, PyAny>) -> PyResult<()> {
        let (random, memory) =
            state.extract().map(|it| (it, Vec::new())).or_else(|_| state.extract())?;
        self.random.store(random, Relaxed);
        *self.memory() = memory;
        Ok(())
    }
}
