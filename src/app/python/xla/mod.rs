//! The function that XLA calls on a CPU. It runs with no GIL, and touches nothing of Python's.
//!
//! A call has the attributes `operation` and `task`, and the arrays of [`Stateless::run`].
#![allow(unsafe_code)]

mod abi;

use std::ffi::{CString, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{self, NonNull};
use std::slice;

use arrayvec::ArrayVec;
use pyo3::prelude::*;
use sim::env::EnvError;
use sim::stateless::{Operation, Stateless};

/// The most arrays that go into a call, or come out of it.
const MOST_BUFFERS: usize = 4;

/// The handler, as `jax.ffi.register_ffi_target` takes it.
#[pyfunction]
pub fn xla_handler(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    // SAFETY: a capsule needs neither a name nor a destructor, and a function is never freed.
    unsafe {
        let capsule = pyo3::ffi::PyCapsule_New(handle as *mut c_void, ptr::null(), None);
        Bound::from_owned_ptr_or_err(py, capsule)
    }
}

/// Returns null, or an error that XLA then owns.
///
/// # Safety
/// `frame` and all that it points to are as XLA's interface describes them.
unsafe extern "C" fn handle(frame: *mut abi::CallFrame) -> *mut c_void {
    // SAFETY: by that interface. XLA asks for the metadata when the handler is registered.
    unsafe {
        let frame = &*frame;
        let extension = frame.head.extension;
        if !extension.is_null() && (*extension).kind == abi::METADATA_EXTENSION {
            let metadata = (*extension.cast::<abi::MetadataExtension>()).metadata;
            let head = abi::Head::of::<abi::Version>();
            (*metadata).version = abi::Version { head, major_and_minor: abi::VERSION };
            (*metadata).traits = 0;
            return ptr::null_mut();
        }
        // A panic that reached XLA would abort the process.
        let message = match catch_unwind(AssertUnwindSafe(|| execute(frame))) {
            Ok(Ok(())) => return ptr::null_mut(),
            Ok(Err(error)) => format!("asteroids_rl.jax: {error}"),
            Err(_) => "asteroids_rl.jax: the engine panicked, which is a bug".into(),
        };
        let message = CString::new(message.replace('\0', " ")).unwrap_or_default();
        ((*frame.api).create_error)(&mut abi::NewError {
            head: abi::Head::of::<abi::NewError>(),
            message: message.as_ptr(),
            code: abi::INVALID_ARGUMENT,
        })
    }
}

fn malformed() -> EnvError {
    EnvError::Invalid("this call was not made by this version of the package".into())
}

/// # Safety
/// As for [`handle`].
unsafe fn execute(frame: &abi::CallFrame) -> Result<(), EnvError> {
    if frame.stage != abi::EXECUTE_STAGE {
        return Err(malformed());
    }
    // SAFETY: XLA keeps the attributes and buffers alive until the handler returns.
    let (operation, task, arguments, results) = unsafe {
        (
            text(&frame.attributes, "operation").ok_or_else(malformed)?,
            text(&frame.attributes, "task").ok_or_else(malformed)?,
            buffers(&frame.arguments).ok_or_else(malformed)?,
            buffers(&frame.results).ok_or_else(malformed)?,
        )
    };
    let (operation, env) = (Operation::named(operation)?, Stateless::described(task)?);
    // A step's states are its first argument and its first result, in the same memory.
    let input = match (&arguments[..], &results[..]) {
        (&[input], _) => input,
        (&[old, input], &[new, ..]) if ptr::eq(old, new) => input,
        _ => return Err(malformed()),
    };
    if results.iter().any(|&result| !result.is_empty() && ptr::addr_eq(result, input)) {
        return Err(malformed());
    }
    // SAFETY: XLA's buffers are the same or apart. Each result is the handler's alone, and none is
    // the input.
    let mut outputs: ArrayVec<_, MOST_BUFFERS> =
        results.iter().map(|&result| unsafe { &mut *result }).collect();
    env.run(operation, unsafe { &*input }, &mut outputs)
}

/// `count` items, whose pointer may be null if there are none.
unsafe fn items<'a, T>(first: *const T, count: i64) -> &'a [T] {
    // SAFETY: the caller has these from XLA.
    if count > 0 { unsafe { slice::from_raw_parts(first, count as usize) } } else { &[] }
}

unsafe fn text<'a>(attributes: &'a abi::Attributes, name: &str) -> Option<&'a [u8]> {
    // SAFETY: the three lists have `count` items, and a string attribute points to a `Text`.
    unsafe {
        let bytes = |text: *const abi::Text| items((*text).bytes, (*text).len as i64);
        let names = items(attributes.names, attributes.count);
        let index = names.iter().position(|&it| bytes(it) == name.as_bytes())?;
        let is_text = *attributes.kinds.add(index) == abi::STRING_ATTRIBUTE;
        is_text.then(|| bytes((*attributes.items.add(index)).cast()))
    }
}

unsafe fn buffers(list: &abi::Buffers) -> Option<ArrayVec<*mut [u8], MOST_BUFFERS>> {
    let mut found = ArrayVec::new();
    // SAFETY: both lists have `count` items, and a buffer has `rank` dimensions.
    unsafe {
        for (&kind, &buffer) in
            items(list.kinds, list.count).iter().zip(items(list.items, list.count))
        {
            let buffer = (kind == abi::BUFFER).then(|| &*buffer)?;
            let count: i64 = items(buffer.dimensions, buffer.rank).iter().product();
            let bytes = usize::try_from(count).ok()? * abi::item_bytes(buffer.dtype)?;
            let data =
                if bytes == 0 { NonNull::<u32>::dangling().as_ptr().cast() } else { buffer.data };
            found.try_push(ptr::slice_from_raw_parts_mut(data, bytes)).ok()?;
        }
    }
    Some(found)
}
