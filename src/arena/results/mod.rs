//! A result is a list of episodes with one identity and one measure. Summaries, comparisons,
//! rankings and pages are views of it.

mod comparison;
mod episode;
mod experiment;
mod identity;
pub(crate) mod interval;
mod summary;

pub use comparison::{Comparison, Difference};
pub use episode::EpisodeResult;
pub use experiment::{Experiment, Load, Omission, Results};
pub use identity::{AgentId, Identity};
pub use summary::Summary;
