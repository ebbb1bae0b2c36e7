//! The report on a folder, which may be a suite's result, a tournament or a training run.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arena::report::{Ranking, suite_caveats, suite_table};
use arena::suite::{self, Run, Score, SuiteError};
use arena::tournament::REPORT_FILE;
use maud::{Markup, html};
use sim::agents::Policy;
use sim::replay::Replay;

use super::{MOST_BYTES, Report, Written, markup};
use crate::export::{ExportError, Progress};

/// What the trainer calls its plots.
const CURVES: [&str; 2] = ["curve.png", "curves.png"];

/// `paths` are the replays in `folder`.
pub fn of_folder(
    folder: &Path,
    paths: &[PathBuf],
    policy: Option<Arc<Policy>>,
    progress: Progress,
) -> Result<Written, ExportError> {
    // Escapes keep two names apart where they are not UTF-8.
    let text = |part: &OsStr| {
        part.to_str().map_or_else(|| part.as_encoded_bytes().escape_ascii().to_string(), Into::into)
    };
    let name = |path: &PathBuf| {
        Vec::from_iter(path.strip_prefix(folder).unwrap_or(path).iter().map(text)).join("/")
    };
    let suite = suite(folder, &mut |_| progress(0, paths.len() as u64))?;
    let has_total = suite.is_none();
    let sections = [("suite", "Suite", suite), ("tournament", "Tournament", tournament(folder))];
    let curves = CURVES.iter().flat_map(|name| fs::read(folder.join(name)));
    let report = Report {
        title: folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into(),
        names: paths.iter().map(name).collect(),
        load: &|index| Replay::load(&paths[index]),
        policy,
        most_bytes: MOST_BYTES,
        has_total,
        heading: html! {
            @for (id, title, body) in &sections {
                @if let Some(body) = body {
                    section id=(id) {
                        h2 { (title) }
                        @match body { Ok(tables) => (tables), Err(refusal) => p .warning { (refusal) } }
                    }
                }
            }
            @for png in curves { (markup::curve(&png)) }
        },
    };
    let refusals = sections.into_iter().filter_map(|(.., body)| body?.err()).collect();
    Ok(Written { refusals, ..report.write(progress)? })
}

/// Its tables, or why there are none.
type Section = Result<Markup, String>;

fn suite(
    folder: &Path,
    keep_going: &mut dyn FnMut(usize) -> bool,
) -> Result<Option<Section>, ExportError> {
    let is_run = |run: &PathBuf| suite::TASKS.iter().any(|task| run.join(task.id).is_dir());
    // A training run of several seeds has folders of the same names.
    let Some(runs) = suite::find_runs(&[folder.into()]).ok().filter(|it| it.iter().any(is_run))
    else {
        return Ok(None);
    };
    let runs = runs.iter().map(|run| Run::check(run, None, keep_going));
    Ok(Some(match runs.collect::<Result<Vec<_>, _>>().and_then(|runs| Score::of(&runs)) {
        Ok(score) => Ok(html! {
            (markup::table("Suite scores", &suite_table(&score)))
            @for caveat in suite_caveats(&score) { p .hint { (caveat) } }
        }),
        Err(SuiteError::Stopped) => return Err(ExportError::Cancelled),
        Err(SuiteError::Refused { path, cause }) => {
            let path = path.strip_prefix(folder).unwrap_or(&path).display();
            Err(format!("no score is shown, since it breaks the suite's protocol: {path}: {cause}"))
        }
        Err(error) => return Err(ExportError::Invalid(error.to_string())),
    }))
}

fn tournament(folder: &Path) -> Option<Section> {
    let path = Some(folder.join(REPORT_FILE)).filter(|path| path.is_file())?;
    let ranking = fs::read_to_string(path)
        .map_err(|it| it.to_string())
        .and_then(|it| Ranking::read(&it, folder));
    let ranking = ranking.map_err(|cause| format!("no ranking is shown: {REPORT_FILE}: {cause}"));
    Some(ranking.map(|ranking| {
        html! {
            p .hint { (ranking.heading()) ", as " (REPORT_FILE) " has it" }
            (markup::table("Ranking", &ranking.table()))
            (markup::table("Head to head", &ranking.head_to_head()))
            @for line in ranking.notes() { p .hint { (line) } }
        }
    }))
}
