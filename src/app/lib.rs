//! A fast Asteroids engine whose every game is a small replay with the same bits on any machine.
//!
//! ```
//! use asteroids_rl::{Game, Input, Rules};
//!
//! let mut game = Game::new(&Rules::classic(), 42);
//! let events = game.step(Input::THRUST | Input::FIRE);
//! assert_eq!(events.len(), 1);
//! let branch = game.clone();
//! assert_eq!(branch.hash(), game.hash());
//! ```

/// Runs the Rust in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../docs/replays.md")]
struct Manual;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "python")]
mod python;
#[cfg(feature = "cli")]
mod signals;

#[doc(inline)]
pub use arena::{evaluation, results, suite};
/// ```
/// use asteroids_rl::episode::{Episode, layout};
/// use asteroids_rl::{Input, Rules, env::Options, simd};
///
/// let mut episode = Episode::new(&Rules::classic(), Options::default().step_settings(), 42);
/// episode.step(simd::level(), Input::FIRE);
/// assert_eq!((episode.game().tick(), episode.tally().step.shots_fired), (4, 1));
/// let mut observation = [0.0; layout::state::LEN];
/// episode.observe_state(simd::level(), &mut observation);
/// ```
#[doc(inline)]
pub use engine::episode;
#[doc(inline)]
pub use engine::game::{self, Event, Events, Game, Input, Rules};
#[doc(inline)]
pub use engine::{rule_files, seeds, simd};
/// ```
/// use asteroids_rl::env::{Autoreset, Batch, Options, STATE_LEN};
/// use asteroids_rl::{Input, Rules};
///
/// let mut batch = Batch::new(Rules::classic(), Options::default(), 8, Autoreset::NextStep)?;
/// let mut observations = vec![0f32; 8 * STATE_LEN];
/// batch.reset_all(0, &mut observations)?;
/// let reports = batch.step(&[Input::FIRE; 8], &mut observations)?;
/// assert_eq!(reports[0].lives, 4);
/// # Ok::<(), asteroids_rl::env::EnvError>(())
/// ```
#[doc(inline)]
pub use sim::env;
/// ```
/// use asteroids_rl::render::View;
/// use asteroids_rl::{Game, Input, Rules};
///
/// let mut view = View::new(Game::new(&Rules::classic(), 42));
/// view.step(Input::THRUST);
/// let mut picture = vec![0; 256 * 256 * 3];
/// view.rgb(256, &mut picture);
/// ```
#[doc(inline)]
pub use sim::render;
#[doc(inline)]
pub use sim::replay::{self, Recorder, Replay, ReplayError, Session};
#[doc(inline)]
pub use sim::{agents, dataset, describe, matches, stateless, tasks};
/// ```
/// use asteroids_rl::export::{self, Format, Settings};
/// use asteroids_rl::{Input, Replay, Rules};
///
/// let replay = Replay::record(Rules::classic().into(), 42, vec![Input::FIRE; 60], false)?;
/// let settings = Settings { size: Some(128), ..Settings::default() };
/// let mut gif = Vec::new();
/// export::write(&replay, Format::Gif, &settings, &mut gif, &mut |_done, _total| true)?;
/// assert!(gif.starts_with(b"GIF89a"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[cfg(feature = "export")]
#[doc(inline)]
pub use ui::export;
/// ```
/// use asteroids_rl::sound::Mixer;
/// use asteroids_rl::{Game, Input, Rules};
///
/// let (mut game, mut mixer) = (Game::new(&Rules::classic(), 42), Mixer::new());
/// let events = game.step(Input::FIRE);
/// let frames = mixer.mix(&game, Input::FIRE, &events);
/// assert!(frames.iter().any(|&[left, right]| left != 0 && right != 0));
/// ```
#[doc(inline)]
pub use ui::sound;
#[cfg(feature = "window")]
#[doc(inline)]
pub use ui::window;
