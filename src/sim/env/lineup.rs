//! Seats that are played inside an environment, so that its caller plays only the rest.

use std::fmt::Debug;
use std::sync::Arc;

use engine::game::{Game, Input, Rules};

use super::Options;

/// Says who plays each seat of an episode. [`agents::Pools`](crate::agents::Pools) is the usual one.
pub trait Lineup: Debug + Send + Sync {
    /// The bot in the seat of `player`, or `None` to leave that seat to the caller.
    fn bot(
        &self,
        player: usize,
        options: &Arc<Options>,
        rules: &Arc<Rules>,
        seed: u64,
    ) -> Option<Box<dyn Bot>>;
}

/// Plays one seat of one episode.
pub trait Bot: Debug + Send + Sync {
    /// Its action for the next step. It is the [first player](Game::for_player) of `game`.
    fn act(&mut self, game: &Game) -> Input;

    /// Its name in replays.
    fn name(&self) -> String;

    /// The file of the policy that it plays, which a stored state needs beside that name.
    fn policy_file(&self) -> Option<&[u8]> {
        None
    }

    /// A copy that goes on identically.
    fn copy(&self) -> Box<dyn Bot>;
}

impl Clone for Box<dyn Bot> {
    fn clone(&self) -> Self {
        self.copy()
    }
}

/// One episode's bots, and where the next episode's come from.
#[derive(Clone, Debug)]
pub(super) struct Bots {
    pub lineup: Arc<dyn Lineup>,
    by_player: Vec<Option<Box<dyn Bot>>>,
}

impl Bots {
    pub fn new(
        lineup: Arc<dyn Lineup>,
        options: &Arc<Options>,
        rules: &Arc<Rules>,
        seed: u64,
    ) -> Self {
        let bots = (0..rules.players()).map(|player| lineup.bot(player, options, rules, seed));
        Self { by_player: bots.collect(), lineup }
    }

    /// Overwrites the actions of the seats that they play.
    pub fn act(&mut self, game: &Game, actions: &mut [Input]) {
        for (player, (bot, action)) in self.by_player.iter_mut().zip(actions).enumerate() {
            if let Some(bot) = bot {
                *action = bot.act(&game.for_player(player));
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &dyn Bot> {
        self.by_player.iter().filter_map(Option::as_deref)
    }

    /// A name for each seat that they play.
    pub fn names(&self) -> Vec<Option<String>> {
        self.by_player.iter().map(|bot| bot.as_ref().map(|it| it.name())).collect()
    }
}
