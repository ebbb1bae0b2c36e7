//! Batches of environments: episodes, with their options, input history, pictures and recording.

mod batch;
mod columns;
mod error;
mod lazy_view;
mod limits;
mod lineup;
mod observation;
mod openings;
mod option_changes;
mod options;
mod random_rules;
#[doc(hidden)]
pub mod recording;
mod returns;
mod rollouts;
mod slot;
mod snapshot;
mod stepping;
mod transitions;
mod uncached;
mod workers;
mod writer;

pub use batch::{Batch, Restart};
pub use columns::Columns;
pub use engine::episode::layout::objects::ROWS as OBJECT_ROWS;
pub use engine::episode::layout::state::LEN as STATE_LEN;
pub use engine::episode::{OBJECT_BOUNDS, Reward, actions};
pub use error::EnvError;
pub(crate) use error::require;
pub use lazy_view::LazyView;
pub use limits::{MAX_ENVS, MAX_THREADS, require_observations_fit};
pub use lineup::{Bot, Lineup};
pub use observation::Observed;
#[doc(hidden)]
pub use observation::Observer;
pub use options::{ActionSet, ObsType, Options};
pub use random_rules::RandomRules;
pub use returns::Returns;
pub use rollouts::{Future, Rollout};
#[doc(hidden)]
pub use slot::OPTIONS_KEY;
pub use slot::{Report, Slot, Statistics};
pub use snapshot::Snapshot;
pub use stepping::{Autoreset, Finished};
pub use transitions::{Transition, Transitions};
pub(crate) use workers::Workers;
#[doc(hidden)]
pub use writer::write_whole;
