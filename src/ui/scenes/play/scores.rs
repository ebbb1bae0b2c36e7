//! The high-score table. Each row is a replay that can be watched.

use engine::game::Rules;
use engine::text::clock;
use sim::render::{Align, View};
use sim::replay::Replay;

use crate::scenes::Error;
use crate::scenes::menu::{Column, Menu, Rows};
use crate::scenes::scene::Next;
use crate::scenes::store::{HighScore, Store};

/// Opens the table of `rules`, if the store has one.
pub fn open(rules: &Rules, backdrop: View, store: &dyn Store) -> Next {
    let subtitle = format!("{:.48} RULES", rules.description());
    let menu = |rows| Next::Open(Box::new(Menu::new("HIGH SCORES", subtitle, rows, backdrop)));
    store.high_scores(rules).map_or(Next::Stay, menu)
}

impl Rows for Vec<HighScore> {
    const COLUMNS: &[Column] = &[
        Column("", 130, Align::Right, 2),
        Column("SCORE", 350, Align::Right, 12),
        Column("WAVE", 490, Align::Right, 6),
        Column("TIME", 660, Align::Right, 8),
        Column("DATE", 920, Align::Right, 10),
    ];
    const VERB: &str = "WATCH";

    fn count(&self) -> usize {
        self.len()
    }

    fn cells(&self, row: usize) -> Vec<String> {
        let HighScore { score, wave, ticks, started, .. } = &self[row];
        let date = started.chars().take("2000-01-01".len()).collect();
        vec![(row + 1).to_string(), score.to_string(), wave.to_string(), clock(*ticks), date]
    }

    fn choose(&self, row: usize) -> Result<Next, Error> {
        let path = &self[row].path;
        let replay = Replay::load(path).map_err(|error| Error::at(path, error))?;
        Ok(Next::Watch(path.clone(), replay.into()))
    }
}
