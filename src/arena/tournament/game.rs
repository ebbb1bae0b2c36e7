//! Plays one game of a tournament.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use engine::game::Input;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sim::agents::PlayError;
use sim::env::{ActionSet, ObsType, Options, Slot};
use sim::replay::Replay;
use sim::replay::provenance::{AGENTS_KEY, TOURNAMENT_KEY};

use super::messages::Fault;
use super::process::NoAnswer;
use super::schedule::Fixture;
use super::seat::{Seat, Table};
use super::{Hosts, Tournament};

/// A player's failure, which ended the game.
#[derive(Clone, Serialize, Deserialize)]
pub struct Forfeit {
    pub player: usize,
    #[serde(flatten)]
    pub fault: Fault,
}

/// How a game went.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub ticks: u64,
    /// Each player's.
    pub scores: Vec<u64>,
    /// The sum of the first player's rewards.
    pub total_reward: f64,
    /// The team that won by the rules, if one did.
    pub winning_team: Option<usize>,
    /// At most one for each agent.
    pub forfeits: Vec<Forfeit>,
}

fn greatest_common_divisor(one: u32, other: u32) -> u32 {
    if other == 0 { one } else { greatest_common_divisor(other, one % other) }
}

impl Tournament {
    /// Plays the game with this index. `None` if it was stopped before its end.
    pub fn play(
        &self,
        index: u64,
        hosts: &Hosts,
        is_stopped: &AtomicBool,
    ) -> Result<Option<(Replay, Outcome)>, PlayError> {
        let fixture = self.schedule.fixture(index);
        let (round, agents) = (fixture.round, self.agents_in(fixture));
        let table = Table { hosts, move_timeout: self.timeouts.per_move, round, is_stopped };
        let mut slot =
            Slot::new(self.rules.clone(), self.options_of(fixture).into(), self.seed(round));
        let seat =
            |(player, &agent)| Seat::new(&table, agent, &self.entrants[agent], player, &slot);
        let mut seats = Vec::from_iter(agents.iter().enumerate().map(seat));
        let (mut actions, mut outcome) = (vec![Input::empty(); seats.len()], Outcome::default());

        while !slot.has_ended() && !slot.game().is_over() {
            if is_stopped.load(Relaxed) {
                return Ok(None);
            }
            // The other agent is still asked after a failure, so that the first seat risks no more.
            for (player, (seat, &agent)) in seats.iter_mut().zip(&agents).enumerate() {
                let frameskip = self.entrants[agent].options.frameskip;
                let has_failed = outcome.forfeits.iter().any(|it| agents[it.player] == agent);
                if has_failed || !slot.game().tick().is_multiple_of(frameskip.into()) {
                    continue;
                }
                match seat.act(player, &mut slot) {
                    Ok(action) => actions[player] = action,
                    Err(NoAnswer::Fault(fault)) => outcome.forfeits.push(Forfeit { player, fault }),
                    Err(NoAnswer::Stopped) => return Ok(None),
                    Err(NoAnswer::Error(error)) => return Err(error.into()),
                }
            }
            if !outcome.forfeits.is_empty() {
                break;
            }
            slot.step_all(&actions);
            outcome.total_reward += slot.reward_of(0);
        }

        let replay = self.replay_of(index, &agents, &slot, &outcome.forfeits)?;
        let winner = replay.winners().iter().next();
        outcome.winning_team = winner.map(|player| self.rules.params().team_of(player));
        (outcome.ticks, outcome.scores) = (replay.ticks(), replay.scores());
        Ok(Some((replay, outcome)))
    }

    /// The agent in each seat.
    pub(super) fn agents_in(&self, fixture: Fixture) -> Vec<usize> {
        let teams = (0..self.rules.players()).map(|player| self.rules.params().team_of(player));
        teams.map(|team| fixture.agent_of(team)).collect()
    }

    /// The task's options, with a step and an action set that hold both agents' own.
    fn options_of(&self, fixture: Fixture) -> Options {
        let [one, other] = fixture.sides.map(|agent| &self.entrants[agent].options);
        let sets = [one.action_set, other.action_set];
        let widest =
            [ActionSet::Continuous, ActionSet::Buttons].into_iter().find(|it| sets.contains(it));
        Options {
            frameskip: greatest_common_divisor(one.frameskip, other.frameskip),
            action_set: widest.unwrap_or(one.action_set),
            max_episode_ticks: self.options.step_settings().tick_limit.into(),
            max_episode_steps: None,
            // The seats observe for themselves, and this type costs a step nothing.
            ..Options::clone(&self.options).observing(ObsType::State)
        }
    }

    fn replay_of(
        &self,
        index: u64,
        agents: &[usize],
        slot: &Slot,
        forfeits: &[Forfeit],
    ) -> Result<Replay, PlayError> {
        let entrants = agents.iter().map(|&agent| &self.entrants[agent]);
        let forfeits =
            forfeits.iter().map(|it| json!({"player": it.player, "cause": it.fault.cause}));
        let about = json!({
            "env": self.env,
            "game": index,
            "games": self.games(),
            "agents_sha256": Vec::from_iter(entrants.clone().map(|it| &it.sha256)),
            "forfeits": Vec::from_iter(forfeits),
            "salt_sha256": self.salt_sha256(),
            "version": env!("CARGO_PKG_VERSION"),
        });
        let mut replay = slot.replay()?;
        replay.metadata.insert(AGENTS_KEY.into(), entrants.map(|it| it.name.as_str()).collect());
        replay.metadata.insert(TOURNAMENT_KEY.into(), about);
        Ok(replay)
    }
}
