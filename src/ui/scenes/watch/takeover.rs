//! Hands a seat of the watched game to a person, and the others to agents.

use std::sync::Arc;

use sim::agents::{AgentKind, AnyAgent, Policy};
use sim::env::{OPTIONS_KEY, Options, Slot, Transitions};
use sim::replay::{MAX_TICKS, Replay};
use sim::tasks::Task;

use super::{Live, Watch};
use crate::scenes::play::{Flight, Occupant, Opening, Start};
use crate::scenes::scene::{Next, Shared};
use crate::scenes::{Error, Seating};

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
            let (name, sha256) = self.recorded_agents[player].as_ref()?;
            let given = self.policies.iter().find(|policy| policy.is(name, sha256.as_deref()));
            let given = given.cloned().map(AgentKind::Policy);
            return given.or_else(|| AgentKind::named(name, &[])).map(Into::into);
        };
        match games.occupants(playing.slot.episode().seed()).swap_remove(player) {
            Occupant::Agent(other) => Some(other),
            Occupant::Person(_) => Some(agent.clone()),
        }
    }

    #[doc(hidden)]
    pub fn name_in(&self, seat: usize) -> Option<String> {
        match self.live {
            Some(_) => self.incumbent(seat).map(|agent| agent.name()),
            None => self.recorded_agents[seat].as_ref().map(|(name, _)| name.clone()),
        }
    }

    #[doc(hidden)]
    pub fn was_played_by(&self, policy: &Policy) -> bool {
        self.recorded_agents.iter().flatten().any(|(name, it)| policy.is(name, it.as_deref()))
    }

    /// The policy whose probabilities are shown for a seat.
    pub(crate) fn policy_in(&self, seat: usize) -> Option<Arc<Policy>> {
        match (self.incumbent(seat), self.name_in(seat)) {
            (Some(AnyAgent::Native(AgentKind::Policy(policy))), _) => Some(policy),
            (_, None) => self.chosen_policy.clone(),
            _ => None,
        }
    }

    /// Whether the game goes on from the shown tick.
    #[doc(hidden)]
    pub fn can_take_over(&self) -> bool {
        !self.reel.shown().game().is_over() && self.reel.tick() < MAX_TICKS
    }

    pub(super) fn take_over(&mut self, shared: &mut Shared) -> Result<Next, Error> {
        let episode = self.episode_to_take_over();
        self.reel.seek(episode.as_ref().map_or(self.reel.tick(), |it| it.game().tick()));
        if !self.can_take_over() || episode.as_ref().is_some_and(Slot::has_ended) {
            return Ok(Next::Stay);
        }
        (self.controls.is_paused, self.is_dragging) = (true, false);
        let (session, view) = (self.reel.branch(), self.reel.shown().clone());
        let seating = Seating { people: vec![self.controls.seat], ..self.seating.clone() };
        let occupants =
            seating.occupants(view.game().params(), session.seed(), |it| self.incumbent(it));
        let from = Opening { session, view, episode, task: self.task.clone(), occupants };
        Ok(Next::Open(Box::new(Flight::new(Start::Takeover(from.into()), shared)?)))
    }
}
