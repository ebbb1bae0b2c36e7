//! Many matches, and the figures that come of them.

#[doc(hidden)]
pub mod collection;
pub mod evaluation;
#[doc(hidden)]
pub mod hosts;
mod portable;
#[doc(hidden)]
pub mod report;
pub mod results;
#[doc(hidden)]
pub mod runner;
mod seeds;
pub mod suite;
#[doc(hidden)]
pub mod threads;
#[doc(hidden)]
pub mod tournament;
