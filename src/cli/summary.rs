//! The table that `eval` and `stats` print.

use super::Failure;
use super::output::say;
use crate::episode::Deaths;
use crate::evaluation::Summary;

/// " (95% interval 1 to 2)", or nothing.
pub fn interval(ci95: Option<[f64; 2]>, decimals: usize) -> String {
    let text =
        ci95.map(|[low, high]| format!(" (95% interval {low:.decimals$} to {high:.decimals$})"));
    text.unwrap_or_default()
}

/// The causes that there are, the commonest first.
pub fn causes(deaths: Deaths<u64>) -> String {
    let mut causes: Vec<_> = deaths.named().filter(|&(_, count)| count > 0).collect();
    causes.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let total: u64 = deaths.0.iter().sum();
    let each = causes.iter().map(|(cause, count)| {
        format!("{cause} {count} ({:.0}%)", 100.0 * *count as f64 / total as f64)
    });
    if total == 0 { "none".into() } else { each.collect::<Vec<_>>().join(", ") }
}

pub fn print(summary: &Summary) -> Result<(), Failure> {
    let Summary { mean, median, best, waves, survival_seconds, truncated, won, stopped, .. } =
        summary;
    let accuracy =
        summary.accuracy.map_or("no shots".into(), |share| format!("{:.1}%", 100.0 * share));
    let stopped = if *stopped > 0 { format!(", {stopped} were stopped") } else { String::new() };
    say(format_args!("mean score  {mean:.0}{}", interval(summary.ci95, 0)))?;
    say(format_args!("median      {median:.0}; best {best}"))?;
    if let Some(mean_return) = summary.mean_return.filter(|it| it != mean) {
        say(format_args!("mean return {mean_return:.2}"))?;
    }
    if let Some(cost) = summary.mean_cost {
        let within = summary
            .mean_return_within_limit
            .map(|it| format!("; mean return within the limit {it:.2}"));
        say(format_args!("mean cost   {cost:.2}{}", within.unwrap_or_default()))?;
    }
    say(format_args!("accuracy    {accuracy}"))?;
    say(format_args!("waves       {waves:.1}"))?;
    let lost = summary.lost.map_or(String::new(), |lost| {
        format!(
            ", {lost} lost, {} drawn",
            summary.episodes - truncated - won - lost - summary.stopped
        )
    });
    say(format_args!(
        "survival    {survival_seconds:.1} s; {truncated} reached the time limit, {won} won{lost}{stopped}"
    ))?;
    say(format_args!("ships lost  {:.1}", summary.ships_lost))?;
    say(format_args!("deaths      {}", causes(summary.deaths)))
}
