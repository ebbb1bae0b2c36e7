//! Hands a seat of the watched game to a person, and the others to agents.

use std::sync::Arc;

use sim::agents::{AgentKind, Lineup, Policy};
use sim::env::{OPTIONS_KEY, Options, Slot, Transitions};
use sim::replay::{EndReason, MAX_TICKS, Replay};
use sim::tasks::Task;

use super::Watch;
use crate::scenes::Error;
use crate::scenes::play::{Flight, Opening, Start};
use crate::scenes::scene::{Next, Shared};

/// The task that a replay was played in.
pub(super) fn task_of(replay: &Replay) -> Task {
    let options = Options::of(replay).ok().filter(|_| replay.metadata.contains_key(OPTIONS_KEY));
    let in_env = options.and_then(|options| Task::new(replay.rules().clone(), options).ok());
    in_env.unwrap_or_else(|| Task::every_tick(replay.rules().clone(), MAX_TICKS))
}

impl Watch {
    /// The env's episode at the first step's end from the shown tick on: a replay's, or a live
    /// agent's under a named task.
    fn episode_to_take_over(&self) -> Option<Slot> {
        let live = self.live.as_ref().filter(|it| it.games.task.name.is_some());
        let so_far = live.and_then(|live| live.slot().replay().ok());
        let replay = so_far.as_ref().or(self.episode.as_ref())?;
        let mut steps = Transitions::new(replay, self.task.options().clone()).ok()?;
        steps.skip_to(self.reel.tick());
        Some(steps.slot().clone())
    }

    /// The agent in a seat, if it can be had again.
    fn incumbent(&self, player: usize) -> Option<AgentKind> {
        if let Some(live) = &self.live {
            return Some(live.slot().agents()[player].as_ref()?.agent().clone());
        }
        let (name, sha256) = self.recorded_agents[player].as_ref()?;
        let given = self.policies.iter().find(|policy| policy.is(name, sha256.as_deref()));
        given.cloned().map(AgentKind::Policy).or_else(|| AgentKind::named(name, &[]))
    }

    #[doc(hidden)]
    pub fn name_in(&self, seat: usize) -> Option<String> {
        match self.live {
            Some(_) => self.incumbent(seat).map(|agent| agent.full_name()),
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
            (Some(AgentKind::Policy(policy)), _) => Some(policy),
            (_, None) => self.chosen_policy.clone(),
            _ => None,
        }
    }

    /// Whether the game goes on from the shown tick.
    #[doc(hidden)]
    pub fn can_take_over(&self) -> bool {
        let end = self.episode.as_ref().and_then(Replay::end);
        let limit =
            end.filter(|end| end.reason != EndReason::Stopped).map_or(MAX_TICKS, |end| end.ticks);
        let step = self.episode.as_ref().map_or(1, |_| self.task.options().frameskip.into());
        !self.reel.shown().game().is_over() && self.reel.tick().next_multiple_of(step) < limit
    }

    pub(super) fn take_over(&mut self, shared: &mut Shared) -> Result<Next, Error> {
        let episode = self.episode_to_take_over();
        self.reel.seek(episode.as_ref().map_or(self.reel.tick(), |it| it.game().tick()));
        if !self.can_take_over() || episode.as_ref().is_some_and(Slot::has_ended) {
            return Ok(Next::Stay);
        }
        (self.controls.is_paused, self.is_dragging) = (true, false);
        let (view, has_env) = (self.reel.shown().clone(), episode.is_some());
        let mut lineup = Lineup { callers: vec![self.controls.seat], ..self.lineup.clone() };
        // An agent stays in its seat unless another has been asked for.
        let stays = |&player: &usize| lineup.pool_of(player, view.game().params()).is_empty();
        let players = (0..self.reel.players()).map(|player| Some(player).filter(stays));
        lineup.fixed = players.map(|player| self.incumbent(player?)).collect();
        lineup.options = Some(self.task.options().clone());
        let (lineup, mut slot) =
            (self.task.seat(lineup)?, episode.unwrap_or_else(|| self.reel.branch()));
        slot.join(lineup.clone());
        let from = Opening { slot, view, lineup, has_env };
        Ok(Next::Open(Box::new(Flight::new(Start::Takeover(from.into()), shared)?)))
    }
}
