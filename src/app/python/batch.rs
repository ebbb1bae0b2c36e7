//! The batch behind every env: its options, recording, pictures and snapshots.
//!
//! `single`, `vector`, `sb3` and `rollouts` step it, each in the form that its caller wants.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

use arrayvec::ArrayVec;
use engine::game::Input;
use numpy::PyUntypedArray;
use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyEllipsis};
use sim::env::{Autoreset, Batch, MAX_ENVS, MAX_THREADS, Options, Returns};

use super::agent::GivenPools;
use super::arrays::{Array, Arrays, Fresh, Output};
use super::classes::{PyGame, PyReplay};
use super::errors::{BETWEEN_SIGNALS, OrRaise};
use super::infos::Infos;
use super::pool::Pool;
use super::rules::PyRules;
use super::state::EnvState;
use super::window::Window;
use super::{convert, termination};

#[pyclass(name = "Batch", module = "asteroids_rl._native", frozen)]
pub struct PyBatch {
    inner: Arc<Mutex<Inner>>,
    /// The process that made it.
    process: u32,
}

pub struct Inner {
    pub batch: Batch,
    /// The arrays' first axes: one for the envs unless there is a single env, and then one for the
    /// players if the caller plays them all.
    pub axes: ArrayVec<usize, 2>,
    pub is_vector: bool,
    pub infos: Infos,
    pub pool: Pool,
    /// For the arrays in `info` that are zero but at some envs.
    pub sparse_pool: Pool,
    pub observations: Observations,
    pub inputs: Vec<Input>,
    /// For observations that are then handed out one by one.
    pub scratch: Vec<u8>,
    window: Window,
}

/// What Python is given a call's observations in.
pub enum Observations {
    Separate,
    /// `copy=False`: one array for every call.
    Shared(Option<Py<PyUntypedArray>>),
}

impl Observations {
    #[inline]
    pub fn deliver<'py>(&mut self, written: Output<'py>) -> Array<'py> {
        let written = written.finish();
        let Self::Shared(shared) = self else { return written };
        let py = written.py();
        match shared.as_ref().map(|array| array.bind(py)) {
            Some(array) if array.set_item(PyEllipsis::get(py), &written).is_ok() => array.clone(),
            _ => shared.insert(written.unbind()).bind(py).clone(),
        }
    }
}

impl termination::Recorder for Mutex<Inner> {
    fn try_with(&self, work: &mut dyn FnMut(&mut Batch)) -> bool {
        self.try_lock().map(|mut inner| work(&mut inner.batch)).is_ok()
    }
}

/// Waits as a step would, or `for_all` episodes. The batch would by itself, but deaf to Ctrl-C.
#[inline]
pub fn wait_for_writer(py: Python<'_>, batch: &mut Batch, for_all: bool) -> PyResult<()> {
    while (for_all || batch.is_writer_behind())
        && !py.detach(|| batch.wait_for_writer(for_all, BETWEEN_SIGNALS)).or_raise()?
    {
        py.check_signals()?;
    }
    Ok(())
}

impl PyBatch {
    #[inline]
    pub fn lock(&self, py: Python<'_>) -> PyResult<MutexGuard<'_, Inner>> {
        termination::halt_if_ending(py);
        self.inner.try_lock().map_err(|error| {
            termination::halt_if_ending(py);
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
    /// With no `pools`, the caller plays every seat.
    #[new]
    #[pyo3(signature = (rules, options, num_envs, autoreset, num_threads, copy, has_full_info, pools))]
    #[allow(clippy::too_many_arguments)]
    fn new(
        rules: &PyRules,
        options: &Bound<'_, PyDict>,
        num_envs: Option<&Bound<'_, PyAny>>,
        autoreset: &str,
        num_threads: Option<&Bound<'_, PyAny>>,
        copy: bool,
        has_full_info: bool,
        pools: Option<GivenPools>,
    ) -> PyResult<Self> {
        let changes = convert::options(Some(options), [])?;
        let count =
            num_envs.map(|it| convert::whole("num_envs", it, 1..=MAX_ENVS as u64)).transpose()?;
        let autoreset = match autoreset {
            "NextStep" => Autoreset::NextStep,
            "SameStep" => Autoreset::SameStep,
            _ => Autoreset::Disabled,
        };
        let py = options.py();
        let (pool, sparse_pool) = (Pool::new(py)?, Pool::new(py)?);
        let (options, axis) =
            (Options::default().changed(&changes).or_raise()?, count.map(|it| it as usize));
        let axes = axis.into_iter().chain(pools.is_none().then(|| rules.0.players())).collect();
        let (rules, lineup) = (rules.0.clone(), pools.map(|it| it.lineup().into()));
        let mut batch =
            Batch::with_lineup(rules, options, lineup, axis.unwrap_or(1), autoreset).or_raise()?;
        batch
            .set_threads(match num_threads {
                Some(threads) => {
                    convert::whole("num_threads", threads, 1..=MAX_THREADS as u64)? as usize
                }
                None => convert::default_threads(),
            })
            .or_raise()?;
        if has_full_info {
            batch.count_all_terms();
        }
        let inner = Inner {
            infos: Infos::new(py, batch.options(), has_full_info),
            batch,
            axes,
            is_vector: axis.is_some(),
            pool,
            sparse_pool,
            observations: if copy { Observations::Separate } else { Observations::Shared(None) },
            inputs: Vec::new(),
            scratch: Vec::new(),
            window: Window::default(),
        };
        Ok(Self { inner: Arc::new(Mutex::new(inner)), process: std::process::id() })
    }

    fn set_pools(&self, py: Python<'_>, pools: GivenPools) -> PyResult<()> {
        self.lock(py)?.batch.set_lineup(pools.lineup().into()).or_raise()
    }

    /// The length of one env's global state.
    #[getter]
    fn state_size(&self, py: Python<'_>) -> PyResult<usize> {
        Ok(self.lock(py)?.batch.options().global_state_len())
    }

    /// Each env's global state.
    fn states<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        let batch = &mut self.lock(py)?.batch;
        let (count, size) = (batch.num_envs(), batch.options().global_state_len());
        let mut states = Fresh(py).output::<f32>(&[count, size])?;
        let rows = batch.slots().or_raise()?.iter().zip(states.slice().chunks_exact_mut(size));
        rows.for_each(|(slot, out)| slot.observe_globally(out));
        Ok(states.finish())
    }

    fn record_into(
        &self,
        #[pyo3(from_py_with = convert::path)] folder: PathBuf,
        every: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let (py, every) = (every.py(), convert::whole("record_every", every, 1..=u64::MAX)?);
        self.lock(py)?.batch.record_into(&folder, every).or_raise()?;
        termination::protect(py, Arc::downgrade(&self.inner) as _)
    }

    /// Writes every episode, those in play too.
    fn finish_recording(&self, py: Python<'_>) -> PyResult<()> {
        let batch = &mut self.lock(py)?.batch;
        batch.record_unfinished();
        wait_for_writer(py, batch, true)
    }

    /// Closes the window, and finishes the recording. It can still be stepped.
    fn close(&self, py: Python<'_>) -> PyResult<()> {
        let mut inner = self.lock(py)?;
        inner.window = Window::default();
        inner.pool.clear();
        inner.sparse_pool.clear();
        drop(inner);
        self.finish_recording(py)
    }

    #[getter]
    fn options<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        convert::plain(py, self.lock(py)?.batch.options())
    }

    #[getter]
    fn observation_shape(&self, py: Python<'_>) -> PyResult<Vec<usize>> {
        Ok(self.lock(py)?.batch.options().observation_shape().to_vec())
    }

    #[getter]
    fn appended_bounds(&self, py: Python<'_>) -> PyResult<Vec<(f32, f32)>> {
        Ok(self.lock(py)?.batch.options().appended_bounds())
    }

    #[getter]
    fn has_started(&self, py: Python<'_>) -> PyResult<bool> {
        Ok(self.lock(py)?.batch.has_started())
    }

    /// Whether it has never been reset or stepped. It may have been restored.
    #[getter]
    fn is_unused(&self, py: Python<'_>) -> PyResult<bool> {
        Ok(self.lock(py)?.batch.reports()[0] == Default::default())
    }

    fn game(&self, py: Python<'_>, slot: usize) -> PyResult<PyGame> {
        Ok(self.lock(py)?.batch.slot(slot).or_raise()?.session().into())
    }

    fn replay(&self, py: Python<'_>, slot: usize) -> PyResult<PyReplay> {
        PyReplay::new(py, self.lock(py)?.batch.slot(slot).or_raise()?.replay().or_raise()?)
    }

    /// The measure of a slot's episode, had these options been changed. It plays the episode again.
    fn measure(&self, changes: &Bound<'_, PyDict>, slot: usize) -> PyResult<f64> {
        let batch = &mut self.lock(changes.py())?.batch;
        let options = batch.options().changed(&convert::options(Some(changes), [])?).or_raise()?;
        let replay = batch.slot(slot).or_raise()?.replay().or_raise()?;
        let returns = changes.py().detach(|| Returns::of_replay(&replay, &options, 0));
        Ok(returns.or_raise()?.0.within_limit())
    }

    fn picture<'py>(&self, slot: usize, size: &Bound<'py, PyAny>) -> PyResult<Array<'py>> {
        let py = size.py();
        Fresh(py).picture(
            self.lock(py)?.batch.slot(slot).or_raise()?.view(),
            convert::picture_size(size)?,
        )
    }

    /// Shows the first games in a window, which opens at the first call.
    fn show(&self, py: Python<'_>) -> PyResult<()> {
        let Inner { batch, window, .. } = &mut *self.lock(py)?;
        window.show(py, batch.slots().or_raise()?)
    }

    #[pyo3(signature = (slots, /))]
    fn clone_state(&self, py: Python<'_>, slots: Option<&Bound<'_, PyAny>>) -> PyResult<EnvState> {
        Ok(EnvState(self.lock(py)?.batch.snapshot(indices(slots)?.as_deref()).or_raise()?))
    }

    #[pyo3(signature = (state, slots, /))]
    fn restore_state<'py>(
        &self,
        py: Python<'py>,
        state: &EnvState,
        slots: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Array<'py>> {
        let Inner { batch, axes, pool, observations, .. } = &mut *self.lock(py)?;
        let mut output = pool.for_call(py).observations_in(batch.options(), axes)?;
        batch.restore(&state.0, indices(slots)?.as_deref(), output.slice::<u8>()).or_raise()?;
        Ok(observations.deliver(output))
    }
}
