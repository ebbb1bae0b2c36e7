//! Actions, between Python's forms and [`Input`].

use arrayvec::ArrayVec;
use bytemuck::Pod;
use engine::game::{Input, MAX_PLAYERS};
use numpy::{Element, PyArrayDescrMethods, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyString};
use sim::env::ActionSet;
use sim::env::actions::{
    ALE, decode, from_ale, from_buttons, from_numbers, to_ale, to_buttons, to_continuous,
};

use super::arrays::{Array, Arrays, Fresh, as_array, read, shape_text};
use super::convert::{self, from_package};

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
                r#"an Input is no "ale" action: use action_set="buttons", or put @bot above a bot"#,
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
    let own_axis = set.shape();
    if !array.shape().iter().eq(shape.iter().chain(own_axis)) {
        let [wanted, given] = [&[shape, own_axis].concat(), array.shape()].map(shape_text);
        let message = format!("actions must have shape {wanted}, not {given}");
        return Err(PyValueError::new_err(message));
    }
    inputs.resize(shape.iter().product(), Input::empty());
    let not_binary = || PyValueError::new_err("each button must be 0 or 1");
    // Learners give buttons as floats, and there is no doubt what 0.0 and 1.0 mean.
    match (set, array.dtype().kind()) {
        (ActionSet::Ale, b'i' | b'u') if array.dtype().itemsize() == 4 => decode_as(
            &array,
            inputs,
            |[it]: [i32; 1]| from_ale(it.into()),
            |[it]| out_of_range(it.into()),
        ),
        (ActionSet::Ale, b'i' | b'u') => {
            decode_as(&array, inputs, |[it]| from_ale(it), |[it]| out_of_range(it))
        }
        (ActionSet::Buttons, b'i' | b'b') if array.dtype().itemsize() == 1 => {
            decode_as(&array, inputs, from_buttons::<i8>, |_| not_binary())
        }
        (ActionSet::Buttons, b'i' | b'u' | b'f') => {
            decode_as(&array, inputs, from_buttons::<f64>, |_| not_binary())
        }
        (ActionSet::Continuous, b'i' | b'u' | b'f') => {
            decode_as(&array, inputs, from_numbers, |_| {
                PyValueError::new_err("an action must not hold NaN")
            })
        }
        (ActionSet::Continuous, _) => {
            Err(PyTypeError::new_err(format!("actions must be numbers, not {}", array.dtype())))
        }
        _ => Err(PyTypeError::new_err(format!("actions must be integers, not {}", array.dtype()))),
    }
}

fn decode_as<T: Element + Pod, const N: usize>(
    array: &Array<'_>,
    inputs: &mut [Input],
    one: impl Fn([T; N]) -> Option<Input>,
    refusal: impl FnOnce([T; N]) -> PyErr,
) -> PyResult<()>
where
    [T; N]: Pod,
{
    read::<T>(array, |values| decode(bytemuck::cast_slice(values), inputs, one).map_err(refusal))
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
    let (shape, mut fresh) = ([rows, set.shape()].concat(), Fresh(py));
    match set {
        ActionSet::Ale => {
            fresh.collect(&shape, inputs.map(|it| i64::from(to_ale(it).unwrap_or(0))))
        }
        ActionSet::Buttons => fresh.collect(&shape, inputs.flat_map(to_buttons)),
        ActionSet::Continuous => fresh.collect(&shape, inputs.flat_map(to_continuous)),
    }
}

/// One input as an action.
pub fn to_action(py: Python<'_>, set: ActionSet, input: Input) -> PyResult<Bound<'_, PyAny>> {
    match set {
        ActionSet::Ale => Ok(to_ale(input).unwrap_or(0).into_pyobject(py)?.into_any()),
        _ => Ok(to_array_in(py, set, &[], std::iter::once(input))?.into_any()),
    }
}
