//! Replays, verified and sorted into experiments, with each game once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sim::env::Options;
use sim::replay::{Fingerprint, Replay, ReplayError, find_repeats};

use super::episode::EpisodeResult;
use super::identity::Identity;
use super::summary::Summary;

/// Replays that are read at a time, which bounds memory.
const CHUNK: usize = 256;

/// Gives the replay with an index.
pub type Load<'a> = &'a (dyn Fn(usize) -> Result<Replay, ReplayError> + Sync);

/// Episodes that have one identity.
#[derive(Clone, Debug)]
pub struct Experiment {
    /// What they share.
    pub identity: Identity,
    /// The figures in each replay, by its index: the subject's, or with none each player's.
    pub games: BTreeMap<usize, Vec<EpisodeResult>>,
    /// The episodes of the largest evaluation or tournament that any of them is part of, or 0.
    pub planned: u64,
}

impl Experiment {
    /// The subject's episodes, or with none every player's.
    pub fn episodes(&self) -> impl Iterator<Item = &EpisodeResult> + Clone {
        self.games.values().flatten()
    }

    /// Those episodes, summed up.
    pub fn summary(&self) -> Summary {
        Summary::of(self.episodes())
    }

    /// Whether episodes are missing. An evaluation that was stopped has kept its shortest.
    pub fn is_partial(&self) -> bool {
        (self.games.len() as u64) < self.planned
    }
}

/// Why a replay counts in no figure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Omission {
    /// It cannot be read, or lacks the player.
    Unreadable(String),
    /// It does not verify.
    Failed(String),
    /// The replay with this index has the same game, or more of it.
    Repeats(usize),
}

impl Omission {
    /// In words, given each replay's name.
    pub fn describe(&self, name_of: impl Fn(usize) -> String) -> String {
        match self {
            Self::Unreadable(cause) | Self::Failed(cause) => cause.clone(),
            Self::Repeats(other) => format!("left out, since its game is in {}", name_of(*other)),
        }
    }
}

/// What some replays come to.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// In the order of their first replays.
    pub experiments: Vec<Experiment>,
    /// The other replays, by index.
    pub omitted: BTreeMap<usize, Omission>,
}

/// A replay that verifies.
struct Verified {
    identity: Identity,
    figures: Vec<EpisodeResult>,
    planned: Option<u64>,
    fingerprint: Fingerprint,
}

impl Verified {
    fn of(replay: Result<Replay, ReplayError>, player: Option<usize>) -> Result<Self, Omission> {
        let replay = replay.map_err(|error| Omission::Unreadable(error.to_string()))?;
        let has_subject = replay.players() == 1 && replay.tournament_game().is_none();
        let subject = player.or((has_subject || replay.agent().is_some()).then_some(0));
        if let Some(player) = subject.filter(|&player| player >= replay.players()) {
            return Err(Omission::Unreadable(format!("it has no player {player}")));
        }
        let failed = |error: sim::env::EnvError| Omission::Failed(error.to_string());
        let options = Options::of(&replay).map_err(failed)?;
        options.check_with(replay.rules()).map_err(failed)?;
        let figures = EpisodeResult::of_players(&replay, &options).map_err(failed)?;
        let planned = match subject {
            Some(_) => replay.evaluation_episodes(),
            None => replay.tournament_game().map(|(_, games)| games),
        };
        Ok(Self {
            identity: Identity::of(&replay, options, subject),
            figures: subject.map(|player| vec![figures[player].clone()]).unwrap_or(figures),
            planned,
            fingerprint: Fingerprint::of(&replay),
        })
    }
}

impl Results {
    /// Reads the replays that `load` gives for the indices of `paths`.
    ///
    /// `player` is the subject. With `None` that is a replay's agent, and where it has none, every
    /// seat counts. `keep_going` is told how many have been read, and its no gives `None`.
    pub fn read(
        paths: &[PathBuf],
        load: Load,
        player: Option<usize>,
        keep_going: &mut dyn FnMut(usize) -> bool,
    ) -> Option<Self> {
        let (mut results, mut fingerprints) = (Self::default(), Vec::new());
        // Each folder's experiments, in which an evaluation may have drawn its opponents from a pool.
        let mut parts = BTreeMap::<Option<&Path>, Vec<Experiment>>::new();
        for first in (0..paths.len()).step_by(CHUNK) {
            keep_going(first).then_some(())?;
            let read = |index| Verified::of(load(index), player);
            let chunk = first..paths.len().min(first + CHUNK);
            let games: Vec<_> = chunk.clone().into_par_iter().map(read).collect();
            for (index, game) in chunk.zip(games) {
                match game {
                    Ok(Verified { identity, figures, planned, fingerprint }) => {
                        fingerprints.push((index, fingerprint));
                        let games = BTreeMap::from([(index, figures)]);
                        let game = Experiment { identity, games, planned: planned.unwrap_or(0) };
                        add(parts.entry(paths[index].parent()).or_default(), game, true);
                    }
                    Err(omission) => drop(results.omitted.insert(index, omission)),
                }
            }
        }
        let repeats = find_repeats(fingerprints, |index| load(index).ok());
        for mut part in parts.into_values().flatten() {
            part.games.retain(|index, _| !repeats.contains_key(index));
            match part.identity.agent {
                _ if part.games.is_empty() => {}
                Some(_) => add(&mut results.experiments, part, false),
                // Each tournament has entrants of its own.
                None => results.experiments.push(part),
            }
        }
        results.experiments.sort_by_key(|it| it.games.keys().next().copied());
        results.omitted.extend(repeats.into_iter().map(|(it, of)| (it, Omission::Repeats(of))));
        Some(results)
    }

    /// The one experiment, or else how the first two differ.
    pub fn only(&self) -> Result<&Experiment, String> {
        match &self.experiments[..] {
            [] => Err("has no replay that counts".into()),
            [only] => Ok(only),
            [one, other, ..] => {
                let difference = one.identity.difference(&other.identity).unwrap_or_default();
                Err(format!("mixes experiments that differ in {difference}"))
            }
        }
    }
}

/// Adds `new` to the experiment with its identity, or to the list. With `joins_pools`, the episodes
/// of an evaluation need not have the same agents in the other seats.
fn add(experiments: &mut Vec<Experiment>, mut new: Experiment, joins_pools: bool) {
    let alone = |it: &Identity| {
        let mut alone = it.clone();
        (alone.opponents, alone.teammates) = (BTreeSet::new(), BTreeSet::new());
        alone
    };
    let is_same = |old: &&mut Experiment| {
        let is_of_pool = joins_pools && new.planned > 0 && old.planned == new.planned;
        old.identity == new.identity || (is_of_pool && alone(&old.identity) == alone(&new.identity))
    };
    let Some(old) = experiments.iter_mut().rev().find(is_same) else {
        return experiments.push(new);
    };
    old.identity.opponents.append(&mut new.identity.opponents);
    old.identity.teammates.append(&mut new.identity.teammates);
    old.planned = old.planned.max(new.planned);
    old.games.extend(new.games);
}
