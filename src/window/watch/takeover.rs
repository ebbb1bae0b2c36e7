//! Hands a seat of the watched game to a person, and the others to agents.

use super::{Live, Watch};
use crate::Replay;
use crate::agents::{AgentKind, AnyAgent};
use crate::env::{OPTIONS_KEY, Options, Slot, Transitions};
use crate::replay::MAX_TICKS;
use crate::tasks::Task;
use crate::window::play::{Flight, Occupant, Opening, Start};
use crate::window::scene::{Next, Shared};
use crate::window::{Error, Seating};

/// The task that a replay was played in.
pub(super) fn task_of(replay: &Replay) -> Task {
    let options = Options::of(replay).ok().filter(|_| replay.metadata.contains_key(OPTIONS_KEY));
    let in_env = options.and_then(|options| Task::new(replay.rules().clone(), options).ok());
    in_env.unwrap_or_else(|| Task::every_tick(replay.rules().clone(), MAX_TICKS))
}

impl Watch {
    /// Under a named task, the live agent's episode at the first step's end from the shown tick on.
    fn episode_to_take_over(&self) -> Option<Slot> {
        let episode = &self.live.as_ref().filter(|it| it.games.task.name.is_some())?.playing.slot;
        let mut steps =
            Transitions::new(&episode.replay().ok()?, episode.options().clone()).ok()?;
        steps.skip_to(self.reel.tick());
        Some(steps.slot().clone())
    }

    /// The agent in a seat, if it can be had again.
    fn incumbent(&self, player: usize) -> Option<AnyAgent> {
        let Some(Live { agent, games, playing, .. }) = &self.live else {
            // Any other name would be read as a path, and a replay is not to choose files to open.
            let name =
                self.recorded_names[player].as_deref().filter(|it| AgentKind::NAMES.contains(it));
            return AgentKind::load(name?).ok().map(Into::into);
        };
        match games.occupants(playing.slot.episode().seed()).swap_remove(player) {
            Occupant::Agent(other) => Some(other),
            Occupant::Person(_) => Some(agent.clone()),
        }
    }

    pub(super) fn name_in_seat(&self) -> Option<String> {
        match self.live {
            Some(_) => self.incumbent(self.seat).map(|agent| agent.name()),
            None => self.recorded_names[self.seat].clone(),
        }
    }

    pub(super) fn take_over(&mut self, shared: &mut Shared) -> Result<Next, Error> {
        let episode = self.episode_to_take_over();
        self.reel.seek(episode.as_ref().map_or(self.reel.tick(), |it| it.game().tick()));
        let has_ended = self.reel.shown().game().is_over() || self.reel.tick() >= MAX_TICKS;
        if has_ended || episode.as_ref().is_some_and(Slot::has_ended) {
            return Ok(Next::Stay);
        }
        (self.is_paused, self.is_dragging) = (true, false);
        let (session, view) = (self.reel.branch(), self.reel.shown().clone());
        let seating = Seating { people: vec![self.seat], ..self.seating.clone() };
        let occupants =
            seating.occupants(view.game().params(), session.seed(), |it| self.incumbent(it));
        let from = Opening { session, view, episode, task: self.task.clone(), occupants };
        Ok(Next::Open(Box::new(Flight::new(Start::Takeover(from.into()), shared)?)))
    }
}
