//! Episodes in figures.

use engine::episode::{Deaths, Tally};
use engine::game::Game;
use engine::game::units::TICKS_PER_SECOND;
use engine::seeds::{Purpose, Stream};
use serde::Serialize;
use sim::env::{EnvError, OPTIONS_KEY, Options, Returns};
use sim::replay::{EndReason, Replay, ReplayError};

/// The resamples of a bootstrap.
pub(crate) const RESAMPLES: usize = 2000;

/// One episode in figures.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct EpisodeResult {
    /// Written as text, since JSON's readers round large numbers.
    #[serde(serialize_with = "as_text")]
    pub seed: u64,
    pub score: u64,
    /// The sum of its rewards, where that is known.
    #[serde(rename = "return", skip_serializing_if = "Option::is_none")]
    pub total_reward: Option<f64>,
    /// The sum of its costs, where that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// The sum of its rewards before its cost passed the limit, where there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub return_within_limit: Option<f64>,
    pub ticks: u64,
    pub wave: u32,
    pub shots: u32,
    pub hits: u32,
    pub ships_lost: u32,
    pub deaths: Deaths,
    pub end_reason: &'static str,
    /// Against other teams: 1 for a win, −1 for a loss, and otherwise 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<i8>,
    /// Against other teams: their ships that it destroyed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kills: Option<u32>,
    /// The agents in the other seats, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_agents: Vec<String>,
    /// Its rules, and the env options that change a game, in words.
    #[serde(skip)]
    pub conditions: String,
}

fn as_text<S: serde::Serializer>(seed: &u64, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(seed)
}

impl EpisodeResult {
    /// The first player's figures in a replay that verifies.
    pub fn of(replay: &Replay) -> Result<Self, ReplayError> {
        Self::of_player(replay, 0)
    }

    /// As [`EpisodeResult::of`], for any player that the replay has.
    pub fn of_player(replay: &Replay, player: usize) -> Result<Self, ReplayError> {
        let mut tally = Tally::of(player, replay.rules().params());
        let game = replay.verify_with(&mut tally)?;
        Ok(Self::new(replay, &game, player, tally))
    }

    /// As [`EpisodeResult::of_player`], with the sums of its env's rewards and costs.
    pub fn in_env(replay: &Replay, player: usize) -> Result<Self, EnvError> {
        let (result, options) = (Self::of_player(replay, player)?, Options::of(replay)?);
        Ok(result.with_returns(Returns::of_replay(replay, &options, player)?.0, &options))
    }

    /// `game` is the replay's last, and `tally` has heard all its events.
    pub(crate) fn new(replay: &Replay, game: &Game, player: usize, tally: Tally) -> Self {
        let has_opponents = game.params().teams > 1;
        let others = (0..replay.players()).filter(|&other| other != player);
        Self {
            seed: replay.episode_seed(),
            score: game.players()[player].score,
            result: has_opponents.then_some(tally.result),
            kills: has_opponents.then_some(tally.kills),
            total_reward: None,
            cost: None,
            return_within_limit: None,
            ticks: game.tick(),
            wave: game.wave(),
            shots: tally.shots,
            hits: tally.hits,
            ships_lost: tally.deaths.0.iter().sum(),
            deaths: tally.deaths,
            end_reason: match replay.end() {
                // A replay says "won" whichever team it was.
                Some(_) if tally.result < 0 => "lost",
                end => end.map_or("incomplete", |end| end.reason.name()),
            },
            other_agents: others
                .map(|it| replay.agent_of(it).unwrap_or("unknown").into())
                .collect(),
            conditions: conditions(replay),
        }
    }

    /// These figures, with the sums of an episode that had these options.
    pub fn with_returns(self, returns: Returns, options: &Options) -> Self {
        Self {
            total_reward: Some(returns.reward),
            cost: options.cost.map(|_| returns.cost),
            return_within_limit: options.cost_limit.map(|_| returns.within_limit()),
            ..self
        }
    }
}

fn conditions(replay: &Replay) -> String {
    let mut words = replay.rules().description();
    for key in ["repeat_action_probability", "terminal_on_life_loss", "sight_radius", "sight_angle"]
    {
        let value = replay.metadata.get(OPTIONS_KEY).and_then(|options| options.get(key));
        if let Some(value) = value.filter(|&it| *it != 0.0 && *it != false) {
            words += &format!(" and {key} = {value}");
        }
    }
    words
}

/// Several episodes in figures.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How many there are.
    pub episodes: usize,
    /// The mean score.
    pub mean: f64,
    /// The mean's 95% confidence interval, by the percentile bootstrap. One episode gives none.
    pub ci95: Option<[f64; 2]>,
    /// The median score.
    pub median: f64,
    /// The best score.
    pub best: u64,
    /// The mean of the sums of rewards, where those are known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_return: Option<f64>,
    /// The mean of the sums of costs, where those are known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_cost: Option<f64>,
    /// The mean of the returns within the limit on cost, where there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_return_within_limit: Option<f64>,
    /// The share of all shots that hit, if there were any.
    pub accuracy: Option<f64>,
    /// The mean of the waves reached.
    pub waves: f64,
    /// The episodes' mean length.
    pub survival_seconds: f64,
    /// The mean of the ships lost.
    pub ships_lost: f64,
    /// The ships lost in all, by cause.
    pub deaths: Deaths<u64>,
    /// The episodes that reached the time limit.
    pub truncated: usize,
    /// The episodes that were won.
    pub won: usize,
    /// The episodes that another team won, if any had another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lost: Option<usize>,
    /// The episodes that ended before their games did.
    pub stopped: usize,
}

/// Adds episodes up. It keeps only their scores.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    scores: Vec<i64>,
    /// Of returns, costs, and returns within the limit, if every episode has them.
    sums: [Option<f64>; 3],
    shots: u64,
    hits: u64,
    waves: u64,
    ticks: u64,
    deaths: Deaths<u64>,
    /// Truncated, won and stopped.
    endings: [usize; 3],
    lost: Option<usize>,
}

impl Totals {
    /// Adds an episode.
    pub fn add(&mut self, episode: &EpisodeResult) {
        let more = [episode.total_reward, episode.cost, episode.return_within_limit];
        for (sum, more) in self.sums.iter_mut().zip(more) {
            let so_far = if self.scores.is_empty() { Some(0.0) } else { *sum };
            *sum = so_far.zip(more).map(|(sum, more)| sum + more);
        }
        self.scores.push(episode.score as i64);
        self.shots += u64::from(episode.shots);
        self.hits += u64::from(episode.hits);
        self.waves += u64::from(episode.wave);
        self.ticks += episode.ticks;
        self.deaths += episode.deaths;
        let reasons = [EndReason::Truncated, EndReason::Won, EndReason::Stopped];
        for (count, reason) in self.endings.iter_mut().zip(reasons) {
            *count += usize::from(episode.end_reason == reason.name());
        }
        if episode.result.is_some() {
            *self.lost.get_or_insert(0) += usize::from(episode.result == Some(-1));
        }
    }

    /// The figures, if there is an episode.
    pub fn summary(mut self) -> Option<Summary> {
        let (mean, ci95) = mean_and_interval(&mut self.scores);
        let (count, [truncated, won, stopped]) = (self.scores.len(), self.endings);
        let each = |total: u64| total as f64 / count as f64;
        let [mean_return, mean_cost, mean_return_within_limit] =
            self.sums.map(|sum| Some(sum? / count as f64));
        Some(Summary {
            best: *self.scores.last()? as u64,
            episodes: count,
            mean,
            ci95,
            median: (self.scores[(count - 1) / 2] + self.scores[count / 2]) as f64 / 2.0,
            mean_return,
            mean_cost,
            mean_return_within_limit,
            accuracy: (self.shots > 0).then(|| self.hits as f64 / self.shots as f64),
            waves: each(self.waves),
            survival_seconds: each(self.ticks) / f64::from(TICKS_PER_SECOND),
            ships_lost: each(self.deaths.0.iter().sum()),
            deaths: self.deaths,
            truncated,
            won,
            lost: self.lost,
            stopped,
        })
    }
}

impl Summary {
    /// The figures of one or more episodes.
    pub fn of(episodes: &[EpisodeResult]) -> Self {
        let mut totals = Totals::default();
        episodes.iter().for_each(|episode| totals.add(episode));
        totals.summary().expect("there is an episode")
    }
}

/// The mean, and its 95% percentile bootstrap. Sorts `values`, so that their order cannot matter.
pub(crate) fn mean_and_interval(values: &mut [i64]) -> (f64, Option<[f64; 2]>) {
    values.sort_unstable();
    let mean = |total: i64| total as f64 / values.len() as f64;
    let mut random = Stream::new(0, Purpose::Agent);
    let mut resample = || values.iter().map(|_| values[random.below(values.len())]).sum::<i64>();
    let interval = percentile_interval((0..RESAMPLES).map(|_| mean(resample())));
    (mean(values.iter().sum()), (values.len() > 1).then_some(interval))
}

/// The middle 95% of a figure's values in [`RESAMPLES`] resamples.
pub(crate) fn percentile_interval(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    [RESAMPLES / 40, RESAMPLES - 1 - RESAMPLES / 40].map(|index| values[index])
}
