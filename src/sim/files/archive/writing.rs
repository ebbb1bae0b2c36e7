//! Adds files to a zip, from any threads and processes.

use std::fs::File;
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::members::{self, Members};

static OPEN: Mutex<Vec<Weak<Appender>>> = Mutex::new(Vec::new());

/// A zip that is being added to. It gets its directory when the last handle is dropped.
pub struct Appender {
    path: PathBuf,
    /// The one that opened it. A forked child opens its own, since a lock belongs to an open file.
    process: u32,
    state: Mutex<(File, Members)>,
}

impl Appender {
    /// Makes the file if there is none. All callers in a process share one handle.
    pub fn open(path: &Path) -> io::Result<Arc<Self>> {
        let (path, process) = (std::path::absolute(path)?, std::process::id());
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|it| it.strong_count() > 0);
        let is_it = |it: &Arc<Self>| it.path == path && it.process == process;
        if let Some(found) = open.iter().filter_map(Weak::upgrade).find(is_it) {
            return Ok(found);
        }
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
        let mut members = Members::default();
        locked(&file, || members.read_on(&file))
            .map_err(|it| io::Error::other(format!("cannot add to it: {it}")))?;
        let appender = Arc::new(Self { path, process, state: (file, members).into() });
        open.push(Arc::downgrade(&appender));
        Ok(appender)
    }

    /// Adds a file. Unless it `may_replace`, it fails if there is one of that name.
    pub fn add(&self, name: &str, data: &[u8], may_replace: bool) -> io::Result<()> {
        let member = members::pack(name, data)?;
        self.append(|members| match members.contains(name) && !may_replace {
            true => Err(ErrorKind::AlreadyExists.into()),
            false => Ok(member),
        })
    }

    /// Writes `bytes` after the last member, in place of any directory.
    fn append(&self, bytes: impl FnOnce(&Members) -> io::Result<Vec<u8>>) -> io::Result<()> {
        let (file, members) = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let mut file: &File = file;
        locked(file, || {
            members.read_on(file)?;
            let bytes = bytes(members)?;
            if file.metadata()?.len() > members.end {
                file.set_len(members.end)?;
            }
            file.seek(SeekFrom::Start(members.end))?;
            file.write_all(&bytes)
        })
    }
}

/// Waits for other writers. On Windows, their lock would also make a read fail.
fn locked(file: &File, work: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    // Some clusters' file systems have no locks. One process at a time is safe without them.
    let _ = file.lock();
    let done = work();
    let _ = file.unlock();
    done
}

impl Drop for Appender {
    fn drop(&mut self) {
        if self.process == std::process::id()
            && let Err(error) = self.append(|members| Ok(members.directory()))
        {
            let path = self.path.display();
            let cause = "only asteroids-rl can read it, since its directory cannot be written";
            let _ = writeln!(io::stderr(), "asteroids-rl: {path}: {cause}: {error}");
        }
    }
}
