//! Actions, between Python's forms and [`Input`].

use arrayvec::ArrayVec;
use engine::game::{Input, MAX_PLAYERS};
use numpy::{PyArrayDescrMethods, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyString};
use sim::env::ActionSet;
use sim::env::actions::{
    ALE, CONTINUOUS, from_ale, from_buttons, from_continuous, to_ale, to_buttons, to_continuous,
};

use super::arrays::{Array, Arrays, Fresh, as_array, read, shape_text};
use super::convert::{self, from_package};

const BUTTONS: usize = Input::BUTTONS.len();
const CONTROLS: usize = CONTINUOUS.len();

/// An `Input`, its bits, or a `"continuous"` action.
pub fn input(value: &Bound<'_, PyAny>) -> PyResult<Input> {
    if !value.is_instance_of::<PyInt>()
        && !value.is_instance_of::<PyString>()
        && value.len().is_ok()
    {
        return one(ActionSet::Continuous, value);
    }
    convert::whole("input", value, 0..=Input::all().bits().into())
        .map(|bits| Input::from_bits_truncate(bits as u8))
}

/// A tick's inputs: a sequence with an [`input`] for each player, or a lone player's by itself.
pub fn tick(value: &Bound<'_, PyAny>, players: usize) -> PyResult<ArrayVec<Input, MAX_PLAYERS>> {
    let is_list = !value.is_instance_of::<PyInt>()
        && !value.is_instance_of::<PyString>()
        && !value.is_instance_of::<PyDict>()
        && value.len().is_ok_and(|length| length == players);
    match players {
        _ if is_list => value.try_iter()?.take(players).map(|item| input(&item?)).collect(),
        1 => Ok(ArrayVec::from_iter([input(value)?])),
        _ => Err(PyValueError::new_err(format!(
            "this game has {players} players, so a step takes a list of {players} inputs"
        ))),
    }
}

fn out_of_range(action: i64) -> PyErr {
    PyValueError::new_err(format!("an action must be from 0 to {}, not {action}", ALE.len() - 1))
}

/// One env's action.
#[inline]
pub fn one(set: ActionSet, action: &Bound<'_, PyAny>) -> PyResult<Input> {
    if action.is_instance_of::<PyInt>()
        && !action.is_exact_instance_of::<PyInt>()
        && action.is_instance(&from_package(action.py(), "_input", "Input")?)?
    {
        return match set {
            ActionSet::Buttons | ActionSet::Continuous => input(action),
            ActionSet::Ale => Err(PyTypeError::new_err(
                r#"an Input is no "ale" action: use action_set="buttons""#,
            )),
        };
    }
    if set == ActionSet::Ale
        && let Ok(action) = action.extract::<i64>()
    {
        return from_ale(action).ok_or_else(|| out_of_range(action));
    }
    let mut inputs = Vec::new();
    many(set, action, &[], &mut inputs)?;
    Ok(inputs[0])
}

/// Fills `inputs` from actions laid out as `shape`, followed by the action's own axis if it has one.
pub fn many(
    set: ActionSet,
    actions: &Bound<'_, PyAny>,
    shape: &[usize],
    inputs: &mut Vec<Input>,
) -> PyResult<()> {
    let array = as_array(actions)?;
    let own_axis: &[usize] = match set {
        ActionSet::Ale => &[],
        ActionSet::Buttons => &[BUTTONS],
        ActionSet::Continuous => &[CONTROLS],
    };
    if !array.shape().iter().eq(shape.iter().chain(own_axis)) {
        let [wanted, given] = [&[shape, own_axis].concat(), array.shape()].map(shape_text);
        let message = format!("actions must have shape {wanted}, not {given}");
        return Err(PyValueError::new_err(message));
    }
    inputs.clear();
    // Learners give buttons as floats, and there is no doubt what 0.0 and 1.0 mean.
    match (set, array.dtype().kind()) {
        (ActionSet::Ale, b'i' | b'u') if array.dtype().itemsize() == 4 => {
            read::<i32>(&array, |it| ale(it, inputs))
        }
        (ActionSet::Ale, b'i' | b'u') => read::<i64>(&array, |it| ale(it, inputs)),
        (ActionSet::Buttons, b'i' | b'b') if array.dtype().itemsize() == 1 => {
            read::<i8>(&array, |it| buttons(it, inputs))
        }
        (ActionSet::Buttons, b'i' | b'u' | b'f') => read::<f64>(&array, |it| buttons(it, inputs)),
        (ActionSet::Continuous, b'i' | b'u' | b'f') => {
            read::<f32>(&array, |it| continuous(it, inputs))
        }
        (ActionSet::Continuous, _) => {
            Err(PyTypeError::new_err(format!("actions must be numbers, not {}", array.dtype())))
        }
        _ => Err(PyTypeError::new_err(format!("actions must be integers, not {}", array.dtype()))),
    }
}

fn ale<T: Copy + Into<i64>>(actions: &[T], inputs: &mut Vec<Input>) -> PyResult<()> {
    inputs.resize(actions.len(), Input::empty());
    for (input, &action) in inputs.iter_mut().zip(actions) {
        *input = from_ale(action.into()).ok_or_else(|| out_of_range(action.into()))?;
    }
    Ok(())
}

fn buttons<T: Copy + PartialEq + From<i8>>(values: &[T], inputs: &mut Vec<Input>) -> PyResult<()> {
    let mut are_binary = true;
    inputs.extend(values.as_chunks().0.iter().map(|&action| {
        let input = from_buttons(action);
        are_binary &= input.is_some();
        input.unwrap_or_default()
    }));
    if are_binary { Ok(()) } else { Err(PyValueError::new_err("each button must be 0 or 1")) }
}

fn continuous(values: &[f32], inputs: &mut Vec<Input>) -> PyResult<()> {
    if values.iter().fold(false, |any, value| any | value.is_nan()) {
        return Err(PyValueError::new_err("an action must not hold NaN"));
    }
    inputs.extend(values.as_chunks().0.iter().copied().map(from_continuous));
    Ok(())
}

/// Inputs as an array of actions.
pub fn to_array<'py>(
    py: Python<'py>,
    set: ActionSet,
    inputs: impl ExactSizeIterator<Item = Input>,
) -> PyResult<Array<'py>> {
    to_array_in(py, set, &[inputs.len()], inputs)
}

/// As [`to_array`], with `rows` as its first axes.
pub fn to_array_in<'py>(
    py: Python<'py>,
    set: ActionSet,
    rows: &[usize],
    inputs: impl Iterator<Item = Input>,
) -> PyResult<Array<'py>> {
    match set {
        ActionSet::Ale => {
            Fresh(py).collect(rows, inputs.map(|it| i64::from(to_ale(it).unwrap_or(0))))
        }
        ActionSet::Buttons => {
            Fresh(py).collect(&[rows, &[BUTTONS]].concat(), inputs.flat_map(to_buttons))
        }
        ActionSet::Continuous => {
            Fresh(py).collect(&[rows, &[CONTROLS]].concat(), inputs.flat_map(to_continuous))
        }
    }
}

/// One input as an action.
pub fn to_action(py: Python<'_>, set: ActionSet, input: Input) -> PyResult<Bound<'_, PyAny>> {
    match set {
        ActionSet::Ale => Ok(to_ale(input).unwrap_or(0).into_pyobject(py)?.into_any()),
        ActionSet::Buttons => Ok(Fresh(py).collect(&[BUTTONS], to_buttons(input))?.into_any()),
        ActionSet::Continuous => {
            Ok(Fresh(py).collect(&[CONTROLS], to_continuous(input))?.into_any())
        }
    }
}
