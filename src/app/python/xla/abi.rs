//! The part of XLA's C interface for foreign functions that the handler uses, at version 0.1.
//!
//! jaxlib describes it in `xla/ffi/api/c_api.h`. Later minor versions only add fields at the ends
//! of these structs, so each is declared as far as it is read.

use std::ffi::{c_char, c_int, c_void};

/// The oldest version, which every jaxlib from 0.6 on accepts.
pub const VERSION: [c_int; 2] = [0, 1];

pub const METADATA_EXTENSION: c_int = 1;
pub const EXECUTE_STAGE: c_int = 3;
pub const BUFFER: c_int = 1;
pub const STRING_ATTRIBUTE: c_int = 4;
pub const INVALID_ARGUMENT: c_int = 3;

/// The size of an item, for the types that the calls use: `u8`, and `i32`, `u32` and `f32`.
pub fn item_bytes(dtype: c_int) -> Option<usize> {
    match dtype {
        6 => Some(1),
        4 | 8 | 11 => Some(4),
        _ => None,
    }
}

/// How most of the structs begin.
#[repr(C)]
pub struct Head {
    pub struct_size: usize,
    pub extension: *mut Extension,
}

impl Head {
    pub fn of<T>() -> Self {
        Self { struct_size: size_of::<T>(), extension: std::ptr::null_mut() }
    }
}

#[repr(C)]
pub struct Extension {
    pub struct_size: usize,
    pub kind: c_int,
    pub next: *mut Extension,
}

#[repr(C)]
pub struct MetadataExtension {
    pub base: Extension,
    pub metadata: *mut Metadata,
}

#[repr(C)]
pub struct Metadata {
    pub struct_size: usize,
    pub version: Version,
    pub traits: u32,
}

#[repr(C)]
pub struct Version {
    pub head: Head,
    pub major_and_minor: [c_int; 2],
}

#[repr(C)]
pub struct Api {
    pub head: Head,
    pub version: Version,
    pub internal: *const c_void,
    /// It copies the message.
    pub create_error: unsafe extern "C" fn(*mut NewError) -> *mut c_void,
}

#[repr(C)]
pub struct NewError {
    pub head: Head,
    pub message: *const c_char,
    pub code: c_int,
}

#[repr(C)]
pub struct CallFrame {
    pub head: Head,
    pub api: *const Api,
    pub context: *mut c_void,
    pub stage: c_int,
    pub arguments: Buffers,
    pub results: Buffers,
    pub attributes: Attributes,
}

#[repr(C)]
pub struct Buffers {
    pub head: Head,
    pub count: i64,
    pub kinds: *const c_int,
    pub items: *const *const Buffer,
}

#[repr(C)]
pub struct Buffer {
    pub head: Head,
    pub dtype: c_int,
    pub data: *mut u8,
    pub rank: i64,
    pub dimensions: *const i64,
}

/// They are sorted by name.
#[repr(C)]
pub struct Attributes {
    pub head: Head,
    pub count: i64,
    pub kinds: *const c_int,
    pub names: *const *const Text,
    pub items: *const *const c_void,
}

#[repr(C)]
pub struct Text {
    pub bytes: *const u8,
    pub len: usize,
}
