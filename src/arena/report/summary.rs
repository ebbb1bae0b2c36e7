//! An experiment and its summary, as labels and texts.

use engine::episode::Deaths;
use engine::text::listed;

use crate::results::{EpisodeResult, Experiment, Summary};

/// Those of [`identity_lines`], in order.
pub const IDENTITY_LABELS: [&str; 7] =
    ["episodes", "played by", "rules", "opponents", "team-mates", "options", "salt"];

/// The decimals that these figures need.
pub fn decimals_for(values: impl IntoIterator<Item = f64, IntoIter: Clone>) -> usize {
    let mut values = values.into_iter();
    match values.clone().map(f64::abs).fold(0.0, f64::max) {
        largest if largest >= 100.0 || values.all(|it| it.fract() == 0.0) => 0,
        largest => 2 + usize::from(largest < 1.0),
    }
}

/// Such as "1.50 (95% interval 1.00 to 2.00)".
pub fn estimate(mean: f64, ci95: Option<[f64; 2]>) -> String {
    let decimals = decimals_for(ci95.into_iter().flatten().chain([mean]));
    let interval =
        ci95.map(|[low, high]| format!(" (95% interval {low:.decimals$} to {high:.decimals$})"));
    format!("{mean:.decimals$}{}", interval.unwrap_or_default())
}

/// What to call the measure: "score" where it is just the points.
pub fn measure_name<'a>(mut episodes: impl Iterator<Item = &'a EpisodeResult>) -> &'static str {
    if episodes.all(|it| it.measure == it.score as f64) { "score" } else { "return" }
}

/// The causes that there are, with their counts.
pub fn commonest_first(deaths: Deaths<u64>) -> Vec<(&'static str, u64)> {
    let mut causes: Vec<_> = deaths.named().filter(|&(_, count)| count > 0).collect();
    causes.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    causes
}

/// How many games there are, who played them, and under which conditions.
pub fn identity_lines(experiment: &Experiment) -> Vec<(&'static str, String)> {
    let Experiment { identity, games, planned } = experiment;
    let (count, stopped) = (games.len(), games.values().filter(|it| !it[0].is_whole()).count());
    let whole = if identity.agent.is_some() { "evaluation" } else { "tournament" };
    let mut count = match experiment.is_partial() {
        true => format!("only {} of its {whole}'s {planned}", count - stopped),
        false => (count - stopped).to_string(),
    };
    if stopped > 0 {
        count += &format!("; {stopped} more were stopped, and count in no mean");
    }
    let texts = [
        count,
        listed(&identity.agent),
        identity.rules_in_words(),
        listed(&identity.opponents),
        listed(&identity.teammates),
        identity.options_in_words(),
        listed(identity.salt_sha256.iter().map(|it| format!("SHA-256 {it}"))),
    ];
    IDENTITY_LABELS.into_iter().zip(texts).filter(|(_, text)| !text.is_empty()).collect()
}

/// All the figures but the causes of death. The first is the measure.
pub fn summary_lines(summary: &Summary) -> Vec<(&'static str, String)> {
    let &Summary { episodes, median, best, waves, survival_seconds, truncated, won, .. } = summary;
    let (is_points, decimals) = (summary.mean == summary.mean_score, decimals_for([median, best]));
    let limit = summary.mean_return_within_limit.map_or("", |_| ", within the limit on cost");
    let mean = estimate(summary.mean, summary.ci95) + limit;
    let accuracy =
        summary.accuracy.map_or("no shots".into(), |share| format!("{:.1}%", 100.0 * share));
    let lost = summary.lost.map_or(String::new(), |lost| {
        format!(", {lost} lost, {} drawn", episodes - truncated - won - lost)
    });
    let endings = format!("{truncated} reached the time limit, {won} won{lost}");
    let lines = [
        (if is_points { "mean score" } else { "mean return" }, Some(mean)),
        ("median", Some(format!("{median:.decimals$}; best {best:.decimals$}"))),
        ("mean points", (!is_points).then(|| format!("{:.0}", summary.mean_score))),
        ("mean cost", summary.mean_cost.map(|cost| format!("{cost:.2}"))),
        ("accuracy", Some(accuracy)),
        ("waves", Some(format!("{waves:.1}"))),
        ("survival", Some(format!("{survival_seconds:.1} s; {endings}"))),
        ("ships lost", Some(format!("{:.1}", summary.ships_lost))),
    ];
    let lines = lines.into_iter().filter_map(|(label, text)| Some((label, text?)));
    lines.filter(|_| episodes > 0).collect()
}
