//! A suite's scores, and comparisons of them.

use crate::suite::{Comparison, EPISODES, Estimate, NamedScore, Score, VERSIONS};

fn rounded(score: f64) -> String {
    format!("{score:.3}").replace("-0.000", "0.000")
}

fn interval([low, high]: [f64; 2]) -> String {
    if low.is_nan() { "unknown".into() } else { format!("{} to {}", rounded(low), rounded(high)) }
}

/// A header, a row for each task, and one for the whole.
pub fn suite_table(score: &Score) -> Vec<Vec<String>> {
    let header = ["task", "score", "95% interval", "mean measure", "observing"].map(String::from);
    let tasks = score.tasks.iter().map(|task| {
        let about = task.task;
        let decimals = if about.planner < 100.0 { 3 } else { 0 };
        let cost = task.mean_cost.zip(about.task().options().cost_limit);
        let cost = cost.map(|(cost, limit)| format!("; mean cost {cost:.1}, limit {limit}"));
        [
            about.id.into(),
            rounded(task.normalised),
            interval(task.ci95),
            format!("{:.decimals$}", task.mean),
            engine::text::listed(&task.obs_types) + &cost.unwrap_or_default(),
        ]
    });
    let whole =
        ["suite".into(), rounded(score.score), interval(score.ci95), String::new(), String::new()];
    [header].into_iter().chain(tasks).chain([whole]).map(Into::into).collect()
}

/// What a reader of that table must know.
pub fn suite_caveats(score: &Score) -> Vec<String> {
    let (version, runs, iqm) = (score.version, runs(score), rounded(score.iqm));
    let about = format!(
        "Suite version {version}, {runs}. The score is the plain mean; the interquartile mean is {iqm}."
    );
    [about].into_iter().chain(warnings(score)).collect()
}

fn runs(score: &Score) -> String {
    format!("{} run{}", score.runs.len(), if score.runs.len() == 1 { "" } else { "s" })
}

fn warnings(score: &Score) -> Vec<String> {
    let (tasks, all, episodes) = (score.tasks.len(), VERSIONS[score.version].len(), score.episodes);
    let salted =
        "Its seeds are salted. Without --salt, nothing shows that its maker did not choose them.";
    let shortfalls = [
        (tasks < all).then(|| format!("{tasks} of the {all} tasks")),
        (episodes as u64 != EPISODES)
            .then(|| format!("{episodes} episodes a task, not {EPISODES}")),
    ];
    let shortfalls = Vec::from_iter(shortfalls.into_iter().flatten()).join(", and ");
    let warnings = [
        (score.seeds == "unchecked").then(|| salted.into()),
        (!score.standard).then(|| format!("This is no standard result: it has {shortfalls}.")),
    ];
    warnings.into_iter().flatten().collect()
}

/// What is reported of a score: each task's, the mean and the interquartile mean.
fn estimates(score: &Score) -> Vec<(&str, Estimate)> {
    let tasks = score.tasks.iter().map(|it| (it.task.id, it.normalised, it.ci95));
    let whole = [("score", score.score, score.ci95), ("IQM", score.iqm, score.iqm_ci95)];
    tasks.chain(whole).map(|(label, value, ci95)| (label, Estimate { value, ci95 })).collect()
}

fn cell(Estimate { value, ci95 }: Estimate) -> String {
    format!("{} ({})", rounded(value), interval(ci95))
}

/// The methods' scores, with a column for each, and then any pairs, with a row for each.
pub fn comparison_tables(comparison: &Comparison) -> Vec<Vec<Vec<String>>> {
    let mut scores = vec![vec![format!("suite version {}", comparison.version)]];
    scores.extend(estimates(&comparison.methods[0].score).iter().map(|it| vec![it.0.into()]));
    for method in &comparison.methods {
        let cells = estimates(&method.score).into_iter().map(|it| cell(it.1));
        let column = [method.name.clone()].into_iter().chain(cells);
        scores.iter_mut().zip(column).for_each(|(row, cell)| row.push(cell));
    }
    let header = ["pair", "difference", "probability of improvement", "paired episodes"];
    let mut pairs = vec![header.map(String::from).to_vec()];
    pairs.extend(comparison.pairs.iter().map(|pair| {
        vec![
            format!("{} against {}", pair.first, pair.second),
            cell(pair.difference),
            cell(pair.probability_of_improvement),
            pair.episodes.to_string(),
        ]
    }));
    [scores, pairs].into_iter().filter(|table| table.len() > 1).collect()
}

/// A header, and a row for each figure of a comparison. Users' names go through `text`.
pub fn comparison_rows(comparison: &Comparison, text: fn(&str) -> String) -> Vec<Vec<String>> {
    let header = ["version", "method", "against", "figure", "value", "low", "high", "standard"];
    let mut rows = vec![header.map(String::from).to_vec()];
    let mut add = |names: [&str; 2], figure: &str, Estimate { value, ci95: [low, high] }| {
        let labels =
            [comparison.version.to_string(), text(names[0]), text(names[1]), figure.into()];
        let figures =
            [value, low, high].map(|it| if it.is_nan() { String::new() } else { it.to_string() });
        let mut named = comparison.methods.iter().filter(|it| names.contains(&&*it.name));
        let is_standard = named.all(|it| it.score.standard);
        rows.push(labels.into_iter().chain(figures).chain([is_standard.to_string()]).collect());
    };
    for method in &comparison.methods {
        estimates(&method.score).into_iter().for_each(|it| add([&method.name, ""], it.0, it.1));
    }
    for pair in &comparison.pairs {
        let names = [&*pair.first, &pair.second];
        pair.tasks.iter().for_each(|(id, difference)| add(names, id, *difference));
        add(names, "score", pair.difference);
        add(names, "probability of improvement", pair.probability_of_improvement);
    }
    rows
}

/// What a reader of a comparison must know.
pub fn comparison_caveats(comparison: &Comparison) -> Vec<String> {
    let each = comparison.methods.iter().map(|NamedScore { name, score }| {
        format!("Method {name} has {}. {}", runs(score), warnings(score).join(" "))
            .trim_end()
            .into()
    });
    ["The score is the plain mean, and intervals are 95%.".into()].into_iter().chain(each).collect()
}
