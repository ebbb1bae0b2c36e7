//! What a flight starts from.

use sim::env::Slot;
use sim::render::View;
use sim::replay::Session;
use sim::tasks::Task;

use super::{Games, Occupant};

/// What a flight starts from, and goes back to at a restart.
#[derive(Clone)]
pub enum Start {
    Fresh(Box<Games>),
    Takeover(Box<Opening>),
}

/// A game to go on from.
#[derive(Clone)]
pub struct Opening {
    pub session: Session,
    pub view: View,
    /// If it is to go on in an env.
    pub episode: Option<Slot>,
    /// What its agents play.
    pub task: Task,
    pub occupants: Vec<Occupant>,
}

impl Opening {
    /// The next of `games`, from its first tick.
    pub fn of_next(games: &mut Games) -> Self {
        let mut episode = games.next();
        episode.set_lineup(None);
        Self {
            session: episode.session(),
            view: episode.view().clone(),
            occupants: games.occupants(episode.episode().seed()),
            episode: games.task.has_env().then_some(episode),
            task: games.task.clone(),
        }
    }
}
