//! Finds the replays that hold the same game as another, or its beginning.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{EndReason, Replay};

/// What two replays of one game have in common, and how far one goes.
#[derive(Clone, Copy, Debug)]
pub struct Fingerprint {
    start: u64,
    ticks: u64,
    could_go_on: bool,
    is_complete: bool,
    is_of_evaluation: bool,
}

impl Fingerprint {
    /// That of `replay`.
    pub fn of(replay: &Replay) -> Self {
        let mut start = DefaultHasher::new();
        (replay.seed, replay.episode_seed(), replay.tournament_game()).hash(&mut start);
        for player in 0..replay.players() {
            (replay.source_of(player), replay.agent_sha256_of(player)).hash(&mut start);
        }
        ["env", "started"].map(|key| replay.metadata.get(key)).hash(&mut start);
        let is_over = |reason| matches!(reason, EndReason::GameOver | EndReason::Won);
        Self {
            start: start.finish(),
            ticks: replay.ticks(),
            could_go_on: !replay.end.is_some_and(|end| is_over(end.reason)),
            is_complete: replay.end.is_some(),
            is_of_evaluation: replay.evaluation_episodes().is_some(),
        }
    }
}

/// For each replay that repeats another's game, the index of that other: the longest, and then the
/// first. Only replays with the same seed, agents and options are loaded and compared.
pub fn find_repeats(
    mut replays: Vec<(usize, Fingerprint)>,
    load: impl Fn(usize) -> Option<Replay>,
) -> BTreeMap<usize, usize> {
    replays.sort_by_key(|&(index, it)| {
        (it.start, u64::MAX - it.ticks, !it.is_complete, !it.is_of_evaluation, index)
    });
    let mut repeats = BTreeMap::new();
    for alike in replays.chunk_by(|a, b| a.1.start == b.1.start).filter(|it| it.len() > 1) {
        let cuts = alike.iter().filter(|(_, it)| it.could_go_on).map(|(_, it)| it.ticks);
        let (cuts, mut seen) = (BTreeSet::from_iter(cuts), HashMap::new());
        for (index, replay) in alike.iter().filter_map(|&(index, _)| Some((index, load(index)?))) {
            let (mut game, mut from) = (DefaultHasher::new(), 0);
            replay.rules.to_table().to_string().hash(&mut game);
            let digests = cuts.range(..replay.ticks()).copied().chain([replay.ticks()]).map(|to| {
                replay.inputs_in(from..to).iter().for_each(|input| input.hash(&mut game));
                from = to;
                game.finish()
            });
            let digests = Vec::from_iter(digests);
            if let Some(&original) = digests.last().and_then(|whole| seen.get(whole)) {
                repeats.insert(index, original);
            } else {
                digests.into_iter().for_each(|it| _ = seen.entry(it).or_insert(index));
            }
        }
    }
    repeats
}
