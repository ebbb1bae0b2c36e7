//! Writing files so that none is left half-written and none is overwritten by accident.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// Gives `path` what `write` writes if it succeeds, and leaves `path` as it was if not.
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
    let mut file = AtomicWriteFile::open(fs::canonicalize(path).as_deref().unwrap_or(path))?;
    let result = buffered(&mut file, write)?;
    file.commit()?;
    Ok(result)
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
pub fn create_new(folder: &Path, stem: &str, extension: &str) -> io::Result<(PathBuf, File)> {
    create_numbered(folder, stem, &format!(".{extension}"), |path| File::create_new(path))
}

/// Creates the folder `stem` in [`RUNS`], or `stem-2` and so on if that exists.
pub fn create_run_folder(stem: &str) -> io::Result<PathBuf> {
    create_numbered(Path::new(RUNS), stem, "", |path| fs::create_dir(path)).map(|(path, ())| path)
}

fn create_numbered<T>(
    folder: &Path,
    stem: &str,
    ending: &str,
    create: impl Fn(&Path) -> io::Result<T>,
) -> io::Result<(PathBuf, T)> {
    fs::create_dir_all(folder)?;
    let mut path = folder.join(format!("{stem}{ending}"));
    for number in 2u64.. {
        match create(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => return Ok((path, created?)),
        }
        path = folder.join(format!("{stem}-{number}{ending}"));
    }
    Err(ErrorKind::AlreadyExists.into())
}
