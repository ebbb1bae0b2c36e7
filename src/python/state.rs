//! `EnvState`.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyType};

use crate::env::Snapshot;
use crate::replay::Replay;

/// Everything about one or more envs, from `clone_state()`. It never changes.
///
/// It pickles as replays, and is rebuilt by playing them again.
#[pyclass(module = "asteroids_rl", frozen)]
pub struct EnvState(pub Snapshot);

#[pymethods]
impl EnvState {
    #[new]
    fn new(py: Python<'_>, replays: Vec<PyBackedBytes>) -> PyResult<Self> {
        let replays = replays.iter().map(|bytes| {
            py.check_signals()?;
            PyResult::Ok(Replay::read(&bytes[..])?)
        });
        Snapshot::from_replays(replays).map(Self)
    }

    fn __repr__(&self) -> String {
        format!("<EnvState of {} env(s)>", self.0.num_envs())
    }

    fn __len__(&self) -> usize {
        self.0.num_envs()
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyType>, (Vec<Bound<'py, PyBytes>>,))> {
        let replays = self.0.replays().map(|replay| {
            py.check_signals()?;
            Ok(PyBytes::new(py, &replay?.to_bytes()?))
        });
        Ok((py.get_type::<Self>(), (replays.collect::<PyResult<_>>()?,)))
    }

    fn __copy__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(this: Py<Self>, _memo: &Bound<'_, PyAny>) -> Py<Self> {
        this
    }
}

// Python aligns its objects to no more than this, and a game needs more.
const _: () = assert!(align_of::<EnvState>() <= 16);
