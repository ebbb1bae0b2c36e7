//! numpy arrays that Rust fills in place.
//!
//! The safe ways to do this zero the memory first and enter numpy's borrow registry, which
//! together cost more than a single env's whole step.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::ptr::null_mut;

use bytemuck::{Pod, Zeroable};
use numpy::npyffi::{self, NpyTypes, PY_ARRAY_API, npy_intp};
use numpy::{
    Element, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods,
};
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

    /// An array for observations, with `count` as its first axis if there is one.
    #[inline]
    pub fn observations(
        py: Python<'py>,
        options: &Options,
        count: Option<usize>,
    ) -> PyResult<Self> {
        let shape: arrayvec::ArrayVec<usize, 4> =
            count.into_iter().chain(options.observation_shape()).collect();
        if options.observes_floats() {
            Self::new::<f32>(py, &shape)
        } else {
            Self::new::<u8>(py, &shape)
        }
    }

    /// Takes back an array that an earlier `Output` of this size gave, if it is still as it was.
    pub fn reuse(array: Bound<'py, PyUntypedArray>, bytes: usize) -> Option<Self> {
        let dtype = array.dtype();
        let fits = array.is_c_contiguous()
            && !dtype.has_object()
            && array.len() * dtype.itemsize() == bytes;
        fits.then_some(Self { array, bytes })
    }

    /// The array's memory, to be overwritten.
    #[inline]
    pub fn slice<T: Pod>(&mut self) -> &mut [T] {
        // SAFETY: the array is alive, contiguous and `bytes` long, and no other Rust reference to
        // its memory exists. It comes from C's allocator, and any bits are valid for a `Pod`.
        let bytes: &mut [u8] = unsafe {
            std::slice::from_raw_parts_mut(
                self.array.cast_unchecked::<PyArrayDyn<u8>>().data(),
                self.bytes,
            )
        };
        bytemuck::cast_slice_mut(bytes)
    }

    pub fn finish(self) -> Bound<'py, PyUntypedArray> {
        self.array
    }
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
    py: Python<'py>,
    shape: &[usize],
    values: impl IntoIterator<Item = T>,
) -> PyResult<Bound<'py, PyUntypedArray>> {
    let mut output = Output::new::<T>(py, shape)?;
    let places = output.slice::<T::Stored>();
    let written =
        places.iter_mut().zip(values).map(|(place, value)| *place = value.stored()).count();
    places[written..].fill(T::Stored::zeroed());
    Ok(output.finish())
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
