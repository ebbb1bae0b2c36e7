//! numpy arrays that Rust fills in place.
//!
//! The safe ways to do this zero the memory first and enter numpy's borrow registry, which
//! together cost more than a single env's whole step.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::ffi::c_int;
use std::ptr::null_mut;

use bytemuck::{Pod, Zeroable};
use numpy::npyffi::{self, NPY_ARRAY_CARRAY, NpyTypes, PY_ARRAY_API, npy_intp};
use numpy::{
    Element, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods,
};
use pyo3::prelude::*;

use crate::env::Options;
use crate::render::View;

const CACHE_LINE: usize = 64;

/// An array that nothing but this value refers to yet, or that its holder has agreed to have reused.
pub struct Output<'py> {
    array: Bound<'py, PyUntypedArray>,
    bytes: usize,
}

impl<'py> Output<'py> {
    /// A C-ordered array whose every byte must be written before Python sees it.
    #[inline]
    pub fn new<T: Element>(py: Python<'py>, shape: &[usize]) -> PyResult<Self> {
        Self::create::<T>(py, shape, None)
    }

    /// In new memory, or in `block`'s from its first cache line on.
    #[inline]
    fn create<T: Element>(py: Python<'py>, shape: &[usize], block: Option<Self>) -> PyResult<Self> {
        let bytes = shape.iter().product::<usize>() * size_of::<T>();
        let (data, flags, base) = block.map_or((null_mut(), 0, None), |mut block| {
            let memory = block.slice::<u8>();
            let start = memory.as_ptr().align_offset(CACHE_LINE);
            (memory[start..][..bytes].as_mut_ptr().cast(), NPY_ARRAY_CARRAY, Some(block.array))
        });
        // SAFETY: numpy only reads the shape, and `usize` and `npy_intp` have one layout. `data` is
        // null, or `bytes` long and kept alive as the array's base. A null result becomes the
        // MemoryError that numpy has set, and giving a new array a base cannot fail.
        let array = unsafe {
            let array = PY_ARRAY_API.PyArray_NewFromDescr(
                py,
                npyffi::get_type_object(py, NpyTypes::PyArray_Type),
                T::get_dtype(py).into_dtype_ptr(),
                shape.len() as c_int,
                shape.as_ptr().cast::<npy_intp>().cast_mut(),
                null_mut(),
                data,
                flags,
                null_mut(),
            );
            let array = Bound::from_owned_ptr_or_err(py, array)?;
            if let Some(base) = base {
                PY_ARRAY_API.PyArray_SetBaseObject(py, array.as_ptr().cast(), base.into_ptr());
            }
            array.cast_into_unchecked()
        };
        Ok(Self { array, bytes })
    }

    /// An array for observations, with `count` as its first axis if there is one.
    #[inline]
    pub fn observations(
        py: Python<'py>,
        options: &Options,
        count: Option<usize>,
    ) -> PyResult<Self> {
        Self::observations_in(py, options, count, None)
    }

    #[inline]
    fn observations_in(
        py: Python<'py>,
        options: &Options,
        count: Option<usize>,
        block: Option<Self>,
    ) -> PyResult<Self> {
        let shape: arrayvec::ArrayVec<usize, 4> =
            count.into_iter().chain(options.observation_shape()).collect();
        if options.observes_floats() {
            Self::create::<f32>(py, &shape, block)
        } else {
            Self::create::<u8>(py, &shape, block)
        }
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

/// Memory for an env's observations, used again once Python has let go of it. Fresh memory is slow
/// to get, and for a large batch comes from the kernel a page fault at a time.
pub struct Pool {
    blocks: VecDeque<Py<PyUntypedArray>>,
    /// False if memory is to be used again even while Python holds it.
    copies: bool,
}

impl Pool {
    /// A loop holds the last observations while the next are made.
    const MOST_BLOCKS: usize = 2;

    pub fn new(copies: bool) -> Self {
        Self { blocks: VecDeque::new(), copies }
    }

    /// As [`Output::observations`].
    #[inline]
    pub fn observations<'py>(
        &mut self,
        py: Python<'py>,
        options: &Options,
        count: Option<usize>,
    ) -> PyResult<Output<'py>> {
        let bytes = count.unwrap_or(1) * options.observation_bytes() + CACHE_LINE;
        // Every view of a block, and so every tensor or buffer over one, holds a reference to it.
        let is_free = |block: &&Bound<'py, PyUntypedArray>| {
            // SAFETY: the block is alive.
            let is_ours_alone = unsafe { pyo3::ffi::Py_REFCNT(block.as_ptr()) } == 1;
            (is_ours_alone || !self.copies) && block.len() == bytes
        };
        let block = match self.blocks.iter().map(|block| block.bind(py)).find(is_free) {
            Some(block) => Output { array: block.clone(), bytes },
            None => {
                self.blocks.truncate(Self::MOST_BLOCKS - 1);
                let block = Output::new::<u8>(py, &[bytes])?;
                self.blocks.push_front(block.array.clone().unbind());
                block
            }
        };
        Output::observations_in(py, options, count, Some(block))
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
