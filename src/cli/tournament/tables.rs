//! A tournament's report, for a person.

use std::path::Path;

use crate::cli::Failure;
use crate::cli::output::say;
use crate::text::{listed, printable};
use crate::tournament::Report;

pub fn print(report: &Report, folder: &Path) -> Result<(), Failure> {
    let (env, games) = (report.env.as_deref().unwrap_or_default(), report.games.len());
    let plural = if report.seeds == 1 { "" } else { "s" };
    say(format_args!("{env}, {games} games on {} seed{plural}", report.seeds))?;
    print_table(&ranking(report))?;
    print_table(&head_to_head(report))?;
    say("")?;
    for ranked in &report.ranking {
        let mut forfeits =
            report.games.iter().flat_map(|it| Some((it, it.forfeit_of(&ranked.agent)?)));
        if let Some((game, forfeit)) = forfeits.next() {
            let (agent, replay, cause) =
                (&ranked.agent, game.replay.display(), &forfeit.fault.cause);
            say(format_args!("{agent} first forfeited in {replay}: {cause}"))?;
        }
    }
    if let Some(wins) = &report.wins_by_seat {
        say(format_args!("wins by seat  {}", listed(wins)))?;
    }
    if let Some(digest) = &report.salt_sha256 {
        say(format_args!("salt          SHA-256 {digest}"))?;
    }
    say(format_args!("replays       {}", folder.display()))
}

fn ranking(report: &Report) -> Vec<Vec<String>> {
    let rating = if report.wins_by_seat.is_some() { "rating" } else { "mean score" };
    let header = ["", "agent", rating, "95% interval", "won", "drawn", "lost", "forfeited"];
    let whole = |value: f64| value.round() as i64;
    let rows = report.ranking.iter().zip(1..).map(|(it, rank): (_, u32)| {
        let interval = it.ci95.map(|[low, high]| format!("{} to {}", whole(low), whole(high)));
        let counts = [it.record.wins, it.record.draws, it.record.losses, it.forfeits as u64];
        let rating = whole(it.rating).to_string();
        let cells = [rank.to_string(), it.agent.clone(), rating, interval.unwrap_or_default()];
        cells.into_iter().chain(counts.map(|count| count.to_string())).collect()
    });
    std::iter::once(header.map(String::from).into()).chain(rows).collect()
}

fn head_to_head(report: &Report) -> Vec<Vec<String>> {
    let ranks = (1..=report.ranking.len()).map(|rank| rank.to_string());
    let header = [String::new(), "won-drawn-lost against".into()].into_iter().chain(ranks.clone());
    let rows = ranks.zip(&report.ranking).zip(&report.head_to_head).map(|((rank, ranked), row)| {
        let cells = row.iter().map(|record| {
            record.map_or(String::new(), |it| format!("{}-{}-{}", it.wins, it.draws, it.losses))
        });
        [rank, ranked.agent.clone()].into_iter().chain(cells).collect()
    });
    std::iter::once(header.collect()).chain(rows).collect()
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
