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

/// Creates `stem.extension` in `folder`, or `stem-2.extension` and so on if that exists.
pub fn create_new(folder: &Path, stem: &str, extension: &str) -> io::Result<(PathBuf, File)> {
    fs::create_dir_all(folder)?;
    let mut path = folder.join(format!("{stem}.{extension}"));
    for number in 2u64.. {
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => return Ok((path, created?)),
        }
        path = folder.join(format!("{stem}-{number}.{extension}"));
    }
    Err(ErrorKind::AlreadyExists.into())
}
