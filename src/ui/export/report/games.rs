//! A report's table of games, which `assets/report.js` fills in from each game's row.

use std::collections::BTreeSet;

use arena::report::{decimals_for, measure_name};
use arena::results::{EpisodeResult, Results};
use engine::episode::Deaths;
use engine::text::{clock, listed};
use maud::{Markup, html};
use serde_json::{Value, json};
use sim::replay::{EndReason, Replay, ReplayError};

use crate::export::page::PageGame;

const COLUMNS: [&str; 10] = [
    "Game",
    "Winner",
    "Played by",
    "Return",
    "Score",
    "Time",
    "Wave",
    "Ships lost",
    "Accuracy",
    "Ending",
];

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

/// Names the agents in these seats, with the seat where a name is on both sides.
fn names_in(replay: &Replay, seats: &[usize]) -> String {
    let mut names = Vec::new();
    for &seat in seats {
        let name = replay.entrant_of(seat);
        let mut others = (0..replay.players()).filter(|other| !seats.contains(other));
        let is_clear = name != "unknown" && others.all(|other| replay.entrant_of(other) != name);
        let name = if is_clear { name.into() } else { format!("{name} (player {seat})") };
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names.join(" and ")
}

/// Who beat the other teams, by the rules or by a forfeit. `seats` has every player's figures.
pub fn winner(replay: &Replay, seats: &[EpisodeResult]) -> Option<String> {
    let winners = Vec::from_iter((0..seats.len()).filter(|&seat| seats[seat].result == Some(1)));
    let forfeit = if replay.forfeits().is_empty() { "" } else { ", by forfeit" };
    (!winners.is_empty()).then(|| names_in(replay, &winners) + forfeit)
}

/// How a game ended, whoever won it.
pub fn ending(replay: &Replay) -> String {
    let forfeits = BTreeSet::from_iter(replay.forfeits().iter().map(|it| replay.entrant_of(it.0)));
    match replay.end() {
        _ if !forfeits.is_empty() => format!("forfeited by {}", listed(forfeits)),
        Some(end) if end.reason == EndReason::Won => "won".into(),
        _ => replay.ending(),
    }
}

/// The game as a page holds it. One with no figures does not verify, and its claims are not shown.
pub fn with_row(
    name: String,
    replay: &Replay,
    figures: Option<Figures>,
) -> Result<PageGame, ReplayError> {
    let mut game = PageGame::new(name, replay)?;
    let agents = Vec::from_iter((0..replay.players()).map(|player| replay.entrant_of(player)));
    game.row.insert("agents".into(), json!(agents));
    let agents = listed(agents);
    let Some(Figures { experiment, seats, decimals }) = figures else {
        let cells =
            json!([null, [agents], null, null, null, null, null, null, ["does not verify"]]);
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
    let is_of_all = seats.len() > 1 || !replay.forfeits().is_empty();
    let ending = if is_of_all { ending(replay) } else { first.end_reason.into() };
    let is_contest = is_every_seat && first.result.is_some();
    let winner = is_contest.then(|| [winner(replay, seats).unwrap_or("nobody".into())]);
    let subject = format!("{} (other seats: {})", replay.source(), listed(&first.other_agents));
    let cells = json!([
        winner,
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
        section #listing {
            div .row {
                h2 { "Games" span #list-name {} }
                button #list-all type="button" hidden { "Show all" }
            }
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
