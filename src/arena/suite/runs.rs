//! Finds the runs of a suite's result, and the version and tasks that each is of.

use std::io;
use std::path::{Path, PathBuf};

use sim::env::EnvError;
use sim::files;

use super::checking::refused;
use super::{Scope, Selection, SuiteError, SuiteTask, VERSION, VERSIONS};

/// Where `suite train` keeps its checkpoints, in folders with the same names as a result's.
const TRAINING: &str = "training";

/// In a run's folder: the [`Selection`] that was played.
const MANIFEST: &str = "suite.json";

fn holds(folder: &Path, task: &SuiteTask) -> bool {
    files::is_folder(&folder.join(task.id))
}

fn is_run(folder: &Path) -> bool {
    VERSIONS.iter().flatten().any(|task| holds(folder, task))
}

/// Says in a run's `folder` what it is of. A zip keeps what it said first.
pub fn write_manifest(folder: &Path, scope: &Scope) -> Result<(), EnvError> {
    let (path, text) = (folder.join(MANIFEST), serde_json::json!(scope.selection()).to_string());
    let _zip = files::create_folder(folder).map_err(|error| EnvError::at(folder, error))?;
    if std::fs::remove_file(&path).is_err() && files::exists(&path) {
        return Ok(());
    }
    files::write_new(&path, text.as_bytes()).map_err(|error| EnvError::at(path, error))
}

/// What a run is scored on. Where `selection` leaves that open, its manifest decides. A run with
/// none, such as 0.2.0's, is a whole one of the newest version that it has the most tasks of.
pub(super) fn scope_of(folder: &Path, selection: &Selection) -> Result<Scope, SuiteError> {
    let held = |&version: &usize| VERSIONS[version].iter().filter(|it| holds(folder, it)).count();
    let (path, mut stated) = (folder.join(MANIFEST), Selection::default());
    if files::exists(&path) {
        let bytes = files::read_small(&path, 1 << 16).map_err(|error| refused(&path, error))?;
        stated = serde_json::from_slice(&bytes).map_err(|error| refused(&path, error))?;
    }
    let own = stated.scope((0..=VERSION).max_by_key(held).unwrap_or(VERSION));
    let own = own.map_err(|cause| refused(&path, cause))?;
    let mut scope = selection.scope(own.version).map_err(SuiteError::Invalid)?;
    if selection.tasks.is_none() && scope.version == own.version {
        // A task that was added later counts too.
        scope.tasks.retain(|task| own.tasks.contains(task) || holds(folder, task));
    }
    Ok(scope)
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
pub(super) fn find_runs(folders: &[PathBuf]) -> Result<Vec<PathBuf>, SuiteError> {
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
