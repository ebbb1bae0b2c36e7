//! The 95% confidence interval of a mean.

/// The normal distribution's 97.5th percentile.
pub const Z: f64 = 1.959964;
/// The range of a value about which nothing is known.
pub const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
/// The resamples of a bootstrap.
pub const RESAMPLES: usize = 2000;

/// The 97.5th percentile of Student's t distribution.
pub fn student_t(degrees_of_freedom: usize) -> f64 {
    let exact = [12.7062, 4.3027, 3.1824, 2.7764].get(degrees_of_freedom - 1);
    // Beyond those, its Cornish-Fisher expansion is right to three digits.
    let x = 1.0 / degrees_of_freedom as f64;
    exact.copied().unwrap_or(Z + x * (2.3723 + x * (2.8225 + x * (2.5558 + x * 1.5895))))
}

/// The mean of values that lie within `range`, and its interval.
///
/// Each value comes with its game's seed. Those of one game are one sample, since playing a level
/// again tells nothing of other levels. One sample gives no interval.
pub fn mean_and_interval(
    values: impl IntoIterator<Item = (u64, f64)>,
    [least, most]: [f64; 2],
) -> (f64, Option<[f64; 2]>) {
    let mut values = Vec::from_iter(values);
    // Their order must not matter, even to the last bit.
    values.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mean = values.iter().fold(0.0, |sum, (_, value)| sum + value) / values.len() as f64;
    let games = values.chunk_by(|a, b| a.0 == b.0);
    let count = games.clone().count();
    if count < 2 {
        return (mean, None);
    }
    let weight = count as f64 / values.len() as f64;
    let residuals = games.map(|game| weight * game.iter().map(|it| it.1 - mean).sum::<f64>());
    let mut residuals = Vec::from_iter(residuals);
    let [low, high] = if (most - least).is_finite() {
        // A run of wins must not prove that a loss cannot happen. This is Agresti and Coull's remedy.
        residuals.extend([least, least, most, most].map(|end| end - mean));
        interval_of_mean(&residuals, Z)
    } else {
        interval_of_mean(&residuals, student_t(count - 1))
    };
    (mean, Some([(mean + low.min(0.0)).max(least), (mean + high.max(0.0)).min(most)]))
}

/// `quantile` standard errors about the mean, and more on the side of a long tail: a small sample
/// mostly misses the rare long games. That addition is the first Cornish-Fisher term.
fn interval_of_mean(samples: &[f64], quantile: f64) -> [f64; 2] {
    let count = samples.len() as f64;
    let mean = samples.iter().sum::<f64>() / count;
    let variance = samples.iter().map(|it| (it - mean) * (it - mean)).sum::<f64>() / (count - 1.0);
    let cubes = samples.iter().map(|it| (it - mean) * (it - mean) * (it - mean)).sum::<f64>();
    let margin = quantile * (variance / count).sqrt();
    let skew = if variance > 0.0 { cubes / count / variance } else { 0.0 };
    let tail = skew * (2.0 * quantile * quantile + 1.0) / (6.0 * count);
    [mean - margin + tail.min(0.0), mean + margin + tail.max(0.0)]
}

/// The middle 95% of a figure's values in [`RESAMPLES`] resamples.
pub fn percentile_interval(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let mut values = Vec::from_iter(values);
    values.sort_unstable_by(f64::total_cmp);
    [RESAMPLES / 40, RESAMPLES - 1 - RESAMPLES / 40].map(|at| *values.get(at).unwrap_or(&f64::NAN))
}

/// A draw from the open interval (0, 1).
pub fn uniform(random: &mut engine::seeds::Stream) -> f64 {
    ((random.take() >> 12) as f64 + 0.5) / (1u64 << 52) as f64
}

#[cfg(test)]
mod tests {
    use engine::seeds::Stream;

    use super::*;

    /// The share of simulated evaluations whose interval holds `truth`.
    fn coverage(
        truth: f64,
        range: [f64; 2],
        mut evaluation: impl FnMut(&mut Stream) -> Vec<(u64, f64)>,
    ) -> f64 {
        let mut random = Stream(1);
        let intervals = (0..4000).flat_map(|_| mean_and_interval(evaluation(&mut random), range).1);
        intervals.filter(|&[low, high]| low <= truth && truth <= high).count() as f64 / 4000.0
    }

    #[test]
    fn interval_holds_the_mean_of_a_long_tailed_score() {
        for episodes in [20, 100, 400] {
            let share = coverage(1.0, [0.0, f64::INFINITY], |random| {
                (0..episodes).map(|seed| (seed, -uniform(random).ln())).collect()
            });
            assert!((0.935..0.97).contains(&share), "{share} with {episodes} episodes");
        }
    }

    #[test]
    fn interval_holds_the_mean_when_few_levels_are_played_many_times() {
        let share = coverage(1.5, UNBOUNDED, |random| {
            let levels = [(); 5].map(|()| uniform(random) + uniform(random));
            (0..200).map(|it| (it % 5, levels[it as usize % 5] + uniform(random))).collect()
        });
        assert!((0.935..0.97).contains(&share), "{share}");
    }

    #[test]
    fn interval_holds_the_rate_of_a_rare_win() {
        for (rate, episodes) in [(0.02, 20), (0.05, 100), (0.5, 20), (0.97, 50)] {
            let share = coverage(rate, [0.0, 1.0], |random| {
                (0..episodes).map(|seed| (seed, f64::from(uniform(random) < rate))).collect()
            });
            assert!(share > 0.935, "{share} at {rate} with {episodes} episodes");
        }
    }

    #[test]
    fn student_t_matches_its_tables() {
        for (degrees, expected) in [(4, 2.776), (5, 2.571), (10, 2.228), (100, 1.984)] {
            assert!((student_t(degrees) - expected).abs() < 1e-3, "{degrees}");
        }
    }
}
