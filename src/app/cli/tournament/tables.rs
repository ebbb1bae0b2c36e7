//! A tournament's report, for a person.

use std::path::Path;

use arena::report::Ranking;
use engine::text::printable;

use crate::cli::Failure;
use crate::cli::output::say;

pub fn print(ranking: &Ranking, folder: &Path) -> Result<(), Failure> {
    say(ranking.heading())?;
    print_table(&ranking.table())?;
    print_table(&ranking.head_to_head())?;
    say("")?;
    ranking.notes().into_iter().try_for_each(say)?;
    say(format_args!("replays       {}", folder.display()))
}

/// After an empty line. The second column, of names, is aligned to the left.
fn print_table(rows: &[Vec<String>]) -> Result<(), Failure> {
    let width =
        |column: usize| rows.iter().map(|row| printable(&row[column]).chars().count()).max();
    let widths = Vec::from_iter((0..rows[0].len()).flat_map(width));
    say("")?;
    rows.iter().try_for_each(|row| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            let cell = printable(cell);
            if column == 1 { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
        });
        say(Vec::from_iter(cells).join("  ").trim_end())
    })
}
