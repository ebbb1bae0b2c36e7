//! What a person sees and hears: in a window, in a page, or in an exported file.

#[cfg(feature = "export")]
pub mod export;
#[cfg(feature = "scenes")]
#[doc(hidden)]
pub mod scenes;
pub mod sound;
#[cfg(any(feature = "export", feature = "browser"))]
#[doc(hidden)]
pub mod web;
#[cfg(feature = "window")]
pub mod window;
