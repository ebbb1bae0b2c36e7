//! The reinforcement-learning environment: actions, observations, rewards, episodes and batches.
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

pub mod actions;
mod batch;
mod error;
mod lazy_view;
mod nearest;
mod objects;
mod observation;
mod options;
mod recording;
mod reward;
mod rollouts;
mod sighting;
mod slot;
mod snapshot;
mod state;
mod stepping;
mod transitions;
mod workers;

pub use batch::{Batch, MAX_ENVS, MAX_THREADS, Restart, require_observations_fit};
pub use error::EnvError;
pub use lazy_view::LazyView;
pub use objects::{OBJECT_BOUNDS, OBJECT_ROWS};
pub(crate) use observation::Observer;
pub use options::{ActionSet, ObsType, Options};
pub use reward::Reward;
pub(crate) use reward::Tally;
pub use rollouts::Rollout;
pub(crate) use slot::OPTIONS_KEY;
pub use slot::{Report, Slot, Statistics};
pub use snapshot::Snapshot;
pub use state::STATE_LEN;
pub use stepping::{Autoreset, Finished};
pub use transitions::{Transition, Transitions};
