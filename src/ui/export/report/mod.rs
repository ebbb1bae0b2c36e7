//! A page on many games: their summaries, a table of them, and their deaths by cause.

mod folder;
mod group;
mod markup;

use std::collections::BTreeMap;
use std::sync::Arc;

use engine::text::{clock, listed};
pub use folder::of_folder;
use group::{Figures, Group};
pub use markup::curve;
use maud::{Markup, html};
use rayon::prelude::*;
use serde_json::json;
use sim::agents::Policy;
use sim::replay::provenance::TOURNAMENT_KEY;
use sim::replay::{Replay, ReplayError};

use super::page::{Page, PageGame};
use crate::export::{ExportError, Progress};

/// The most games in a page, and the most that their replays take.
const MOST_GAMES: usize = 10_000;
pub const MOST_BYTES: usize = 32_000_000;
/// A notebook's file holds a page for each cell.
pub const MOST_BYTES_IN_NOTEBOOK: usize = 4_000_000;
/// With more folders than this, the games are summed up only as a whole.
const MOST_GROUPS: usize = 100;
/// Replays that are read at a time, which bounds memory.
const CHUNK: usize = 128;

/// The games of a report, and what it says besides.
pub struct Report<'a> {
    pub title: String,
    /// In order. A `/` follows each folder.
    pub names: Vec<String>,
    pub load: &'a (dyn Fn(usize) -> Result<Replay, ReplayError> + Sync),
    /// It must have played some of them.
    pub policy: Option<Arc<Policy>>,
    pub most_bytes: usize,
    /// A suite's scores, a tournament's ranking or a learning curve.
    pub heading: Markup,
    /// False where each folder is another task.
    pub has_total: bool,
}

/// A game that cannot be read, or does not verify.
pub struct Fault {
    pub index: usize,
    pub cause: String,
    pub is_readable: bool,
}

pub struct Written {
    pub page: Page,
    pub faults: Vec<Fault>,
    pub left_out: usize,
    /// Why a suite's score or a tournament's ranking is not shown.
    pub refusals: Vec<String>,
}

/// A replay that could be read.
struct Read {
    game: PageGame,
    figures: Result<Figures, String>,
    suits_policy: bool,
}

fn folder_of(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

impl Report<'_> {
    /// Each folder's first game, then each one's second, and so on: so a full page has some of each.
    fn turns(&self) -> Vec<usize> {
        let mut counts = BTreeMap::<&str, usize>::new();
        let ranks = self.names.iter().map(|name| {
            *counts.entry(folder_of(name)).and_modify(|count| *count += 1).or_default()
        });
        let mut order = Vec::from_iter(ranks.zip(0..));
        order.sort_unstable();
        order.into_iter().map(|(_, index)| index).collect()
    }

    fn read(&self, index: usize) -> Result<Read, ReplayError> {
        let replay = (self.load)(index)?;
        let (mut game, figures) =
            (PageGame::new(self.names[index].clone(), &replay)?, Figures::of(&replay));
        let known = figures.as_ref().ok();
        let result = known.map(|it| &it.row.result);
        let agents = (0..replay.players()).map(|player| arena::report::source_of(&replay, player));
        let accuracy =
            result.filter(|it| it.shots > 0).map(|it| f64::from(it.hits) / f64::from(it.shots));
        let total_reward = result.and_then(|it| it.total_reward);
        let ships_lost = known.map(|it| it.deaths.0.iter().sum::<u64>());
        let forfeit =
            replay.metadata.get(TOURNAMENT_KEY).and_then(|it| it["forfeits"][0]["player"].as_u64());
        let ending = match (known, forfeit) {
            (None, _) => "does not verify".into(),
            (_, Some(player)) => format!("forfeited by player {player}"),
            _ => replay.ending(),
        };
        // Each cell is its text, or that with the number that it is sorted by.
        let cells = json!([
            [listed(agents)],
            [listed(replay.scores()), replay.score()],
            total_reward.map(|it| json!([format!("{it:.2}"), it])),
            [clock(replay.ticks()), replay.ticks()],
            result.map(|it| json!([it.wave.to_string(), it.wave])),
            ships_lost.map(|it| json!([it.to_string(), it])),
            accuracy.map(|it| json!([format!("{:.0}%", 100.0 * it), it])),
            [ending],
        ]);
        game.row.insert("cells".into(), cells);
        game.row.insert("deaths".into(), json!(known.map(|it| it.deaths).unwrap_or_default()));
        game.row.insert(
            "counts_every_seat".into(),
            known.is_some_and(|it| it.counts_every_seat).into(),
        );
        let suits_policy = self.policy.as_ref().is_some_and(|it| it.may_have_played(&replay));
        Ok(Read { game, figures, suits_policy })
    }

    pub fn write(self, progress: Progress) -> Result<Written, ExportError> {
        let mut groups = BTreeMap::<_, Group>::from_iter(
            self.names.iter().map(|it| (folder_of(it), Group::default())),
        );
        if !(2..=MOST_GROUPS).contains(&groups.len()) {
            groups.clear();
        }
        let (mut total, mut faults, mut left_out) = (Group::default(), Vec::new(), Vec::new());
        let (mut games, mut room, mut suits_policy) = (BTreeMap::new(), self.most_bytes, false);
        for (chunk, done) in self.turns().chunks(CHUNK).zip((0..).step_by(CHUNK)) {
            crate::export::report(progress, done, self.names.len() as u64)?;
            let all: Vec<_> = chunk.par_iter().map(|&index| self.read(index)).collect();
            for (&index, read) in chunk.iter().zip(all) {
                let mut fault =
                    |cause, is_readable| faults.push(Fault { index, cause, is_readable });
                let Ok(mut read) = read.map_err(|error| fault(error.to_string(), false)) else {
                    continue;
                };
                let folder = folder_of(&self.names[index]);
                match read.figures {
                    Ok(figures) => groups
                        .get_mut(folder)
                        .into_iter()
                        .chain([&mut total])
                        .for_each(|it| it.add(&figures)),
                    Err(cause) => fault(cause, true),
                }
                suits_policy |= read.suits_policy;
                if read.game.size() <= room && games.len() < MOST_GAMES {
                    room -= read.game.size();
                    read.game.row.insert("folder".into(), folder.into());
                    games.insert(index, read.game);
                } else {
                    // Filling what is left with short games would misrepresent the rest.
                    room = if read.game.size() > self.most_bytes { room } else { 0 };
                    left_out.push(index);
                }
            }
        }
        if self.policy.is_some() && !suits_policy {
            return Err(ExportError::Invalid("that policy played none of these games".into()));
        }
        faults.sort_by_key(|fault| fault.index);
        left_out.sort_unstable();
        let total = (self.has_total || groups.is_empty()).then_some((None, total));
        let groups = total.into_iter().chain(groups.into_iter().map(|(name, it)| (Some(name), it)));
        let report = html! {
            (self.heading)
            (markup::faults(&faults, &self.names))
            (markup::left_out(&left_out, &self.names, self.most_bytes))
            (markup::groups(groups.collect()))
        };
        let (games, policies) = (games.into_values().collect(), Vec::from_iter(self.policy));
        let page =
            Page { title: self.title, games, policies, report: Some(report), ..Page::default() };
        Ok(Written { page, faults, left_out: left_out.len(), refusals: Vec::new() })
    }
}
