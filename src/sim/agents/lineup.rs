//! Who plays each seat.

use std::sync::Arc;

use engine::game::{Params, Rules};
use engine::seeds::{Purpose, Stream};
use serde_json::{Map, Value, json};

use super::{AgentKind, Policy};
use crate::error::{EnvError, require};
use crate::options::Options;
use crate::replay::Replay;

/// Who plays each seat of a task's episodes.
#[derive(Clone, Debug)]
pub struct Lineup {
    /// The players whose actions come from outside: an env's caller, or the people at a window.
    pub callers: Vec<usize>,
    /// By player, the agents that keep their seats in every episode.
    pub fixed: Vec<Option<AgentKind>>,
    /// For each episode, each other team's agent is drawn from these. None means the autopilot.
    pub opponents: Vec<AgentKind>,
    /// The same for the team of the first caller, or else of player 0. None means as the opponents.
    pub teammates: Vec<AgentKind>,
    /// The options that its agents play by, where they are not the episode's.
    pub options: Option<Arc<Options>>,
    /// Changes to those options for external agents, whose own needs then come on top.
    pub external_defaults: Map<String, Value>,
    /// The share of the first seat's actions that are replaced by random ones.
    pub random_share: f64,
}

/// An episode counts only the cost that its own observations show.
fn require_cost_counted(agents: &Options, episodes: &Options) -> Result<(), EnvError> {
    require(!agents.observe_cost || agents.observed_cost() == episodes.observed_cost(), || {
        "it observes its cost, so the env needs observe_cost and the same cost".into()
    })
}

impl Default for Lineup {
    fn default() -> Self {
        Self::against(Vec::new(), Vec::new())
    }
}

impl Lineup {
    /// The caller in the first seat, and these pools for the rest.
    pub fn against(opponents: Vec<AgentKind>, teammates: Vec<AgentKind>) -> Self {
        let (fixed, options, external_defaults, random_share) = Default::default();
        Self {
            callers: vec![0],
            fixed,
            opponents,
            teammates,
            options,
            external_defaults,
            random_share,
        }
    }

    /// This lineup with `agent` in the first seat, and no caller.
    pub fn led_by(mut self, agent: AgentKind) -> Self {
        self.fixed.resize(self.fixed.len().max(1), None);
        self.fixed[0] = Some(agent);
        Self { callers: Vec::new(), ..self }
    }

    /// The caller in the first seat, and in the rest the agents that `replay` names. Each must be
    /// built in or one of `policies`, unless `fixed` has it.
    pub fn recorded(
        replay: &Replay,
        policies: &[Arc<Policy>],
        mut fixed: Vec<Option<AgentKind>>,
    ) -> Result<Self, EnvError> {
        fixed.resize(replay.players(), None);
        for (player, agent) in fixed.iter_mut().enumerate().skip(1).filter(|it| it.1.is_none()) {
            *agent = replay.agent_of(player).and_then(|name| AgentKind::named(name, policies));
            require(agent.is_some(), || {
                format!(
                    "this game cannot be played again, since player {player} was no built-in agent"
                )
            })?;
        }
        Ok(Self { fixed, ..Self::default() })
    }

    /// Every agent that it names.
    pub fn agents(&self) -> impl Iterator<Item = &AgentKind> {
        self.fixed.iter().flatten().chain(&self.opponents).chain(&self.teammates)
    }

    /// Whether any of its agents is external.
    pub fn has_externals(&self) -> bool {
        self.agents().any(|agent| agent.external().is_some())
    }

    /// The pool that was given for a player's team, which may be empty.
    pub fn pool_of(&self, player: usize, params: &Params) -> &[AgentKind] {
        let own_team = params.team_of(self.callers.first().copied().unwrap_or(0));
        if params.team_of(player) == own_team { &self.teammates } else { &self.opponents }
    }

    /// The agent in a player's seat in the episode of `seed`, unless a caller has that seat.
    pub fn agent_in(&self, player: usize, params: &Params, seed: u64) -> Option<&AgentKind> {
        let draw = || {
            let mut pools = [self.pool_of(player, params), &self.opponents].into_iter();
            let pool = pools.find(|it| !it.is_empty()).unwrap_or(&[AgentKind::Autopilot]);
            let team = params.team_of(player) as u64;
            &pool[Stream::new(seed, Purpose::Lineup).after(team).below(pool.len())]
        };
        let fixed = self.fixed.get(player).and_then(Option::as_ref);
        (!self.callers.contains(&player)).then(|| fixed.unwrap_or_else(draw))
    }

    /// Refuses a lineup that cannot play episodes of these rules and options.
    pub fn check(&self, rules: &Rules, options: &Arc<Options>) -> Result<(), EnvError> {
        let players = rules.players();
        for (index, seat) in self.callers.iter().enumerate() {
            let last = players - 1;
            require(*seat <= last, || format!("a seat must be from 0 to {last}, not {seat}"))?;
            require(!self.callers[..index].contains(seat), || {
                format!("seat {seat} is given twice")
            })?;
        }
        if let Some(agent) = self.opponents.iter().chain(&self.teammates).next() {
            require(players > 1, || {
                "opponents and team-mates need a game of several players, such as Duel-v0".into()
            })?;
            require(self.callers.len() < players, || {
                format!("no seat is left for {}", agent.full_name())
            })?;
        }
        self.agents().try_for_each(|agent| {
            let named = |error| EnvError::Invalid(format!("{}: {error}", agent.name()));
            self.options_of(agent, options).map(drop).map_err(named)
        })
    }

    /// The options that `agent` plays by, in an episode that has `options`. An external agent
    /// chooses its own observations, actions and frameskip, and nothing else.
    pub fn options_of(
        &self,
        agent: &AgentKind,
        options: &Arc<Options>,
    ) -> Result<Arc<Options>, EnvError> {
        let options = self.options.as_ref().unwrap_or(options);
        let Some(external) = agent.external() else {
            let own = agent.policy().map_or(options, |policy| policy.options());
            return require_cost_counted(own, options).map(|()| options.clone());
        };
        let needs = &external.profile.needs;
        let own = options.changed(&self.external_defaults)?.changed(needs)?;
        for key in needs.keys().filter(|key| !Options::INTERFACE_KEYS.contains(&key.as_str())) {
            let [need, present] = [&own, options].map(|it| json!(it)[key].take());
            require(need == present, || Options::conflict(key, &needs[key], &present))?;
        }
        require_cost_counted(&own, options)?;
        Ok(if own.interface() == options.interface() { options.clone() } else { own.into() })
    }
}
