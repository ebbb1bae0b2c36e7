//! Uses a step's arrays again once Python has let go of them.
//!
//! Making a step's arrays takes as long as stepping ten envs, and large ones come from the kernel a
//! page fault at a time.
#![allow(unsafe_code)]

use numpy::npyffi::{NPY_ARRAY_C_CONTIGUOUS, NPY_ARRAY_OWNDATA, NPY_ARRAY_WRITEABLE};
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

use super::arrays::{Array, Arrays, Output, Scalar};

/// The arrays of an env's last two calls.
#[derive(Debug)]
pub struct Pool {
    /// For each array of a call in turn. A loop holds the last while the next is made.
    recent: Vec<[Option<Py<PyUntypedArray>>; 2]>,
    /// Without the GIL a reference count proves nothing, and no array is used again.
    has_gil: bool,
}

/// One call's use of a [`Pool`].
pub struct Recycled<'a, 'py> {
    pub py: Python<'py>,
    pool: &'a mut Pool,
    taken: usize,
}

impl Pool {
    pub fn new(py: Python<'_>) -> PyResult<Self> {
        let question = py.import("sys")?.getattr_opt("_is_gil_enabled")?;
        let has_gil = question.map_or(Ok(true), |it| it.call0()?.extract())?;
        Ok(Self { recent: Vec::new(), has_gil })
    }

    #[inline]
    pub fn for_call<'py>(&mut self, py: Python<'py>) -> Recycled<'_, 'py> {
        Recycled { py, pool: self, taken: 0 }
    }

    pub fn clear(&mut self) {
        self.recent.clear();
    }
}

impl<'py> Arrays<'py> for Recycled<'_, 'py> {
    #[inline]
    fn output<T: Scalar>(&mut self, shape: &[usize]) -> PyResult<Output<'py>> {
        if self.taken == self.pool.recent.len() {
            self.pool.recent.push([None, None]);
        }
        let recent = &mut self.pool.recent[self.taken];
        self.taken += 1;
        let mut kept = recent.iter().flatten().map(|array| array.bind(self.py));
        if let Some(array) = kept.find(|array| is_reusable::<T>(array, shape)) {
            // SAFETY: that is what `is_reusable` has checked.
            return Ok(unsafe { Output::unshared::<T>(array.clone(), shape) });
        }
        let output = Output::zeros::<T>(self.py, shape)?;
        if self.pool.has_gil {
            recent[1] = recent[0].replace(output.array().clone().unbind());
        }
        Ok(output)
    }
}

/// Whether only the pool refers to it, and it is as it was made. A view, tensor or buffer over an
/// array holds a reference to it, and Python can change its shape, type and flags in place.
#[inline]
fn is_reusable<T: Scalar>(array: &Array<'_>, shape: &[usize]) -> bool {
    const FLAGS: i32 = NPY_ARRAY_WRITEABLE | NPY_ARRAY_C_CONTIGUOUS | NPY_ARRAY_OWNDATA;
    // SAFETY: the array is alive, and no Python code runs meanwhile.
    let (references, header) =
        unsafe { (pyo3::ffi::Py_REFCNT(array.as_ptr()), &(*array.as_array_ptr()).fields) };
    references == 1
        && header.weakreflist.is_null()
        && header.flags & FLAGS == FLAGS
        && header.descr == T::get_dtype(array.py()).as_dtype_ptr()
        && array.shape().iter().eq(shape)
}
