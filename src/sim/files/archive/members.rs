//! The members of a zip as they lie in its file, and the directory that follows from them.
//!
//! A zip's directory comes last, so a writer that is killed leaves none, and the `zip` crate can
//! neither read such a file nor add to it. Each member here is whole by itself, and the directory
//! can always be made again from them. The layout is that of PKWARE's APPNOTE, section 4.3.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};

/// In the archives that were written here, whose top folder is therefore no wrapper.
pub const COMMENT: &[u8] = b"asteroids-rl";

const ENTRY: &[u8] = b"PK\x01\x02";
const END_64: &[u8] = b"PK\x06\x06";
const LOCATOR_64: &[u8] = b"PK\x06\x07";
const END: &[u8] = b"PK\x05\x06";
const HEADER_BYTES: usize = 30;
/// Version 4.5, which has Zip64.
const VERSION: [u8; 2] = [45, 0];
/// How every member that is written here begins: version 2.0, a name in UTF-8, deflate, and midnight
/// on 1 January 1980. Another program's zip has more in its directory than could be made again.
const MEMBER: &[u8] = b"PK\x03\x04\x14\0\0\x08\x08\0\0\0\x21\0";

/// A member's header and its data, ready to be appended. Equal files give equal bytes.
pub fn pack(name: &str, data: &[u8]) -> io::Result<Vec<u8>> {
    let (mut deflated, mut crc) =
        (DeflateEncoder::new(Vec::new(), Compression::fast()), Crc::new());
    deflated.write_all(data)?;
    crc.update(data);
    let deflated = deflated.finish()?;
    let size = |data: &[u8]| u32::try_from(data.len()).or(Err(io::ErrorKind::FileTooLarge));
    let sums = [crc.sum(), size(&deflated)?, size(data)?].map(u32::to_le_bytes);
    let lengths = [name.len() as u16, 0].map(u16::to_le_bytes);
    Ok([MEMBER, sums.as_flattened(), lengths.as_flattened(), name.as_bytes(), &deflated].concat())
}

/// The whole members at the start of a file.
#[derive(Default)]
pub struct Members {
    /// By name: where each starts, and its header. A later one replaces an earlier of its name.
    by_name: BTreeMap<Vec<u8>, (u64, [u8; HEADER_BYTES])>,
    /// Where the last one ends.
    pub end: u64,
}

impl Members {
    pub fn contains(&self, name: &str) -> bool {
        self.by_name.contains_key(name.as_bytes())
    }

    /// Reads on to the directory, or to a member that was cut off. Fails at anything else, since
    /// what follows that could be lost.
    pub fn read_on(&mut self, file: &File) -> io::Result<()> {
        let (length, mut file) = (file.metadata()?.len(), BufReader::new(file));
        let foreign = || io::Error::other("it is damaged, or is another program's file");
        file.seek(SeekFrom::Start(self.end))?;
        loop {
            let mut start = Vec::new();
            file.by_ref().take(HEADER_BYTES as u64).read_to_end(&mut start)?;
            let begins_as = |mark: &[u8]| mark.iter().zip(&start).all(|(one, other)| one == other);
            let header: [u8; HEADER_BYTES] = match start[..].try_into() {
                Ok(header) if begins_as(MEMBER) => header,
                Err(_) if begins_as(MEMBER) => return Ok(()),
                _ if [ENTRY, END_64, END].into_iter().any(begins_as) => return Ok(()),
                _ => return Err(foreign()),
            };
            let size = u32::from_le_bytes([header[18], header[19], header[20], header[21]]);
            let [name, extra] = [26, 28].map(|at| u16::from_le_bytes([header[at], header[at + 1]]));
            let skipped = u64::from(extra) + u64::from(size);
            let end = self.end + HEADER_BYTES as u64 + u64::from(name) + skipped;
            if end > length {
                // If the zip was finished, this member was not cut off: its size is damaged.
                let mut last = [0; COMMENT.len()];
                file.seek(SeekFrom::End(-(COMMENT.len() as i64)))?;
                file.read_exact(&mut last)?;
                return if last == COMMENT { Err(foreign()) } else { Ok(()) };
            }
            let mut name = vec![0; name.into()];
            file.read_exact(&mut name)?;
            file.seek_relative(skipped as i64)?;
            self.by_name.insert(name, (std::mem::replace(&mut self.end, end), header));
        }
    }

    /// What must follow the members to make a plain zip of them.
    pub fn directory(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for (name, (offset, header)) in &self.by_name {
            let near = u32::try_from(*offset).unwrap_or(u32::MAX);
            let far = [&[1, 0, 8, 0], &offset.to_le_bytes()[..]].concat();
            let extra = if near == u32::MAX { &far[..] } else { &[] };
            let lengths = [extra.len() as u8, 0, 0, 0];
            let entry = [ENTRY, &VERSION, &header[4..28], &lengths, &[0; 8], &near.to_le_bytes()];
            out.extend([&entry.concat(), name, extra].concat());
        }
        let (count, size) = (self.by_name.len() as u64, out.len() as u64);
        if count >= u64::from(u16::MAX) || self.end + size >= u64::from(u32::MAX) {
            let places = [count, count, size, self.end].map(u64::to_le_bytes);
            let record = [END_64, &44u64.to_le_bytes(), &VERSION, &VERSION, &[0; 8]].concat();
            let locator = [LOCATOR_64, &[0; 4], &(self.end + size).to_le_bytes(), &[1, 0, 0, 0]];
            out.extend([&record, places.as_flattened(), &locator.concat()].concat());
        }
        let counts = [u16::try_from(count).unwrap_or(u16::MAX).to_le_bytes(); 2];
        let places = [size, self.end].map(|it| u32::try_from(it).unwrap_or(u32::MAX).to_le_bytes());
        out.extend([END, &[0; 4], counts.as_flattened(), places.as_flattened()].concat());
        out.extend([&[COMMENT.len() as u8, 0], COMMENT].concat());
        out
    }
}
