//! Keeps the games that were played in a page until the page takes them.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use engine::game::Rules;
use engine::seeds;
use sim::replay::Replay;
use zip::CompressionMethod::Stored;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::scenes::Error;
use crate::scenes::store::{HighScore, Store};

#[derive(Clone, Default)]
pub struct Shelf(Rc<RefCell<Contents>>);

#[derive(Default)]
struct Contents {
    date: String,
    /// Random, so that a class's files have different names.
    token: u64,
    ended: VecDeque<(PathBuf, Replay)>,
}

/// A game that was left before its first key is not worth keeping.
pub fn is_begun(replay: &Replay) -> bool {
    replay.ticks() > replay.first_own_tick()
}

/// A zip of files that lie end to end in `bytes`, each with its name and length.
pub fn zipped(files: Vec<(String, u64)>, mut bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(io::Cursor::new(Vec::new()));
    for (name, length) in files {
        zip.start_file(name, SimpleFileOptions::default().compression_method(Stored))?;
        io::copy(&mut (&mut bytes).take(length), &mut zip)?;
    }
    Ok(zip.finish()?.into_inner())
}

impl Shelf {
    pub fn set_date(&self, date: String) {
        self.0.borrow_mut().date = date;
    }

    pub fn set_token(&self, token: u64) {
        self.0.borrow_mut().token = token;
    }

    pub fn take(&self) -> Option<(PathBuf, Replay)> {
        self.0.borrow_mut().ended.pop_front()
    }
}

impl Store for Shelf {
    fn now(&self) -> String {
        self.0.borrow().date.clone()
    }

    fn create(&mut self, started: &str) -> Result<(PathBuf, Box<dyn Write>), Error> {
        let token = &mut self.0.borrow_mut().token;
        *token = seeds::derive(*token);
        let name = format!("{}-{:08x}.replay", started.replace(':', ""), *token as u32);
        Ok((name.into(), Box::new(io::sink())))
    }

    fn save(&mut self, path: &Path, replay: &Replay) -> Result<(), Error> {
        if is_begun(replay) {
            self.0.borrow_mut().ended.push_back((path.into(), replay.clone()));
        }
        Ok(())
    }

    fn high_scores(&self, _: &Rules) -> Option<Vec<HighScore>> {
        None
    }
}
