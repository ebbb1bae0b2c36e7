//! Finds the replay files in a folder.

use std::io;
use std::path::{Path, PathBuf};

use engine::text::printable;

use crate::files;

/// `path` itself if it is no folder or zip; otherwise the `.replay` files in and below it, by name.
///
/// Hidden folders are passed over. [`Replay::load`](super::Replay::load) takes a path within a zip.
pub fn find_replays(path: &Path) -> io::Result<Vec<PathBuf>> {
    find_replays_warning(path, drop)
}

/// As [`find_replays`], telling `warn` of any reason to think that some games are not among them.
pub fn find_replays_warning(path: &Path, mut warn: impl FnMut(String)) -> io::Result<Vec<PathBuf>> {
    if !files::is_folder(path) {
        return Ok(vec![path.into()]);
    }
    let mut found = files::files_below(path)?;
    let mut warn = |path: &Path, cause| warn(printable(&format!("{}: {cause}", path.display())));
    if files::is_unfinished_zip(path) {
        warn(path, "this zip is cut short or still being written, so it may lack some games");
    }
    if let Some(zip) = found.iter().filter(|file| has_ending(file, "zip")).min() {
        warn(zip, "a zip within a folder is not opened; name it to read it");
    }
    found.retain(|file| has_ending(file, "replay"));
    if found.is_empty() {
        return Err(io::Error::new(io::ErrorKind::NotFound, "no .replay files in this folder"));
    }
    found.sort();
    Ok(found)
}

fn has_ending(path: &Path, ending: &str) -> bool {
    // macOS keeps the attributes of `x` in `._x`, in archives and on other systems' disks.
    let is_attributes = path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"._"));
    !is_attributes && path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending))
}
