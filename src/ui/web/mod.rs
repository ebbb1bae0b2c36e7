//! What runs inside a page: `player`, which is the window's own scenes built as WebAssembly.
//!
//! The scripts in `assets` only connect it to the page's controls. `export` writes the page.

#[cfg(feature = "browser")]
mod player;
mod setup;

pub use setup::Setup;
