//! Finds the runs of a suite's result.

use std::io;
use std::path::{Path, PathBuf};

use sim::files;

use super::{SuiteError, TASKS};

/// Where `suite train` keeps its checkpoints, in folders with the same names as a result's.
const TRAINING: &str = "training";

fn is_run(folder: &Path) -> bool {
    TASKS.iter().any(|task| files::is_folder(&folder.join(task.id)))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The folders in `folder` that could be runs, with `seed-9` before `seed-10`.
fn subfolders(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = files::subfolders(folder)?;
    paths.retain(|it| !name_of(it).starts_with('.') && name_of(it) != TRAINING);
    paths.sort_by_cached_key(|it| (name_of(it).len(), it.clone()));
    Ok(paths)
}

/// Whether `folder` is a run, or has runs in folders that are named after seeds.
pub fn holds_result(folder: &Path) -> bool {
    let is_seed = |path: &PathBuf| name_of(path).starts_with("seed") && is_run(path);
    is_run(folder) || subfolders(folder).is_ok_and(|paths| paths.iter().any(is_seed))
}

/// The runs in `folders`: each that is one, and each of their subfolders that holds any or is named
/// after a seed. So a run under another name, or one that was never played, is not passed over.
pub fn find_runs(folders: &[PathBuf]) -> Result<Vec<PathBuf>, SuiteError> {
    let mut runs = Vec::new();
    for folder in folders {
        let unreadable = |source| SuiteError::Unreadable { path: folder.clone(), source };
        let mut found = subfolders(folder).map_err(unreadable)?;
        found.retain(|path| name_of(path).starts_with("seed") || holds_result(path));
        found.splice(..0, is_run(folder).then(|| folder.clone()));
        if found.is_empty() {
            let cause = "it holds no result of `asteroids suite eval` or `suite train`";
            return Err(unreadable(io::Error::new(io::ErrorKind::NotFound, cause)));
        }
        runs.extend(found);
    }
    Ok(runs)
}
