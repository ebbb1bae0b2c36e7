//! One tick and one episode, as values. Without the feature `std` it needs no heap or global state.

#![cfg_attr(not(any(feature = "std", test)), no_std)]

pub mod episode;
#[doc(hidden)]
pub mod fast;
pub mod game;
#[cfg(feature = "std")]
mod play;
#[cfg(feature = "std")]
pub mod rule_files;
pub mod seeds;
#[cfg(feature = "std")]
pub mod simd;
#[cfg(any(feature = "testing", test))]
#[doc(hidden)]
pub mod testing;
#[cfg(feature = "std")]
#[doc(hidden)]
pub mod text;
