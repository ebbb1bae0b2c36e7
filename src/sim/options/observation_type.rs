//! The options that decide which objects an observation shows, and how.

use engine::game::MAX_PLAYERS;
use serde::{Deserialize, Serialize};

use super::{ObsType, Options};

/// A replay stores it for each agent that has another than the env's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ObservationType {
    obs_type: ObsType,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    screen_size: Option<u32>,
    /// A policy has room for as many as it was trained with.
    players: usize,
}

impl Options {
    #[doc(hidden)]
    pub fn observation_type(&self) -> ObservationType {
        let screen_size = (!self.observes_floats()).then(|| self.screen_side());
        ObservationType { obs_type: self.obs_type, screen_size, players: self.players }
    }
}

impl ObservationType {
    /// Options for one frame of it, with nothing appended. `None` if a file has nonsense for it.
    pub fn options(self) -> Option<Options> {
        let Self { obs_type, screen_size, players } = self;
        let frame_stack = (obs_type == ObsType::Pixels).then_some(1);
        let options = Options { obs_type, screen_size, frame_stack, players, ..Options::default() };
        (options.check().is_ok() && (1..=MAX_PLAYERS).contains(&players)).then_some(options)
    }
}
