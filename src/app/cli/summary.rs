//! The table that `eval` and `stats` print.

use arena::evaluation::Summary;
use arena::report::{commonest_first, summary_lines};
use engine::episode::Deaths;

use super::Failure;
use super::output::say;

/// The causes that there are, the commonest first.
pub fn causes(deaths: Deaths<u64>) -> String {
    let total: u64 = deaths.0.iter().sum();
    let each = commonest_first(deaths).into_iter().map(|(cause, count)| {
        format!("{cause} {count} ({:.0}%)", 100.0 * count as f64 / total as f64)
    });
    if total == 0 { "none".into() } else { engine::text::listed(each) }
}

pub fn print(summary: &Summary) -> Result<(), Failure> {
    let mut lines = summary_lines(summary).into_iter().chain([("deaths", causes(summary.deaths))]);
    lines.try_for_each(|(label, text)| say(format_args!("{label:<11} {text}")))
}
