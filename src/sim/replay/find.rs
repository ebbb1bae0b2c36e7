//! Finds the replay files in a folder.

use std::io;
use std::path::{Path, PathBuf};

use crate::files;

/// `path` itself if it is no folder or zip; otherwise the `.replay` files in and below it, by name.
///
/// Hidden folders are passed over. [`Replay::load`](super::Replay::load) takes a path within a zip.
pub fn find_replays(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !files::is_folder(path) {
        return Ok(vec![path.into()]);
    }
    let mut found = files::files_below(path)?;
    found.retain(|file| is_replay(file));
    if found.is_empty() {
        return Err(io::Error::new(io::ErrorKind::NotFound, "no .replay files in this folder"));
    }
    found.sort();
    Ok(found)
}

fn is_replay(path: &Path) -> bool {
    // macOS keeps the attributes of `x` in `._x`, in archives and on other systems' disks.
    let is_attributes = path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"._"));
    !is_attributes && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("replay"))
}
