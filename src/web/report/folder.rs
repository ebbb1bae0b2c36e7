//! The report on a folder, which may be a suite's result, a tournament or a training run.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use maud::{Markup, html};

use super::{MOST_BYTES, Report, Written, markup};
use crate::Replay;
use crate::agents::Policy;
use crate::export::{ExportError, Progress};
use crate::report::{Ranking, suite_caveats, suite_table};
use crate::suite::{self, Run, Score, SuiteError};
use crate::tournament::REPORT_FILE;

/// What the trainer calls its plots.
const CURVES: [&str; 2] = ["curve.png", "curves.png"];

/// `paths` are the replays in `folder`.
pub fn of_folder(
    folder: &Path,
    paths: &[PathBuf],
    policy: Option<Arc<Policy>>,
    progress: Progress,
) -> Result<Written, ExportError> {
    let name = |path: &PathBuf| {
        let parts = path.strip_prefix(folder).unwrap_or(path).iter();
        Vec::from_iter(parts.map(|part| part.to_string_lossy())).join("/")
    };
    let suite = suite(folder, &mut |_| progress(0, paths.len() as u64))?;
    let curves = CURVES.iter().flat_map(|name| fs::read(folder.join(name)));
    let report = Report {
        title: folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into(),
        names: paths.iter().map(name).collect(),
        load: &|index| Replay::load(&paths[index]),
        policy,
        most_bytes: MOST_BYTES,
        has_total: suite.is_none(),
        heading: html! {
            (suite.unwrap_or_default())
            (tournament(folder).unwrap_or_default())
            @for png in curves { (markup::curve(&png)) }
        },
    };
    report.write(progress)
}

fn suite(
    folder: &Path,
    keep_going: &mut dyn FnMut(usize) -> bool,
) -> Result<Option<Markup>, ExportError> {
    let is_run = |run: &PathBuf| suite::TASKS.iter().any(|task| run.join(task.id).is_dir());
    // A training run of several seeds has folders of the same names.
    let Some(runs) = suite::find_runs(&[folder.into()]).ok().filter(|it| it.iter().any(is_run))
    else {
        return Ok(None);
    };
    let runs = runs.iter().map(|run| Run::check(run, None, keep_going));
    let body = match runs.collect::<Result<Vec<_>, _>>().and_then(|runs| Score::of(&runs)) {
        Ok(score) => html! {
            (markup::table("Suite scores", &suite_table(&score)))
            @for caveat in suite_caveats(&score) { p .hint { (caveat) } }
        },
        Err(SuiteError::Stopped) => return Err(ExportError::Cancelled),
        Err(SuiteError::Refused { path, cause }) => {
            let path = path.strip_prefix(folder).unwrap_or(&path).display();
            html! { p .warning { "It has no score, since it breaks the protocol: " (path) " " (cause) } }
        }
        Err(error) => return Err(ExportError::Invalid(error.to_string())),
    };
    Ok(Some(html! { section #suite { h2 { "Suite" } (body) } }))
}

fn tournament(folder: &Path) -> Option<Markup> {
    let text = fs::read_to_string(folder.join(REPORT_FILE)).ok()?;
    let body = match serde_json::from_str::<Ranking>(text.trim_start_matches('\u{feff}')) {
        Ok(ranking) => html! {
            p .hint { (ranking.heading()) ", as " (REPORT_FILE) " has it" }
            (markup::table("Ranking", &ranking.table()))
            (markup::table("Head to head", &ranking.head_to_head()))
            @for line in ranking.notes() { p .hint { (line) } }
        },
        Err(error) => html! { p .warning { (REPORT_FILE) " cannot be read: " (error) } },
    };
    Some(html! { section #tournament { h2 { "Tournament" } (body) } })
}
