//! The folder that `eval` or `tournament` writes its replays into.

use std::path::{Path, PathBuf};

use arena::evaluation::Evaluation;
use sim::files;
use sim::replay::find_replays;

use super::Failure;
use super::output::note;

/// A folder that was made for the command is removed again if nothing is written into it.
pub struct ReplayFolder {
    path: PathBuf,
    is_new: bool,
}

impl ReplayFolder {
    /// `output`, which must hold no replays, or else a new folder in `runs` named after `stem`.
    pub fn new(output: Option<&Path>, stem: &str) -> Result<Self, Failure> {
        let is_new = output.is_none_or(|folder| !folder.exists());
        let path = match output {
            Some(folder) => Evaluation::prepare(folder).map(|()| folder.into())?,
            None => files::create_run_folder(stem)
                .map_err(|error| Failure::at(Path::new(files::RUNS), error))?,
        };
        Ok(Self { path, is_new })
    }

    /// Says what a run that was cut short has left in it.
    pub fn note_kept(&self, unit: &str) {
        if let Ok(kept) = find_replays(&self.path) {
            let (kept, folder) = (kept.len(), self.path.display());
            note(format_args!("asteroids: the {kept} {unit} that ended are in {folder}"));
        }
    }
}

impl std::ops::Deref for ReplayFolder {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}

impl Drop for ReplayFolder {
    fn drop(&mut self) {
        if self.is_new {
            // It fails if the folder holds anything.
            let _ = std::fs::remove_dir(&self.path);
        }
    }
}
