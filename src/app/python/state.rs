//! `EnvState`.

use std::collections::BTreeMap;
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyType};
use sim::agents::{AgentKind, Lineup, Policy};
use sim::env::Snapshot;
use sim::replay::Replay;
use sim::replay::provenance::AGENTS_KEY;

use super::classes::PyAgent;
use super::errors::OrRaise;

/// Everything about one or more envs, from `clone_state()`. It never changes.
///
/// It pickles as replays and any policies or Python agents that play in them, and is rebuilt by playing them again.
#[pyclass(module = "asteroids_rl", frozen)]
pub struct EnvState(pub Snapshot);

/// For each env and each player, the Python agent in that seat.
type Externals = Vec<Vec<Option<Py<PyAgent>>>>;
type Files<'py> = Vec<Bound<'py, PyBytes>>;

#[pymethods]
impl EnvState {
    #[new]
    #[pyo3(signature = (replays, policies=Vec::new(), externals=Vec::new()))]
    fn new(
        py: Python<'_>,
        replays: Vec<PyBackedBytes>,
        policies: Vec<PyBackedBytes>,
        externals: Externals,
    ) -> PyResult<Self> {
        let policies = policies.iter().map(|file| Policy::from_bytes(file.to_vec()).map(Arc::new));
        let policies = (policies.collect::<Result<Vec<_>, _>>())
            .map_err(|error| PyValueError::new_err(error.to_string()))?;
        let (mut lineups, mut signals) = (Vec::new(), super::errors::Signals::default());
        let wanted = replays.iter().take_while(|_| signals.are_quiet());
        let snapshot = Snapshot::from_replays(wanted.map(|bytes| {
            let replay = Replay::read(&bytes[..])?;
            let has_bots = replay.metadata.contains_key(AGENTS_KEY);
            let externals = externals.get(lineups.len()).into_iter().flatten();
            let fixed = externals.map(|agent| Some(agent.as_ref()?.get().kind.clone())).collect();
            lineups
                .push(has_bots.then(|| Lineup::recorded(&replay, &policies, fixed)).transpose()?);
            Ok(replay)
        }));
        signals.into_result()?;
        let mut snapshot = snapshot.or_raise()?;
        for (slot, lineup) in snapshot.slots.iter_mut().zip(lineups) {
            py.check_signals()?;
            slot.set_lineup(lineup.map(Arc::new));
        }
        Ok(Self(snapshot))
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
    ) -> PyResult<(Bound<'py, PyType>, (Files<'py>, Files<'py>, Externals))> {
        let replays = self.0.replays().map(|replay| {
            py.check_signals()?;
            Ok(PyBytes::new(py, &replay.or_raise()?.to_bytes().or_raise()?))
        });
        let (mut policies, mut wrapped, mut externals) =
            (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for slot in &self.0.slots {
            let agents = slot.agents().iter().map(|seat| seat.as_ref().map(|seat| seat.agent()));
            policies.extend(agents.clone().filter_map(|it| it?.policy()).map(|it| (it.name(), it)));
            // One agent in many seats is pickled once.
            let mut wrap = |agent: &AgentKind| {
                let entry = wrapped.entry(Arc::as_ptr(agent.external()?));
                let python = entry.or_insert_with(|| Py::new(py, PyAgent::from(agent.clone())));
                Some(python.as_ref().map(|it| it.clone_ref(py)).map_err(|it| it.clone_ref(py)))
            };
            externals.push(
                agents
                    .map(|agent| agent.and_then(&mut wrap).transpose())
                    .collect::<PyResult<_>>()?,
            );
        }
        let policies = policies.into_values().map(|it| PyBytes::new(py, it.bytes())).collect();
        Ok((py.get_type::<Self>(), (replays.collect::<PyResult<_>>()?, policies, externals)))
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
