//! Uses a step's arrays again once Python has let go of them.
//!
//! Making a step's arrays takes as long as stepping ten envs, and large ones come from the kernel a
//! page fault at a time.
#![allow(unsafe_code)]

use std::any::TypeId;

use numpy::npyffi::{NPY_ARRAY_C_CONTIGUOUS, NPY_ARRAY_OWNDATA, NPY_ARRAY_WRITEABLE};
use numpy::{PyArrayDescr, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

use super::arrays::{Arrays, Output, Scalar};

/// The arrays of an env's last two calls.
#[derive(Debug)]
pub struct Pool {
    /// For each array of a call in turn. A loop holds the last while the next is made.
    recent: Vec<[Option<Kept>; 2]>,
    /// Without the GIL a reference count proves nothing, and no array is used again.
    has_gil: bool,
}

/// An array, with the type that it was made with. Asking numpy for a type's dtype is slow.
#[derive(Debug)]
struct Kept {
    array: Py<PyUntypedArray>,
    scalar: TypeId,
    item_bytes: usize,
    dtype: Py<PyArrayDescr>,
}

/// One call's use of a [`Pool`].
pub struct Recycled<'a, 'py> {
    pub py: Python<'py>,
    pool: &'a mut Pool,
    taken: usize,
    /// The call's first arrays, where they have been taken ahead to be zeroed.
    blanks: Vec<Option<(TypeId, Output<'py>)>>,
}

impl Pool {
    pub fn new(py: Python<'_>) -> PyResult<Self> {
        let question = py.import("sys")?.getattr_opt("_is_gil_enabled")?;
        let has_gil = question.map_or(Ok(true), |it| it.call0()?.extract())?;
        Ok(Self { recent: Vec::new(), has_gil })
    }

    #[inline]
    pub fn for_call<'py>(&mut self, py: Python<'py>) -> Recycled<'_, 'py> {
        Recycled { py, pool: self, taken: 0, blanks: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.recent.clear();
    }
}

impl<'py> Arrays<'py> for Recycled<'_, 'py> {
    #[inline]
    fn output<T: Scalar>(&mut self, shape: &[usize]) -> PyResult<Output<'py>> {
        let mut kept = self.pool.recent.get(self.taken).into_iter().flatten().flatten();
        let Some(kept) =
            kept.find(|kept| kept.scalar == TypeId::of::<T>() && is_reusable(self.py, kept, shape))
        else {
            return self.make::<T>(shape);
        };
        self.taken += 1;
        // SAFETY: that is what `is_reusable` has checked.
        Ok(unsafe { Output::unshared(kept.array.bind(self.py).clone(), shape, size_of::<T>()) })
    }
}

impl<'py> Recycled<'_, 'py> {
    /// Takes ahead the arrays that [`Recycled::zeros`] gave in earlier calls, which all had `shape`,
    /// and gives their memory. It must be zeroed before `zeros` is called.
    pub fn blanks(&mut self, shape: &[usize]) -> Vec<&mut [u8]> {
        let take = |recent: &[Option<Kept>; 2]| {
            let kept = recent.iter().flatten().find(|kept| is_reusable(self.py, kept, shape))?;
            let array = kept.array.bind(self.py).clone();
            // SAFETY: that is what `is_reusable` has checked.
            Some((kept.scalar, unsafe { Output::unshared(array, shape, kept.item_bytes) }))
        };
        self.blanks = self.pool.recent.iter().map(take).collect();
        self.blanks.iter_mut().flatten().map(|(_, output)| output.slice()).collect()
    }

    /// An array of zeros.
    pub fn zeros<T: Scalar>(&mut self, shape: &[usize]) -> PyResult<Output<'py>> {
        let blank = self.blanks.get_mut(self.taken).and_then(Option::take);
        if let Some((_, output)) = blank.filter(|&(scalar, _)| scalar == TypeId::of::<T>()) {
            self.taken += 1;
            return Ok(output);
        }
        let mut output = self.output::<T>(shape)?;
        output.slice::<u8>().fill(0);
        Ok(output)
    }

    #[cold]
    fn make<T: Scalar>(&mut self, shape: &[usize]) -> PyResult<Output<'py>> {
        let output = Output::zeros::<T>(self.py, shape)?;
        if self.pool.has_gil {
            if self.taken == self.pool.recent.len() {
                self.pool.recent.push([None, None]);
            }
            let (array, recent) = (output.array(), &mut self.pool.recent[self.taken]);
            recent[1] = recent[0].replace(Kept {
                array: array.clone().unbind(),
                scalar: TypeId::of::<T>(),
                item_bytes: size_of::<T>(),
                dtype: array.dtype().unbind(),
            });
            self.taken += 1;
        }
        Ok(output)
    }
}

/// Whether only the pool refers to it, and it is as it was made. A view, tensor or buffer over an
/// array holds a reference to it, and Python can change its shape, type and flags in place.
#[inline]
fn is_reusable(py: Python<'_>, kept: &Kept, shape: &[usize]) -> bool {
    let array = kept.array.bind(py);
    const FLAGS: i32 = NPY_ARRAY_WRITEABLE | NPY_ARRAY_C_CONTIGUOUS | NPY_ARRAY_OWNDATA;
    // SAFETY: the array is alive, and no Python code runs meanwhile.
    let (references, header) =
        unsafe { (pyo3::ffi::Py_REFCNT(array.as_ptr()), &(*array.as_array_ptr()).fields) };
    references == 1
        && header.weakreflist.is_null()
        && header.flags & FLAGS == FLAGS
        && header.descr.cast() == kept.dtype.as_ptr()
        && array.shape().iter().eq(shape)
}
