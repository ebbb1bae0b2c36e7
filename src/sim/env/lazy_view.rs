//! Visual effects that cost nothing until somebody looks.

use engine::episode::Sight;
use engine::game::Game;

use super::Options;
use crate::render::View;
use crate::replay::{InputLog, Replay, Session};

/// The [`View`] of one game, brought up to date from its inputs when asked for.
#[derive(Clone, Debug, Default)]
pub struct LazyView(Option<Box<View>>);

impl View {
    /// The view of a replay's first tick, with the limits of sight that it was played under.
    pub fn opening(replay: &Replay) -> Self {
        let mut view = Self::new(replay.first_game());
        view.sight = Options::of(replay).ok().and_then(|options| options.sight());
        view
    }
}

impl LazyView {
    /// The view of `session` now. It must be the session that this has followed so far.
    pub fn of(&mut self, session: &Session) -> &View {
        self.following(&session.log, session.game(), None)
    }

    pub(super) fn following(&mut self, log: &InputLog, game: &Game, sight: Option<Sight>) -> &View {
        let opening = || Box::new(View::new(Game::new(&log.rules, log.seed)));
        let view = self.0.get_or_insert_with(opening);
        view.sight = sight;
        view.play(&log.inputs_since(view.game().tick(), game));
        view
    }

    /// Follows `game` from now on, with no earlier effects. For a game that was reseeded.
    pub fn starting_at(game: &Game) -> Self {
        Self(Some(Box::new(View::new(game.clone()))))
    }
}
