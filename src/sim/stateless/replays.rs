//! From a state back to its seed, and to a replay.

use engine::episode::Episode;
use engine::game::Input;
use engine::simd;

use super::Stateless;
use crate::env::{EnvError, Slot, require};
use crate::replay::Replay;

impl Stateless {
    pub(super) fn episode_of(&self, state: &[u8]) -> Result<Episode, EnvError> {
        let bytes = self.state_bytes();
        require(state.len() == bytes, || {
            format!("a state has {bytes} bytes, not {}", state.len())
        })?;
        let mut episode = self.start(Episode::packed_seed(state));
        let mut frames = state.chunks_exact(self.episode_bytes).rev();
        require(frames.all(|frame| episode.unpack(simd::level(), self.key, frame)), || {
            "this is no state of this env: it has been changed, it follows an invalid action, or it \
             is of other rules, other options or another version"
                .into()
        })?;
        Ok(episode)
    }

    /// The seed of the episode that `state` is in.
    pub fn seed_of(&self, state: &[u8]) -> Result<u64, EnvError> {
        self.episode_of(state).map(|episode| episode.seed())
    }

    /// The most steps that the episode of `state` had, by the call that wrote it.
    pub fn max_steps_of(&self, state: &[u8]) -> Result<u64, EnvError> {
        self.episode_of(state)?;
        Ok(Episode::packed_tick_limit(state).div_ceil(self.options.frameskip.into()))
    }

    /// The episode that began at `first_state`, to its end or that of `actions`, which have an
    /// input for each player in each step.
    pub fn replay(&self, first_state: &[u8], actions: &[Input]) -> Result<Replay, EnvError> {
        let episode = self.episode_of(first_state)?;
        require(episode.game().tick() == 0, || {
            let tick = episode.game().tick();
            format!("a replay starts from an episode's first state, but this one is at tick {tick}")
        })?;
        let mut slot = Slot::new(self.rules.clone(), self.options.clone(), episode.seed());
        require(slot.game().hash() == episode.game().hash(), || {
            "this state is not the opening of its seed".into()
        })?;
        for inputs in actions.chunks_exact(self.options.players) {
            if slot.has_ended() {
                break;
            }
            slot.step_all(inputs);
        }
        Ok(slot.replay()?)
    }
}
