//! Folders of results, each of which may be a zip.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::{self, Appender, Archive};

/// Whether `path` is a folder, a zip, or a folder in a zip.
pub fn is_folder(path: &Path) -> bool {
    match archive::split(path) {
        Some((zip, name)) if name.is_empty() => zip.exists(),
        Some((zip, name)) => Archive::open(zip).is_ok_and(|it| it.files_in(&name).next().is_some()),
        None => path.is_dir(),
    }
}

/// Whether `path` is, or is in, a zip that lacks its directory.
pub fn is_unfinished_zip(path: &Path) -> bool {
    archive::split(path).is_some_and(|(zip, _)| Archive::open(zip).is_ok_and(|it| it.is_unfinished))
}

/// The zip that holds the file at `path`, and the file's name there.
pub(super) fn member(path: &Path) -> Option<(&Path, String)> {
    archive::split(path).filter(|(_, name)| !name.is_empty())
}

/// Whether there is a file at `path`, or a link.
pub fn exists(path: &Path) -> bool {
    match member(path) {
        Some((zip, name)) => Archive::open(zip).is_ok_and(|archive| archive.contains(&name)),
        None => path.symlink_metadata().is_ok(),
    }
}

/// The folders that are directly in `folder`.
pub fn subfolders(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let Some((zip, name)) = archive::split(folder) else {
        let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
        return Ok(paths.filter(|path| is_folder(path)).collect());
    };
    let archive = Archive::open(zip)?;
    let names = archive.files_in(&name).filter_map(|file| Some(file.split_once('/')?.0));
    Ok(BTreeSet::from_iter(names).into_iter().map(|name| folder.join(name)).collect())
}

/// The files in and below `folder`, in any order, but for those in hidden folders, such as the
/// `.ipynb_checkpoints` in which Jupyter keeps copies. A zip within it is not opened.
pub fn files_below(folder: &Path) -> io::Result<Vec<PathBuf>> {
    if let Some((zip, name)) = archive::split(folder) {
        let is_hidden = |file: &str| file.split('/').rev().skip(1).any(|it| it.starts_with('.'));
        let archive = Archive::open(zip)?;
        let shown = archive.files_in(&name).filter(|file| !is_hidden(file));
        return Ok(shown.map(|file| folder.join(file)).collect());
    }
    let leads_nowhere = |path: &Path| path.try_exists().is_ok_and(|exists| !exists);
    let is_searched = |entry: &walkdir::DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        !(is_hidden && entry.depth() > 0 && entry.file_type().is_dir())
    };
    let mut found = Vec::new();
    let entries = walkdir::WalkDir::new(folder).follow_links(true).into_iter();
    for entry in entries.filter_entry(is_searched) {
        found.extend(match entry {
            Ok(entry) => entry.file_type().is_file().then(|| entry.into_path()),
            // What a link to a folder above it holds is found anyway.
            Err(error) if error.loop_ancestor().is_some() => None,
            // A broken link matters only if it names a replay, and reading that will say so.
            Err(error) if error.path().is_some_and(leads_nowhere) => error.path().map(Into::into),
            Err(error) => return Err(error.into()),
        });
    }
    Ok(found)
}

/// Opens a file for reading.
pub fn open(path: &Path) -> io::Result<Box<dyn io::BufRead>> {
    Ok(match member(path) {
        Some((zip, name)) => Box::new(io::Cursor::new(Archive::open(zip)?.read(&name, u64::MAX)?)),
        None => Box::new(BufReader::new(File::open(path)?)),
    })
}

/// The bytes of a file that was found in a folder, where a pipe or a device would hang its reader.
pub fn read_small(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    if let Some((zip, name)) = member(path) {
        return Archive::open(zip)?.read(&name, most_bytes);
    }
    match fs::metadata(path)? {
        found if !found.is_file() => Err(io::Error::other("it is no regular file")),
        found if found.len() > most_bytes => Err(ErrorKind::FileTooLarge.into()),
        _ => fs::read(path),
    }
}

/// Makes `folder` for many files. If it is in a zip, that stays open while the result is kept, and
/// is then given its directory.
pub fn create_folder(folder: &Path) -> io::Result<Option<Arc<Appender>>> {
    match archive::split(folder) {
        Some((zip, _)) => Appender::open(zip).map(Some),
        None => fs::create_dir_all(folder).map(|()| None),
    }
}

/// Moves a folder, which may go into a zip. Until all its files are there, it keeps them too.
pub fn move_folder(from: &Path, to: &Path) -> io::Result<()> {
    let (Some(zip), Some((_, name))) = (create_folder(to.parent().unwrap_or(to))?, member(to))
    else {
        return fs::rename(from, to);
    };
    for file in BTreeSet::from_iter(files_below(from)?) {
        let within = file.strip_prefix(from).unwrap_or(&file).display();
        zip.add(&format!("{name}/{within}"), &fs::read(&file)?, true)?;
    }
    fs::remove_dir_all(from)
}

/// Writes a new file, which appears under its name only when it is whole. `write_atomically` would
/// also wait for the disk, which is too slow for thousands of episodes a second.
pub fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if let Some((zip, name)) = member(path) {
        return Appender::open(zip)?.add(&name, bytes, false);
    } else if path.exists() {
        return Err(ErrorKind::AlreadyExists.into());
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // What a killed process has left must not be in the way.
    let partial = path.with_file_name(format!(".{name}.{}.part", std::process::id()));
    let written = File::create(&partial)?.write_all(bytes);
    written.and_then(|()| fs::rename(&partial, path)).inspect_err(|_| {
        // The first error is the one to report.
        let _ = fs::remove_file(&partial);
    })
}
