//! One environment: an episode, with its input history and its pictures.

mod observing;
mod resuming;
mod seats;

use std::sync::Arc;

use engine::episode::{Episode, Executed};
use engine::game::{Game, Input, Rules};
use engine::simd;
use seats::Seats;

use super::{LazyView, Lineup, Options, Report, Statistics};
use crate::agents::Seat;
use crate::observation::Observer;
use crate::options::OPTIONS_KEY;
use crate::render::View;
use crate::replay::provenance::{AGENTS_KEY, EPISODE_SEED_KEY, OBSERVATIONS_KEY};
use crate::replay::{Histories, InputLog, Metadata, Replay, ReplayError, Session};

/// One environment.
///
/// Where there are several players, methods that name none are about the first.
// In C order, so that what every step reads is at its start.
#[derive(Debug)]
#[repr(C)]
pub struct Slot {
    options: Arc<Options>,
    observer: Observer,
    others: OtherSeats,
    /// With sticky actions, what was asked for at each tick.
    requested: Option<Box<Histories>>,
    view: LazyView,
    log: InputLog,
    episode: Episode,
}

// A derived one would have no `clone_from` of its own, and so would copy the episode's unused room.
impl Clone for Slot {
    fn clone(&self) -> Self {
        Self {
            options: self.options.clone(),
            observer: self.observer.clone(),
            others: self.others.clone(),
            requested: self.requested.clone(),
            view: self.view.clone(),
            log: self.log.clone(),
            episode: self.episode.clone(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { options, observer, others, requested, view, log, episode } = source;
        if !Arc::ptr_eq(&self.options, options) {
            self.options = options.clone();
        }
        self.observer.clone_from(observer);
        self.others.clone_from(others);
        self.requested.clone_from(requested);
        self.view.clone_from(view);
        self.log.clone_from(log);
        self.episode.clone_from(episode);
    }
}

/// The seats after the first.
#[derive(Clone, Debug)]
enum OtherSeats {
    /// The caller plays them, and sees what each sees.
    Open(Box<[Observer]>),
    Played(Box<Seats>),
}

#[inline(always)]
fn remember(
    log: &mut InputLog,
    requested: &mut Option<Box<Histories>>,
    player: usize,
    action: Input,
    Executed { stuck, action_ticks }: Executed,
) {
    if let Some(requested) = requested {
        requested.push(player, action, stuck.1 + action_ticks);
        log.history.push(player, stuck.0, stuck.1);
    }
    log.history.push(player, action, action_ticks);
}

impl OtherSeats {
    /// Every observer of a slot whose first is `first`.
    fn observers_after<'a>(
        &'a mut self,
        first: &'a mut Observer,
    ) -> impl Iterator<Item = &'a mut Observer> {
        let others = if let Self::Open(observers) = self { &mut observers[..] } else { &mut [] };
        std::iter::once(first).chain(others)
    }
}

impl Slot {
    /// Starts an episode. `options` must have passed [`Options::check_with`] these rules.
    pub fn new(rules: Arc<Rules>, options: Arc<Options>, seed: u64) -> Self {
        Self::with_lineup(rules, options, None, seed)
    }

    /// As [`Slot::new`], with the agents of a `lineup` that has passed its check. Only the first
    /// player is then observed.
    pub fn with_lineup(
        rules: Arc<Rules>,
        options: Arc<Options>,
        lineup: Option<Arc<Lineup>>,
        seed: u64,
    ) -> Self {
        let (options, players) = (Options::shared_for(options, &rules), rules.players());
        let rules = options.rules_of(rules, seed);
        let mut episode = Episode::new(&rules, options.step_settings(), seed);
        episode.count_cost(options.observed_cost());
        let observer = |player| Observer::of(player, &options, &rules, &episode);
        Self {
            observer: observer(0),
            others: match lineup {
                Some(lineup) => {
                    OtherSeats::Played(Seats::new(lineup, &options, &rules, seed).into())
                }
                None => OtherSeats::Open((1..players).map(observer).collect()),
            },
            requested: options.is_sticky().then(|| Histories::new(players).into()),
            view: LazyView::default(),
            log: InputLog::new(rules, options.levels().game_seed(seed)),
            episode,
            options,
        }
    }

    /// Starts another episode under the same rules, but for those that are drawn.
    #[inline(never)]
    pub fn restart(&mut self, seed: u64) {
        if !self.options.random_rules.is_empty() {
            self.log.rules = self.options.rules_of(self.log.rules.clone(), seed);
        }
        self.log.restart(self.options.levels().game_seed(seed));
        let Self { options, observer, others, log: InputLog { rules, .. }, episode, .. } = self;
        episode.restart(rules, seed);
        Observer::restart_all(others.observers_after(observer), options, rules, episode);
        if let OtherSeats::Played(seats) = others {
            **seats = Seats::new(seats.lineup.clone(), options, rules, seed);
        }
        self.view = LazyView::default();
        self.requested.iter_mut().for_each(|requested| requested.clear());
    }

    /// Hides the true future of the game, of sticky actions and of the agents' choices. There is no
    /// replay from here on.
    pub fn reseed(&mut self, seed: u64) {
        self.episode.reseed(seed);
        self.agents_mut().iter_mut().flatten().for_each(|seat| seat.reseed(seed));
        self.view = LazyView::starting_at(self.game());
    }

    /// Has the tally count near misses from now on, whether or not the options need them.
    pub fn count_near_misses(&mut self) {
        self.episode.count_near_misses();
    }

    /// Plays one step of an episode that has not ended, and returns its reward.
    #[inline(always)]
    pub fn step(&mut self, action: Input) -> f64 {
        if self.game().is_multiplayer() {
            self.step_all(&[action]);
            self.reward_of(0)
        } else {
            let executed = self.episode.step(simd::level(), action);
            remember(&mut self.log, &mut self.requested, 0, action, executed);
            Observer::add_frames(std::iter::once(&mut self.observer), &self.episode);
            self.options.clipped(self.options.reward.of(&self.episode.tally().step))
        }
    }

    /// Plays one step, with an action for each player. Those of the agents' seats are ignored.
    #[inline(never)]
    pub fn step_all(&mut self, actions: &[Input]) {
        match self.others {
            OtherSeats::Open(_) if actions.len() == self.seats() => self.play(actions),
            _ => {
                let actions = self.with_agents_actions(actions);
                self.play(&actions);
            }
        }
    }

    /// As [`Slot::step_all`], for any number of players. Returns the first player's reward.
    #[inline(always)]
    pub(crate) fn step_with_agents(&mut self, actions: &[Input]) -> f64 {
        match self.with_agents_actions(actions)[..] {
            [only] => self.step(only),
            ref actions => {
                self.play(actions);
                self.reward_of(0)
            }
        }
    }

    fn play(&mut self, actions: &[Input]) {
        self.episode.step_all(
            simd::level(),
            actions,
            #[inline(always)]
            |player, executed| {
                remember(&mut self.log, &mut self.requested, player, actions[player], executed);
            },
        );
        Observer::add_frames(self.others.observers_after(&mut self.observer), &self.episode);
    }

    /// A player's reward for the last step.
    #[inline(always)]
    pub fn reward_of(&self, player: usize) -> f64 {
        self.options.reward_of(&self.episode, player)
    }

    /// The cost of the last step.
    #[inline(always)]
    pub fn cost(&self) -> f64 {
        self.cost_of(0)
    }

    /// A player's cost of the last step.
    #[inline(always)]
    pub fn cost_of(&self, player: usize) -> f64 {
        let Some(cost) = &self.options.cost else { return 0.0 };
        cost.of(&self.episode.tally_of(player).step)
    }

    /// How many players' observations it has: every one's, or with agents only the first's.
    #[inline(always)]
    pub fn seats(&self) -> usize {
        match &self.others {
            OtherSeats::Open(observers) => 1 + observers.len(),
            OtherSeats::Played(_) => 1,
        }
    }

    /// Asks for what a step reads to be brought into the cache.
    #[inline(always)]
    pub(super) fn prefetch(&self) {
        simd::prefetch::<{ std::mem::offset_of!(Slot, episode) }, _>(self);
        self.episode.prefetch();
    }

    /// How things stand, after a step that earned `reward`.
    #[inline(always)]
    pub fn report(&self, reward: f64) -> Report {
        self.report_of(0, reward)
    }

    /// As [`Slot::report`], for any player.
    #[inline(always)]
    pub fn report_of(&self, player: usize, reward: f64) -> Report {
        Report::of(&self.options, &self.episode, player, reward)
    }

    /// Whether the episode is terminated or truncated.
    #[inline(always)]
    pub fn has_ended(&self) -> bool {
        self.episode.has_ended()
    }

    /// Whether no step is left to play. A game with no ships is over before its episode has ended.
    #[inline(always)]
    pub fn is_over(&self) -> bool {
        self.has_ended() || self.game().is_over()
    }

    /// The episode so far, in figures.
    pub fn statistics(&self) -> Statistics {
        self.statistics_of(0)
    }

    /// As [`Slot::statistics`], for any player.
    pub fn statistics_of(&self, player: usize) -> Statistics {
        Statistics::of(self.game(), *self.episode.tally_of(player))
    }

    /// The episode now.
    #[inline(always)]
    pub fn episode(&self) -> &Episode {
        &self.episode
    }

    /// The game now.
    #[inline(always)]
    pub fn game(&self) -> &Game {
        self.episode.game()
    }

    /// Its options.
    pub fn options(&self) -> &Arc<Options> {
        &self.options
    }

    /// This episode's rules.
    pub fn rules(&self) -> &Arc<Rules> {
        &self.log.rules
    }

    /// The inputs that were executed after tick `tick`.
    pub fn inputs_since(&self, tick: u64) -> Vec<Input> {
        self.log.inputs_since(tick, self.game())
    }

    /// A copy of the game, with its inputs.
    pub fn session(&self) -> Session {
        Session::of(self.game().clone(), self.log.clone())
    }

    /// The game with its visual effects.
    pub fn view(&mut self) -> &View {
        self.view.following(&self.log, self.episode.game(), self.episode.settings().sight)
    }

    /// What a replay must hold for the episode to be made again from it.
    pub fn metadata(&self) -> Metadata {
        let mut metadata = Metadata::new();
        metadata.insert(OPTIONS_KEY.into(), serde_json::json!(*self.options));
        if self.options.num_levels > 0 {
            metadata.insert(EPISODE_SEED_KEY.into(), self.episode.seed().to_string().into());
        }
        if self.agents().len() > 1 {
            let names = self.agents().iter().map(|seat| Some(seat.as_ref()?.agent().full_name()));
            metadata.insert(AGENTS_KEY.into(), names.collect());
        }
        let usual = self.options.observation_type();
        let own = |seat: &Option<Seat>| {
            let has_own = |seat: &&Seat| seat.agent().is_given_observations();
            let own = seat.as_ref().filter(has_own)?.options().observation_type();
            (own != usual).then(|| serde_json::json!(own))
        };
        if self.agents().iter().any(|seat| own(seat).is_some()) {
            metadata.insert(OBSERVATIONS_KEY.into(), self.agents().iter().map(own).collect());
        }
        metadata
    }

    /// The episode so far, with the options in its metadata.
    pub fn replay(&self) -> Result<Replay, ReplayError> {
        let mut replay = self.log.replay(self.game(), self.episode.is_truncated())?;
        replay.metadata = self.metadata();
        if let Some(requested) = &self.requested {
            replay.set_requested_inputs(requested.last(replay.ticks()));
        }
        Ok(replay)
    }
}
