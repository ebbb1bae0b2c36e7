//! Visual effects that cost nothing until somebody looks.

use crate::game::Game;
use crate::render::View;
use crate::replay::{InputLog, Session};

/// The [`View`] of one game, brought up to date from its inputs when asked for.
#[derive(Clone, Debug, Default)]
pub struct LazyView(Option<Box<View>>);

impl LazyView {
    /// The view of `session` now. It must be the session that this has followed so far.
    pub fn of(&mut self, session: &Session) -> &View {
        self.following(&session.log, session.game())
    }

    pub(super) fn following(&mut self, log: &InputLog, game: &Game) -> &View {
        let opening = || Box::new(View::new(Game::new(&log.rules, log.seed)));
        let view = self.0.get_or_insert_with(opening);
        view.play(&log.inputs_since(view.game().tick(), game));
        view
    }

    /// Follows `game` from now on, with no earlier effects. For a game that was reseeded.
    pub fn starting_at(game: &Game) -> Self {
        Self(Some(Box::new(View::new(game.clone()))))
    }
}
