//! Many matches, and the figures that come of them.

pub mod evaluation;
#[doc(hidden)]
pub mod report;
pub mod suite;
#[doc(hidden)]
pub mod tournament;
