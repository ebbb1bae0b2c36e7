//! The parts of a report, as HTML. `assets/report.js` fills in the table of games.

use arena::report::commonest_first;
use maud::{Markup, html};

use super::group::Group;
use super::{Fault, MOST_GAMES};
use crate::export::page::png_url;

const COLUMNS: [&str; 9] =
    ["Game", "Played by", "Score", "Return", "Time", "Wave", "Ships lost", "Accuracy", "Ending"];
const MOST_BARS: u64 = 24;
/// Further faults are only counted.
const MOST_NAMED: usize = 1000;

/// The first row is the header.
pub fn table(caption: &str, rows: &[Vec<String>]) -> Markup {
    html! {
        div .scrolls tabindex="0" role="group" aria-label=(caption) {
            table {
                thead { tr { @for cell in &rows[0] { th scope="col" { (cell) } } } }
                tbody { @for row in &rows[1..] { tr { @for cell in row { td { (cell) } } } } }
            }
        }
    }
}

pub fn curve(png: &[u8]) -> Markup {
    html! { section { h2 { "Learning curve" } img .curve src=(png_url(png)) alt="Score and reward against steps"; } }
}

pub fn faults(faults: &[Fault], names: &[String]) -> Markup {
    html! {
        @if !faults.is_empty() {
            details #faults .warning open[faults.len() < 6] {
                summary { "Files that cannot be read or do not verify, and so count in no figure: " (faults.len()) }
                ul {
                    @for fault in faults.iter().take(MOST_NAMED) { li { (names[fault.index]) ": " (fault.cause) } }
                    @if faults.len() > MOST_NAMED { li { "and " (faults.len() - MOST_NAMED) " more" } }
                }
            }
        }
    }
}

pub fn left_out(indices: &[usize], names: &[String], most_bytes: usize) -> Markup {
    html! {
        @if !indices.is_empty() {
            details #left-out .warning {
                summary { "Games left out of this page: " (indices.len()) }
                p {
                    "It holds at most " (MOST_GAMES) " games and " (most_bytes / 1_000_000)
                    " MB of replays. These count in the summary, but are not in the table:"
                }
                ul {
                    @for run in indices.chunk_by(|a, b| a + 1 == *b) {
                        li { (names[run[0]]) @if let [_, .., last] = run { " to " (names[*last]) } }
                    }
                }
            }
        }
    }
}

/// The least of 1, 2, 5, 10, 20 and so on whose bars cover the scores.
fn bar_width(lowest: u64, highest: u64) -> u64 {
    let widths = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    widths.into_iter().find(|it| highest / it - lowest / it < MOST_BARS).unwrap_or(u64::MAX)
}

fn histogram(scores: &[u64]) -> Option<Markup> {
    let (&lowest, &highest) = (scores.iter().min()?, scores.iter().max()?);
    let width = bar_width(lowest, highest);
    let (first, last) = (lowest / width, highest / width);
    let mut counts = vec![0; (last - first + 1) as usize];
    scores.iter().for_each(|score| counts[(score / width - first) as usize] += 1);
    let tallest: usize = *counts.iter().max()?;
    Some(html! {
        h3 { "Scores" }
        div .histogram {
            @for (count, bar) in counts.iter().zip(first..) {
                @let label = format!("{} to {}: {count}", bar * width, (bar + 1) * width - 1);
                div role="img" title=(label) aria-label=(label) style={ "height:" ((100 * count).div_ceil(tallest)) "%" } {
                    @if *count > 0 { span { (count) } }
                }
            }
        }
        div .axis { span { (first * width) } span { ((last + 1) * width) } }
    })
}

fn causes(group: &Group) -> Markup {
    let (causes, total) = (commonest_first(group.deaths), group.deaths.0.iter().sum::<u64>());
    html! {
        h3 { "Causes of death" @if group.counts_every_seat { ", of every player" } }
        p .hint { @if total == 0 { "No ship was lost." } @else { "Choose one to step through those deaths." } }
        div .causes {
            @for (cause, count) in causes {
                @let share = format!("{:.0}%", 100.0 * count as f64 / total as f64);
                button type="button" data-cause=(cause) aria-pressed="false" style={ "--share:" (share) } {
                    span { (cause) } span { (count) " (" (share) ")" }
                }
            }
        }
    }
}

/// A group with no name has all the games.
pub fn groups(groups: Vec<(Option<&str>, Group)>) -> Markup {
    html! {
        section #report {
            h2 { "Summary" }
            label hidden[groups.len() < 2] {
                "Folder "
                select #group {
                    @for (name, _) in &groups {
                        option data-folder=[name] { (name.map_or("all", |it| if it.is_empty() { "." } else { it })) }
                    }
                }
            }
            @for (index, (_, group)) in groups.iter().enumerate() {
                div .group hidden[index > 0] {
                    dl { @for (label, text) in group.lines() { dt { (label) } dd { (text) } } }
                    div .charts { div { (histogram(&group.scores).unwrap_or_default()) } div { (causes(group)) } }
                }
            }
        }
        section {
            h2 { "Games" }
            div .scrolls {
                table #games {
                    thead { tr { @for column in COLUMNS { th scope="col" { button type="button" { (column) } } } } }
                    tbody {}
                }
            }
            div .row {
                button #earlier-rows type="button" { "Previous" }
                button #later-rows type="button" { "Next" }
                span #rows-shown .hint role="status" {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn bars_are_as_narrow_as_round_numbers_allow() {
        let widths =
            [(7, 7), (0, 23), (0, 24), (1000, 230_000)].map(|(a, b)| super::bar_width(a, b));
        assert_eq!(widths, [1, 1, 2, 10_000]);
    }
}
