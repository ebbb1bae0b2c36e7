//! Plays a result's replays again, and holds each to the protocol.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;
use serde_json::{Value, json};
use sim::env::{ObsType, Options, Returns};
use sim::replay::{Replay, find_replays};
use sim::tasks::Task;

use super::{SEEDS_FILE, SuiteError, SuiteTask, TASKS, require_allowed};
use crate::evaluation::{EVALUATION_KEY, MAX_EPISODES, Seeds};

/// Replays that are checked between two calls of `keep_going`.
const CHUNK: usize = 128;

/// One agent's checked result on every task.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// Where it is.
    pub folder: PathBuf,
    /// The digest of its salt, if it has one.
    pub salt_sha256: Option<String>,
    /// Whether its seeds are known to be the public ones, or those of the salt that was given.
    pub seeds_are_trusted: bool,
    /// In the order of [`TASKS`].
    pub tasks: Vec<TaskResult>,
}

/// The checked episodes of one task.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TaskResult {
    /// In the order of their seeds.
    pub episodes: Vec<Returns>,
    /// The name that the replays give for their agent.
    pub agent: String,
    /// What they say it observed.
    pub obs_type: ObsType,
}

fn refused(path: &Path, cause: impl ToString) -> SuiteError {
    SuiteError::Refused { path: path.into(), cause: cause.to_string() }
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> SuiteError {
    move |source| SuiteError::Unreadable { path: path.into(), source }
}

/// The results in `folders`. Each is one, or has one in each of its `seed-N` folders.
pub fn find_runs(folders: &[PathBuf]) -> Result<Vec<PathBuf>, SuiteError> {
    let is_run = |folder: &Path| TASKS.iter().any(|task| folder.join(task.id).is_dir());
    let (mut runs, mut seen) = (Vec::new(), BTreeSet::new());
    for folder in folders {
        let entries = fs::read_dir(folder).map_err(unreadable(folder))?.flatten();
        let seeds = entries.filter_map(|entry| {
            let seed: u64 = entry.file_name().to_str()?.strip_prefix("seed-")?.parse().ok()?;
            Some((seed, entry.path()))
        });
        let seeds: BTreeSet<_> = seeds.collect();
        let found = match is_run(folder) {
            true => vec![folder.clone()],
            false => seeds.into_iter().map(|(_, path)| path).collect(),
        };
        if found.is_empty() {
            let cause = "it holds no result of `asteroids suite eval` or `suite train`";
            return Err(unreadable(folder)(io::Error::new(io::ErrorKind::NotFound, cause)));
        }
        for run in found {
            // A run that counted twice would narrow the interval.
            if !seen.insert(run.canonicalize().map_err(unreadable(&run))?) {
                return Err(refused(&run, "this run is named twice"));
            }
            runs.push(run);
        }
    }
    Ok(runs)
}

/// What every replay of a run must agree on.
#[derive(Clone, PartialEq)]
struct Claim {
    episodes: u64,
    salt_sha256: Option<String>,
}

impl Claim {
    fn of(replay: &Replay) -> Result<Self, String> {
        let about = replay.metadata.get(EVALUATION_KEY).unwrap_or(&Value::Null);
        let episodes = about["episodes"].as_u64().filter(|it| (1..=MAX_EPISODES).contains(it));
        Ok(Self {
            episodes: episodes.ok_or("it is no episode of an evaluation")?,
            salt_sha256: about["salt_sha256"].as_str().map(Into::into),
        })
    }

    fn seeds(&self, folder: &Path, salt: Option<&str>) -> Result<Seeds, SuiteError> {
        if salt.is_some() && self.salt_sha256 != Seeds::new(salt).salt_sha256().map(String::from) {
            return Err(refused(folder, "it was not played with this salt"));
        } else if salt.is_some() || self.salt_sha256.is_none() {
            return Ok(Seeds::new(salt));
        }
        let path = folder.join(SEEDS_FILE);
        let key = fs::read(&path).ok().and_then(|bytes| {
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
        salt: Option<&str>,
        keep_going: &mut dyn FnMut(usize) -> bool,
    ) -> Result<Self, SuiteError> {
        let paths = TASKS.iter().map(|task| {
            let folder = folder.join(task.id);
            match folder.is_dir() {
                true => find_replays(&folder).map_err(|error| refused(&folder, error)),
                false => Err(refused(&folder, "this task is missing")),
            }
        });
        let paths = paths.collect::<Result<Vec<_>, _>>()?;
        let first = &paths[0][0];
        let replay = Replay::load(first).map_err(|error| refused(first, error))?;
        let claim = Claim::of(&replay).map_err(|cause| refused(first, cause))?;
        let seeds = claim.seeds(folder, salt)?;
        let indices = (0..claim.episodes).map(|index| (seeds.of(index), index as usize)).collect();
        let protocol = Protocol { folder, claim: &claim, indices };
        let tasks = TASKS.iter().zip(&paths).map(|(task, it)| protocol.check(task, it, keep_going));
        let tasks = tasks.collect::<Result<_, _>>()?;
        let seeds_are_trusted = salt.is_some() || claim.salt_sha256.is_none();
        Ok(Self { folder: folder.into(), salt_sha256: claim.salt_sha256, seeds_are_trusted, tasks })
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
    player: Player,
}

/// What a replay says of who played it.
#[derive(Clone, PartialEq)]
struct Player {
    agent: String,
    agent_sha256: Option<Value>,
    obs_type: ObsType,
}

impl Protocol<'_> {
    fn check(
        &self,
        suite_task: &SuiteTask,
        paths: &[PathBuf],
        keep_going: &mut dyn FnMut(usize) -> bool,
    ) -> Result<TaskResult, SuiteError> {
        let (task, mut player) = (suite_task.task(), None);
        let mut found: Vec<Option<(&Path, Returns)>> = vec![None; self.indices.len()];
        for chunk in paths.chunks(CHUNK) {
            let episodes: Vec<_> = chunk.par_iter().map(|path| self.episode(task, path)).collect();
            for (path, episode) in chunk.iter().zip(episodes) {
                let episode = episode.map_err(|cause| refused(path, cause))?;
                if let Some((other, _)) = found[episode.index].replace((path, episode.returns)) {
                    return Err(refused(
                        path,
                        format!("it repeats the seed of {}", other.display()),
                    ));
                } else if *player.get_or_insert_with(|| episode.player.clone()) != episode.player {
                    let cause = "its agent, or what that observed, is not the first episode's";
                    return Err(refused(path, cause));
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
        let episodes = found.into_iter().flatten().map(|(_, returns)| returns).collect();
        let Player { agent, obs_type, .. } = player.expect("none is missing, so there is one");
        Ok(TaskResult { episodes, agent, obs_type })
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
        let agent_sha256 = replay.metadata.get("agent_sha256").cloned();
        let player =
            Player { agent: replay.source().into(), agent_sha256, obs_type: chosen.obs_type };
        Ok(Episode { index, returns, player })
    }
}
