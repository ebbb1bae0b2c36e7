//! Pages that watch, search and play games in a browser, with no network or server.
//!
//! `page` writes one. It holds `player`, built as WebAssembly, which runs the window's own scenes.
//! The scripts in `assets` only connect that to the page's controls.

#[cfg(feature = "export")]
mod page;
#[cfg(feature = "browser")]
mod player;
#[cfg(feature = "cli")]
pub mod report;
mod setup;

#[cfg(feature = "export")]
pub use page::{Page, PageGame};
pub use setup::Setup;
