//! Users' files and folders.

mod archive;
mod folders;
mod kind;
#[cfg(not(target_family = "wasm"))]
mod replacing;

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub use archive::Appender;
pub use engine::text::public_name;
pub use folders::{
    create_folder, exists, files_below, is_folder, is_unfinished_zip, move_folder, open,
    read_small, subfolders, write_new,
};
pub use kind::{Kind, PAGE_MARK};
#[cfg(not(target_family = "wasm"))]
pub use replacing::{check_writable, holds_data, write_atomically};

/// `path` with a leading `~` as the home folder. Shells leave it in `--output=~/x`, as Python does.
pub fn expand_home(path: PathBuf) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

/// Where commands put their results when no folder is named.
pub const RUNS: &str = "runs";

/// Creates `stem.extension` in `folder`, or `stem-2.extension` and so on if that exists.
pub fn create_new(
    folder: &Path,
    stem: impl AsRef<OsStr>,
    extension: &str,
) -> io::Result<(PathBuf, File)> {
    create_numbered(folder, stem.as_ref(), &format!(".{extension}"), |path| File::create_new(path))
}

/// Creates the folder `stem` in [`RUNS`], or `stem-2` and so on if that exists.
pub fn create_run_folder(stem: &str) -> io::Result<PathBuf> {
    create_numbered(Path::new(RUNS), stem.as_ref(), "", |path| fs::create_dir(path))
        .map(|(path, ())| path)
}

fn create_numbered<T>(
    folder: &Path,
    stem: &OsStr,
    ending: &str,
    create: impl Fn(&Path) -> io::Result<T>,
) -> io::Result<(PathBuf, T)> {
    fs::create_dir_all(folder)?;
    let ending_in = |ending: &str| folder.join(OsString::from_iter([stem, ending.as_ref()]));
    let mut path = ending_in(ending);
    for number in 2u64.. {
        match create(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => return Ok((path, created?)),
        }
        path = ending_in(&format!("-{number}{ending}"));
    }
    Err(ErrorKind::AlreadyExists.into())
}
