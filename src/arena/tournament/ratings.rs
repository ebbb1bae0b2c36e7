//! Bradley-Terry ratings on the Elo scale, with intervals by the Bayesian bootstrap over seeds.

use engine::seeds::{Purpose, Stream};

use crate::results::interval::{RESAMPLES, Z, percentile_interval, student_t, uniform};

/// A lead of 400 means odds of ten to one.
const ELO_PER_LOG_ODDS: f64 = 400.0 / std::f64::consts::LN_10;
/// Newton's method takes about ten, and one more for each factor of e in the longest odds.
const MOST_STEPS: usize = 200;

/// Two agents' games. A win is a point, and a draw is half a point for each.
pub struct Meeting {
    pub agents: [usize; 2],
    /// The two agents' points on each seed. Every meeting has the same seeds.
    pub points: Vec<[f32; 2]>,
}

/// Each agent's rating and its 95% interval. The ratings' mean is 0.
///
/// Each agent is given one win and one loss beforehand, shared among its opponents, so that an
/// unbeaten agent's rating is finite. More for each pair would pull a large field together.
/// Resamples weight those wins too, or else an unbeaten agent's interval would have no width.
pub fn rate(agents: usize, meetings: &[Meeting]) -> Vec<(f64, [f64; 2])> {
    let best = fit(meetings, &totals(agents, meetings, || 1.0), vec![0.0; agents]);
    let mut random = Stream::new(0, Purpose::Agent);
    let mut exponential = || -libm::log(uniform(&mut random));
    let resample = |_| fit(meetings, &totals(agents, meetings, &mut exponential), best.clone());
    let resamples = Vec::from_iter((0..RESAMPLES).map(resample));
    // A bootstrap of a few seeds is too narrow, so its spread is widened to that of Student's t.
    // The prior's win and loss add two degrees of freedom.
    let widening = match meetings[0].points.len() {
        1 => 1.0,
        seeds => student_t(seeds + 1) / Z * ((seeds + 1) as f64 / (seeds - 1) as f64).sqrt(),
    };
    let rating = |agent: usize| {
        let widened = resamples.iter().map(|it| best[agent] + widening * (it[agent] - best[agent]));
        (
            best[agent] * ELO_PER_LOG_ODDS,
            percentile_interval(widened.map(|it| it * ELO_PER_LOG_ODDS)),
        )
    };
    (0..agents).map(rating).collect()
}

/// The points of each meeting, with a `weight` for each seed and for each prior win.
fn totals(agents: usize, meetings: &[Meeting], mut weight: impl FnMut() -> f64) -> Vec<[f64; 2]> {
    let weights = Vec::from_iter(meetings[0].points.iter().map(|_| weight()));
    let total = |meeting: &Meeting| {
        let add = |[one, other]: [f64; 2], (points, weight): (&[f32; 2], &f64)| {
            [one + weight * f64::from(points[0]), other + weight * f64::from(points[1])]
        };
        let prior = [weight(), weight()].map(|wins| wins / (agents - 1) as f64);
        meeting.points.iter().zip(&weights).fold(prior, add)
    };
    meetings.iter().map(total).collect()
}

/// The log-strengths of greatest likelihood, by Newton's method from `strengths`.
fn fit(meetings: &[Meeting], totals: &[[f64; 2]], mut strengths: Vec<f64>) -> Vec<f64> {
    let count = strengths.len();
    for _ in 0..MOST_STEPS {
        // The likelihood leaves the mean free. A constant added to the Hessian holds it still.
        let (mut hessian, mut step) = (vec![vec![1.0; count]; count], vec![0.0; count]);
        for (&Meeting { agents: [one, other], .. }, &[won, lost]) in meetings.iter().zip(totals) {
            let chance = 1.0 / (1.0 + libm::exp(strengths[other] - strengths[one]));
            let slope = won * (1.0 - chance) - lost * chance;
            let curvature = (won + lost) * chance * (1.0 - chance);
            for (row, column, slope) in [(one, other, slope), (other, one, -slope)] {
                step[row] += slope;
                hessian[row][row] += curvature;
                hessian[row][column] -= curvature;
            }
        }
        solve(hessian, &mut step);
        // Far from the optimum, a whole step can overshoot.
        let longest = step.iter().fold(0.0, |longest: f64, it| longest.max(it.abs()));
        for (strength, step) in strengths.iter_mut().zip(step) {
            *strength += step / (2.0 * longest).max(1.0);
        }
        if longest < 1e-6 {
            break;
        }
    }
    strengths
}

/// Replaces `vector` with its quotient by a positive definite `matrix`, by Gaussian elimination.
fn solve(mut matrix: Vec<Vec<f64>>, vector: &mut [f64]) {
    for pivot in 0..vector.len() {
        let (above, below) = matrix.split_at_mut(pivot + 1);
        for (row, index) in below.iter_mut().zip(pivot + 1..) {
            let factor = row[pivot] / above[pivot][pivot];
            for (value, above) in row[pivot..].iter_mut().zip(&above[pivot][pivot..]) {
                *value -= factor * above;
            }
            vector[index] -= factor * vector[pivot];
        }
    }
    for (index, row) in matrix.iter().enumerate().rev() {
        let known: f64 = row.iter().zip(&*vector).skip(index + 1).map(|(a, b)| a * b).sum();
        vector[index] = (vector[index] - known) / row[index];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first agent wins both games of `won` seeds, and loses both of the rest.
    fn meeting(agents: [usize; 2], won: usize, seeds: usize) -> Meeting {
        let points = (0..seeds).map(|seed| if seed < won { [2.0, 0.0] } else { [0.0, 2.0] });
        Meeting { agents, points: points.collect() }
    }

    #[test]
    fn odds_of_ten_to_one_are_a_lead_of_400() {
        let points = vec![[9.0, 0.0]];
        let ratings = rate(2, &[Meeting { agents: [0, 1], points }]);
        assert!((ratings[0].0 - 200.0).abs() < 1e-6 && (ratings[1].0 + 200.0).abs() < 1e-6);
    }

    #[test]
    fn each_agent_is_expected_to_score_what_it_did_even_at_long_odds() {
        let pairs = [([0, 1], 250), ([0, 2], 500), ([0, 3], 500), ([1, 2], 500), ([1, 3], 499)];
        let meetings = pairs.into_iter().chain([([2, 3], 100)]);
        let meetings = Vec::from_iter(meetings.map(|(agents, won)| meeting(agents, won, 500)));
        let (ratings, mut surplus) = (rate(4, &meetings), [0.0; 4]);
        for (&Meeting { agents: [a, b], .. }, [won, lost]) in
            meetings.iter().zip(totals(4, &meetings, || 1.0))
        {
            let expected = (won + lost) / (1.0 + 10f64.powf((ratings[b].0 - ratings[a].0) / 400.0));
            surplus[a] += won - expected;
            surplus[b] -= won - expected;
        }
        assert!(surplus.iter().all(|it| it.abs() < 1e-6), "{surplus:?}");
        assert!(ratings.iter().all(|&(rating, [low, high])| low < rating && rating < high));
    }

    #[test]
    fn unbeaten_agent_has_a_finite_interval_that_rises_with_its_games() {
        let [few, many] = [1, 100].map(|seeds| rate(2, &[meeting([0, 1], seeds, seeds)])[0].1);
        assert!(few[0] < 0.0 && many[0] > 300.0, "{few:?} {many:?}");
        assert!(many[0] + 100.0 < many[1] && many[1].is_finite(), "{many:?}");
    }

    /// The share of intervals that hold the true rating, where those are spread evenly.
    fn coverage(agents: usize, spread: f64, seeds: usize, tournaments: usize) -> f64 {
        let truth = |agent: usize| spread * (agent as f64 / (agents - 1) as f64 - 0.5);
        let (mut random, mut held) = (Stream(1), 0);
        for _ in 0..tournaments {
            let pairs = (0..agents).flat_map(|one| (0..one).map(move |other| [one, other]));
            let meetings = Vec::from_iter(pairs.map(|[one, other]| {
                let chance = 1.0 / (1.0 + 10f64.powf((truth(other) - truth(one)) / 400.0));
                let mut game = || f32::from(uniform(&mut random) < chance);
                let points = (0..seeds).map(|_| game() + game()).map(|won| [won, 2.0 - won]);
                Meeting { agents: [one, other], points: points.collect() }
            }));
            let ratings = rate(agents, &meetings).into_iter().enumerate();
            held +=
                ratings.filter(|(it, (_, ends))| (ends[0]..ends[1]).contains(&truth(*it))).count();
        }
        held as f64 / (agents * tournaments) as f64
    }

    #[test]
    fn intervals_hold_the_true_ratings_in_a_large_field_and_with_few_games() {
        let fields = [
            (16, 1200.0, 50, 30),
            (8, 600.0, 10, 60),
            (4, 600.0, 5, 120),
            (8, 600.0, 2, 60),
            (2, 200.0, 50, 300),
        ];
        for (agents, spread, seeds, tournaments) in fields {
            let share = coverage(agents, spread, seeds, tournaments);
            assert!((0.92..0.99).contains(&share), "{share} with {agents} agents on {seeds} seeds");
        }
    }

    #[test]
    fn interval_counts_a_seeds_two_games_as_one_sample() {
        let [low, high] = rate(2, &[meeting([0, 1], 200, 400)])[0].1;
        // The log-odds of 400 fair samples have a standard error of 0.1, and each agent gets half.
        let expected = 1.96 * 0.1 * ELO_PER_LOG_ODDS;
        assert!(((high - low) / expected - 1.0).abs() < 0.1, "{low} to {high}");
    }
}
