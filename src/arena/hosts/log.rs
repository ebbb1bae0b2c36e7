//! What a bot's processes print, within a bound.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use engine::text::printable;
use serde::{Deserialize, Serialize};

use super::process::lock;

/// Of the start, and as many of the end.
const KEPT_BYTES: usize = 32 << 10;

/// Keeps the start and the end of what is written to it. Clones share one log, but a cluster's
/// worker gets an empty one.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Log {
    #[serde(skip)]
    kept: Arc<Mutex<Kept>>,
}

#[derive(Default)]
struct Kept {
    start: Vec<u8>,
    end: VecDeque<u8>,
    left_out: u64,
}

impl Log {
    /// What it has kept, with control characters spelt out.
    pub fn text(&self) -> String {
        let Kept { start, end, left_out } = &mut *lock(&self.kept);
        let gap =
            if *left_out > 0 { format!("\n[{left_out} bytes left out]\n") } else { "".into() };
        let bytes = [start, gap.as_bytes(), end.make_contiguous()].concat();
        let text = String::from_utf8_lossy(&bytes).replace('\t', "    ");
        text.lines().map(|line| printable(line) + "\n").collect()
    }
}

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let kept = &mut *lock(&self.kept);
        let (start, rest) = bytes.split_at(bytes.len().min(KEPT_BYTES - kept.start.len()));
        kept.start.extend(start);
        kept.end.extend(rest);
        let excess = kept.end.len().saturating_sub(KEPT_BYTES);
        kept.end.drain(..excess);
        kept.left_out += excess as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
