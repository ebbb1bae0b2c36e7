//! What a folder has to show besides its games: a suite's scores, a ranking or a learning curve.

use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use arena::report::{
    head_to_head_table, ranking_heading, ranking_notes, ranking_table, suite_caveats, suite_table,
};
use arena::results::Results;
use arena::suite::{self, SuiteError};
use arena::tournament::Ranking;
use maud::{Markup, html};
use sim::files::{self, Kind};

use super::markup::{self, Filter, List};
use crate::export::{ExportError, Progress};

/// What the trainer calls its plots.
const CURVES: [&str; 2] = ["curve.png", "curves.png"];
const MOST_CURVE_BYTES: u64 = 8 << 20;

/// Its markup, or why there is none.
type Section = Result<Markup, String>;

/// The sections of `folder`, whose replays are `paths`, and why any of them cannot be shown.
pub fn sections_of(
    folder: &Path,
    paths: &[PathBuf],
    results: &Results,
    progress: Progress,
) -> Result<(Markup, Vec<String>), ExportError> {
    let sections = [
        ("suite", "Suite", suite(folder, progress)?),
        ("tournament", "Tournament", tournament(folder, paths, results)),
        ("curve", "Learning curve", curve(folder)),
    ];
    // Where the folder is on this machine is none of its readers' business.
    let prefix = folder.join("").to_string_lossy().into_owned();
    let public = |cause: &str| cause.replace(&prefix, "").replace(MAIN_SEPARATOR, "/");
    let markup = html! {
        @for (id, title, body) in &sections {
            @if let Some(body) = body {
                section id=(id) {
                    h2 { (title) }
                    @match body { Ok(body) => (body), Err(cause) => p .warning { (public(cause)) } }
                }
            }
        }
    };
    Ok((markup, sections.into_iter().filter_map(|(.., body)| body?.err()).collect()))
}

fn suite(folder: &Path, progress: Progress) -> Result<Option<Section>, ExportError> {
    if !suite::holds_result(folder) {
        return Ok(None);
    }
    let keep_going = &mut |done, total| progress(done as u64, total as u64);
    Ok(Some(match suite::score(&[folder.join("")], None, keep_going) {
        Ok(score) => Ok(html! {
            (markup::table("Suite scores", &suite_table(&score), |row, column| {
                let id = score.tasks.get(row).filter(|_| column == 0)?.task.id;
                Some(List { name: id.into(), games: Filter::Folder(id) })
            }))
            @for caveat in suite_caveats(&score) { p .hint { (caveat) } }
        }),
        Err(SuiteError::Stopped) => return Err(ExportError::Cancelled),
        Err(error) => {
            Err(format!("no score is shown, since it breaks the suite's protocol: {error}"))
        }
    }))
}

fn tournament(folder: &Path, paths: &[PathBuf], results: &Results) -> Option<Section> {
    Some(match Ranking::of_folder(folder, paths, results).transpose()? {
        Ok(ranking) => Ok(html! {
            p .warning[ranking.partial] { (ranking_heading(&ranking)) }
            (markup::table("Ranking", &ranking_table(&ranking), |row, column| games_at(&ranking, row, column).filter(|_| column == 1)))
            (markup::table("Head to head", &head_to_head_table(&ranking), |row, column| games_at(&ranking, row, column)))
            @for line in ranking_notes(&ranking) { p .hint { (line) } }
        }),
        Err(cause) => Err(format!("no ranking is shown: {cause}")),
    })
}

/// The games behind a cell of the head-to-head table, whose rows begin with a rank and a name.
fn games_at(ranking: &Ranking, row: usize, column: usize) -> Option<List<'_>> {
    let agent = &*ranking.ranking.get(row).filter(|_| column > 0)?.agent;
    if column == 1 {
        return Some(List { name: agent.into(), games: Filter::Agent(agent) });
    }
    let other = &*ranking.ranking.get(column - 2)?.agent;
    Some(List { name: format!("{agent} and {other}"), games: Filter::Among([agent, other]) })
}

fn curve(folder: &Path) -> Option<Section> {
    let name = CURVES.iter().find(|name| files::exists(&folder.join(name)))?;
    // A link could put any picture on this machine into a page that is sent to others.
    let png = match folder.join(name).is_symlink() {
        true => Err(io::Error::other("it is a link")),
        false => files::read_small(&folder.join(name), MOST_CURVE_BYTES),
    };
    let png = png.and_then(|png| match Kind::of(io::Cursor::new(&png))? {
        Kind::Png => Ok(markup::plot(&png)),
        _ => Err(io::Error::other("it is no PNG")),
    });
    Some(png.map_err(|error| format!("no curve is shown: {name}: {error}")))
}
