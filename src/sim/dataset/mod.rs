//! Samples steps from replays at random. It keeps no observations, and makes each one again.

mod sampling;
mod snapshots;
mod track;

use std::collections::VecDeque;
use std::sync::Arc;

use engine::seeds::Stream;
pub use sampling::Run;
use sampling::Sampler;
use track::Setting;
pub use track::{Reading, Track, require_training_game};

use crate::env::{Transition, Workers};
use crate::error::{EnvError, require};
use crate::options::Options;

/// A new episode is compared with this many of the latest settings, to share one.
const RECENT_SETTINGS: usize = 16;

/// Episodes to sample from. The number of threads never changes a sample.
pub struct Dataset {
    tracks: VecDeque<Track>,
    /// The number of the oldest. An episode keeps its number when others are dropped.
    first: u64,
    steps: u64,
    max_steps: u64,
    player: usize,
    settings: VecDeque<Arc<Setting>>,
    /// For runs of one length, how many start in each episode or an earlier one.
    totals: Option<(usize, Vec<u64>)>,
    workers: Workers,
    /// One for each piece of a call.
    samplers: Vec<Sampler>,
}

impl Dataset {
    /// An empty one, for tracks that are read for `player`. Its first episode has the number `first`.
    pub fn new(player: usize, max_steps: Option<u64>, first: u64, threads: usize) -> Self {
        let (tracks, settings, samplers) = Default::default();
        let (max_steps, workers) = (max_steps.unwrap_or(u64::MAX), Workers::new(threads));
        Self {
            tracks,
            first,
            steps: 0,
            max_steps,
            player,
            settings,
            totals: None,
            workers,
            samplers,
        }
    }

    /// What `make` gives for each item, on the dataset's threads.
    pub fn prepare<T: Sync, U: Send>(
        &mut self,
        items: &[T],
        make: impl Fn(&T) -> U + Sync,
    ) -> Vec<U> {
        let mut pieces = Vec::from_iter(items.iter().map(|item| (item, None)));
        let threads = self.workers.threads();
        self.workers.run(threads, &mut pieces, |(item, made)| *made = Some(make(item)));
        pieces.into_iter().filter_map(|(_, made)| made).collect()
    }

    /// Fails unless `track` can be added, after any that are `waiting`. It then shares its rules and
    /// options with any others that have the same.
    pub fn admit(&mut self, track: &mut Track, waiting: &[Track]) -> Result<(), EnvError> {
        let (steps, most) = (track.steps() as u64, self.max_steps);
        require(steps <= most, || format!("its {steps} steps are more than max_steps = {most}"))?;
        if let Some(other) = self.tracks.back().or(waiting.last()) {
            require_alike(&track.setting.options, &other.setting.options)?;
        }
        match self.settings.iter().find(|setting| track.fits(setting)) {
            Some(setting) => track.setting = setting.clone(),
            None => {
                self.settings.truncate(RECENT_SETTINGS - 1);
                self.settings.push_front(track.setting.clone());
            }
        }
        Ok(())
    }

    /// Adds an episode that has been admitted. The oldest make way if there are then too many steps.
    pub fn add(&mut self, track: Track) {
        (self.steps, self.totals) = (self.steps + track.steps() as u64, None);
        self.tracks.push_back(track);
        while self.steps > self.max_steps
            && let Some(oldest) = self.tracks.pop_front()
        {
            (self.steps, self.first) = (self.steps - oldest.steps() as u64, self.first + 1);
        }
    }

    /// The steps that it holds.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The numbers of the episodes that it holds.
    pub fn episodes(&self) -> std::ops::Range<u64> {
        self.first..self.first + self.tracks.len() as u64
    }

    /// Those of one of its episodes. All have the same observations, actions and frameskip.
    pub fn options(&self) -> Option<&Options> {
        self.tracks.back().map(|track| &*track.setting.options)
    }

    /// The file of an episode's replay, if it holds that episode.
    pub fn file(&self, episode: u64) -> Option<&[u8]> {
        Some(&self.tracks.get(episode.checked_sub(self.first)?.try_into().ok()?)?.file)
    }

    /// For each episode, the runs of `length` steps that start in it or an earlier one.
    fn totals(&mut self, length: usize) -> &[u64] {
        if self.totals.as_ref().is_none_or(|(known, _)| *known != length) {
            let totals = self.tracks.iter().scan(0, |total, track| {
                *total += (track.steps() + 1).saturating_sub(length) as u64;
                Some(*total)
            });
            self.totals = Some((length, totals.collect()));
        }
        self.totals.as_ref().map_or(&[], |(_, totals)| totals)
    }

    /// The runs of `length` steps with these indices among all such runs, which go by episode.
    /// `indices` is told how many there are.
    pub fn runs<I: Iterator<Item = u64>>(
        &mut self,
        length: usize,
        indices: impl FnOnce(u64) -> I,
    ) -> Result<Vec<Run>, EnvError> {
        let (first, totals) = (self.first, self.totals(length));
        let count = totals.last().copied().unwrap_or(0);
        require(count > 0, || format!("the dataset has no episode of {length} steps or more"))?;
        let run = |index: u64| {
            require(index < count, || format!("there is no run {index} among {count}"))?;
            let episode = totals.partition_point(|&total| total <= index);
            let before = episode.checked_sub(1).map_or(0, |earlier| totals[earlier]);
            Ok(Run { episode: first + episode as u64, step: (index - before) as usize })
        };
        indices(count).map(run).collect()
    }

    /// Draws `count` runs of `length` steps evenly, with a word of `random` for each.
    pub fn draw(
        &mut self,
        count: usize,
        length: usize,
        random: &mut Stream,
    ) -> Result<Vec<Run>, EnvError> {
        let mut below = |total: u64| ((u128::from(random.take()) * u128::from(total)) >> 64) as u64;
        self.runs(length, |total| (0..count).map(move |_| below(total)))
    }

    /// Overwrites `observations` with `length` + 1 for each of `runs`, which it has just given, and
    /// gives `length` steps for each.
    pub fn play(
        &mut self,
        runs: &[Run],
        length: usize,
        observations: &mut [u8],
    ) -> Vec<Transition> {
        let Some(options) = self.options().filter(|_| !runs.is_empty()) else { return Vec::new() };
        let bytes = (length + 1) * options.observation_bytes();
        // A run costs about as much as this many envs' steps.
        let cost = length + 1 + 4;
        let (threads, size) = self.workers.split_work(options, 1, runs.len() * cost, 1);
        let size = (size / cost).max(runs.len().div_ceil(4 * threads).min(runs.len()));
        let size = if threads == 1 { runs.len() } else { size };
        let mut steps = vec![Transition::default(); runs.len() * length];
        self.samplers
            .resize_with(self.samplers.len().max(runs.len().div_ceil(size)), Sampler::default);
        let outputs = observations.chunks_mut(size * bytes).zip(steps.chunks_mut(size * length));
        let mut pieces = Vec::from_iter(runs.chunks(size).zip(outputs).zip(&mut self.samplers));
        let track_of = |run: &Run| &self.tracks[(run.episode - self.first) as usize];
        self.workers.run(threads, &mut pieces, |((runs, (observations, steps)), sampler)| {
            sampler.play(runs, track_of, self.player, observations, steps);
        });
        steps
    }
}

/// Steps of different shapes, or of different lengths of time, would not make one batch.
fn require_alike(new: &Options, old: &Options) -> Result<(), EnvError> {
    if new == old {
        return Ok(());
    }
    let [theirs, ours] = [new, old].map(Options::interface);
    if let Some(key) = theirs.keys().chain(ours.keys()).find(|&it| theirs.get(it) != ours.get(it)) {
        let [theirs, ours] = [&theirs, &ours].map(|it| serde_json::json!(it.get(key)));
        return Err(EnvError::Invalid(format!(
            "it has {key} = {theirs}, but the episodes before it have {ours}; give {key}= to make them alike"
        )));
    }
    require(new.observation_shape() == old.observation_shape(), || {
        format!("it has {} players, but the episodes before it have {}", new.players, old.players)
    })
}
