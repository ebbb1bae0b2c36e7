//! One environment: an episode, with its input history and its pictures.

use std::sync::Arc;

use super::observation::Observer;
use super::{LazyView, Options};
use crate::episode::{Episode, Executed, Tally, state};
use crate::game::{Game, Input, Rules};
use crate::render::View;
use crate::replay::provenance::EPISODE_SEED_KEY;
use crate::replay::{History, InputLog, Metadata, Replay, ReplayError, Session};
use crate::simd;

/// The key under which a replay's metadata holds the options of its environment.
pub(crate) const OPTIONS_KEY: &str = "env";

const OBSERVED_TOGETHER: usize = 4;

/// What a step or a reset tells, besides the observation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The step's reward.
    pub reward: f64,
    /// The step's cost; 0 if the options have none.
    pub cost: f64,
    /// The seed that recreates this episode.
    pub seed: u64,
    /// The score so far.
    pub score: u64,
    /// The ship in play and those in reserve.
    pub lives: u32,
    /// Whether the game or task has ended.
    pub terminated: bool,
    /// Whether the time limit has been reached.
    pub truncated: bool,
    /// The last tick's input, if the episode has had a tick.
    pub executed: Option<Input>,
}

/// An episode in figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Its length.
    pub ticks: u64,
    /// The wave reached.
    pub wave: u32,
    /// Its shots, hits and deaths, and its last step's reward terms.
    pub tally: Tally,
}

impl Statistics {
    /// The figures of `game`, whose events `tally` has heard.
    pub fn of(game: &Game, tally: Tally) -> Self {
        Self { ticks: game.tick(), wave: game.wave(), tally }
    }
}

impl Default for Statistics {
    fn default() -> Self {
        Self { ticks: 0, wave: 1, tally: Tally::default() }
    }
}

/// One environment.
// In C order, so that what every step reads is at its start.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Slot {
    options: Arc<Options>,
    observer: Observer,
    /// With sticky actions, what was asked for at each tick.
    requested: Option<Box<History>>,
    view: LazyView,
    log: InputLog,
    episode: Episode,
}

impl Slot {
    /// Starts an episode. `options` must have passed [`Options::check_with`] these rules.
    pub fn new(rules: Arc<Rules>, options: Arc<Options>, seed: u64) -> Self {
        let rules = options.rules_of(rules, seed);
        let episode = Episode::new(&rules, options.step_settings(), seed);
        Self {
            observer: episode.observe(|game| Observer::new(&options, &rules, game)),
            requested: options.is_sticky().then(Box::default),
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
        self.episode = Episode::new(&self.log.rules, self.episode.settings(), seed);
        self.episode.observe(|game| self.observer.restart(&self.options, &self.log.rules, game));
        self.view = LazyView::default();
        if let Some(requested) = &mut self.requested {
            **requested = History::default();
        }
    }

    /// Hides the true future of the game and of sticky actions. There is no replay from here on.
    pub fn reseed(&mut self, seed: u64) {
        self.episode.reseed(seed);
        self.view = LazyView::starting_at(self.game());
    }

    /// Has the tally count near misses from now on, whether or not the options need them.
    pub fn count_near_misses(&mut self) {
        self.episode.count_near_misses();
    }

    /// Plays one step of an episode that has not ended, and returns its reward.
    #[inline(always)]
    pub fn step(&mut self, action: Input) -> f64 {
        let Executed { stuck, action_ticks } = self.episode.step(simd::level(), action);
        if let Some(requested) = &mut self.requested {
            requested.push(action, stuck.1 + action_ticks);
            self.log.history.push(stuck.0, stuck.1);
        }
        self.log.history.push(action, action_ticks);
        if let Some(frames) = self.observer.frames() {
            self.episode.observe(|game| frames.push(game));
        }
        let reward = self.options.reward.of(&self.episode.tally().step);
        if self.options.reward_clip { reward.clamp(-1.0, 1.0) } else { reward }
    }

    /// The cost of the last step.
    #[inline(always)]
    pub fn cost(&self) -> f64 {
        self.options.cost.as_ref().map_or(0.0, |cost| cost.of(&self.episode.tally().step))
    }

    /// Overwrites `out`, of [`Options::observation_bytes`], with the observation.
    #[inline]
    pub fn observe(&mut self, out: &mut [u8]) {
        match self.observer {
            Observer::Rgb(size) => self.view().in_sight().rgb(size, out),
            _ => self.episode.observe(|game| self.observer.write_without_effects(game, out)),
        }
    }

    /// [`Self::observe`] for each of some slots that have the same options, but faster.
    #[inline]
    pub(crate) fn observe_all(slots: &mut [Self], out: &mut [u8], bytes_each: usize) {
        let mut done = 0;
        let sees_all = |slot: &Self| slot.episode.settings().sight.is_none();
        if slots.first().is_some_and(|it| matches!(it.observer, Observer::State) && sees_all(it)) {
            for group in slots.as_chunks::<OBSERVED_TOGETHER>().0 {
                let games = group.each_ref().map(Self::game);
                state::write(simd::level(), games, &mut out[done * bytes_each..]);
                done += OBSERVED_TOGETHER;
            }
        }
        for (index, slot) in slots.iter_mut().enumerate().skip(done) {
            slot.observe(&mut out[index * bytes_each..][..bytes_each]);
        }
    }

    /// How things stand, after a step that earned `reward`.
    #[inline(always)]
    pub fn report(&self, reward: f64) -> Report {
        Report {
            reward,
            cost: self.cost(),
            seed: self.episode.seed(),
            score: self.game().score(),
            lives: self.game().lives(),
            terminated: self.episode.is_terminated(),
            truncated: self.episode.is_truncated(),
            executed: self.episode.last_input(),
        }
    }

    /// Whether the episode is terminated or truncated.
    #[inline(always)]
    pub fn has_ended(&self) -> bool {
        self.episode.has_ended()
    }

    /// The episode so far, in figures.
    pub fn statistics(&self) -> Statistics {
        Statistics::of(self.game(), *self.episode.tally())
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
