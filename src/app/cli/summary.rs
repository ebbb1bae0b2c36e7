//! Prints summaries and tables.

use arena::report::{commonest_first, summary_lines};
use arena::results::Summary;
use engine::episode::Deaths;
use engine::text::printable;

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

pub fn print_lines<'a>(lines: impl IntoIterator<Item = (&'a str, String)>) -> Result<(), Failure> {
    lines.into_iter().try_for_each(|(label, text)| say(format_args!("{label:<11} {text}")))
}

pub fn print(summary: &Summary) -> Result<(), Failure> {
    let deaths = (summary.episodes > 0).then(|| ("deaths", causes(summary.deaths)));
    print_lines(summary_lines(summary).into_iter().chain(deaths))
}

/// Prints rows in columns. Those that are named in `left` are aligned to the left.
pub fn print_table(rows: &[Vec<String>], left: &[usize]) -> Result<(), Failure> {
    let width =
        |column: usize| rows.iter().map(|row| printable(&row[column]).chars().count()).max();
    let widths = Vec::from_iter((0..rows[0].len()).flat_map(width));
    rows.iter().try_for_each(|row| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            let cell = printable(cell);
            if left.contains(&column) {
                format!("{cell:<width$}")
            } else {
                format!("{cell:>width$}")
            }
        });
        say(Vec::from_iter(cells).join("  ").trim_end())
    })
}
