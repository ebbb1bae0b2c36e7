//! Reads the files in a zip, whoever made it, and whether or not its writer finished.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use zip::ZipArchive;

use super::members::{COMMENT, Members};

/// Replays shrink to about half. The files that we read may unpack to this many times the archive,
/// and to `SPARE_BYTES` more.
const MOST_EXPANSION: u64 = 32;
const SPARE_BYTES: u64 = 64 << 20;
const READ_ENDINGS: [&str; 3] = [".replay", ".json", ".png"];
/// Reading a directory takes as long as reading a tenth of its members, so the latest are kept.
const MOST_CACHED: usize = 4;

static CACHE: Mutex<Vec<Arc<Archive>>> = Mutex::new(Vec::new());

/// A zip's list of files.
pub struct Archive {
    version: (Arc<Path>, u64, SystemTime),
    zip: ZipArchive<Source>,
    /// Each file's index, by its path.
    files: BTreeMap<String, usize>,
    /// Whether it has no directory, so that its files were found by reading through it.
    pub is_unfinished: bool,
}

/// The first `length` bytes of a file, and then `tail`. A clone opens the file again when it reads.
struct Source {
    path: Arc<Path>,
    length: u64,
    tail: Arc<[u8]>,
    position: u64,
    /// With its own position.
    file: Option<(BufReader<File>, u64)>,
}

impl Clone for Source {
    fn clone(&self) -> Self {
        Self { path: self.path.clone(), tail: self.tail.clone(), file: None, ..*self }
    }
}

impl Read for Source {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = if let Some(offset) = self.position.checked_sub(self.length) {
            self.tail.get(offset as usize..).unwrap_or_default().read(out)?
        } else {
            let (file, position) = match &mut self.file {
                Some(open) => open,
                none => none.insert((BufReader::new(File::open(&self.path)?), 0)),
            };
            file.seek_relative(self.position.wrapping_sub(*position) as i64)?;
            let count = file.take(self.length - self.position).read(out)?;
            *position = self.position + count as u64;
            count
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Source {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let (base, offset) = match to {
            SeekFrom::Start(position) => (position, 0),
            SeekFrom::End(offset) => (self.length + self.tail.len() as u64, offset),
            SeekFrom::Current(offset) => (self.position, offset),
        };
        self.position = base.checked_add_signed(offset).ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl Archive {
    pub fn open(path: &Path) -> io::Result<Arc<Self>> {
        let found = fs::metadata(path)?;
        if !found.is_file() {
            return Err(io::Error::other("a zip must be a regular file"));
        }
        let version = (std::path::absolute(path)?.into(), found.len(), found.modified()?);
        let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(archive) = cache.iter().find(|archive| archive.version == version) {
            return Ok(archive.clone());
        }
        let archive = Arc::new(Self::index(version)?);
        cache.truncate(MOST_CACHED - 1);
        cache.insert(0, archive.clone());
        Ok(archive)
    }

    fn index(version: (Arc<Path>, u64, SystemTime)) -> io::Result<Self> {
        let (path, length, _) = &version;
        let read = |length, tail: Vec<u8>| {
            let (path, tail) = (path.clone(), tail.into());
            ZipArchive::new(Source { path, length, tail, position: 0, file: None })
        };
        let whole = read(*length, Vec::new());
        let is_unfinished = whole.is_err();
        let zip = whole.or_else(|error| {
            let mut members = Members::default();
            let unreadable = |_| io::Error::other(format!("it is no readable zip: {error}"));
            members.read_on(&File::open(path)?).map_err(unreadable)?;
            io::Result::Ok(read(members.end, members.directory())?)
        })?;

        let (mut files, mut unpacked) = (BTreeMap::new(), 0u64);
        for (index, name) in zip.file_names().enumerate() {
            // Windows' older tools write backslashes, and macOS adds a folder of attributes.
            let name = name?.replace('\\', "/").trim_start_matches("./").to_owned();
            let is_within =
                name.split('/').all(|part| !["", ".", "..", "__MACOSX"].contains(&part));
            if is_within && READ_ENDINGS.iter().any(|it| name.to_lowercase().ends_with(it)) {
                unpacked = unpacked.saturating_add(zip.by_index_data(index)?.size());
            }
            files.extend(is_within.then_some((name, index)));
        }
        if unpacked > SPARE_BYTES + MOST_EXPANSION * length {
            let cause = format!("it unpacks to {unpacked} bytes, far more than replays would");
            return Err(io::Error::new(ErrorKind::FileTooLarge, cause));
        }
        if zip.comment() != COMMENT {
            files = without_wrapper(files);
        }
        Ok(Self { version, zip: zip.clone(), files, is_unfinished })
    }

    /// The paths of the files in and below a folder, from that folder on.
    pub fn files_in(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        self.files.range(prefix.clone()..).map_while(move |(name, _)| name.strip_prefix(&prefix))
    }

    pub fn contains(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    pub fn read(&self, name: &str, most_bytes: u64) -> io::Result<Vec<u8>> {
        let missing = || io::Error::new(ErrorKind::NotFound, "the zip has no such file");
        let (index, mut zip) = (*self.files.get(name).ok_or_else(missing)?, self.zip.clone());
        let mut read = || {
            let (member, mut bytes) = (zip.by_index(index)?, Vec::new());
            let size = member.size();
            if size > most_bytes.min(SPARE_BYTES + MOST_EXPANSION * self.version.1) {
                return Err(ErrorKind::FileTooLarge.into());
            }
            // Its checksum is looked at only when it has been read to its end.
            member.take(size + 1).read_to_end(&mut bytes)?;
            let is_whole = bytes.len() as u64 == size;
            is_whole.then_some(bytes).ok_or_else(|| io::Error::other("its size is wrong"))
        };
        read().map_err(|it| io::Error::new(it.kind(), format!("cannot unpack it: {it}")))
    }
}

/// A zip that was made from a folder has all its files in one of that name.
fn without_wrapper(files: BTreeMap<String, usize>) -> BTreeMap<String, usize> {
    let wrapper = files.keys().next().and_then(|first| Some(first[..=first.find('/')?].to_owned()));
    match wrapper.filter(|wrapper| files.keys().all(|name| name.starts_with(wrapper))) {
        Some(wrapper) => {
            files.into_iter().map(|(it, at)| (it[wrapper.len()..].into(), at)).collect()
        }
        None => files,
    }
}
