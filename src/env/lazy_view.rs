//! Visual effects that cost nothing until somebody looks.

use crate::render::View;
use crate::replay::Session;

/// The [`View`] of one [`Session`], brought up to date from its inputs when asked for.
#[derive(Clone, Debug, Default)]
pub struct LazyView(Option<Box<View>>);

impl LazyView {
    /// The view of `session` now. It must be the session that this has followed so far.
    pub fn of(&mut self, session: &Session) -> &View {
        let view = self.0.get_or_insert_with(|| {
            Box::new(View::new(crate::Game::new(session.rules(), session.seed())))
        });
        view.play(&session.inputs_since(view.game().tick()));
        view
    }

    /// Follows `session` from now on, with no earlier effects. For a session that was reseeded.
    pub fn starting_at(session: &Session) -> Self {
        Self(Some(Box::new(View::new(session.game().clone()))))
    }
}
