//! The file's envelope: magic, version, and records with chained checksums.
//!
//! This is the only module that knows of bincode.

use std::io::{self, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;
use twox_hash::XxHash64;

use super::ReplayError;

/// The high bit and the line ending show up a file that was mangled as text.
const MAGIC: [u8; 8] = *b"\x89ASTRL\r\n";
const MAX_RECORD_BYTES: usize = 128 * 1024;

/// The versions of the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Version {
    /// One player, with buttons.
    One = 1,
    /// Adds analogue controls, and an end record for several players.
    Two = 2,
}

fn config() -> impl bincode::config::Config {
    // bincode counts values at their size in memory, which a varint can make eight times larger.
    bincode::config::standard().with_limit::<{ 8 * MAX_RECORD_BYTES }>()
}

/// Each checksum is seeded with the one before, so records cannot be dropped or reordered.
fn checksum(previous: u32, length_and_body: &[u8]) -> u32 {
    XxHash64::oneshot(previous.into(), length_and_body) as u32
}

pub(super) struct Writer<W> {
    out: W,
    pub version: Version,
    checksum: u32,
    /// A failed write leaves a cut file, which reads as incomplete. More would make it damaged.
    has_failed: bool,
}

impl<W: Write> Writer<W> {
    pub fn new(mut out: W, version: Version) -> io::Result<Self> {
        out.write_all(&MAGIC)?;
        out.write_all(&(version as u16).to_le_bytes())?;
        Ok(Self { out, version, checksum: version as u32, has_failed: false })
    }

    /// Hands the record to the system in one write, so that a killed process has not held it back.
    pub fn record(&mut self, record: &impl Serialize) -> io::Result<()> {
        if self.has_failed {
            return Err(io::Error::other("the recording was cut short by an earlier error"));
        }
        let mut bytes = Vec::with_capacity(512);
        bytes.extend([0; 4]);
        let length = bincode::serde::encode_into_std_write(record, &mut bytes, config())
            .map_err(io::Error::other)?;
        bytes[..4].copy_from_slice(&(length as u32).to_le_bytes());
        self.checksum = checksum(self.checksum, &bytes);
        bytes.extend(self.checksum.to_le_bytes());
        let written = self.out.write_all(&bytes).and_then(|()| self.out.flush());
        written.inspect_err(|_| self.has_failed = true)
    }

    pub fn into_inner(self) -> W {
        self.out
    }
}

/// Why a record could not be had.
pub(super) enum Fault {
    Io(io::Error),
    Damage(String),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<&str> for Fault {
    fn from(cause: &str) -> Self {
        Self::Damage(cause.into())
    }
}

pub(super) struct Reader<R> {
    source: R,
    pub version: Version,
    checksum: u32,
    bytes: Vec<u8>,
    /// Where the latest record starts.
    pub offset: u64,
}

impl<R: Read> Reader<R> {
    pub fn new(source: R) -> Result<Self, ReplayError> {
        let mut reader =
            Self { source, version: Version::One, checksum: 0, bytes: Vec::new(), offset: 0 };
        let is_whole = reader.fill(MAGIC.len() + 2)?;
        if reader.bytes.is_empty()
            || reader.bytes.iter().zip(MAGIC).any(|(&byte, magic)| byte != magic)
        {
            return Err(ReplayError::Foreign);
        }
        if !is_whole {
            return Err(ReplayError::NoHeader);
        }
        reader.checksum = reader.word_at::<2>(MAGIC.len());
        reader.version = match reader.checksum {
            0 => return Err(ReplayError::Foreign),
            1 => Version::One,
            2 => Version::Two,
            later => {
                let cause = format!("its format is version {later}, and this one reads up to 2");
                return Err(ReplayError::Newer(cause));
            }
        };
        Ok(reader)
    }

    /// Appends `count` bytes to `self.bytes`. False if the source ends first.
    fn fill(&mut self, count: usize) -> io::Result<bool> {
        self.bytes.reserve(count);
        Ok((&mut self.source).take(count as u64).read_to_end(&mut self.bytes)? == count)
    }

    fn word_at<const BYTES: usize>(&self, start: usize) -> u32 {
        let mut word = [0; 4];
        word[..BYTES].copy_from_slice(&self.bytes[start..][..BYTES]);
        u32::from_le_bytes(word)
    }

    fn advance(&mut self) {
        self.offset += self.bytes.len() as u64;
        self.bytes.clear();
    }

    /// The next record, or `None` if the source ends before it does.
    pub fn record<T: DeserializeOwned>(&mut self) -> Result<Option<T>, Fault> {
        self.advance();
        if !self.fill(4)? {
            return Ok(None);
        }
        let length = self.word_at::<4>(0) as usize;
        if length > MAX_RECORD_BYTES {
            let cause =
                format!("a record claims {length} bytes, and the limit is {MAX_RECORD_BYTES}");
            return Err(Fault::Damage(cause));
        }
        if !self.fill(length + 4)? {
            return Ok(None);
        }
        self.checksum = checksum(self.checksum, &self.bytes[..4 + length]);
        if self.checksum != self.word_at::<4>(4 + length) {
            return Err("a checksum is wrong".into());
        }
        match bincode::serde::decode_from_slice(&self.bytes[4..4 + length], config()) {
            Ok((record, used)) if used == length => Ok(Some(record)),
            _ => Err("a record is malformed".into()),
        }
    }

    pub fn expect_end(&mut self) -> Result<(), Fault> {
        self.advance();
        if self.fill(1)? { Err("there are bytes after the end record".into()) } else { Ok(()) }
    }
}
