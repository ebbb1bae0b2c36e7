//! One replay in figures, with who played it and under which rules.

use std::collections::BTreeMap;

use sim::env::Options;
use sim::replay::{Replay, ReplayError};

use crate::evaluation::{EVALUATION_KEY, EpisodeResult};
use crate::suite;

/// Further sources and rules are counted together.
const MOST_NAMES: usize = 8;

pub struct Row {
    pub source: String,
    pub rules: String,
    /// The episodes in the evaluation that it is part of.
    pub one_of: Option<u64>,
    pub result: EpisodeResult,
}

pub fn source_of(replay: &Replay, player: usize) -> &str {
    replay.agent_of(player).unwrap_or(if player == 0 { replay.source() } else { "unknown" })
}

impl Row {
    /// Fails unless the replay verifies. It must have this player.
    pub fn of(replay: &Replay, player: usize) -> Result<Self, ReplayError> {
        // Returns take further passes, so they are left out where they would only be the score.
        let tells_more = |it: Options| {
            it.cost.is_some() || it.reward != Options::default().reward || it.players > 1
        };
        let in_env = Options::of(replay)
            .is_ok_and(tells_more)
            .then(|| EpisodeResult::in_env(replay, player).ok());
        Ok(Self {
            result: in_env
                .flatten()
                .map_or_else(|| EpisodeResult::of_player(replay, player), Ok)?,
            source: source_of(replay, player).into(),
            rules: suite::id_of_rules(replay)
                .map_or_else(|| replay.rules().description(), Into::into),
            one_of: replay.metadata.get(EVALUATION_KEY).and_then(|it| it["episodes"].as_u64()),
        })
    }
}

/// How many episodes have each name.
#[derive(Default)]
pub struct Counts(pub BTreeMap<String, usize>);

impl Counts {
    pub fn add(&mut self, name: String) {
        let has_room = self.0.len() < MOST_NAMES || self.0.contains_key(&name);
        *self.0.entry(if has_room { name } else { "others".into() }).or_default() += 1;
    }

    pub fn line(&self) -> String {
        let count = |count| if self.0.len() > 1 { format!(" ({count})") } else { String::new() };
        self.0
            .iter()
            .map(|(name, it)| format!("{name}{}", count(it)))
            .collect::<Vec<_>>()
            .join("; ")
    }
}
