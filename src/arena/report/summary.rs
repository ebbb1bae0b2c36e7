//! The summary of several episodes.

use engine::episode::Deaths;

use crate::evaluation::Summary;

/// " (95% interval 1 to 2)", or nothing.
pub fn interval(ci95: Option<[f64; 2]>, decimals: usize) -> String {
    let text =
        ci95.map(|[low, high]| format!(" (95% interval {low:.decimals$} to {high:.decimals$})"));
    text.unwrap_or_default()
}

/// The causes that there are, with their counts.
pub fn commonest_first(deaths: Deaths<u64>) -> Vec<(&'static str, u64)> {
    let mut causes: Vec<_> = deaths.named().filter(|&(_, count)| count > 0).collect();
    causes.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    causes
}

/// Labels and their texts, for all but the causes of death.
pub fn summary_lines(summary: &Summary) -> Vec<(&'static str, String)> {
    let Summary { mean, median, best, waves, survival_seconds, truncated, won, stopped, .. } =
        summary;
    let accuracy =
        summary.accuracy.map_or("no shots".into(), |share| format!("{:.1}%", 100.0 * share));
    let within = summary
        .mean_return_within_limit
        .map(|it| format!("; mean return within the limit {it:.2}"));
    let lost = summary.lost.map_or(String::new(), |lost| {
        format!(", {lost} lost, {} drawn", summary.episodes - truncated - won - lost - stopped)
    });
    let stopped = if *stopped > 0 { format!(", {stopped} were stopped") } else { String::new() };
    let endings = format!("{truncated} reached the time limit, {won} won{lost}{stopped}");
    let lines = [
        ("mean score", Some(format!("{mean:.0}{}", interval(summary.ci95, 0)))),
        ("median", Some(format!("{median:.0}; best {best}"))),
        ("mean return", summary.mean_return.filter(|it| it != mean).map(|it| format!("{it:.2}"))),
        ("mean cost", summary.mean_cost.map(|it| format!("{it:.2}{}", within.unwrap_or_default()))),
        ("accuracy", Some(accuracy)),
        ("waves", Some(format!("{waves:.1}"))),
        ("survival", Some(format!("{survival_seconds:.1} s; {endings}"))),
        ("ships lost", Some(format!("{:.1}", summary.ships_lost))),
    ];
    lines.into_iter().filter_map(|(label, text)| Some((label, text?))).collect()
}
