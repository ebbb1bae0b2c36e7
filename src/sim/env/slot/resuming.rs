//! A slot that takes up an episode in its middle, as a dataset's does. It then has no replay.

use std::sync::Arc;

use engine::episode::Episode;
use engine::game::{Input, Rules};
use engine::simd;

use super::Slot;
use crate::env::{LazyView, ObsType, Observer};

impl Slot {
    /// For replacing the episode. [`Slot::begin_observing`] must follow.
    #[inline]
    pub(crate) fn episode_mut(&mut self) -> &mut Episode {
        &mut self.episode
    }

    /// Plays a step that no observation will show.
    #[inline(always)]
    pub(crate) fn skip(&mut self, actions: &[Input]) {
        match *actions {
            [only] => drop(self.episode.step(simd::level(), only)),
            _ => self.episode.step_all(simd::level(), actions, |_, _| {}),
        }
    }

    /// As [`Slot::step_all`], on the quicker path for a lone player.
    #[inline(always)]
    pub(crate) fn step_alone_or_all(&mut self, actions: &[Input]) {
        match *actions {
            [only] => drop(self.step(only)),
            _ => self.step_all(actions),
        }
    }

    /// Has the observations forget all that came before this step. `rules` gives the episode's.
    #[inline]
    pub(crate) fn begin_observing(&mut self, rules: impl FnOnce() -> Arc<Rules>) {
        self.log.history.clear();
        self.requested.iter_mut().for_each(|requested| requested.clear());
        if self.options.observe_rules {
            self.log.rules = rules();
        } else if self.options.obs_type == ObsType::Rgb {
            self.view = LazyView::starting_at(self.game());
        }
        let observers = self.others.observers_after(&mut self.observer);
        Observer::restart_all(observers, &self.options, &self.log.rules, &self.episode);
    }
}
