//! What a report adds up, for all its games and for each folder's.

use arena::evaluation::{EVALUATION_KEY, EpisodeResult, Totals};
use arena::report::{Counts, Row, summary_lines};
use engine::episode::Deaths;
use sim::replay::Replay;

/// One game that verifies.
pub struct Figures {
    /// The first player's.
    pub row: Row,
    /// True where no one agent is the subject, as in a tournament. Otherwise only the first counts.
    pub counts_every_seat: bool,
    pub deaths: Deaths<u64>,
    scores: Vec<u64>,
    salt_sha256: Option<String>,
}

impl Figures {
    pub fn of(replay: &Replay) -> Result<Self, String> {
        let row = Row::of(replay, 0).map_err(|error| error.to_string())?;
        let counts_every_seat = replay.players() > 1 && replay.agent().is_none();
        let (mut deaths, mut scores) = (Deaths::default(), vec![row.result.score]);
        deaths += row.result.deaths;
        for player in (1..replay.players()).filter(|_| counts_every_seat) {
            let result = EpisodeResult::of_player(replay, player).map_err(|it| it.to_string())?;
            deaths += result.deaths;
            scores.push(result.score);
        }
        let salt = replay.metadata.get(EVALUATION_KEY).and_then(|it| it["salt_sha256"].as_str());
        Ok(Self { row, counts_every_seat, deaths, scores, salt_sha256: salt.map(Into::into) })
    }
}

#[derive(Default)]
pub struct Group {
    totals: Totals,
    games: u64,
    sources: Counts,
    rules: Counts,
    salts: Counts,
    /// The episodes in the largest evaluation that any of them is part of.
    planned: u64,
    pub counts_every_seat: bool,
    pub deaths: Deaths<u64>,
    pub scores: Vec<u64>,
}

impl Group {
    pub fn add(&mut self, figures: &Figures) {
        let Row { source, rules, one_of, result } = &figures.row;
        self.totals.add(result);
        self.games += 1;
        self.sources.add(source.clone());
        self.rules.add(rules.clone());
        figures.salt_sha256.iter().for_each(|it| self.salts.add(format!("SHA-256 {it}")));
        self.planned = self.planned.max(one_of.unwrap_or(0));
        self.counts_every_seat |= figures.counts_every_seat;
        self.deaths.0.iter_mut().zip(figures.deaths.0).for_each(|(count, more)| *count += more);
        self.scores.extend(&figures.scores);
    }

    /// Its summary, as labels and texts.
    pub fn lines(&self) -> Vec<(&'static str, String)> {
        let games = match self.games < self.planned {
            true => format!("only {} of its evaluation's {}", self.games, self.planned),
            false => self.games.to_string(),
        };
        let mut lines =
            vec![("games", games), ("rules", self.rules.line()), ("salt", self.salts.line())];
        if !self.counts_every_seat {
            lines.insert(1, ("played by", self.sources.line()));
            lines.extend(self.totals.clone().summary().iter().flat_map(summary_lines));
        }
        lines.retain(|(_, text)| !text.is_empty());
        lines
    }
}
