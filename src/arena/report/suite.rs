//! A suite's scores.

use crate::suite::{EPISODES, Score, VERSIONS};

/// A header, a row for each task, and one for the whole.
pub fn suite_table(score: &Score) -> Vec<Vec<String>> {
    let interval = |[low, high]: [f64; 2]| format!("{low:.3} to {high:.3}");
    let header = ["task", "score", "95% interval", "mean measure", "observing"].map(String::from);
    let tasks = score.tasks.iter().map(|task| {
        let about = task.task;
        let decimals = if about.planner < 100.0 { 3 } else { 0 };
        let cost = task.mean_cost.zip(about.task().options().cost_limit);
        let cost = cost.map(|(cost, limit)| format!("; mean cost {cost:.1}, limit {limit}"));
        [
            about.id.into(),
            format!("{:.3}", task.normalised),
            interval(task.ci95),
            format!("{:.decimals$}", task.mean),
            engine::text::listed(&task.obs_types) + &cost.unwrap_or_default(),
        ]
    });
    let whole = [
        "suite".into(),
        format!("{:.3}", score.score),
        interval(score.ci95),
        String::new(),
        String::new(),
    ];
    [header].into_iter().chain(tasks).chain([whole]).map(Into::into).collect()
}

/// What a reader of that table must know.
pub fn suite_caveats(score: &Score) -> Vec<String> {
    let (runs, episodes) = (score.runs.len(), score.episodes);
    let plural = if runs == 1 { "" } else { "s" };
    let salted =
        "Its seeds are salted. Without --salt, nothing shows that its maker did not choose them.";
    let (tasks, all) = (score.tasks.len(), VERSIONS[score.version].len());
    let not_standard = "This is no standard result";
    let caveats = [
        Some(format!(
            "Suite version {}, {runs} run{plural}. The score is the plain mean; the interquartile mean is {:.3}.",
            score.version, score.iqm
        )),
        (score.seeds == "unchecked").then(|| salted.into()),
        (tasks < all).then(|| format!("{not_standard}: it has {tasks} of the {all} tasks.")),
        (episodes as u64 != EPISODES)
            .then(|| format!("{not_standard}: it has {episodes} episodes a task, not {EPISODES}.")),
    ];
    caveats.into_iter().flatten().collect()
}
