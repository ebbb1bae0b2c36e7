//! Keeps the games that were played in a page until the page takes them.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use engine::game::Rules;
use sim::replay::Replay;

use crate::scenes::Error;
use crate::scenes::store::{HighScore, Store};

#[derive(Clone, Default)]
pub struct Shelf(Rc<RefCell<Contents>>);

#[derive(Default)]
struct Contents {
    date: String,
    begun: u32,
    ended: VecDeque<(PathBuf, Replay)>,
}

impl Shelf {
    pub fn set_date(&self, date: String) {
        self.0.borrow_mut().date = date;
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
        let begun = &mut self.0.borrow_mut().begun;
        *begun += 1;
        Ok((format!("{}-{begun}.replay", started.replace(':', "")).into(), Box::new(io::sink())))
    }

    /// A game that was left before its first key is not worth keeping.
    fn save(&mut self, path: &Path, replay: &Replay) -> Result<(), Error> {
        if replay.ticks() > replay.first_own_tick() {
            self.0.borrow_mut().ended.push_back((path.into(), replay.clone()));
        }
        Ok(())
    }

    fn high_scores(&self, _: &Rules) -> Option<Vec<HighScore>> {
        None
    }
}
