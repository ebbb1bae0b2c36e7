//! Which game an episode's seed starts: its level, and its drawn rules.

use std::sync::Arc;

use engine::episode::Levels;
use engine::episode::draws::{self, RuleDraw};
use engine::game::Rules;
use engine::seeds;

use super::Options;
use crate::error::EnvError;
use crate::observation::MAX_COST_SHARE;

impl Options {
    /// The games that episodes are chosen from.
    pub fn levels(&self) -> Levels {
        Levels { first: self.start_level as u32, count: self.num_levels as u32 }
    }

    fn draws(&self, is_evaluation: bool) -> impl Iterator<Item = &RuleDraw> + Clone {
        self.random_rules.draws().iter().map(move |draw| {
            self.evaluation_rules.get(draw.key).filter(|_| is_evaluation).unwrap_or(draw)
        })
    }

    /// As [`Options::check`], and refuses draws that these rules would leave no room for.
    pub fn check_with(&self, rules: &Rules) -> Result<(), EnvError> {
        self.check()?;
        let options =
            [("random_rules", &self.random_rules), ("evaluation_rules", &self.evaluation_rules)];
        for (index, (option, _)) in options.iter().enumerate().filter(|it| !it.1.1.is_empty()) {
            draws::check(rules, self.draws(index == 1)).map_err(|cause| {
                EnvError::Invalid(format!(
                    "{option}: under 2% of the draws are playable; in one, {cause}"
                ))
            })?;
        }
        Ok(())
    }

    /// The rules of the episode of `seed`. `rules` must have passed [`Options::check_with`].
    pub fn rules_of(&self, rules: Arc<Rules>, seed: u64) -> Arc<Rules> {
        if self.random_rules.is_empty() {
            return rules;
        }
        let draws = self.draws(seeds::is_for_evaluation(seed));
        draws::draw(&rules, draws, self.levels().game_seed(seed)).into()
    }

    /// The values that `observe_rules` appends to the observations of a game with `rules`.
    pub(crate) fn observed_rules(&self, rules: &Rules) -> impl Iterator<Item = f32> {
        self.observed_draws().iter().map(|draw| draw.scaled(draw.value_in(rules)))
    }

    /// The lowest and highest of each value that `observe_rules` and `observe_cost` append.
    pub fn appended_bounds(&self) -> Vec<(f32, f32)> {
        let bounds = self.observed_draws().iter().zip(self.draws(true)).map(|(usual, held_out)| {
            let [low, high] = held_out.choices.ends().map(|end| usual.scaled(end));
            (low.min(-1.0), high.max(1.0))
        });
        bounds.chain(self.observe_cost.then_some((-MAX_COST_SHARE, MAX_COST_SHARE))).collect()
    }

    pub(crate) fn observed_draws(&self) -> &[RuleDraw] {
        if self.observe_rules { self.random_rules.draws() } else { &[] }
    }
}
