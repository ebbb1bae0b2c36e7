//! One episode of a dataset: its actions and snapshots, and no observation.

use std::sync::Arc;

use engine::episode::Episode;
use engine::game::{Input, Params, Rules};
use engine::seeds;
use serde_json::{Map, Value};

use super::snapshots::{self, Snapshots};
use crate::env::Script;
use crate::error::{EnvError, require};
use crate::options::Options;
use crate::replay::Replay;

/// What an episode may take for each of its steps, with all that is kept of it.
const BYTES_PER_STEP: usize = 58;

/// How replays are turned into steps.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// To the options that each replay was played with.
    pub changes: Map<String, Value>,
    /// Whose steps they are.
    pub player: usize,
    /// Whether games on evaluation seeds are taken, so that a learner may see its test.
    pub takes_evaluation_games: bool,
}

/// The rules and options that many episodes share.
pub(super) struct Setting {
    pub options: Arc<Options>,
    /// Those of the first such episode. The others differ at most in what is drawn.
    pub rules: Arc<Rules>,
}

/// An episode that is ready to join a dataset.
pub struct Track {
    pub(super) setting: Arc<Setting>,
    pub(super) snapshots: Snapshots,
    pub(super) script: Script,
    /// The steps before a takeover, which are not sampled.
    pub(super) first_step: usize,
    pub(super) seed: u64,
    pub(super) params: Params,
    /// Its replay's file.
    pub(super) file: Box<[u8]>,
}

/// Refuses a game on an evaluation's seed.
pub fn require_training_game(replay: &Replay) -> Result<(), EnvError> {
    require(!seeds::is_for_evaluation(replay.episode_seed()), || {
        "it was played on an evaluation's seed, and a learner must not see its test; make \
         training games with `asteroids collect`, or pass evaluation_games=True"
            .into()
    })
}

impl Track {
    /// Plays `replay`, whose bytes are `file`, and fails unless it verifies.
    pub fn new(replay: &Replay, file: Box<[u8]>, reading: &Reading) -> Result<Self, EnvError> {
        if !reading.takes_evaluation_games {
            require_training_game(replay)?;
        }
        let seed = replay.episode_seed();
        let options = Arc::new(Options::of(replay)?.changed(&reading.changes)?);
        options.check_with(replay.rules())?;
        let (mut snapshots, mut scratch) = (Snapshots::new(), snapshots::scratch(replay.players()));
        snapshots.offer(
            0,
            &Episode::new(replay.rules(), options.step_settings(), seed),
            &mut scratch,
        );
        let script = Script::of(replay, &options, reading.player, |step, slot| {
            snapshots.offer(step, slot.episode(), &mut scratch);
        })?;
        let rest = size_of::<Self>() + file.len() + size_of_val::<[Input]>(&script.actions);
        let room = (BYTES_PER_STEP * script.steps()).saturating_sub(rest);
        Ok(Self {
            // Short episodes, and many players, leave little room, but must still be quick to sample.
            snapshots: snapshots.thinned(room.max(BYTES_PER_STEP / 4 * script.steps())),
            first_step: replay.first_own_tick().div_ceil(options.frameskip.into()) as usize,
            setting: Setting { options, rules: replay.rules().clone() }.into(),
            params: *replay.rules().params(),
            script,
            seed,
            file,
        })
    }

    /// The steps that can be sampled.
    pub fn steps(&self) -> usize {
        self.script.steps().saturating_sub(self.first_step)
    }

    /// Whether its episode can be played in a slot that was made for `setting`.
    pub(super) fn fits(&self, setting: &Setting) -> bool {
        let drawn = || setting.options.rules_of(setting.rules.clone(), self.seed);
        self.setting.options == setting.options && self.setting.rules == drawn()
    }
}
