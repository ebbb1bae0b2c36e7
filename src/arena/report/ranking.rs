//! A tournament's result.

use std::path::Path;

use engine::text::listed;
use serde::Deserialize;

use crate::tournament::{Played, Ranked, Record};

/// The fields of a tournament's report that a person is shown.
#[derive(Deserialize)]
pub struct Ranking {
    env: Option<String>,
    salt_sha256: Option<String>,
    seeds: u64,
    ranking: Vec<Ranked>,
    head_to_head: Vec<Vec<Option<Record>>>,
    wins_by_seat: Option<Vec<u64>>,
    games: Vec<Played>,
}

impl Ranking {
    /// Reads the report of the tournament in `folder`, which must still fit it.
    pub fn read(text: &str, folder: &Path) -> Result<Self, String> {
        let read: Self = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|it| it.to_string())?;
        let (agents, rows) = (read.ranking.len(), &read.head_to_head);
        if rows.len() != agents || rows.iter().any(|row| row.len() != agents) {
            return Err("its ranking and its head-to-head table do not have the same agents".into());
        }
        let missing = read.games.iter().find(|game| !folder.join(&game.replay).is_file());
        let missing = missing.map(|game| format!("its game {} is missing", game.replay.display()));
        missing.map_or(Ok(read), Err)
    }

    pub fn heading(&self) -> String {
        let (env, games) = (self.env.as_deref().unwrap_or_default(), self.games.len());
        format!(
            "{env}, {games} games on {} seed{}",
            self.seeds,
            if self.seeds == 1 { "" } else { "s" }
        )
    }

    pub fn table(&self) -> Vec<Vec<String>> {
        let rating = if self.wins_by_seat.is_some() { "rating" } else { "mean score" };
        let header = ["", "agent", rating, "95% interval", "won", "drawn", "lost", "forfeited"];
        let whole = |value: f64| value.round() as i64;
        let rows = self.ranking.iter().zip(1..).map(|(it, rank): (_, u32)| {
            let interval = it.ci95.map(|[low, high]| format!("{} to {}", whole(low), whole(high)));
            let counts = [it.record.wins, it.record.draws, it.record.losses, it.forfeits as u64];
            let rating = whole(it.rating).to_string();
            let cells = [rank.to_string(), it.agent.clone(), rating, interval.unwrap_or_default()];
            cells.into_iter().chain(counts.map(|count| count.to_string())).collect()
        });
        std::iter::once(header.map(String::from).into()).chain(rows).collect()
    }

    pub fn head_to_head(&self) -> Vec<Vec<String>> {
        let ranks = (1..=self.ranking.len()).map(|rank| rank.to_string());
        let header =
            [String::new(), "won-drawn-lost against".into()].into_iter().chain(ranks.clone());
        let rows = ranks.zip(&self.ranking).zip(&self.head_to_head).map(|((rank, ranked), row)| {
            let cells = row.iter().map(|record| {
                record.map_or(String::new(), |it| format!("{}-{}-{}", it.wins, it.draws, it.losses))
            });
            [rank, ranked.agent.clone()].into_iter().chain(cells).collect()
        });
        std::iter::once(header.collect()).chain(rows).collect()
    }

    /// What follows the tables.
    pub fn notes(&self) -> Vec<String> {
        let forfeits = self.ranking.iter().filter_map(|Ranked { agent, .. }| {
            let (game, forfeit) =
                self.games.iter().find_map(|it| Some((it, it.forfeit_of(agent)?)))?;
            Some(format!(
                "{agent} first forfeited in {}: {}",
                game.replay.display(),
                forfeit.fault.cause
            ))
        });
        let wins = self.wins_by_seat.as_ref().map(|wins| format!("wins by seat  {}", listed(wins)));
        let salt = self.salt_sha256.as_ref().map(|it| format!("salt          SHA-256 {it}"));
        forfeits.chain(wins).chain(salt).collect()
    }
}
