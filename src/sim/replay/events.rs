//! A replay's events.

use engine::game::Event;

use super::{Replay, ReplayError};

impl Replay {
    /// Every event, in order, with its tick. Fails if the game departs from the recording; an
    /// incomplete replay gives the events that it has.
    pub fn events(&self) -> Result<Vec<(u64, Event)>, ReplayError> {
        self.first_departure().map_or(Ok(()), |it| Err(ReplayError::Departs(it)))?;
        let (mut game, mut all) = (self.first_game(), Vec::new());
        for inputs in self.tick_inputs() {
            let events = game.step(inputs);
            all.extend(events.iter().map(|&event| (game.tick(), event)));
        }
        Ok(all)
    }
}
