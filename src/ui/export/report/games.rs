//! A report's table of games, which `assets/report.js` fills in from each game's row.

use arena::report::{decimals_for, measure_name};
use arena::results::{EpisodeResult, Results};
use engine::episode::Deaths;
use engine::text::{clock, listed};
use maud::{Markup, html};
use serde_json::{Value, json};
use sim::replay::{Replay, ReplayError};

use crate::export::page::PageGame;

const COLUMNS: [&str; 9] =
    ["Game", "Played by", "Return", "Score", "Time", "Wave", "Ships lost", "Accuracy", "Ending"];

/// What the row of a game that verifies is made from.
pub struct Figures<'a> {
    /// The index of its experiment.
    experiment: usize,
    /// The subject's figures, or with none every player's.
    seats: &'a [EpisodeResult],
    /// The measure's decimals, unless it is just the score.
    decimals: Option<usize>,
}

/// Each experiment's first game, then each one's second, and so on: so a full page has some of each.
pub fn in_turns(results: &Results) -> impl Iterator<Item = (usize, Option<Figures<'_>>)> {
    let mut all = Vec::new();
    for (number, experiment) in results.experiments.iter().enumerate() {
        let decimals = (measure_name(experiment.episodes()) == "return")
            .then(|| decimals_for(experiment.episodes().map(|it| it.measure)));
        all.extend(experiment.games.iter().enumerate().map(|(turn, (&index, seats))| {
            (turn, index, Figures { experiment: number, seats, decimals })
        }));
    }
    all.sort_by_key(|&(turn, ..)| turn);
    all.into_iter().map(|(_, index, figures)| (index, Some(figures)))
}

/// The game as a page holds it. One with no figures does not verify, and its claims are not shown.
pub fn with_row(
    name: String,
    replay: &Replay,
    figures: Option<Figures>,
) -> Result<PageGame, ReplayError> {
    let mut game = PageGame::new(name, replay)?;
    let agents = listed((0..replay.players()).map(|player| replay.source_of(player)));
    let Some(Figures { experiment, seats, decimals }) = figures else {
        let cells = json!([[agents], null, null, null, null, null, null, ["does not verify"]]);
        game.row.extend([("cells".into(), cells), ("deaths".into(), json!({}))]);
        return Ok(game);
    };
    // A cell is its text, with the number that it is sorted by if it has one.
    let cell = |value: fn(&EpisodeResult) -> f64, decimals: usize, unit: &str| {
        let texts = seats.iter().map(value).map(|value| match value.is_nan() {
            true => "–".into(),
            false => format!("{value:.decimals$}{unit}"),
        });
        json!([listed(texts), seats.iter().map(value).fold(f64::NAN, f64::max)])
    };
    let (first, is_every_seat) = (&seats[0], seats.len() == replay.players());
    let ending = match replay.forfeits().first() {
        Some((player, _)) => format!("forfeited by player {player}"),
        None if seats.len() > 1 => replay.ending(),
        None => first.end_reason.into(),
    };
    let subject = format!("{} (other seats: {})", replay.source(), listed(&first.other_agents));
    let cells = json!([
        [if is_every_seat { agents } else { subject }],
        decimals.map(|decimals| cell(|it| it.measure, decimals, "")),
        cell(|it| it.score as f64, 0, ""),
        [clock(first.ticks), first.ticks],
        [first.wave.to_string(), first.wave],
        cell(|it| it.ships_lost.into(), 0, ""),
        cell(|it| 100.0 * f64::from(it.hits) / f64::from(it.shots), 0, "%"),
        [ending],
    ]);
    let mut deaths = Deaths::<u64>::default();
    seats.iter().for_each(|seat| deaths += seat.deaths);
    let row: [(_, Value); 4] = [
        ("cells", cells),
        ("deaths", json!(deaths)),
        ("counts_every_seat", is_every_seat.into()),
        ("experiment", experiment.into()),
    ];
    game.row.extend(row.map(|(key, value)| (key.into(), value)));
    Ok(game)
}

pub fn table() -> Markup {
    html! {
        section {
            h2 { "Games" }
            div .scrolls {
                table #games {
                    thead { tr { @for column in COLUMNS { th scope="col" { button type="button" { (column) } } } } }
                    tbody {}
                }
            }
            div .row {
                button #earlier-rows type="button" { "Previous" }
                button #later-rows type="button" { "Next" }
                span #rows-shown .hint role="status" {}
            }
        }
    }
}
