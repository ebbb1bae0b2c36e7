//! One row of a call, while it is unpacked.

use engine::episode::Episode;
use engine::game::{Input, Params};
use engine::simd;

use super::Stateless;
use crate::env::{ObsType, Observer};

/// What follows from an episode's rules, which a state does not hold.
pub(super) struct Opening {
    seed: u64,
    params: Params,
    /// One for each player. The frames in them are of no row until it has been loaded.
    observers: Box<[Observer]>,
}

pub(super) struct Unpacked<'a> {
    pub env: &'a Stateless,
    pub episode: &'a mut Episode,
    pub opening: &'a mut Option<Opening>,
}

impl Stateless {
    /// The episode of `seed`, before its first step.
    pub(super) fn start(&self, seed: u64) -> Episode {
        Episode::new(&self.options.rules_of(self.rules.clone(), seed), self.settings, seed)
    }
}

impl Unpacked<'_> {
    /// Unpacks `state`, and says whether it is valid.
    #[inline(always)]
    pub fn load(&mut self, state: &[u8]) -> bool {
        if !self.env.options.random_rules.is_empty() {
            self.take_rules_of(Episode::packed_seed(state));
        }
        match self.env.options.obs_type {
            ObsType::Pixels => self.load_frames(state),
            _ => self.episode.unpack(simd::level(), self.env.key, state),
        }
    }

    /// The oldest frame is last in a state.
    #[inline(never)]
    fn load_frames(&mut self, state: &[u8]) -> bool {
        state.rchunks_exact(self.env.episode_bytes).all(|frame| {
            let is_valid = self.episode.unpack(simd::level(), self.env.key, frame);
            is_valid.then(|| self.add_frame()).is_some()
        })
    }

    #[inline(never)]
    fn take_rules_of(&mut self, seed: u64) {
        match self.opening {
            Some(opening) if opening.seed == seed => self.episode.set_params(&opening.params),
            _ => self.open(seed),
        }
    }

    /// Starts the episode of `seed`, and shows it to the observers.
    #[inline(never)]
    pub fn open(&mut self, seed: u64) {
        let options = &self.env.options;
        let rules = options.rules_of(self.env.rules.clone(), seed);
        *self.episode = Episode::new(&rules, self.env.settings, seed);
        self.episode.count_cost(options.observed_cost());
        let (episode, params) = (&*self.episode, *rules.params());
        let Some(opening) = self.opening else {
            let observer = |player| Observer::of(player, options, &rules, episode);
            let observers = (0..options.players).map(observer).collect();
            return *self.opening = Some(Opening { seed, params, observers });
        };
        (opening.seed, opening.params) = (seed, params);
        Observer::restart_all(opening.observers.iter_mut(), options, &rules, episode);
    }

    /// Overwrites `state` with the first of the episode of `seed`.
    #[inline(never)]
    pub fn restart(&mut self, seed: u64, state: &mut [u8]) {
        self.open(seed);
        state.fill(0);
        for frame in state.chunks_exact_mut(self.env.episode_bytes) {
            self.episode.pack(simd::level(), self.env.key, frame);
        }
    }

    /// Plays a step, with an input for each player.
    #[inline(always)]
    pub fn step(&mut self, inputs: &[Input]) {
        match *inputs {
            [input] => _ = self.episode.step(simd::level(), input),
            _ => self.episode.step_all(simd::level(), inputs, |_, _| {}),
        }
    }

    /// Brings `state`, from which it was loaded, up to date after a step.
    #[inline(always)]
    pub fn store(&mut self, state: &mut [u8]) {
        if self.env.options.obs_type == ObsType::Pixels {
            let bytes = self.env.episode_bytes;
            state.copy_within(..state.len() - bytes, bytes);
            self.add_frame();
        }
        self.episode.pack(simd::level(), self.env.key, state);
    }

    fn add_frame(&mut self) {
        let observers = self.opening.iter_mut().flat_map(|it| &mut it.observers);
        Observer::add_frames(observers, self.episode);
    }

    /// Overwrites `out` with each player's observation.
    #[inline(never)]
    pub fn observe(&self, out: &mut [u8]) {
        let observers = self.opening.iter().flat_map(|it| &it.observers);
        let outs = out.chunks_exact_mut(self.env.observation_bytes);
        for (player, (observer, out)) in observers.zip(outs).enumerate() {
            observer.write(self.episode, player, out);
        }
    }
}
