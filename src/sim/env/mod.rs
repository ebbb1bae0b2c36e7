//! Batches of environments: episodes, with their options, input history, pictures and recording.

mod batch;
mod batch_recording;
mod columns;
mod connections;
mod info;
mod lazy_view;
mod limits;
mod recording;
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
pub use connections::Connections;
pub use engine::episode::layout::objects::ROWS as OBJECT_ROWS;
pub use engine::episode::layout::state::LEN as STATE_LEN;
pub use engine::episode::{OBJECT_BOUNDS, Reward, actions};
#[doc(hidden)]
pub use info::{Detail, Field, Value};
pub use info::{Report, Statistics};
pub use lazy_view::LazyView;
pub use limits::{MAX_ENVS, MAX_THREADS, require_observations_fit};
pub use returns::Returns;
pub use rollouts::{Future, Rollout};
pub use slot::Slot;
pub use snapshot::Snapshot;
pub use stepping::{Autoreset, Finished};
pub(crate) use transitions::Script;
pub use transitions::{Transition, Transitions};
pub(crate) use workers::Workers;
#[doc(hidden)]
pub use writer::{CUT_SHORT_KEY, recorded};

pub use crate::agents::Lineup;
pub(crate) use crate::error::require;
pub use crate::error::{EnvError, Fault};
pub use crate::observation::Observed;
#[doc(hidden)]
pub use crate::observation::Observer;
#[doc(hidden)]
pub use crate::options::OPTIONS_KEY;
#[doc(hidden)]
pub use crate::options::ObservationType;
pub use crate::options::{ActionSet, ObsType, Options, RandomRules};
