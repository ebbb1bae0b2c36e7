//! Finds the replay files in a folder.

use std::io;
use std::path::{Path, PathBuf};

/// `path` itself if it is no folder; otherwise the `.replay` files in and below it, by name.
///
/// Hidden folders, such as the `.ipynb_checkpoints` in which Jupyter keeps copies, are passed over.
pub fn find_replays(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let leads_nowhere = |path: &Path| path.try_exists().is_ok_and(|exists| !exists);
    let mut found = Vec::new();
    let is_searched = |entry: &walkdir::DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        !(is_hidden && entry.depth() > 0 && entry.file_type().is_dir())
    };
    for entry in
        walkdir::WalkDir::new(path).follow_links(true).into_iter().filter_entry(is_searched)
    {
        let file = match entry {
            Ok(entry) => entry.file_type().is_file().then(|| entry.into_path()),
            // What a link to a folder above it holds is found anyway.
            Err(error) if error.loop_ancestor().is_some() => None,
            // A broken link matters only if it names a replay, and reading that will say so.
            Err(error) if error.path().is_some_and(leads_nowhere) => error.path().map(Into::into),
            Err(error) => return Err(error.into()),
        };
        found.extend(file.filter(|file| is_replay(file)));
    }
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
