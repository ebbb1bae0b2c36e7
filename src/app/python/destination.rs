//! The caller's own memory, as the place for a step's observations.
#![allow(unsafe_code)]

use numpy::npyffi::{NPY_ARRAY_ALIGNED, NPY_ARRAY_WRITEABLE};
use numpy::{Element, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyException, PyTypeError, PyValueError};
use pyo3::prelude::*;
use sim::env::Options;

use super::arrays::{Array, as_array, observations_shape, shape_text};

/// A numpy array over the memory of `value`, which may also be a CPU tensor or a buffer.
pub fn view_of<'py>(value: &Bound<'py, PyAny>) -> PyResult<Array<'py>> {
    if let Ok(array) = value.cast::<PyUntypedArray>() {
        return Ok(array.clone());
    }
    let refusal = || {
        let kind = value.get_type().name().map(|it| it.to_string()).unwrap_or_default();
        PyTypeError::new_err(format!(
            "observations must be a numpy array or a CPU tensor, \
             but numpy cannot share the memory of this {kind}"
        ))
    };
    let view = || {
        as_array(value).map_err(|cause| {
            if !cause.is_instance_of::<PyException>(value.py()) {
                return cause;
            }
            let error = refusal();
            error.set_cause(value.py(), Some(cause));
            error
        })
    };
    // numpy copies what it cannot share, without a word. Two copies have two addresses.
    let (one, other) = (view()?, view()?);
    if header(&one).0 == header(&other).0 { Ok(one) } else { Err(refusal()) }
}

/// The address of its memory, and its flags.
fn header(array: &Array<'_>) -> (*mut u8, i32) {
    // SAFETY: the array is alive.
    let fields = unsafe { &(*array.as_array_ptr()).fields };
    (fields.data.cast(), fields.flags)
}

/// The memory of `array`, if it is laid out as observations with `rows` as their first axes.
pub fn memory_of<'a>(
    array: &'a mut Array<'_>,
    options: &Options,
    rows: &[usize],
) -> PyResult<&'a mut [u8]> {
    let (py, shape) = (array.py(), observations_shape(options, rows));
    let dtype = if options.observes_floats() { f32::get_dtype(py) } else { u8::get_dtype(py) };
    if !array.dtype().is_equiv_to(&dtype) {
        let message = format!("observations must have dtype {dtype}, not {}", array.dtype());
        return Err(PyTypeError::new_err(message));
    }
    let (memory, flags) = header(array);
    let fault = if array.shape() != &shape[..] {
        format!("have shape {}, not {}", shape_text(&shape), shape_text(array.shape()))
    } else if flags & NPY_ARRAY_WRITEABLE == 0 {
        "be writable, but this array is read-only".into()
    } else if !array.is_c_contiguous() {
        "be C-contiguous: take a slice of a buffer's first axis, as in buffer[step]".into()
    } else if flags & NPY_ARRAY_ALIGNED == 0 {
        format!("be aligned, but this array does not start at a multiple of {}", dtype.itemsize())
    } else {
        let bytes = array.len() * dtype.itemsize();
        // SAFETY: the array is writable, contiguous and this long, and our reference keeps numpy
        // from resizing or freeing it. As with numpy's own `out=`, it is for the caller to keep
        // other threads away from it. Nothing depends on the bytes that it holds.
        return Ok(unsafe { std::slice::from_raw_parts_mut(memory, bytes) });
    };
    Err(PyValueError::new_err(format!("observations must {fault}")))
}
