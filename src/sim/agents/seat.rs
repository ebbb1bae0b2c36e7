//! One agent at play in one episode.

use std::sync::Arc;

use arrayvec::ArrayVec;
use engine::episode::{Sight, Terms};
use engine::game::{Game, Input, Rules};
use engine::seeds;

use super::autopilot::Pilot;
use super::random::any_action;
use super::{Agent, AgentKind, Planner, PolicyAgent, RandomAgent};
use crate::observation::Observer;
use crate::options::{ActionSet, Options};
use crate::replay::MAX_TICKS;

/// An agent in a player's seat, with its own observations, actions and frameskip. A clone goes on
/// identically, but for an external agent's memory, which its connection holds.
#[derive(Clone, Debug)]
pub struct Seat {
    agent: AgentKind,
    player: usize,
    options: Arc<Options>,
    state: State,
    /// The share of its actions that are replaced, and what chooses when and by what.
    noise: Option<(f64, seeds::Stream)>,
    /// Its latest step, and its action for that step.
    held: Option<(u64, Input)>,
    /// Its player's cost so far, where that is observed. A game does not hold it.
    pub(crate) cost: f64,
}

#[derive(Clone, Debug)]
enum State {
    Random(RandomAgent),
    Spin,
    Autopilot(Pilot),
    Planner(Box<Planner>),
    Policy(PolicyAgent),
    /// The observer is made at the agent's first move.
    External(Option<Observer>),
}

impl Seat {
    /// `agent` as `player`, in the episode of `seed`. A policy keeps its own observations and
    /// actions, and takes only the limits of sight from `options`.
    pub fn new(
        agent: &AgentKind,
        player: usize,
        options: Arc<Options>,
        rules: &Arc<Rules>,
        seed: u64,
    ) -> Self {
        let (seed, sight) = (seeds::of_player(seed, player), options.sight());
        let state = match agent {
            AgentKind::Random => State::Random(RandomAgent::with_actions(seed, options.action_set)),
            AgentKind::Spin => State::Spin,
            AgentKind::Autopilot => State::Autopilot(Pilot {
                hold_ticks: options.frameskip.into(),
                is_analogue: options.action_set == ActionSet::Continuous,
                sight,
            }),
            AgentKind::Planner => State::Planner(Planner::in_env(seed, &options).into()),
            AgentKind::Policy(it) => State::Policy(PolicyAgent::new(it, sight, rules, seed)),
            AgentKind::External(_) => State::External(None),
        };
        let options = agent.policy().map_or(options, |policy| policy.options().clone());
        Self { agent: agent.clone(), player, options, state, noise: None, held: None, cost: 0.0 }
    }

    /// A seat in a game that no env has a part in. A policy has the sight that it was trained with.
    pub(super) fn outside_env(
        agent: &AgentKind,
        player: usize,
        rules: &Arc<Rules>,
        seed: u64,
    ) -> Self {
        let bare = || Options::of_every_tick(MAX_TICKS).into();
        let options = agent.policy().map_or_else(bare, |policy| policy.options().clone());
        Self::new(agent, player, options, rules, seed)
    }

    /// This seat with a share of its actions replaced by those of `random`.
    pub(crate) fn with_noise(self, share: f64, seed: u64) -> Self {
        let noise = (share > 0.0).then(|| (share, seeds::Stream::new(seed, seeds::Purpose::Noise)));
        Self { noise, ..self }
    }

    /// Who plays it.
    pub fn agent(&self) -> &AgentKind {
        &self.agent
    }

    /// How it observes and acts.
    pub fn options(&self) -> &Arc<Options> {
        &self.options
    }

    fn step_of(&self, game: &Game) -> u64 {
        game.tick() / u64::from(self.options.frameskip)
    }

    /// Whether it has yet to choose its action for the step that `game` is in.
    pub(crate) fn is_due(&self, game: &Game) -> bool {
        self.held.is_none_or(|(step, _)| step != self.step_of(game))
    }

    /// Whether it has chosen no action yet.
    pub(crate) fn is_new(&self) -> bool {
        self.held.is_none()
    }

    /// Holds `action` for the step that `game` is in.
    pub(crate) fn hold(&mut self, game: &Game, action: Input) {
        let step = self.step_of(game);
        let replacement = self.noise.and_then(|(share, random)| {
            let is_replaced = (random.word(2 * step) >> 11) as f64 / ((1u64 << 53) as f64) < share;
            let is_analogue = self.options.action_set == ActionSet::Continuous;
            is_replaced.then(|| any_action(random.word(2 * step + 1), is_analogue))
        });
        self.held = Some((step, replacement.unwrap_or(action)));
    }

    /// Writes an external agent's observation of a new step. Pictures have no visual effects.
    pub(crate) fn observe(&mut self, game: &Game, rules: &Rules, out: &mut [u8]) {
        let State::External(observer) = &mut self.state else { return };
        Sight::through_as(self.options.sight(), game, self.player, |game| {
            let start = || Observer::new(&self.options, rules, game);
            observer.get_or_insert_with(start).advance(game, self.cost, out);
        });
    }

    /// Tells a planner of its player's last step, whose cost it keeps count of.
    pub(crate) fn spend(&mut self, step: &Terms) {
        if let State::Planner(planner) = &mut self.state {
            planner.spend(step);
        }
    }

    /// Replaces its random stream, so that a look-ahead cannot foresee its choices.
    pub(crate) fn reseed(&mut self, seed: u64) {
        let random = seeds::Stream::new(seeds::of_player(seed, self.player), seeds::Purpose::Agent);
        match &mut self.state {
            State::Random(agent) => agent.random = random,
            State::Planner(agent) => agent.random = random,
            State::Policy(agent) => agent.random = random,
            State::Spin | State::Autopilot(_) | State::External(_) => {}
        }
    }
}

/// It is given the game as it is, and plays its own player. An external agent has been asked
/// beforehand, through its connection.
impl Seat {
    /// Has those of some seats of one player that hold a policy choose their actions, as a batch for
    /// each policy. The actions are those that each would choose alone, and [`Agent::act`] gives them.
    pub(crate) fn ask_policies<'a>(seats: impl Iterator<Item = (&'a mut Self, &'a Game)>) {
        const MOST_AT_ONCE: usize = 16;
        let policy_of = |seat: &Self| match &seat.state {
            State::Policy(agent) => agent.batchable().map(Arc::as_ptr),
            _ => None,
        };
        let due = seats.filter(|(seat, game)| policy_of(seat).is_some() && seat.is_due(game));
        let mut due: ArrayVec<_, MOST_AT_ONCE> = due.take(MOST_AT_ONCE).collect();
        due.sort_unstable_by_key(|(seat, _)| policy_of(seat));
        for batch in due.chunk_by_mut(|one, other| policy_of(one.0) == policy_of(other.0)) {
            let games: ArrayVec<_, MOST_AT_ONCE> = batch.iter().map(|&(_, game)| game).collect();
            let Some(policy) = batch[0].0.agent.policy().cloned() else { continue };
            policy.run_batch(&games, batch[0].0.player, |index, outputs| {
                let (seat, game) = &mut batch[index];
                let State::Policy(agent) = &seat.state else { return };
                let input = agent.sampler(game)(outputs);
                seat.hold(game, seat.options.action_set.nearest(input));
            });
        }
    }
}

impl Agent for Seat {
    fn act(&mut self, game: &Game) -> Input {
        let (is_due, mut spin) = (self.is_due(game), Input::RIGHT | Input::FIRE);
        let agent: Option<&mut dyn Agent> = match &mut self.state {
            State::Random(agent) => Some(agent),
            State::Spin => Some(&mut spin),
            State::Autopilot(agent) => Some(agent),
            State::Planner(agent) => Some(&mut **agent),
            State::Policy(agent) => {
                agent.cost = self.cost;
                Some(agent)
            }
            State::External(_) => None,
        };
        if let Some(agent) = agent.filter(|_| is_due) {
            let input = Sight::through_as(None, game, self.player, |game| agent.act(game));
            self.hold(game, self.options.action_set.nearest(input));
        }
        self.held.map_or(Input::empty(), |(_, action)| action)
    }
}

impl AgentKind {
    /// An agent for one game. The same seed makes it play the same way.
    ///
    /// # Panics
    /// If it is external: such an agent plays only in a match or an env.
    pub fn start(&self, seed: u64) -> Box<dyn Agent> {
        assert!(self.external().is_none(), "an external agent cannot read a game");
        let drawn = |it: &Arc<super::Policy>| it.options().rules_of(it.rules().clone(), seed);
        let rules = self.policy().map_or_else(|| self.usual_rules(), drawn);
        Box::new(Seat::outside_env(self, 0, &rules, seed))
    }
}
