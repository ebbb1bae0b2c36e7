//! The replays that `stats` and a folder's page count, and what they say of the others.

use std::path::{Path, PathBuf};

use arena::results::{Omission, Results};

use super::options::find_replays;
use super::output::note;
use super::{Failure, Status};

/// Whether `folder` is a training run's that lacks its evaluation's replays, as those of 0.2.0 do.
pub fn has_only_best_game(folder: &Path) -> bool {
    folder.join("log.csv").is_file() && !folder.join("final-evaluation").is_dir()
}

fn is_best_game(path: &Path) -> bool {
    path.ends_with("best.replay") && sim::files::exists(&path.with_file_name("log.csv"))
}

/// The given files, and the replays in the folders but for each training run's best game, which is
/// no sample of its policy's play.
pub fn find_samples(given: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let is_sample = |path: &PathBuf| !is_best_game(path) || given.contains(path);
    let (samples, best): (Vec<_>, Vec<_>) = find_replays(given)?.into_iter().partition(is_sample);
    for run in best.iter().flat_map(|it| it.parent()).filter(|it| has_only_best_game(it)) {
        let cause = "this run kept only its best game, which says nothing of its mean; \
                     open its report.html, or evaluate it with `asteroids eval --agent`";
        if samples.is_empty() {
            return Err(Failure::at(run, cause));
        }
        note(format_args!("asteroids: {}: left out: {cause}", run.display()));
    }
    Ok(samples)
}

/// Names each replay that counts in no figure.
pub fn note_omissions(paths: &[PathBuf], results: &Results) -> Status {
    let name = |index: usize| paths[index].display().to_string();
    let statuses = results.omitted.iter().map(|(&index, omission)| {
        note(format_args!("asteroids: {}: {}", name(index), omission.describe(name)));
        match omission {
            Omission::Unreadable(_) => Status::Unusable,
            Omission::Failed(_) => Status::Failed,
            Omission::Repeats(_) => Status::Good,
        }
    });
    statuses.max().unwrap_or(Status::Good)
}
