//! The parts of a report, as HTML.

use std::collections::{BTreeMap, BTreeSet};

use arena::report::{
    IDENTITY_LABELS, commonest_first, estimate, identity_lines, measure_name, summary_lines,
};
use arena::results::{Experiment, Omission};
use engine::episode::Deaths;
use engine::text::listed;
use maud::{Markup, html};
use serde::Serialize;
use serde_json::json;

use crate::export::page::png_url;

/// The most games in a page.
pub const MOST_GAMES: usize = 10_000;
/// With more experiments than this, each has only its row in the overview.
const MOST_SUMMARIES: usize = 100;
const MOST_BARS: f64 = 24.0;
/// Further omissions are only counted.
const MOST_NAMED: usize = 1000;

/// Some of a report's games, which a click on a table's cell lists.
#[derive(Serialize)]
pub struct List<'a> {
    pub name: String,
    #[serde(flatten)]
    pub games: Filter<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter<'a> {
    /// Those in any folder of this name.
    Folder(&'a str),
    /// The tournament's games that this agent played.
    Agent(&'a str),
    /// The tournament's games that only these agents played.
    Among([&'a str; 2]),
}

/// The first row is the header. `list_at` is given each cell's row below that, and its column.
pub fn table<'a>(
    caption: &str,
    rows: &[Vec<String>],
    list_at: impl Fn(usize, usize) -> Option<List<'a>>,
) -> Markup {
    let cell = |text: &str, list: Option<List>| {
        html! {
            @match list.filter(|_| !text.is_empty()) {
                Some(list) => button type="button" data-list=(json!(list)) title={ "List the games: " (list.name) } { (text) },
                None => (text),
            }
        }
    };
    html! {
        div .scrolls tabindex="0" role="group" aria-label=(caption) {
            table {
                thead { tr { @for cell in &rows[0] { th scope="col" { (cell) } } } }
                tbody {
                    @for (row, texts) in rows[1..].iter().enumerate() {
                        tr { @for (column, text) in texts.iter().enumerate() { td { (cell(text, list_at(row, column))) } } }
                    }
                }
            }
        }
    }
}

pub fn plot(png: &[u8]) -> Markup {
    html! { img .curve src=(png_url(png)) alt="The return against steps"; }
}

pub fn curve(png: &[u8]) -> Markup {
    html! { section { h2 { "Learning curve" } (plot(png)) } }
}

pub fn omissions(omitted: &BTreeMap<usize, Omission>, names: &[String]) -> Markup {
    html! {
        @if !omitted.is_empty() {
            details #faults .warning open[omitted.len() < 6] {
                summary { "Files that count in no figure: " (omitted.len()) }
                ul {
                    @for (&index, omission) in omitted.iter().take(MOST_NAMED) {
                        li { (names[index]) ": " (omission.describe(|other| names[other].clone())) }
                    }
                    @if omitted.len() > MOST_NAMED { li { "and " (omitted.len() - MOST_NAMED) " more" } }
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

/// The least of 1, 2, 5, 10, 20 and so on, from 10 to the power `finest`, whose bars cover the
/// values; and its decimals.
fn bar_width(lowest: f64, highest: f64, finest: i32) -> Option<(f64, usize)> {
    let of_power = |power: i32| {
        [1.0, 2.0, 5.0].map(|digit| (digit * 10f64.powi(power), (-power).max(0) as usize))
    };
    let covers =
        |(width, _): &(f64, _)| (highest / width).floor() - (lowest / width).floor() < MOST_BARS;
    (finest..30).flat_map(of_power).find(covers)
}

/// Of the measure.
fn histogram(experiment: &Experiment) -> Option<Markup> {
    let values = experiment.episodes().filter(|it| it.is_whole()).map(|it| it.measure);
    let (lowest, highest) = (values.clone().reduce(f64::min)?, values.clone().reduce(f64::max)?);
    let finest = if values.clone().all(|value| value.fract() == 0.0) { 0 } else { -3 };
    let (width, decimals) = bar_width(lowest, highest, finest)?;
    let bar_of = |value: f64| ((value / width).floor() - (lowest / width).floor()) as usize;
    let start = |bar: usize| ((lowest / width).floor() + bar as f64) * width;
    // A bar of whole numbers ends one before the next begins.
    let ends = |bar: usize| {
        [start(bar), start(bar + 1) - f64::from(finest == 0)].map(|end| format!("{end:.decimals$}"))
    };
    let mut counts = vec![0; bar_of(highest) + 1];
    values.for_each(|value| counts[bar_of(value)] += 1);
    let tallest: usize = *counts.iter().max()?;
    Some(html! {
        h3 { @if measure_name(experiment.episodes()) == "score" { "Scores" } @else { "Returns" } }
        div .histogram {
            @for (bar, count) in counts.iter().enumerate() {
                @let label = format!("{}: {count}", ends(bar).join(" to "));
                div role="img" title=(label) aria-label=(label) style={ "height:" ((100 * count).div_ceil(tallest)) "%" } {
                    @if *count > 0 { span { (count) } }
                }
            }
        }
        div .axis { span { (ends(0)[0]) } span { (ends(counts.len() - 1)[1]) } }
    })
}

fn causes(experiments: &[Experiment]) -> Markup {
    let mut deaths = Deaths::<u64>::default();
    experiments.iter().flat_map(Experiment::episodes).for_each(|it| deaths += it.deaths);
    let total = deaths.0.iter().sum::<u64>();
    let is_of_all = experiments.iter().all(|it| it.games.values().all(|seats| seats.len() > 1));
    html! {
        h3 { "Causes of death" @if is_of_all && total > 0 { ", of every player" } }
        p .hint { @if total == 0 { "No ship was lost." } @else { "Choose one to step through those deaths." } }
        div .causes {
            @for (cause, count) in commonest_first(deaths) {
                @let share = format!("{:.0}%", 100.0 * count as f64 / total as f64);
                button type="button" data-cause=(cause) aria-pressed="false" style={ "--share:" (share) } {
                    span { (cause) } span { (count) " (" (share) ")" }
                }
            }
        }
    }
}

/// A name for each experiment: its folders, and a number if another has the same.
fn labels(experiments: &[Experiment], names: &[String]) -> Vec<String> {
    let folder = |&index: &usize| names[index].rsplit_once('/').map_or(".", |(folder, _)| folder);
    let folders =
        |it: &Experiment| listed(BTreeSet::from_iter(it.games.keys().map(folder)).iter().take(3));
    let (labels, mut counts) = (Vec::from_iter(experiments.iter().map(folders)), BTreeMap::new());
    labels.iter().for_each(|label| *counts.entry(label).or_insert(0) += 1);
    let numbered = labels.iter().zip(1..).map(|(label, number)| match counts[label] {
        1 => label.clone(),
        _ => format!("{label} #{number}"),
    });
    numbered.collect()
}

/// A row for each experiment, with its mean and whatever tells it from the others.
fn overview(experiments: &[Experiment], labels: &[String]) -> Markup {
    let lines =
        Vec::from_iter(experiments.iter().map(|it| BTreeMap::from_iter(identity_lines(it))));
    let differs =
        |key: &&str| *key == "episodes" || lines.iter().any(|it| it.get(key) != lines[0].get(key));
    let keys = Vec::from_iter(IDENTITY_LABELS.into_iter().filter(differs));
    let header = ["experiment", "mean return"].iter().chain(&keys).map(|it| it.to_string());
    let rows = experiments.iter().zip(labels).zip(&lines).map(|((experiment, label), lines)| {
        let summary = Some(experiment.summary()).filter(|it| it.episodes > 0);
        let mean =
            experiment.identity.agent.as_ref().and(summary).map(|it| estimate(it.mean, it.ci95));
        let rest = keys.iter().map(|key| listed(lines.get(key)));
        [label.clone(), listed(mean)].into_iter().chain(rest).collect()
    });
    table("Experiments", &Vec::from_iter([header.collect()].into_iter().chain(rows)), |_, _| None)
}

/// Each experiment's figures, and with several an overview. No figure pools two of them.
pub fn summaries(experiments: &[Experiment], names: &[String]) -> Markup {
    let (labels, is_alone) = (labels(experiments, names), experiments.len() == 1);
    let shown = if experiments.len() > MOST_SUMMARIES { &[] } else { experiments };
    html! {
        section #report {
            h2 { "Summary" }
            label hidden[shown.len() < 2] {
                "Experiment "
                select #group autocomplete="off" {
                    @if !is_alone { option value="" { "all" } }
                    @for (index, label) in labels.iter().enumerate().take(shown.len()) {
                        option value=(label) data-experiment=[(!is_alone).then_some(index)] { (label) }
                    }
                }
            }
            @if experiments.len() > 1 { div .group { (overview(experiments, &labels)) (causes(experiments)) } }
            @for experiment in shown {
                @let has_subject = experiment.identity.agent.is_some();
                @let figures = if has_subject { summary_lines(&experiment.summary()) } else { Vec::new() };
                div .group hidden[!is_alone] {
                    dl { @for (label, text) in identity_lines(experiment).into_iter().chain(figures) { dt { (label) } dd { (text) } } }
                    div .charts {
                        @if let Some(histogram) = histogram(experiment).filter(|_| has_subject) { div { (histogram) } }
                        div { (causes(std::slice::from_ref(experiment))) }
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn bars_are_as_narrow_as_round_numbers_allow() {
        let ranges = [(7.0, 7.0), (0.0, 23.0), (-12.0, 12.0), (1000.0, 230_000.0)];
        let widths =
            ranges.map(|(lowest, highest)| super::bar_width(lowest, highest, 0).unwrap().0);
        assert_eq!(widths, [1.0, 1.0, 2.0, 10_000.0]);
        assert_eq!(super::bar_width(-0.5, 0.5, -3), Some((0.05, 2)));
    }
}
