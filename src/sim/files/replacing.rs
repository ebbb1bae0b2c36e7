//! Writing files so that none is left half-written and none is overwritten by accident.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use super::archive::Appender;
use super::{Kind, folders};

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

    if let Some((zip, name)) = folders::member(path) {
        let mut bytes = Vec::new();
        let result = write(&mut bytes)?;
        return Ok(Appender::open(zip)?.add(&name, &bytes, true).map(|()| result)?);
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
        _ if folders::member(path).is_some() => Ok(()),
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
