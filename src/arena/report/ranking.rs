//! A tournament's ranking.

use engine::text::listed;

use super::summary::decimals_for;
use crate::tournament::{REPORT_FILE, Ranked, Ranking};

/// What was played.
pub fn ranking_heading(ranking: &Ranking) -> String {
    let Ranking { about, seeds, games, .. } = ranking;
    let (env, played, planned) = (listed(&about.env), games.len(), about.planned_games);
    match ranking.partial {
        true => format!("{env}, a partial ranking: only {played} of {planned} games were played"),
        false => {
            format!("{env}, {played} games on {seeds} seed{}", if *seeds == 1 { "" } else { "s" })
        }
    }
}

/// A header, and a row for each agent.
pub fn ranking_table(ranking: &Ranking) -> Vec<Vec<String>> {
    let figures =
        ranking.ranking.iter().flat_map(|it| it.ci95.into_iter().flatten().chain([it.rating]));
    let (rating, decimals) = match ranking.wins_by_seat {
        Some(_) => ("rating", 0),
        None => ("mean return", decimals_for(figures)),
    };
    let header = ["", "agent", rating, "95% interval", "won", "drawn", "lost", "forfeited"];
    let figure = |value: f64| if decimals == 0 { value.round() + 0.0 } else { value };
    let figure = |value: f64| format!("{:.decimals$}", figure(value));
    let rows = ranking.ranking.iter().zip(1..).map(|(ranked, rank): (_, u32)| {
        let Ranked { agent, rating, ci95, record, forfeits, .. } = ranked;
        let interval = ci95.map(|[low, high]| format!("{} to {}", figure(low), figure(high)));
        let counts = [record.wins, record.draws, record.losses, *forfeits as u64];
        let cells = [rank.to_string(), agent.clone(), figure(*rating), listed(interval)];
        cells.into_iter().chain(counts.map(|count| count.to_string())).collect()
    });
    std::iter::once(header.map(String::from).into()).chain(rows).collect()
}

/// A header, and each agent's record against each other.
pub fn head_to_head_table(Ranking { ranking, head_to_head, .. }: &Ranking) -> Vec<Vec<String>> {
    let ranks = (1..=ranking.len()).map(|rank| rank.to_string());
    let header = [String::new(), "won-drawn-lost against".into()].into_iter().chain(ranks.clone());
    let rows = ranks.zip(ranking).zip(head_to_head).map(|((rank, ranked), row)| {
        let cells = row.iter().map(|record| {
            record.map_or(String::new(), |it| format!("{}-{}-{}", it.wins, it.draws, it.losses))
        });
        [rank, ranked.agent.clone()].into_iter().chain(cells).collect()
    });
    std::iter::once(header.collect()).chain(rows).collect()
}

/// What follows the tables.
pub fn ranking_notes(ranking: &Ranking) -> Vec<String> {
    let forfeits = ranking.ranking.iter().filter_map(|Ranked { agent, .. }| {
        let (game, forfeit) = ranking.first_forfeit_of(agent)?;
        Some(format!(
            "{agent} first forfeited in {}: {}",
            game.replay.display(),
            forfeit.fault.cause
        ))
    });
    let wins = ranking.wins_by_seat.as_ref().map(|wins| format!("wins by seat  {}", listed(wins)));
    let salt = ranking.about.salt_sha256.as_ref().map(|it| format!("salt          SHA-256 {it}"));
    let report = ranking.differs_from_report.then(|| {
        format!("These ratings come from the replays. {REPORT_FILE} has others: an older version wrote it, or it was changed.")
    });
    forfeits.chain(wins).chain(salt).chain(report).collect()
}
