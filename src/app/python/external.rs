//! Agents that are written in Python.

use std::sync::Arc;

use engine::game::Input;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::{Map, Value};
use sim::agents::{AnyAgent, External, ExternalError};
use sim::env::Options;

use super::agent::PyAgent;
use super::arrays::Arrays;
use super::errors::Raised;
use super::pool::Pool;
use super::{actions, convert};

/// What `_agents.PythonAgent` holds.
#[derive(Debug)]
struct PythonAgent {
    name: String,
    sha256: Option<String>,
    options: Map<String, Value>,
    is_batched: bool,
    act: Py<PyAny>,
    pool: std::sync::Mutex<Pool>,
}

/// Anything that `evaluate` takes as an agent.
pub fn any_agent(given: &Bound<'_, PyAny>) -> PyResult<AnyAgent> {
    let agent = convert::from_package(given.py(), "_agents", "resolve")?.call1((given,))?;
    if let Ok(native) = agent.cast::<PyAgent>() {
        return Ok(native.get().kind.clone().into());
    }
    Ok(AnyAgent::External(Arc::new(PythonAgent {
        name: agent.getattr("name")?.extract()?,
        sha256: agent.getattr("sha256")?.extract()?,
        options: convert::options(Some(&agent.getattr("options")?.cast_into::<PyDict>()?), [])?,
        is_batched: agent.getattr("is_batched")?.extract()?,
        act: agent.getattr("act")?.unbind(),
        pool: Pool::new(given.py())?.into(),
    })))
}

impl PythonAgent {
    /// `error`, with who gave what in place of an action.
    #[cold]
    fn blame(&self, chosen: &Bound<'_, PyAny>, error: PyErr) -> PyErr {
        let py = chosen.py();
        let shown = py.import("reprlib").and_then(|it| it.call_method1("repr", (chosen,)));
        shown.map_or_else(
            |failure| failure,
            |shown| {
                let message = format!("{} returned {shown}: {}", self.name, error.value(py));
                match error.is_instance_of::<PyTypeError>(py) {
                    true => PyTypeError::new_err(message),
                    false => PyValueError::new_err(message),
                }
            },
        )
    }
}

impl External for PythonAgent {
    fn name(&self) -> &str {
        &self.name
    }

    fn sha256(&self) -> Option<&str> {
        self.sha256.as_deref()
    }

    fn options(&self) -> &Map<String, Value> {
        &self.options
    }

    fn is_batched(&self) -> bool {
        self.is_batched
    }

    fn act(
        &self,
        options: &Options,
        first: &[bool],
        observe: &mut dyn FnMut(&mut [u8]),
        actions: &mut Vec<Input>,
    ) -> Result<(), ExternalError> {
        let acted = Python::attach(|py| {
            let mut pool = self.pool.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            let mut arrays = pool.for_call(py);
            let mut seen = arrays.observations(options, self.is_batched.then_some(first.len()))?;
            observe(seen.slice());
            if self.is_batched {
                let shape = [first.len()];
                let first = arrays.collect(&shape, first.iter().copied())?;
                let chosen = self.act.bind(py).call1((seen.finish(), first))?;
                return actions::many(options.action_set, &chosen, &shape, actions)
                    .map_err(|error| self.blame(&chosen, error));
            }
            let chosen = self.act.bind(py).call1((seen.finish(), first[0]))?;
            actions.clear();
            let action = actions::one(options.action_set, &chosen);
            action.map(|action| actions.push(action)).map_err(|error| self.blame(&chosen, error))
        });
        Ok(acted.map_err(Raised)?)
    }
}
