//! numpy arrays that Rust reads, and that it fills in place.
//!
//! The safe way to read or fill one enters numpy's borrow registry, which costs more than a single env's
//! whole step.
#![allow(unsafe_code)]

use std::ffi::c_int;

use bytemuck::{Pod, Zeroable};
use numpy::npyffi::{PY_ARRAY_API, npy_intp};
use numpy::{
    Element, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use sim::env::Options;
use sim::render::View;

pub type Array<'py> = Bound<'py, PyUntypedArray>;

/// An initialised, C-ordered array that no Python code can reach yet.
pub struct Output<'py> {
    array: Array<'py>,
    bytes: usize,
}

impl<'py> Output<'py> {
    #[inline]
    pub fn zeros<T: Scalar>(py: Python<'py>, shape: &[usize]) -> PyResult<Self> {
        // SAFETY: these are the arguments of `numpy.zeros`, which only reads the shape; `usize` and
        // `npy_intp` have one layout; and a null result becomes the MemoryError that numpy has set.
        unsafe {
            let array = PY_ARRAY_API.PyArray_Zeros(
                py,
                shape.len() as c_int,
                shape.as_ptr().cast::<npy_intp>().cast_mut(),
                T::get_dtype(py).into_dtype_ptr(),
                0,
            );
            let array = Bound::from_owned_ptr_or_err(py, array)?.cast_into_unchecked();
            Ok(Self::unshared(array, shape, size_of::<T>()))
        }
    }

    /// # Safety
    /// `array` is a writable, C-ordered array with this shape and size of item. It owns its memory, and no
    /// Python code can reach it.
    #[inline]
    pub unsafe fn unshared(array: Array<'py>, shape: &[usize], item_bytes: usize) -> Self {
        Self { array, bytes: shape.iter().product::<usize>() * item_bytes }
    }

    /// The array's memory.
    #[inline]
    pub fn slice<T: Pod>(&mut self) -> &mut [T] {
        // SAFETY: the array is alive, initialised, contiguous and `bytes` long, and nothing else
        // can read or write it.
        let bytes: &mut [u8] = unsafe {
            let data = (*self.array.as_array_ptr()).fields.data;
            std::slice::from_raw_parts_mut(data.cast(), self.bytes)
        };
        bytemuck::cast_slice_mut(bytes)
    }

    /// Lets a pool keep the array. It must not be handed to Python before [`Output::finish`].
    pub fn array(&self) -> &Array<'py> {
        &self.array
    }

    pub fn finish(self) -> Array<'py> {
        self.array
    }
}

/// Where arrays come from.
pub trait Arrays<'py> {
    /// An array that may hold old values, so every item must be written.
    fn output<T: Scalar>(&mut self, shape: &[usize]) -> PyResult<Output<'py>>;

    /// An array for observations, with `count` as its first axis if there is one.
    #[inline]
    fn observations(&mut self, options: &Options, count: Option<usize>) -> PyResult<Output<'py>> {
        self.observations_in(options, count.as_slice())
    }

    /// An array for observations, which has `rows` as its first axes.
    #[inline]
    fn observations_in(&mut self, options: &Options, rows: &[usize]) -> PyResult<Output<'py>> {
        let shape = observations_shape(options, rows);
        if options.observes_floats() {
            self.output::<f32>(&shape)
        } else {
            self.output::<u8>(&shape)
        }
    }

    /// An array of `values`, with zeros where they run out.
    #[inline]
    fn collect<T: Scalar>(
        &mut self,
        shape: &[usize],
        values: impl IntoIterator<Item = T>,
    ) -> PyResult<Array<'py>> {
        let mut output = self.output::<T>(shape)?;
        let places = output.slice::<T::Stored>();
        let written =
            places.iter_mut().zip(values).map(|(place, value)| *place = value.stored()).count();
        places[written..].fill(T::Stored::zeroed());
        Ok(output.finish())
    }

    /// A picture of `view`.
    fn picture(&mut self, view: &View, size: u32) -> PyResult<Array<'py>> {
        let mut output = self.output::<u8>(&[size as usize, size as usize, 3])?;
        view.rgb(size, output.slice());
        Ok(output.finish())
    }
}

/// The shape of an array of observations, which has `rows` as its first axes.
#[inline]
pub fn observations_shape(options: &Options, rows: &[usize]) -> arrayvec::ArrayVec<usize, 5> {
    let mut shape = arrayvec::ArrayVec::new();
    for part in [rows, &options.observation_shape()] {
        part.iter().for_each(|&length| shape.push(length));
    }
    shape
}

/// A shape, for a message.
pub fn shape_text(shape: &[usize]) -> String {
    format!("{shape:?}").replace('[', "(").replace(']', ")")
}

/// Makes each array anew.
pub struct Fresh<'py>(pub Python<'py>);

impl<'py> Arrays<'py> for Fresh<'py> {
    #[inline]
    fn output<T: Scalar>(&mut self, shape: &[usize]) -> PyResult<Output<'py>> {
        Output::zeros::<T>(self.0, shape)
    }
}

/// What an array of `Self` holds.
pub trait Scalar: Element + 'static {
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

/// Anything that numpy can make an array of.
pub fn as_array<'py>(value: &Bound<'py, PyAny>) -> PyResult<Array<'py>> {
    match value.cast::<PyUntypedArray>() {
        Ok(array) => Ok(array.clone()),
        Err(_) => Ok(numpy::get_array_module(value.py())?
            .call_method1("asarray", (value,))?
            .cast_into()?),
    }
}

/// Hands over the array's values in C order, converted to `T` if need be.
pub fn read<T: Element>(
    array: &Array<'_>,
    take: impl FnOnce(&[T]) -> PyResult<()>,
) -> PyResult<()> {
    let typed = match array.cast::<PyArrayDyn<T>>() {
        Ok(typed) if typed.is_c_contiguous() && typed.data().is_aligned() => typed.clone(),
        _ => array.call_method1("astype", (T::get_dtype(array.py()), "C"))?.cast_into()?,
    };
    // SAFETY: our reference keeps it alive. As with numpy's own functions, it is for the caller to
    // keep other threads from writing to it.
    take(unsafe { typed.as_slice() }?)
}

/// The numpy crate looks up numpy's API at first use, and panics if a Ctrl-C is pending then.
#[pyfunction]
pub fn load_numpy(py: Python<'_>) -> PyResult<()> {
    read::<u8>(&Fresh(py).collect(&[1], [0u8])?, |_| Ok(()))
}
