//! Environments as pure functions of arrays, which is how JAX steps them.
//!
//! A state is a row of bytes that the caller keeps. Each call unpacks it into an [`Episode`], plays,
//! and packs it again. A row that no call of the same task and version wrote is reported as invalid.

mod arrays;
mod description;
mod playing;
mod replays;
mod report;
mod running;
#[cfg(test)]
mod tests;
mod unpacked;

use std::hash::Hasher;
use std::sync::{Arc, Mutex};

use engine::episode::{Episode, StepSettings, packed};
use engine::game::Rules;
use engine::simd;
pub use running::Operation;
use twox_hash::XxHash64;

use crate::env::{Detail, EnvError, Field, MAX_THREADS, ObsType, Options, require};

/// One task's functions. What it keeps between calls saves work, and never changes a result.
pub struct Stateless {
    rules: Arc<Rules>,
    options: Arc<Options>,
    settings: StepSettings,
    /// Whether reports have the episode's totals and each reward term.
    has_full_info: bool,
    /// The fields of `info` after the basic ones.
    other_fields: Vec<Field>,
    episode_bytes: usize,
    /// Of one player.
    observation_bytes: usize,
    /// The words in each player's report.
    column_count: usize,
    threads: usize,
    /// What each packed episode's checksum must be. It differs between tasks and between versions.
    key: u32,
    kept: Mutex<running::Kept>,
    idle_scratch: Mutex<Vec<playing::Scratch>>,
}

impl Stateless {
    /// It uses up to `threads` threads, where a call has enough work to gain by them.
    pub fn new(
        rules: Arc<Rules>,
        options: Options,
        has_full_info: bool,
        threads: usize,
    ) -> Result<Self, EnvError> {
        let options = options.for_rules(&rules);
        options.check_with(&rules)?;
        require(options.obs_type != ObsType::Rgb, || {
            r#"obs_type "rgb" has effects that need an episode's whole history: use "pixels""#
                .into()
        })?;
        require((1..=MAX_THREADS).contains(&threads), || {
            format!("num_threads must be from 1 to {MAX_THREADS}, not {threads}")
        })?;
        let mut settings = options.step_settings();
        settings.counts_near_misses |= has_full_info;
        let detail = if has_full_info { Detail::Full } else { Detail::Step };
        let mut env = Self {
            other_fields: Field::all(&options, detail).split_off(Field::BASICS.len()),
            key: key_of(env!("CARGO_PKG_VERSION"), &rules, &options),
            episode_bytes: Episode::packed_bytes(options.players),
            observation_bytes: options.observation_bytes(),
            rules,
            options: options.into(),
            settings,
            has_full_info,
            column_count: 0,
            threads,
            kept: running::Kept::new(threads).into(),
            idle_scratch: Mutex::default(),
        };
        env.column_count = env.columns().len();
        Ok(env)
    }

    /// The same task with another `max_episode_steps`. The two take each other's states.
    pub fn with_max_steps(&self, steps: u64) -> Result<Self, EnvError> {
        let options = Options { max_episode_steps: Some(steps), ..Options::clone(&self.options) };
        Self::new(self.rules.clone(), options, self.has_full_info, self.threads)
    }

    /// The options.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The most steps that an episode can have.
    pub fn max_steps(&self) -> u32 {
        self.settings.tick_limit.div_ceil(self.settings.frameskip)
    }

    /// The size of a state: the packed episode, and for pixels one more for each earlier frame.
    pub fn state_bytes(&self) -> usize {
        let is_stack = self.options.obs_type == ObsType::Pixels;
        self.episode_bytes * if is_stack { self.options.stack_depth() } else { 1 }
    }

    /// Puts the checksums of one state right, so that a fuzzer gets past them.
    #[doc(hidden)]
    pub fn forge(&self, state: &mut [u8]) {
        for episode in state.chunks_exact_mut(self.episode_bytes) {
            packed::seal(simd::level(), self.options.players, self.key, episode);
        }
    }
}

/// It is never 0, which is the checksum of zeros.
fn key_of(version: &str, rules: &Rules, options: &Options) -> u32 {
    let options = Options { max_episode_steps: None, ..options.clone() };
    let mut hasher = XxHash64::default();
    for part in [version, &rules.to_toml(), &serde_json::json!(options).to_string()] {
        hasher.write(part.as_bytes());
    }
    hasher.finish() as u32 | 1
}
