//! The ranking that a folder's replays give, held against the report beside them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use sim::files::read_small;
use sim::replay::Replay;
use sim::replay::provenance::TOURNAMENT_KEY;

use super::played::Played;
use super::ranking::{About, Ranking};
use crate::results::Results;
use crate::runner::{self, Finished};

/// The report's name in a tournament's folder.
pub const REPORT_FILE: &str = "tournament.json";
/// The most agents in a tournament. Fitting the ratings takes the cube of their number.
pub const MAX_ENTRANTS: usize = 128;
const MOST_REPORT_BYTES: u64 = 4 << 30;

/// What a stored report claims.
#[derive(Deserialize)]
struct Claims {
    ranking: Vec<ClaimedRating>,
    games: Vec<ClaimedGame>,
}

#[derive(Deserialize)]
struct ClaimedRating {
    agent: String,
    rating: f64,
}

#[derive(Deserialize)]
struct ClaimedGame {
    seed: String,
    agents: Vec<String>,
    winner: Option<String>,
    scores: Vec<u64>,
    ticks: u64,
}

impl Claims {
    fn read(path: &Path) -> Result<Self, String> {
        let bytes =
            read_small(path, MOST_REPORT_BYTES).map_err(|it| format!("{REPORT_FILE}: {it}"))?;
        // The parser's own message would quote the file, which a link may have made a private one.
        serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).map_err(
            |error| format!("{REPORT_FILE} is no tournament's report, at line {}", error.line()),
        )
    }

    /// Fails unless each of its games is as its replay has it.
    fn check(&self, games: &mut BTreeMap<u64, Played>) -> Result<(), String> {
        for (index, claimed) in (0..).zip(&self.games) {
            let name = runner::path(Path::new(""), index).display().to_string();
            let game =
                games.get_mut(&index).ok_or(format!("{name} is missing, or does not verify"))?;
            // Only the report of version 0.2.0 tells apart an agent that was entered twice.
            for (ours, theirs) in game.agents.iter_mut().zip(&claimed.agents) {
                if theirs.rsplit_once('#').is_some_and(|(agent, _)| agent == ours) {
                    ours.clone_from(theirs);
                }
            }
            game.winner = game.winning_seat.map(|seat| game.agents[seat].clone());
            let ClaimedGame { seed, agents, winner, scores, ticks } = claimed;
            if (seed, agents, winner, scores, *ticks)
                != (&game.seed, &game.agents, &game.winner, &game.scores, game.ticks)
            {
                return Err(format!("{REPORT_FILE} and {name} disagree"));
            }
        }
        Ok(())
    }
}

impl About {
    fn of(replay: &Replay, planned_games: u64) -> Self {
        Self {
            env: replay.metadata[TOURNAMENT_KEY]["env"].as_str().map(Into::into),
            salt_sha256: replay.salt_sha256().map(Into::into),
            planned_games,
            teams: replay.rules().params().teams.into(),
        }
    }
}

impl Ranking {
    /// That of the tournament in `folder`, if there is one. `results` are those of `paths`.
    pub fn of_folder(
        folder: &Path,
        paths: &[PathBuf],
        results: &Results,
    ) -> Result<Option<Self>, String> {
        let (mut games, mut shared) = (BTreeMap::new(), None);
        for experiment in results.experiments.iter().filter(|it| it.identity.agent.is_none()) {
            for (&index, seats) in
                experiment.games.iter().filter(|it| paths[*it.0].parent() == Some(folder))
            {
                let replay = Replay::load(&paths[index]).map_err(|error| error.to_string())?;
                let Some((number, planned)) = replay.tournament_game() else { continue };
                let ours = (About::of(&replay, planned), &experiment.identity);
                let finished = Finished { replay, result: seats[0].clone(), forfeits: Vec::new() };
                let is_new = games.insert(number, Played::of(number, finished)).is_none();
                if !is_new || shared.as_ref().is_some_and(|shared| *shared != ours) {
                    return Err(format!("{} is of another tournament", paths[index].display()));
                }
                shared = Some(ours);
            }
        }
        let path = folder.join(REPORT_FILE);
        let claims = sim::files::exists(&path).then(|| Claims::read(&path)).transpose()?;
        claims.iter().try_for_each(|claims| claims.check(&mut games))?;
        let Some((about, _)) = shared else { return Ok(None) };
        require_distinct_agents(games.values(), about.teams)?;
        let mut ranking = Self::of(about, games.into_values().collect());
        ranking.differs_from_report = claims.is_some_and(|claims| {
            let mut pairs = claims.ranking.iter().zip(&ranking.ranking);
            pairs.any(|(theirs, ours)| {
                theirs.agent != ours.agent || (theirs.rating - ours.rating).abs() > 1e-6
            })
        });
        Ok(Some(ranking))
    }
}

/// Each name must stand for one agent, and each game have two.
fn require_distinct_agents<'a>(
    games: impl Iterator<Item = &'a Played>,
    teams: usize,
) -> Result<(), String> {
    let mut digests = BTreeMap::new();
    for game in games {
        let mut agents = game.agents.iter().zip(&game.agents_sha256);
        let has_changed =
            agents.any(|(name, sha256)| *digests.entry(name).or_insert(sha256) != sha256);
        if has_changed
            || digests.len() > MAX_ENTRANTS
            || (teams > 1 && game.agents[0] == game.agents[1])
        {
            return Err(format!(
                "the agents of {} cannot be told from others",
                game.replay.display()
            ));
        }
    }
    Ok(())
}
