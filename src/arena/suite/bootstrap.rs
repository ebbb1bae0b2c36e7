//! The bootstrap behind every interval of the suite: over seeds and runs, stratified by task.

use engine::seeds::{Purpose, Stream};
use rayon::prelude::*;

use crate::results::interval::{RESAMPLES, Z, student_t};

/// Normalised measures, by task, run and seed.
pub type Episodes = Vec<Vec<Vec<f64>>>;

/// Normalised scores, by task and run.
pub type Scores = Vec<Vec<f64>>;

pub fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len();
    values.sum::<f64>() / count as f64
}

pub fn mean_of(values: &[f64]) -> f64 {
    mean(values.iter().copied())
}

/// The mean without the lowest and the highest quarter, each rounded down, as rliable has it.
pub fn interquartile_mean(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    let cut = values.len() / 4;
    mean_of(&values[cut..values.len() - cut])
}

pub fn scores(episodes: &Episodes) -> Scores {
    episodes.iter().map(|runs| runs.iter().map(|run| mean_of(run)).collect()).collect()
}

/// One method's scores in one resample.
pub struct Resample {
    /// Of the runs that were drawn.
    pub scores: Scores,
    /// Each task's mean over all the runs.
    centres: Vec<f64>,
}

/// Methods with as many episodes draw the same seeds, which pairs them. Each `method` number draws
/// runs of its own. There are none of a single episode, which says nothing of the spread.
pub fn resamples(episodes: &Episodes, method: u64) -> Vec<Resample> {
    let resample = |index: u64| {
        let mut seed_draws = Stream::new(index, Purpose::Agent);
        let mut run_draws = Stream::new(engine::seeds::mix(method, index), Purpose::Lineup);
        let of_task = |runs: &Vec<Vec<f64>>| {
            // The runs played the same seeds, so those are drawn once for them all.
            let seeds = Vec::from_iter(runs[0].iter().map(|_| seed_draws.below(runs[0].len())));
            let scores =
                Vec::from_iter(runs.iter().map(|run| mean(seeds.iter().map(|&it| run[it]))));
            let drawn = Vec::from_iter(runs.iter().map(|_| scores[run_draws.below(runs.len())]));
            (drawn, mean_of(&scores))
        };
        let (scores, centres) = episodes.iter().map(of_task).unzip();
        Resample { scores, centres }
    };
    let count = if episodes[0][0].len() > 1 { RESAMPLES as u64 } else { 0 };
    (0..count).into_par_iter().map(resample).collect()
}

impl Resample {
    /// The scores of some tasks, for a figure that rests on those.
    ///
    /// A bootstrap of a few runs is too narrow. So the part of its spread that comes from drawing
    /// runs is widened to that of Student's t. Half of the tasks count towards its degrees of
    /// freedom, since a few tasks give most of the variance.
    pub fn widened(&self, tasks: std::ops::Range<usize>) -> Vec<f64> {
        let runs = self.scores[0].len();
        let factor = match tasks.len().div_ceil(2) * (runs - 1) {
            0 => 1.0,
            degrees => student_t(degrees) / Z * (runs as f64 / (runs - 1) as f64).sqrt(),
        };
        let of_task = |task: usize| {
            let centre = self.centres[task];
            self.scores[task].iter().map(move |score| centre + factor * (score - centre))
        };
        tasks.flat_map(of_task).collect()
    }
}
