//! Plays the matches of `eval`, `collect`, `suite eval` or `tournament` into a folder, here or on a cluster.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use arena::runner::{self, Finished, Forfeit, Series};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;
use sim::env::EnvError;
use sim::files::{self, Appender};
use sim::replay::{Replay, find_replays};

use super::options::ThreadsOption;
use super::output::{note, progress};
use super::paths::for_python;
use super::{Failure, Python};
use crate::signals;

/// A folder that was made for the command is removed again if nothing is written into it.
pub struct ReplayFolder {
    pub path: PathBuf,
    is_new: bool,
    zip: Option<Arc<Appender>>,
}

impl ReplayFolder {
    /// `output`, which must hold no replays, or else a new folder in `runs` named after `stem`.
    pub fn new(output: Option<&Path>, stem: &str) -> Result<Self, Failure> {
        let is_new = output.is_none_or(|folder| !folder.exists());
        let fresh = || files::create_run_folder(stem).map_err(|it| EnvError::at(files::RUNS, it));
        let path = output.map_or_else(fresh, |folder| Ok(folder.into()))?;
        Ok(Self { zip: runner::prepare(&path)?, path, is_new })
    }

    /// A folder that holds some of the replays already.
    pub fn resumed(folder: &Path) -> Result<Self, Failure> {
        let zip = files::create_folder(folder).map_err(|error| Failure::at(folder, error))?;
        Ok(Self { path: folder.into(), is_new: false, zip })
    }
}

impl Drop for ReplayFolder {
    fn drop(&mut self) {
        let is_zip = self.zip.is_some();
        // Removing a folder fails if it holds anything.
        if self.is_new && !is_zip {
            let _ = std::fs::remove_dir(&self.path);
        } else if self.is_new && files::files_below(&self.path).is_ok_and(|it| it.is_empty()) {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}

/// Where matches are played, and where their replays go.
pub struct Venue<'a> {
    pub folder: &'a Path,
    pub threads: &'a ThreadsOption,
    pub python: Python<'a>,
    /// What the progress bar counts.
    pub unit: &'a str,
}

impl Venue<'_> {
    /// Plays the matches with these indices, and gives what `figures` makes of each, in order.
    pub fn play<T: Send>(
        &self,
        series: &(impl Series + Serialize),
        indices: &[u64],
        figures: impl Fn(u64, Finished) -> T + Sync,
    ) -> Result<Vec<T>, Failure> {
        let played = match &self.threads.ray {
            Some(address) => self.play_on_ray(address, series, indices, figures),
            None => self.play_here(series, indices, figures),
        };
        if played.is_err()
            && let Ok(kept) = find_replays(self.folder)
        {
            let (kept, unit, folder) = (kept.len(), self.unit, self.folder.display());
            note(format_args!("asteroids: the {kept} {unit} that ended are in {folder}"));
        }
        played
    }

    fn play_here<T: Send>(
        &self,
        series: &dyn Series,
        indices: &[u64],
        figures: impl Fn(u64, Finished) -> T + Sync,
    ) -> Result<Vec<T>, Failure> {
        signals::catch();
        let (bar, threads) = (progress(indices.len() as u64, self.unit), self.threads.count());
        let figures = |index, finished| {
            bar.inc(1);
            figures(index, finished)
        };
        let keep_going = &mut || !signals::requested();
        let (all, outcome) =
            runner::collect(series, indices, Some(self.folder), threads, figures, keep_going);
        drop(bar);
        outcome?;
        Failure::check_signals().map(|()| all.into_values().collect())
    }

    /// Python has the replays written, and gives each match's forfeits.
    fn play_on_ray<T: Send>(
        &self,
        address: &str,
        series: &(impl Series + Serialize),
        indices: &[u64],
        figures: impl Fn(u64, Finished) -> T + Sync,
    ) -> Result<Vec<T>, Failure> {
        let path = |index| runner::path(self.folder, index);
        let job = json!({
            "address": address,
            "series": serde_json::to_string(series).map_err(Failure::new)?,
            "groups": runner::groups(series, indices),
            "paths": Vec::from_iter(indices.iter().map(|&index| for_python(&path(index)))),
            "unit": self.unit,
        });
        let forfeits: Vec<Vec<Forfeit>> =
            serde_json::from_value((self.python)("play_on_ray", job)?).map_err(Failure::new)?;
        let read = |(&index, forfeits)| {
            let replay =
                Replay::load(path(index)).map_err(|error| EnvError::at(path(index), error))?;
            Ok(figures(index, Finished::of_replay(replay, forfeits)?))
        };
        indices.par_iter().zip(forfeits).map(read).collect()
    }
}
