//! A page on many games: their summaries, a table of them, and their deaths by cause.

mod folder;
mod games;
mod markup;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arena::results::{Load, Omission, Results};
pub use folder::sections_of;
pub(super) use games::{ending, winner};
pub use markup::curve;
use maud::{Markup, html};
use sim::agents::Policy;

use super::page::Page;
use crate::export::{ExportError, Progress};

/// The most that the replays in a page take.
pub const MOST_BYTES: usize = 32_000_000;
/// A notebook's file holds a page for each cell.
pub const MOST_BYTES_IN_NOTEBOOK: usize = 4_000_000;

/// The games of a report.
pub struct ReportPage<'a> {
    pub title: String,
    /// The page names its games from here.
    pub folder: &'a Path,
    pub paths: &'a [PathBuf],
    pub load: Load<'a>,
    /// It must have played some of them.
    pub policy: Option<Arc<Policy>>,
    pub most_bytes: usize,
}

impl ReportPage<'_> {
    /// Verifies the games.
    pub fn read(&self, progress: Progress) -> Result<Results, ExportError> {
        let keep_going = &mut |done| progress(done as u64, self.paths.len() as u64);
        Results::read(self.paths, self.load, None, keep_going).ok_or(ExportError::Cancelled)
    }

    /// The page, and the number of games that it has no room for. `heading` is a suite's scores, a
    /// tournament's ranking or a learning curve.
    pub fn write(self, results: &Results, heading: Markup) -> Result<(Page, usize), ExportError> {
        let names = Vec::from_iter(self.paths.iter().map(|path| name_in(self.folder, path)));
        let (mut rows, mut room, mut left_out) = (BTreeMap::new(), self.most_bytes, Vec::new());
        let mut suits_policy = false;
        let failed = results.omitted.iter().filter(|(_, it)| matches!(it, Omission::Failed(_)));
        for (index, row) in games::in_turns(results).chain(failed.map(|(&index, _)| (index, None)))
        {
            if room == 0 || rows.len() == markup::MOST_GAMES {
                left_out.push(index);
                continue;
            }
            let unreadable = |error| ExportError::Invalid(format!("{}: {error}", names[index]));
            let replay = (self.load)(index).map_err(unreadable)?;
            let game = games::with_row(names[index].clone(), &replay, row).map_err(unreadable)?;
            suits_policy |= self.policy.as_ref().is_some_and(|it| it.may_have_played(&replay));
            if game.size() <= room {
                room -= game.size();
                rows.insert(index, game);
            } else {
                // Filling what is left with short games would misrepresent the rest.
                room = if game.size() > self.most_bytes { room } else { 0 };
                left_out.push(index);
            }
        }
        if self.policy.is_some() && !suits_policy {
            return Err(ExportError::Invalid("that policy played none of these games".into()));
        }
        left_out.sort_unstable();
        let report = Some(html! {
            (heading)
            (markup::omissions(&results.omitted, &names))
            (markup::left_out(&left_out, &names, self.most_bytes))
            (markup::summaries(&results.experiments, &names))
            (games::table())
        });
        let (games, policies) = (rows.into_values().collect(), Vec::from_iter(self.policy));
        Ok((Page { title: self.title, games, policies, report, ..Page::default() }, left_out.len()))
    }
}

/// `path` from `folder` on, with `/` between its parts. Escapes keep two names apart where they are
/// not UTF-8.
fn name_in(folder: &Path, path: &Path) -> String {
    let parts = path.strip_prefix(folder).unwrap_or(path).iter().map(|part| {
        part.to_str().map_or_else(|| part.as_encoded_bytes().escape_ascii().to_string(), Into::into)
    });
    Vec::from_iter(parts).join("/")
}
