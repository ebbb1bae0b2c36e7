//! Who played a replay, as its metadata has it.

use super::Replay;

/// The key under which the metadata names the agent that played.
pub const AGENT_KEY: &str = "agent";
/// The key under which the metadata names who played in each seat: an agent, or null.
pub const AGENTS_KEY: &str = "agents";
/// The key under which the metadata says what each seat's agent observed, unless the env's options do.
pub const OBSERVATIONS_KEY: &str = "observations";
/// The key under which the metadata says which game of a tournament it is.
pub const TOURNAMENT_KEY: &str = "tournament";
/// The key under which the metadata says which evaluation it is part of.
pub const EVALUATION_KEY: &str = "evaluation";
/// The key under which the window says "play" or "takeover".
pub const SOURCE_KEY: &str = "source";
/// The key of the tick at which a person took over.
pub const TAKEOVER_KEY: &str = "takeover_tick";
/// Under [`TOURNAMENT_KEY`]: each seat's name in the ranking, where one has a number added.
pub const NAMES_KEY: &str = "names";
/// The key of the seed of an episode that played a level, as text.
pub const EPISODE_SEED_KEY: &str = "episode_seed";

impl Replay {
    /// The seed that an env was reset with. It is the game's, unless the env had `num_levels`.
    pub fn episode_seed(&self) -> u64 {
        let stored = self.metadata.get(EPISODE_SEED_KEY).and_then(|it| it.as_str()?.parse().ok());
        stored.unwrap_or(self.seed)
    }

    /// The name of the agent that played it, if one did.
    pub fn agent(&self) -> Option<&str> {
        self.metadata.get(AGENT_KEY)?.as_str()
    }

    /// The name of the agent that played in a seat, if one did.
    pub fn agent_of(&self, player: usize) -> Option<&str> {
        let listed = || self.metadata.get(AGENTS_KEY)?.get(player)?.as_str();
        listed().or_else(|| self.agent().filter(|_| player == 0))
    }

    /// The SHA-256 of the file of the agent in a seat, where that is recorded.
    #[doc(hidden)]
    pub fn agent_sha256_of(&self, player: usize) -> Option<&str> {
        let own = self.metadata.get("agent_sha256").filter(|_| player == 0);
        own.or_else(|| Some(&self.series()?["agents_sha256"][player]))?.as_str()
    }

    /// An agent's name; "play" or "takeover" for a game from the window; or "unknown".
    pub fn source(&self) -> &str {
        let window = || self.metadata.get(SOURCE_KEY)?.as_str();
        self.agent().or_else(window).or_else(|| self.agent_of(0)).unwrap_or("unknown")
    }

    /// As [`Replay::source`], for any seat.
    pub fn source_of(&self, player: usize) -> &str {
        self.agent_of(player).unwrap_or(if player == 0 { self.source() } else { "unknown" })
    }

    /// As [`Replay::source_of`], with any number that a tournament adds to tell two agents apart.
    #[doc(hidden)]
    pub fn entrant_of(&self, player: usize) -> &str {
        let numbered = self.metadata.get(TOURNAMENT_KEY).map(|about| &about[NAMES_KEY][player]);
        numbered.and_then(|name| name.as_str()).unwrap_or(self.source_of(player))
    }

    /// The number of episodes in the evaluation that it is part of, if any.
    #[doc(hidden)]
    pub fn evaluation_episodes(&self) -> Option<u64> {
        self.metadata.get(EVALUATION_KEY)?["episodes"].as_u64()
    }

    /// Its index among the games of a tournament, and their number, if it is one of them.
    #[doc(hidden)]
    pub fn tournament_game(&self) -> Option<(u64, u64)> {
        let about = self.metadata.get(TOURNAMENT_KEY)?;
        about["game"].as_u64().zip(about["games"].as_u64())
    }

    /// The players whose agents forfeited this game of a tournament, each with the cause.
    #[doc(hidden)]
    pub fn forfeits(&self) -> Vec<(usize, &str)> {
        let listed = self.metadata.get(TOURNAMENT_KEY).and_then(|it| it["forfeits"].as_array());
        let forfeits = listed.into_iter().flatten().filter_map(|forfeit| {
            let player = forfeit["player"].as_u64().filter(|&it| it < self.players() as u64)?;
            Some((player as usize, forfeit["cause"].as_str()?))
        });
        forfeits.collect()
    }

    /// The digest of the salt of its evaluation or tournament, if that had one.
    #[doc(hidden)]
    pub fn salt_sha256(&self) -> Option<&str> {
        self.series()?["salt_sha256"].as_str()
    }

    /// What it says of its evaluation or tournament.
    fn series(&self) -> Option<&serde_json::Value> {
        self.metadata.get(EVALUATION_KEY).or(self.metadata.get(TOURNAMENT_KEY))
    }

    /// The tick from which the inputs are its source's own: that of a takeover, or 0.
    pub fn first_own_tick(&self) -> u64 {
        self.metadata.get(TAKEOVER_KEY).and_then(|it| it.as_u64()).unwrap_or(0).min(self.ticks())
    }
}
