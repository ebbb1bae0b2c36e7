//! Plays a result's replays again, and holds each to the protocol.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::{Value, json};
use sim::env::{Options, Returns};
use sim::files::read_small;
use sim::replay::{Replay, find_replays};
use sim::tasks::Task;

use super::{SEEDS_FILE, Scope, SuiteError, SuiteTask, require_allowed};
use crate::evaluation::{MAX_EPISODES, Seeds};
use crate::results::Identity;

/// Replays that are checked between two calls of `keep_going`.
const CHUNK: usize = 128;

/// One agent's checked result on some tasks.
pub(super) struct Run {
    /// Where it is.
    pub folder: PathBuf,
    /// The digest of its salt, if it has one.
    pub salt_sha256: Option<String>,
    /// Whether its seeds are known to be the public ones, or those of the salt that was given.
    pub seeds_are_trusted: bool,
    pub scope: Scope,
    /// In the order of the scope's.
    pub tasks: Vec<TaskResult>,
}

/// The checked episodes of one task.
pub(super) struct TaskResult {
    /// In the order of their seeds.
    pub episodes: Vec<Returns>,
    /// Who played them, and what the replays say it observed.
    pub identity: Identity,
    /// The hashes of their last ticks, which tell a copy from another run.
    pub hashes: Vec<u64>,
}

pub(super) fn refused(path: &Path, cause: impl ToString) -> SuiteError {
    SuiteError::Refused { path: path.into(), cause: cause.to_string() }
}

/// What every replay of a run must agree on.
#[derive(Clone, PartialEq)]
struct Claim {
    episodes: u64,
    salt_sha256: Option<String>,
}

impl Claim {
    fn of(replay: &Replay) -> Result<Self, String> {
        let episodes = replay.evaluation_episodes().filter(|it| (1..=MAX_EPISODES).contains(it));
        Ok(Self {
            episodes: episodes.ok_or("it is no episode of an evaluation")?,
            salt_sha256: replay.salt_sha256().map(Into::into),
        })
    }

    fn seeds(&self, folder: &Path, salt: Option<&str>) -> Result<Seeds, SuiteError> {
        if salt.is_some() && self.salt_sha256 != Seeds::new(salt).salt_sha256().map(String::from) {
            return Err(refused(folder, "it was not played with this salt"));
        } else if salt.is_some() || self.salt_sha256.is_none() {
            return Ok(Seeds::new(salt));
        }
        let path = folder.join(SEEDS_FILE);
        let key = read_small(&path, 1 << 16).ok().and_then(|bytes| {
            serde_json::from_slice::<Value>(&bytes).ok()?["key"].as_str().map(Seeds::with_key)
        });
        key.ok_or_else(|| refused(&path, "a salted result needs this file, or its salt"))
    }
}

impl Run {
    /// Checks the result in `folder`. With a `salt`, it must have been played with that one.
    /// `keep_going` is told of each few replays that have passed, and can stop the work.
    pub fn check(
        folder: &Path,
        scope: Scope,
        salt: Option<&str>,
        keep_going: &mut dyn FnMut(usize) -> bool,
    ) -> Result<Self, SuiteError> {
        let paths = scope.tasks.iter().map(|task| {
            let folder = folder.join(task.id);
            match sim::files::is_folder(&folder) {
                true => find_replays(&folder).map_err(|error| refused(&folder, error)),
                false => Err(refused(&folder, "this task is missing; --tasks scores only some")),
            }
        });
        let paths = paths.collect::<Result<Vec<_>, _>>()?;
        let first = &paths[0][0];
        let replay = Replay::load(first).map_err(|error| refused(first, error))?;
        let claim = Claim::of(&replay).map_err(|cause| refused(first, cause))?;
        let seeds = claim.seeds(folder, salt)?;
        let indices = (0..claim.episodes).map(|index| (seeds.of(index), index as usize)).collect();
        let protocol = Protocol { folder, claim: &claim, indices };
        let tasks =
            scope.tasks.iter().zip(&paths).map(|(task, it)| protocol.check(task, it, keep_going));
        let tasks = tasks.collect::<Result<_, _>>()?;
        let seeds_are_trusted = salt.is_some() || claim.salt_sha256.is_none();
        let salt_sha256 = claim.salt_sha256;
        Ok(Self { folder: folder.into(), salt_sha256, seeds_are_trusted, scope, tasks })
    }
}

struct Protocol<'a> {
    folder: &'a Path,
    claim: &'a Claim,
    /// Of the episodes, by their seeds.
    indices: HashMap<u64, usize>,
}

struct Episode {
    index: usize,
    returns: Returns,
    hash: u64,
    identity: Identity,
}

impl Protocol<'_> {
    fn check(
        &self,
        suite_task: &SuiteTask,
        paths: &[PathBuf],
        keep_going: &mut dyn FnMut(usize) -> bool,
    ) -> Result<TaskResult, SuiteError> {
        let (task, mut first) = (suite_task.task(), None);
        let mut found: Vec<Option<(&Path, Returns, u64)>> = vec![None; self.indices.len()];
        for chunk in paths.chunks(CHUNK) {
            let episodes: Vec<_> = chunk.par_iter().map(|path| self.episode(task, path)).collect();
            for (path, episode) in chunk.iter().zip(episodes) {
                let Episode { index, returns, hash, identity } =
                    episode.map_err(|cause| refused(path, cause))?;
                if let Some((other, ..)) = found[index].replace((path, returns, hash)) {
                    let cause = format!("it repeats the seed of {}", other.display());
                    return Err(refused(path, cause));
                } else if let Some(how) =
                    identity.difference(first.get_or_insert_with(|| identity.clone()))
                {
                    return Err(refused(
                        path,
                        format!("its player is not the first episode's, in {how}"),
                    ));
                }
            }
            if !keep_going(chunk.len()) {
                return Err(SuiteError::Stopped);
            }
        }
        if let Some(index) = found.iter().position(Option::is_none) {
            let cause =
                format!("episode {index} is missing: it has {} of {}", paths.len(), found.len());
            return Err(refused(&self.folder.join(suite_task.id), cause));
        }
        let (episodes, hashes) = found.into_iter().flatten().map(|it| (it.1, it.2)).unzip();
        Ok(TaskResult {
            episodes,
            hashes,
            identity: first.expect("none is missing, so there is one"),
        })
    }

    fn episode(&self, task: &Task, path: &Path) -> Result<Episode, String> {
        let replay = Replay::load(path).map_err(|error| error.to_string())?;
        if Claim::of(&replay)? != *self.claim {
            return Err("it is from an evaluation with another salt or number of episodes".into());
        }
        let seed = replay.seed();
        let index = *(self.indices.get(&seed).filter(|_| replay.episode_seed() == seed))
            .ok_or_else(|| format!("its seed, {seed}, is not one of the evaluation's"))?;
        let chosen = Options::of(&replay).map_err(|error| error.to_string())?;
        require_allowed(task.options(), &chosen)?;
        let rules = task.options().rules_of(task.rules.clone(), seed);
        if rules != *replay.rules() {
            let (ours, theirs) = (json!(rules.to_table()), replay.rules().changes_from(&rules));
            let (key, value) =
                theirs.into_iter().next().unwrap_or(("rules".into(), "other".into()));
            return Err(format!(
                "it has the rule {key} = {value}, but the task has {}",
                ours[&key]
            ));
        }
        // That bounds the work, too.
        let limit = task.options().step_settings().tick_limit;
        if replay.ticks() > u64::from(limit) {
            return Err(format!("it has {} ticks, but the time limit is {limit}", replay.ticks()));
        }
        replay.verify().map_err(|error| error.to_string())?;
        let (returns, last) = Returns::of_replay(&replay, &chosen, 0)
            .map_err(|error| format!("it was not played by the task's steps: {error}"))?;
        if !last.has_ended() || last.game().tick() > replay.ticks() {
            return Err(format!("it was cut short at tick {}, before its end", replay.ticks()));
        } else if last.game().tick() != replay.ticks() {
            return Err(format!("it goes on after its end at tick {}", last.game().tick()));
        }
        let identity = Identity::of(&replay, chosen, Some(0));
        Ok(Episode { index, returns, hash: last.game().hash(), identity })
    }
}
