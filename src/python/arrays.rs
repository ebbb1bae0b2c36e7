//! numpy arrays that Rust fills in place.
//!
//! The safe ways to do this zero the memory first and enter numpy's borrow registry, which
//! together cost more than a single env's whole step.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::ptr::null_mut;

use bytemuck::{Pod, Zeroable};
use numpy::npyffi::{
    self, NPY_ARRAY_WRITEABLE, NpyTypes, PY_ARRAY_API, PyArrayObject_fields, npy_intp,
};
use numpy::{Element, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::env::Options;
use crate::render::View;

/// An array that nothing but this value refers to yet, or that its holder has agreed to have reused.
pub struct Output<'py> {
    array: Bound<'py, PyUntypedArray>,
    bytes: usize,
}

impl<'py> Output<'py> {
    /// A C-ordered array whose every byte must be written before Python sees it.
    #[inline]
    pub fn new<T: Element>(py: Python<'py>, shape: &[usize]) -> PyResult<Self> {
        // SAFETY: these are the arguments of `numpy.empty`, which only reads the shape; `usize` and
        // `npy_intp` have one layout; and a null result becomes the MemoryError that numpy has set.
        let array = unsafe {
            let array = PY_ARRAY_API.PyArray_NewFromDescr(
                py,
                npyffi::get_type_object(py, NpyTypes::PyArray_Type),
                T::get_dtype(py).into_dtype_ptr(),
                shape.len() as c_int,
                shape.as_ptr().cast::<npy_intp>().cast_mut(),
                null_mut(),
                null_mut(),
                0,
                null_mut(),
            );
            Bound::from_owned_ptr_or_err(py, array)?.cast_into_unchecked()
        };
        Ok(Self { array, bytes: shape.iter().product::<usize>() * size_of::<T>() })
    }

    /// A new array for observations, with `count` as its first axis if there is one.
    #[inline]
    pub fn observations(
        mut py: Python<'py>,
        options: &Options,
        count: Option<usize>,
    ) -> PyResult<Self> {
        py.observations(options, count)
    }

    /// The array's memory, to be overwritten.
    #[inline]
    pub fn slice<T: Pod>(&mut self) -> &mut [T] {
        // SAFETY: the array is alive, contiguous and `bytes` long, and no other Rust reference to
        // its memory exists. It comes from C's allocator, and any bits are valid for a `Pod`.
        let bytes: &mut [u8] =
            unsafe { std::slice::from_raw_parts_mut(header(&self.array).data.cast(), self.bytes) };
        bytemuck::cast_slice_mut(bytes)
    }

    pub fn finish(self) -> Bound<'py, PyUntypedArray> {
        self.array
    }
}

#[inline]
fn header<'a>(array: &'a Bound<'_, PyUntypedArray>) -> &'a PyArrayObject_fields {
    // SAFETY: the array is alive, and no Python code runs while callers look at it.
    unsafe { &(*array.as_array_ptr()).fields }
}

/// Where arrays come from.
pub trait Arrays<'py> {
    /// An array whose every byte must be written before Python sees it.
    fn empty<T: Element>(&mut self, shape: &[usize]) -> PyResult<Output<'py>>;

    /// An array for observations, with `count` as its first axis if there is one.
    #[inline]
    fn observations(&mut self, options: &Options, count: Option<usize>) -> PyResult<Output<'py>> {
        let shape: arrayvec::ArrayVec<usize, 4> =
            count.into_iter().chain(options.observation_shape()).collect();
        if options.observes_floats() { self.empty::<f32>(&shape) } else { self.empty::<u8>(&shape) }
    }

    /// An array of `values`, with zeros where they run out.
    #[inline]
    fn collect<T: Scalar>(
        &mut self,
        shape: &[usize],
        values: impl IntoIterator<Item = T>,
    ) -> PyResult<Bound<'py, PyUntypedArray>> {
        let mut output = self.empty::<T>(shape)?;
        let places = output.slice::<T::Stored>();
        let written =
            places.iter_mut().zip(values).map(|(place, value)| *place = value.stored()).count();
        places[written..].fill(T::Stored::zeroed());
        Ok(output.finish())
    }
}

/// New arrays.
impl<'py> Arrays<'py> for Python<'py> {
    #[inline]
    fn empty<T: Element>(&mut self, shape: &[usize]) -> PyResult<Output<'py>> {
        Output::new::<T>(*self, shape)
    }
}

/// The arrays of an env's last two calls, to be used again once Python has let go of them.
///
/// Making a step's arrays takes as long as stepping ten envs, and large ones come from the kernel
/// a page fault at a time.
pub struct Pool {
    /// For each array of a call in turn. A loop holds the last while the next is made.
    recent: Vec<[Option<Py<PyUntypedArray>>; 2]>,
    /// False if a call's first array, its observations, is used again even while Python holds it.
    copies: bool,
}

/// One call's use of a [`Pool`].
pub struct Recycled<'a, 'py> {
    pub py: Python<'py>,
    pool: &'a mut Pool,
    taken: usize,
}

impl Pool {
    pub fn new(copies: bool) -> Self {
        Self { recent: Vec::new(), copies }
    }

    #[inline]
    pub fn for_call<'py>(&mut self, py: Python<'py>) -> Recycled<'_, 'py> {
        Recycled { py, pool: self, taken: 0 }
    }
}

impl<'py> Arrays<'py> for Recycled<'_, 'py> {
    #[inline]
    fn empty<T: Element>(&mut self, shape: &[usize]) -> PyResult<Output<'py>> {
        let may_be_held = self.taken == 0 && !self.pool.copies;
        if self.taken == self.pool.recent.len() {
            self.pool.recent.push([None, None]);
        }
        let recent = &mut self.pool.recent[self.taken];
        self.taken += 1;
        for array in recent.iter().flatten().map(|array| array.bind(self.py)) {
            // A view, tensor or buffer over an array holds a reference to it.
            // SAFETY: the array is alive.
            let is_let_go = unsafe { pyo3::ffi::Py_REFCNT(array.as_ptr()) } == 1
                && header(array).weakreflist.is_null();
            if (is_let_go || may_be_held) && is_as_made::<T>(array, shape) {
                let bytes = shape.iter().product::<usize>() * size_of::<T>();
                return Ok(Output { array: array.clone(), bytes });
            }
        }
        let output = Output::new::<T>(self.py, shape)?;
        recent[1] = recent[0].replace(output.array.clone().unbind());
        Ok(output)
    }
}

/// Python can change an array's shape, type and flags in place.
#[inline]
fn is_as_made<T: Element>(array: &Bound<'_, PyUntypedArray>, shape: &[usize]) -> bool {
    header(array).descr == T::get_dtype(array.py()).as_dtype_ptr()
        && header(array).flags & NPY_ARRAY_WRITEABLE != 0
        && array.is_c_contiguous()
        && array.shape().iter().eq(shape)
}

/// What an array of `Self` holds.
pub trait Scalar: Element {
    type Stored: Pod;
    fn stored(self) -> Self::Stored;
}

impl Scalar for bool {
    type Stored = u8;
    fn stored(self) -> u8 {
        self.into()
    }
}

macro_rules! plain_scalars {
    ($($number:ty),*) => {$(
        impl Scalar for $number {
            type Stored = Self;
            fn stored(self) -> Self {
                self
            }
        }
    )*};
}
plain_scalars!(i8, u8, i64, u64, f32, f64);

/// A new array of `values`, with zeros where they run out.
#[inline]
pub fn collect<'py, T: Scalar>(
    mut py: Python<'py>,
    shape: &[usize],
    values: impl IntoIterator<Item = T>,
) -> PyResult<Bound<'py, PyUntypedArray>> {
    py.collect(shape, values)
}

/// The numpy crate looks up numpy's API at first use, and panics if a Ctrl-C is pending then.
#[pyfunction]
pub fn load_numpy(py: Python<'_>) -> PyResult<()> {
    super::actions::read::<u8>(&collect(py, &[1], [0u8])?, |_| Ok(()))
}

/// A picture of `view`.
pub fn picture<'py>(
    py: Python<'py>,
    view: &View,
    size: u32,
) -> PyResult<Bound<'py, PyUntypedArray>> {
    let mut output = Output::new::<u8>(py, &[size as usize, size as usize, 3])?;
    view.rgb(size, output.slice());
    Ok(output.finish())
}
