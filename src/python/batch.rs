//! The batch behind the single env, the vector env and the Stable-Baselines3 adapter.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, TryLockError};

use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use super::arrays::{Arrays, Output, Pool, Recycled, collect, picture};
use super::errors::BETWEEN_SIGNALS;
use super::game::PyGame;
use super::infos::{self, LastInfo};
use super::replay::PyReplay;
use super::rules::PyRules;
use super::state::EnvState;
use super::window::Window;
use super::{actions, convert};
use crate::env::{Autoreset, Batch, EnvError, MAX_ENVS, MAX_THREADS, Options, Restart, Rollout};
use crate::game::Input;
use crate::seeds;

/// Ticks that a long call plays between two looks at Ctrl-C.
const TICKS_BETWEEN_SIGNALS: usize = 1 << 21;

type Array<'py> = Bound<'py, PyUntypedArray>;
type Info<'py> = Bound<'py, PyDict>;

#[pyclass(name = "Batch", module = "asteroids_rl._native", frozen)]
pub struct PyBatch {
    inner: Mutex<Inner>,
    /// The process that made it.
    process: u32,
}

struct Inner {
    batch: Batch,
    /// Whether arrays have an axis for the envs.
    is_vector: bool,
    pool: Pool,
    inputs: Vec<Input>,
    last_infos: Vec<LastInfo>,
    window: Window,
}

impl Inner {
    /// A call's observations, and where its other arrays are to come from.
    #[inline]
    fn begin<'py>(
        &mut self,
        py: Python<'py>,
    ) -> PyResult<(&mut Batch, Output<'py>, Recycled<'_, 'py>)> {
        let mut arrays = self.pool.for_call(py);
        let count = self.is_vector.then_some(self.batch.num_envs());
        let observations = arrays.observations(self.batch.options(), count)?;
        Ok((&mut self.batch, observations, arrays))
    }
}

/// The batch would wait by itself, but deaf to Ctrl-C.
#[cold]
fn wait_for_writer(py: Python<'_>, batch: &mut Batch, for_all: bool) -> PyResult<()> {
    while !py.detach(|| batch.wait_for_writer(for_all, BETWEEN_SIGNALS))? {
        py.check_signals()?;
    }
    Ok(())
}

#[inline]
fn step_all<'py>(
    batch: &mut Batch,
    inputs: &mut Vec<Input>,
    actions: &Bound<'py, PyAny>,
    arrays: &mut Recycled<'_, 'py>,
) -> PyResult<Array<'py>> {
    actions::many(batch.options().action_set, actions, &[batch.num_envs()], inputs)?;
    if batch.is_writer_behind() {
        wait_for_writer(actions.py(), batch, false)?;
    }
    let mut observations = arrays.observations(batch.options(), Some(batch.num_envs()))?;
    let out = observations.slice::<u8>();
    actions.py().detach(|| batch.step(inputs, out).map(drop))?;
    Ok(observations.finish())
}

impl PyBatch {
    #[inline]
    fn lock(&self) -> PyResult<MutexGuard<'_, Inner>> {
        self.inner.try_lock().map_err(|error| {
            PyRuntimeError::new_err(match error {
                TryLockError::WouldBlock if self.process != std::process::id() => {
                    "this env is in use by another thread, or was when this process was forked"
                }
                TryLockError::WouldBlock => "this env is in use by another thread",
                TryLockError::Poisoned(_) => "this env failed in an earlier call",
            })
        })
    }
}

/// Ray, torchrun and joblib tell each of their workers its share of the cores by `OMP_NUM_THREADS`.
fn default_threads() -> usize {
    let share = std::env::var("OMP_NUM_THREADS").ok().and_then(|it| it.parse().ok());
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    cores.min(share.unwrap_or(cores)).clamp(1, MAX_THREADS)
}

fn indices(slots: Option<&Bound<'_, PyAny>>) -> PyResult<Option<Vec<usize>>> {
    let index = |slot: PyResult<Bound<'_, PyAny>>| {
        let slot = slot?;
        if slot.extract::<bool>().is_ok() {
            return Err(PyTypeError::new_err(
                "slots must be indices, not a mask: use numpy.flatnonzero(mask)",
            ));
        }
        convert::whole("a slot", &slot, 0..=MAX_ENVS as u64).map(|index| index as usize)
    };
    slots.map(|slots| slots.try_iter()?.map(index).collect()).transpose()
}

#[pymethods]
impl PyBatch {
    #[new]
    #[pyo3(signature = (rules, options, num_envs, autoreset, num_threads, copy))]
    fn new(
        rules: &PyRules,
        options: &Bound<'_, PyDict>,
        num_envs: Option<&Bound<'_, PyAny>>,
        autoreset: &str,
        num_threads: Option<&Bound<'_, PyAny>>,
        copy: bool,
    ) -> PyResult<Self> {
        let table = convert::table(Some(options))?;
        if let Some(key) = table.keys().find(|key| !Options::KEYS.contains(&key.as_str())) {
            let others = ["rules", "render_mode", "record_dir", "record_every"];
            let of_vectors =
                num_envs.iter().flat_map(|_| ["num_threads", "autoreset_mode", "copy"]);
            let known = Options::KEYS.into_iter().chain(others).chain(of_vectors);
            return Err(PyTypeError::new_err(crate::text::unknown("option", key, known)));
        }
        let count =
            num_envs.map(|it| convert::whole("num_envs", it, 1..=MAX_ENVS as u64)).transpose()?;
        let autoreset = match autoreset {
            "NextStep" => Autoreset::NextStep,
            "SameStep" => Autoreset::SameStep,
            _ => Autoreset::Disabled,
        };
        let options = Options::default().changed(&table)?;
        let mut batch =
            Batch::new(rules.0.clone(), options, count.unwrap_or(1) as usize, autoreset)?;
        batch.set_threads(match num_threads {
            Some(threads) => {
                convert::whole("num_threads", threads, 1..=MAX_THREADS as u64)? as usize
            }
            None => default_threads(),
        })?;
        let inner = Mutex::new(Inner {
            batch,
            is_vector: count.is_some(),
            pool: Pool::new(copy),
            inputs: Vec::new(),
            last_infos: vec![LastInfo::default()],
            window: Window::default(),
        });
        Ok(Self { inner, process: std::process::id() })
    }

    fn record_into(&self, folder: PathBuf, every: &Bound<'_, PyAny>) -> PyResult<()> {
        let every = convert::whole("record_every", every, 1..=u64::MAX)?;
        Ok(self.lock()?.batch.record_into(&folder, every)?)
    }

    fn flush(&self, py: Python<'_>) -> PyResult<()> {
        wait_for_writer(py, &mut self.lock()?.batch, true)
    }

    #[getter]
    fn options<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        convert::plain(py, self.lock()?.batch.options())
    }

    #[getter]
    fn observation_shape(&self) -> PyResult<Vec<usize>> {
        Ok(self.lock()?.batch.options().observation_shape().to_vec())
    }

    #[getter]
    fn has_started(&self) -> PyResult<bool> {
        Ok(self.lock()?.batch.has_started())
    }

    /// `seeds` is None, a list, or a seed to mix. `rules` and `mask` have an item for each env.
    fn reset<'py>(
        &self,
        py: Python<'py>,
        seeds: Option<&Bound<'py, PyAny>>,
        rules: Option<Vec<Option<PyRef<'py, PyRules>>>>,
        mask: Option<Vec<bool>>,
    ) -> PyResult<(Array<'py>, Info<'py>)> {
        let inner = &mut *self.lock()?;
        let count = inner.batch.num_envs();
        let seeds: Vec<Option<u64>> = match seeds.map(|seeds| (seeds, seeds.cast::<PyList>())) {
            None => vec![None; count],
            Some((_, Ok(list))) => list
                .iter()
                .map(|it| (!it.is_none()).then(|| convert::seed(&it)).transpose())
                .collect::<PyResult<_>>()?,
            Some((seed, Err(_))) => {
                let seed = convert::seed(seed)?;
                (0..count as u64).map(|index| Some(seeds::mix(seed, index))).collect()
            }
        };
        let rules: Option<Vec<_>> =
            rules.map(|all| all.iter().map(|it| it.as_ref().map(|it| it.0.clone())).collect());
        let lengths = [
            ("seed", Some(seeds.len())),
            ("rules", rules.as_ref().map(Vec::len)),
            ("reset_mask", mask.as_ref().map(Vec::len)),
        ];
        if let Some((name, Some(length))) =
            lengths.into_iter().find(|(_, it)| it.is_some_and(|it| it != count))
        {
            return Err(PyValueError::new_err(format!(
                "{name} has {length} items for {count} envs"
            )));
        }

        let is_chosen = |index: usize| mask.as_ref().is_none_or(|mask| mask[index]);
        let restart = |index: usize| {
            is_chosen(index).then(|| Restart {
                seed: seeds[index],
                rules: rules.as_ref().and_then(|it| it[index].clone()),
            })
        };
        if inner.batch.is_writer_behind() {
            wait_for_writer(py, &mut inner.batch, false)?;
        }
        let is_vector = inner.is_vector;
        let (batch, mut observations, mut arrays) = inner.begin(py)?;
        let out = observations.slice::<u8>();
        py.detach(|| batch.reset(restart, out).map(drop))?;
        let info = if is_vector {
            infos::many(&mut arrays, batch, is_chosen)?
        } else {
            infos::first(py, batch.options(), &batch.reports()[0])?
        };
        Ok((observations.finish(), info))
    }

    /// The single env's step. It is too short to be worth releasing the GIL for.
    #[pyo3(signature = (action, /))]
    fn step_one<'py>(
        &self,
        action: &Bound<'py, PyAny>,
    ) -> PyResult<(Array<'py>, f64, bool, bool, Info<'py>)> {
        let (py, inner) = (action.py(), &mut *self.lock()?);
        let input = actions::one(inner.batch.options().action_set, action)?;
        let (batch, mut observation, _) = inner.begin(py)?;
        let report = batch.step(&[input], observation.slice::<u8>())?[0];
        let statistics = inner.batch.finished().first().map(|episode| &episode.statistics);
        let info =
            inner.last_infos[0].next(py, inner.batch.options(), &report, statistics, None)?;
        Ok((observation.finish(), report.reward, report.terminated, report.truncated, info))
    }

    #[pyo3(signature = (actions, /))]
    fn step<'py>(
        &self,
        actions: &Bound<'py, PyAny>,
    ) -> PyResult<(Array<'py>, Array<'py>, Array<'py>, Array<'py>, Info<'py>)> {
        let Inner { batch, inputs, pool, .. } = &mut *self.lock()?;
        let arrays = &mut pool.for_call(actions.py());
        let observations = step_all(batch, inputs, actions, arrays)?;
        let (reports, shape) = (batch.reports(), [batch.num_envs()]);
        Ok((
            observations,
            arrays.collect(&shape, reports.iter().map(|it| it.reward))?,
            arrays.collect(&shape, reports.iter().map(|it| it.terminated))?,
            arrays.collect(&shape, reports.iter().map(|it| it.truncated))?,
            infos::many(arrays, batch, |_| true)?,
        ))
    }

    /// A same-step batch's step in Stable-Baselines3's form, with the infos of the episodes it began.
    fn step_for_sb3<'py>(
        &self,
        actions: &Bound<'py, PyAny>,
    ) -> PyResult<(Array<'py>, Array<'py>, Array<'py>, Vec<Info<'py>>, Vec<(usize, Info<'py>)>)>
    {
        let (py, inner) = (actions.py(), &mut *self.lock()?);
        let arrays = &mut inner.pool.for_call(py);
        let observations = step_all(&mut inner.batch, &mut inner.inputs, actions, arrays)?;
        let (options, reports) = (inner.batch.options(), inner.batch.reports());
        let (shape, mut finished) = ([reports.len()], inner.batch.finished().iter().peekable());
        let (mut infos, mut begun) = (Vec::with_capacity(reports.len()), Vec::new());
        inner.last_infos.resize_with(reports.len(), LastInfo::default);
        for (index, (report, last)) in reports.iter().zip(&mut inner.last_infos).enumerate() {
            let Some(episode) = finished.next_if(|episode| episode.index == index) else {
                infos.push(last.next(py, options, report, None, Some(false))?);
                continue;
            };
            let time_limit = Some(report.truncated && !report.terminated);
            let info =
                last.next(py, options, &episode.report, Some(&episode.statistics), time_limit)?;
            info.set_item("terminal_observation", infos::last_observation(py, options, episode)?)?;
            infos.push(info);
            begun.push((index, infos::first(py, options, report)?));
        }
        let rewards = arrays.collect(&shape, reports.iter().map(|it| it.reward as f32))?;
        let dones =
            arrays.collect(&shape, reports.iter().map(|it| it.terminated | it.truncated))?;
        Ok((observations, rewards, dones, infos, begun))
    }

    fn infos<'py>(&self, py: Python<'py>) -> PyResult<Vec<Info<'py>>> {
        let batch = &self.lock()?.batch;
        batch.reports().iter().map(|report| infos::first(py, batch.options(), report)).collect()
    }

    fn game(&self, slot: usize) -> PyResult<PyGame> {
        Ok(PyGame::from(self.lock()?.batch.slot(slot)?.session().clone()))
    }

    fn replay(&self, py: Python<'_>, slot: usize) -> PyResult<PyReplay> {
        let batch = &mut self.lock()?.batch;
        let options = batch.options().clone();
        PyReplay::new(py, batch.slot(slot)?.replay(&options)?)
    }

    fn picture<'py>(
        &self,
        py: Python<'py>,
        slot: usize,
        size: &Bound<'py, PyAny>,
    ) -> PyResult<Array<'py>> {
        picture(py, self.lock()?.batch.slot(slot)?.view(), convert::picture_size(size)?)
    }

    /// Shows the first games in a window, which opens at the first call.
    fn show(&self, py: Python<'_>) -> PyResult<()> {
        let Inner { batch, window, .. } = &mut *self.lock()?;
        window.show(py, batch.slots()?)
    }

    fn close_window(&self) -> PyResult<()> {
        self.lock()?.window = Window::default();
        Ok(())
    }

    #[pyo3(signature = (slots, /))]
    fn clone_state(&self, slots: Option<&Bound<'_, PyAny>>) -> PyResult<EnvState> {
        Ok(EnvState(self.lock()?.batch.snapshot(indices(slots)?.as_deref())?))
    }

    #[pyo3(signature = (state, slots, /))]
    fn restore_state<'py>(
        &self,
        py: Python<'py>,
        state: &EnvState,
        slots: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Array<'py>> {
        let inner = &mut *self.lock()?;
        let (batch, mut observations, _) = inner.begin(py)?;
        batch.restore(&state.0, indices(slots)?.as_deref(), observations.slice::<u8>())?;
        Ok(observations.finish())
    }

    fn rollouts<'py>(
        &self,
        slot: usize,
        actions: &Bound<'py, PyAny>,
        reseed: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<[Array<'py>; 5]> {
        let (py, batch) = (actions.py(), &mut self.lock()?.batch);
        let (options, array) = (batch.options().clone(), actions::as_array(actions)?);
        let &[count @ (1..), length, ..] = array.shape() else {
            return Err(PyValueError::new_err(
                "actions must have shape (K, T): K sequences of T actions",
            ));
        };
        crate::env::require_observations_fit(count, options.observation_bytes())?;
        let mut observations = Output::observations(py, &options, Some(count))?;
        let (mut inputs, mut results) = (Vec::new(), Vec::new());
        (inputs.try_reserve_exact(count * length).and_then(|()| results.try_reserve_exact(count)))
            .map_err(|_| EnvError::OutOfMemory(format!("{count} rollouts of {length} actions")))?;
        actions::many(options.action_set, &array, &[count, length], &mut inputs)?;
        let reseed = reseed.map(convert::seed).transpose()?;

        results.resize(count, Rollout::default());
        let cost = length * options.frameskip as usize + options.observation_bytes() / 64;
        let size = (TICKS_BETWEEN_SIGNALS / cost).max(1);
        let outputs = observations.slice::<u8>().chunks_mut(size * options.observation_bytes());
        for (part, (results, out)) in results.chunks_mut(size).zip(outputs).enumerate() {
            let inputs = &inputs[part * size * length..][..results.len() * length];
            py.detach(|| batch.rollouts(slot, inputs, reseed, results, out))?;
            py.check_signals()?;
        }
        Ok([
            collect(py, &[count], results.iter().map(|it| it.total_reward))?,
            observations.finish(),
            collect(py, &[count], results.iter().map(|it| it.terminated))?,
            collect(py, &[count], results.iter().map(|it| it.truncated))?,
            collect(py, &[count], results.iter().map(|it| i64::from(it.steps)))?,
        ])
    }
}
