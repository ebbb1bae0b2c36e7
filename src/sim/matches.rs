//! The one loop that plays matches. A match is a slot with agents in its seats.

use std::sync::Arc;

use engine::game::{Game, Input, Rules};
use serde_json::Map;

use crate::agents::{AgentKind, KeepGoing, Lineup};
use crate::env::{Connections, Returns, Slot};
use crate::error::{EnvError, Fault};
use crate::options::OPTIONS_KEY;
use crate::replay::provenance::{AGENT_KEY, AGENTS_KEY};
use crate::replay::{Replay, ReplayError};
use crate::tasks::Task;

/// Matches that are played side by side, so that an external agent is asked about all at once.
pub struct Matches {
    /// The matches.
    pub slots: Vec<Slot>,
    /// The sums of the first player's rewards and costs in each.
    pub returns: Vec<Returns>,
    connections: Connections,
    /// False while every agent is this crate's, which saves looking for one to ask.
    has_externals: bool,
}

impl Matches {
    /// An external agent is given `rows` rows, of which those past the slots are idle.
    pub fn new(slots: Vec<Slot>, rows: usize) -> Self {
        Self {
            returns: vec![Returns::default(); slots.len()],
            connections: Connections::new(rows),
            has_externals: slots.iter().any(Slot::has_externals),
            slots,
        }
    }

    /// Starts another match in the place of one.
    pub fn replace(&mut self, row: usize, slot: Slot) {
        self.has_externals |= slot.has_externals();
        (self.slots[row], self.returns[row]) = (slot, Returns::default());
    }

    /// The one match of `seed`, at its start.
    pub fn one(task: &Task, lineup: &Arc<Lineup>, seed: u64) -> Self {
        Self::new(vec![task.start_with(lineup, seed)], 1)
    }

    /// Asks the agents, and plays one step of each match that is not over. `actions` has one for
    /// each player, of which those of the lineup's callers count.
    ///
    /// If agents fail, no match moves, and their faults are given with their players.
    #[inline]
    pub fn step_or_forfeit(
        &mut self,
        actions: &[Input],
        keep_going: KeepGoing,
    ) -> Result<Vec<(usize, Fault)>, EnvError> {
        if self.has_externals {
            let faults = self.connections.ask_all(&mut self.slots, &|_| true, keep_going)?;
            if !faults.is_empty() {
                return Ok(faults);
            }
        }
        for (slot, returns) in self.slots.iter_mut().zip(&mut self.returns) {
            if !slot.is_over() {
                let reward = slot.step_with_agents(actions);
                returns.add(slot, reward);
            }
        }
        Ok(Vec::new())
    }

    /// As [`Matches::step_or_forfeit`], where an agent's fault is an error.
    pub fn step(&mut self, actions: &[Input], keep_going: KeepGoing) -> Result<(), EnvError> {
        let faults = self.step_or_forfeit(actions, keep_going)?;
        faults.into_iter().next().map_or(Ok(()), |(_, fault)| Err(fault.into()))
    }

    /// Plays until the first match is over, or has reached `ticks`, or `keep_going` says no.
    pub fn play_to(&mut self, ticks: u64, keep_going: KeepGoing) -> Result<(), EnvError> {
        while !self.slots[0].is_over() && self.slots[0].game().tick() < ticks && keep_going() {
            match self.step(&[], keep_going) {
                Err(EnvError::Stopped) => break,
                stepped => stepped?,
            }
        }
        Ok(())
    }
}

impl Task {
    /// The replay of one of its matches, with the agent in the first seat as its subject.
    pub fn replay_of(&self, slot: &Slot) -> Result<Replay, ReplayError> {
        let mut replay = slot.replay()?;
        let Some(Some(first)) = slot.agents().first() else { return Ok(replay) };
        if let Some(names) = replay.metadata.get_mut(AGENTS_KEY) {
            names[0].take();
        }
        // What an external agent observed is worth keeping even where it saw every tick.
        let has_env = self.has_env() || first.agent().external().is_some();
        let entries = [
            (AGENT_KEY, Some(first.agent().full_name().into())),
            ("agent_sha256", first.agent().sha256().map(Into::into)),
            (OPTIONS_KEY, replay.metadata.remove(OPTIONS_KEY).filter(|_| has_env)),
        ];
        replay.metadata.extend(entries.into_iter().filter_map(|(key, it)| Some((key.into(), it?))));
        Ok(replay)
    }

    /// Plays the match of `seed` as [`Matches::play_to`] does, with no caller in `lineup`.
    pub fn record(
        &self,
        lineup: Lineup,
        seed: u64,
        ticks: u64,
        keep_going: KeepGoing,
    ) -> Result<Replay, EnvError> {
        let mut matches = Matches::one(self, &self.seat(lineup)?, seed);
        matches.play_to(ticks, keep_going)?;
        Ok(self.replay_of(&matches.slots[0])?)
    }
}

impl AgentKind {
    /// Plays a game to its end, to `max_ticks`, or until `keep_going` says no.
    pub fn record(
        &self,
        rules: Arc<Rules>,
        seed: u64,
        max_ticks: u64,
        mut keep_going: impl FnMut(&Game) -> bool,
    ) -> Result<Replay, EnvError> {
        let limit = Map::from_iter([("max_episode_ticks".into(), max_ticks.into())]);
        let task = Task::for_agent(self, None, &limit)?.with_rules(rules)?;
        let lineup = task.seat(Lineup::default().led_by(self.clone()))?;
        let mut matches = Matches::one(&task, &lineup, seed);
        while !matches.slots[0].is_over() && keep_going(matches.slots[0].game()) {
            matches.step(&[], &mut || true)?;
        }
        Ok(task.replay_of(&matches.slots[0])?)
    }
}
