//! Batches of environments: episodes, with their options, input history, pictures and recording.
//!
//! ```
//! use asteroids_rl::env::{Autoreset, Batch, Options, STATE_LEN};
//! use asteroids_rl::{Input, Rules};
//!
//! let mut batch = Batch::new(Rules::classic(), Options::default(), 8, Autoreset::NextStep)?;
//! let mut observations = vec![0f32; 8 * STATE_LEN];
//! batch.reset_all(0, &mut observations)?;
//! let reports = batch.step(&[Input::FIRE; 8], &mut observations)?;
//! assert_eq!(reports[0].lives, 4);
//! # Ok::<(), asteroids_rl::env::EnvError>(())
//! ```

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
pub(crate) mod recording;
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
pub use error::EnvError;
pub(crate) use error::require;
pub use lazy_view::LazyView;
pub use limits::{MAX_ENVS, MAX_THREADS, require_observations_fit};
pub use lineup::{Bot, Lineup};
pub use observation::Observed;
pub(crate) use observation::Observer;
pub use options::{ActionSet, ObsType, Options};
pub use random_rules::RandomRules;
pub use returns::Returns;
pub use rollouts::{Future, Rollout};
pub(crate) use slot::OPTIONS_KEY;
pub use slot::{Report, Slot, Statistics};
pub use snapshot::Snapshot;
pub use stepping::{Autoreset, Finished};
pub use transitions::{Transition, Transitions};
pub(crate) use workers::Workers;
pub(crate) use writer::write_whole;

pub use crate::episode::layout::objects::ROWS as OBJECT_ROWS;
pub use crate::episode::layout::state::LEN as STATE_LEN;
pub use crate::episode::{OBJECT_BOUNDS, Reward, actions};
