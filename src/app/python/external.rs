//! A Python agent in this process. `_asteroids_rl.agents` keeps each row's memory.

use std::sync::Arc;

use engine::game::Input;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use sim::agents::{Connection, External, KeepGoing, Profile, Starts};
use sim::env::{EnvError, Options};

use super::arrays::{Arrays, as_array};
use super::errors::fault;
use super::pool::Pool;
use super::{actions, convert, view};

/// `agent` is a `PythonAgent`, and `origin` is what it was made from.
pub fn in_process(agent: &Bound<'_, PyAny>, origin: &Bound<'_, PyAny>) -> PyResult<External> {
    let profile = Profile {
        name: agent.getattr("name")?.extract()?,
        sha256: agent.getattr("sha256")?.extract()?,
        needs: convert::options(Some(&agent.getattr("options")?.cast_into::<PyDict>()?), [])?,
        is_batched: agent.getattr("is_batched")?.extract()?,
        is_in_process: true,
    };
    let takes_view = agent.getattr("takes_view")?.extract()?;
    let agent = Arc::new(agent.clone().unbind());
    let connect = move || Box::new(Local { agent: agent.clone(), takes_view, open: None }) as _;
    Ok(External { profile, connect: Box::new(connect), origin: Box::new(origin.clone().unbind()) })
}

struct Local {
    agent: Arc<Py<PyAny>>,
    /// Whether it is a `@bot`.
    takes_view: bool,
    /// From the first episode on.
    open: Option<Open>,
}

struct Open {
    /// A `Rows`.
    rows: Py<PyAny>,
    /// An `act_batch`, or else a list with a function for each row.
    callee: Py<PyAny>,
    options: Arc<Options>,
    /// The rows that begin an episode.
    first: Vec<bool>,
    pool: Pool,
    /// Of any type. They are held as floats, which need the most alignment.
    observations: Vec<f32>,
}

impl Connection for Local {
    fn start(&mut self, starts: Starts, _: KeepGoing) -> Result<(), EnvError> {
        let Starts { options, seeds, is_lockstep } = starts;
        let first = seeds.iter().map(Option::is_some).collect();
        let started = Python::attach(|py| {
            let (rows, pool) = match self.open.take() {
                Some(open) => (open.rows, open.pool),
                None => (self.agent.call_method0(py, "connect")?, Pool::new(py)?),
            };
            let callee = rows.call_method1(py, "start", (seeds, is_lockstep))?;
            Ok(Open { rows, callee, options, first, pool, observations: Vec::new() })
        });
        started.map(|open| self.open = Some(open)).map_err(|error| fault(error).into())
    }

    fn act(
        &mut self,
        is_live: &[bool],
        observe: &mut dyn FnMut(&mut [u8]),
        actions: &mut Vec<Input>,
        _: KeepGoing,
    ) -> Result<(), EnvError> {
        let open = self.open.as_mut().expect("it is started first");
        let acted = Python::attach(|py| {
            let blame =
                |chosen: &Bound<'_, PyAny>, error| blame(self.agent.bind(py), chosen, error);
            match open.callee.bind(py).clone().cast_into::<PyList>() {
                Ok(bots) if self.takes_view => open.act_on_views(&bots, is_live, observe, actions),
                Ok(functions) => open.act_by_row(&functions, is_live, observe, actions, &blame),
                Err(_) => open.act_as_batch(py, is_live, observe, actions, &blame),
            }
        });
        acted.map_err(|error| fault(error).into())
    }
}

type Blame<'a> = &'a dyn Fn(&Bound<'_, PyAny>, PyErr) -> PyErr;

impl Open {
    fn observe_all(&mut self, rows: usize, observe: &mut dyn FnMut(&mut [u8])) {
        let bytes = rows * self.options.observation_bytes();
        self.observations.resize(bytes.div_ceil(4), 0.0);
        observe(&mut bytemuck::cast_slice_mut(&mut self.observations)[..bytes]);
    }

    fn act_on_views(
        &mut self,
        bots: &Bound<'_, PyList>,
        is_live: &[bool],
        observe: &mut dyn FnMut(&mut [u8]),
        actions: &mut Vec<Input>,
    ) -> PyResult<()> {
        self.observe_all(is_live.len(), observe);
        let rows = self.observations.chunks(self.options.observation_bytes() / 4).enumerate();
        actions.clear();
        for (row, values) in rows.filter(|&(row, _)| is_live[row]) {
            let view = view::view_of(bots.py(), &self.options, values)?;
            let chosen = bots.get_item(row)?.call1((view,))?;
            let Ok(input) = actions::input(&chosen) else {
                return Err(PyTypeError::new_err(format!(
                    "the bot returned {}, and not buttons such as Input.LEFT | Input.FIRE, or Input(0) for none",
                    short_repr(&chosen)?
                )));
            };
            actions.push(self.options.action_set.nearest(input));
        }
        Ok(())
    }

    fn act_by_row(
        &mut self,
        functions: &Bound<'_, PyList>,
        is_live: &[bool],
        observe: &mut dyn FnMut(&mut [u8]),
        actions: &mut Vec<Input>,
        blame: Blame,
    ) -> PyResult<()> {
        let (bytes, has_one_row) = (self.options.observation_bytes(), is_live.len() == 1);
        if !has_one_row {
            self.observe_all(is_live.len(), observe);
        }
        let all: &[u8] = bytemuck::cast_slice(&self.observations);
        actions.clear();
        for row in (0..is_live.len()).filter(|&row| is_live[row]) {
            let mut seen = self.pool.for_call(functions.py()).observations(&self.options, None)?;
            match has_one_row {
                true => observe(seen.slice()),
                false => seen.slice().copy_from_slice(&all[row * bytes..][..bytes]),
            }
            let chosen = functions.get_item(row)?.call1((seen.finish(),))?;
            let action = actions::one(self.options.action_set, &chosen);
            actions.push(action.map_err(|error| blame(&chosen, error))?);
        }
        Ok(())
    }

    fn act_as_batch(
        &mut self,
        py: Python<'_>,
        is_live: &[bool],
        observe: &mut dyn FnMut(&mut [u8]),
        actions: &mut Vec<Input>,
        blame: Blame,
    ) -> PyResult<()> {
        let (mut arrays, rows) = (self.pool.for_call(py), is_live.len());
        let mut seen = arrays.observations(&self.options, Some(rows))?;
        observe(seen.slice());
        let first = arrays.collect(&[rows], self.first.iter_mut().map(std::mem::take))?;
        let chosen = self.callee.bind(py).call1((seen.finish(), first))?;
        let mut read = || {
            let (all, live) = (as_array(&chosen)?, is_live.iter().filter(|&&it| it).count());
            if live == rows || all.len().ok() != Some(rows) {
                return actions::many(self.options.action_set, &all, &[rows], actions);
            }
            // What it gives for an idle row is not looked at.
            let wanted = all.get_item(arrays.collect(&[rows], is_live.iter().copied())?)?;
            actions::many(self.options.action_set, &wanted, &[live], actions)
        };
        read().map_err(|error| blame(&chosen, error))
    }
}

fn short_repr<'py>(value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    value.py().import("reprlib")?.call_method1("repr", (value,))
}

/// `error`, with who gave what in place of an action.
#[cold]
fn blame(agent: &Bound<'_, PyAny>, chosen: &Bound<'_, PyAny>, error: PyErr) -> PyErr {
    let py = chosen.py();
    let message = || {
        let shown = short_repr(chosen)?;
        PyResult::Ok(format!("{} returned {shown}: {}", agent.getattr("name")?, error.value(py)))
    };
    match message() {
        Ok(message) if error.is_instance_of::<PyTypeError>(py) => PyTypeError::new_err(message),
        Ok(message) => PyValueError::new_err(message),
        Err(failure) => failure,
    }
}
