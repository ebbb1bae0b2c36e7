//! Writing files so that none is left half-written and none is overwritten by accident.

mod kind;

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
pub use engine::text::public_name;
pub use kind::{Kind, PAGE_MARK};

/// Gives `path` what `write` writes if it succeeds, and leaves `path` as it was if not.
///
/// It never replaces a file with one of another [`Kind`].
pub fn write_atomically<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<T, E>,
) -> Result<T, E> {
    fn buffered<T, E: From<io::Error>>(
        file: impl Write,
        write: impl FnOnce(&mut dyn Write) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut file = BufWriter::new(file);
        let result = write(&mut file)?;
        file.flush()?;
        Ok(result)
    }

    // Renaming over a link, a pipe or a device would replace it rather than write to it.
    if fs::metadata(path).is_ok_and(|it| !it.is_file()) {
        return buffered(File::create(path)?, write);
    }
    let mut file = open_replacement(path)?;
    let result = buffered(&mut file, write)?;
    if holds_data(path) {
        require_kind(path, Kind::of(&mut file)?)?;
    }
    file.commit()?;
    Ok(result)
}

/// Finds out before long work, rather than after it, that a file of `kind` cannot go to `path`.
pub fn check_writable(path: &Path, kind: Kind) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => Err(ErrorKind::IsADirectory.into()),
        // Opening and closing a pipe would end its reader.
        Ok(found) if !found.is_file() => Ok(()),
        _ => {
            if holds_data(path) {
                require_kind(path, kind)?;
            }
            open_replacement(path)?.discard()
        }
    }
}

/// The bytes of a file that was found in a folder, where a pipe or a device would hang its reader.
pub fn read_small(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    match fs::metadata(path)? {
        found if !found.is_file() => Err(io::Error::other("it is no regular file")),
        found if found.len() > most_bytes => Err(ErrorKind::FileTooLarge.into()),
        _ => fs::read(path),
    }
}

/// Whether writing to `path` would lose something.
pub fn holds_data(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() > 0)
}

fn open_replacement(path: &Path) -> io::Result<AtomicWriteFile> {
    AtomicWriteFile::options().read(true).open(fs::canonicalize(path).as_deref().unwrap_or(path))
}

fn require_kind(path: &Path, new: Kind) -> io::Result<()> {
    let old = Kind::of(File::open(path)?)?;
    if old == new {
        return Ok(());
    }
    let (old, new) = (old.description(), new.description());
    let cause = format!("will not replace {old} with {new}; name another file, or delete this one");
    Err(io::Error::new(ErrorKind::AlreadyExists, cause))
}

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
