//! The fields of `info`. Every interface takes its keys and values from here.

use engine::episode::{Deaths, Episode, Tally, Terms};
use engine::game::{Game, Input};

use crate::options::Options;

/// What a step or a reset tells one player, besides the observation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The step's reward.
    pub reward: f64,
    /// The step's cost; 0 if the options have none.
    pub cost: f64,
    /// The seed that recreates this episode.
    pub seed: u64,
    /// The score so far.
    pub score: u64,
    /// The ship in play and those in reserve.
    pub lives: u32,
    /// Whether the game or task has ended.
    pub terminated: bool,
    /// Whether the time limit has been reached.
    pub truncated: bool,
    /// The last tick's input, if the episode has had a tick.
    pub executed: Option<Input>,
}

impl Report {
    /// How things stand for `player`, after a step that earned `reward`.
    #[inline(always)]
    pub(crate) fn of(options: &Options, episode: &Episode, player: usize, reward: f64) -> Self {
        Self {
            reward,
            cost: options.cost.as_ref().map_or(0.0, |it| it.of(&episode.tally_of(player).step)),
            seed: episode.seed(),
            score: episode.game().player_at(player).score,
            lives: episode.game().player_at(player).lives,
            terminated: episode.is_terminated(),
            truncated: episode.is_truncated(),
            executed: episode.last_input_of(player),
        }
    }
}

/// An episode in figures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Its length.
    pub ticks: u64,
    /// The wave reached.
    pub wave: u32,
    /// Its shots, hits and deaths, and its last step's reward terms.
    pub tally: Tally,
}

impl Statistics {
    /// The figures of `game`, whose events `tally` has heard.
    pub fn of(game: &Game, tally: Tally) -> Self {
        Self { ticks: game.tick(), wave: game.wave(), tally }
    }
}

/// How much an info holds. Each level has the fields of those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// What every step has. None of it comes from [`Statistics`].
    Step,
    /// What an episode's last step has.
    Episode,
    /// `info="full"`.
    Full,
}

/// A key of `info`. An index is into [`Deaths::CAUSES`] or [`Terms::COUNTED`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Field {
    Seed,
    Score,
    Lives,
    ExecutedAction,
    Cost,
    Level,
    Ticks,
    Wave,
    Shots,
    Hits,
    TotalKills,
    Result,
    /// These are in a dict of their own, under [`Field::DEATHS`].
    Deaths(usize),
    Term(usize),
    Thrust,
}

/// A field's value, which is always of the same variant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Value {
    Seed(u64),
    Count(i64),
    Float(f64),
    Action(Input),
}

impl Field {
    /// Those that every info begins with.
    pub const BASICS: [Self; 3] = [Self::Seed, Self::Score, Self::Lives];
    /// The key of the dict of deaths.
    pub const DEATHS: &str = "deaths";

    /// The fields that `options` give at `detail`, in order.
    pub fn all(options: &Options, detail: Detail) -> Vec<Self> {
        let mut fields = Self::BASICS.to_vec();
        fields.extend(options.is_sticky().then_some(Self::ExecutedAction));
        fields.extend(options.cost.map(|_| Self::Cost));
        fields.extend((options.num_levels > 0).then_some(Self::Level));
        let (results, deaths, terms): (&[_], _, _) = match options.players {
            1 => (&[], Deaths::OF_ONE_SHIP, Terms::OF_ONE_SHIP),
            _ => (&[Self::TotalKills, Self::Result], Deaths::CAUSES.len(), Terms::COUNTED.len()),
        };
        if detail >= Detail::Episode {
            fields.extend([Self::Ticks, Self::Wave, Self::Shots, Self::Hits].iter().chain(results));
            fields.extend((0..deaths).map(Self::Deaths));
        }
        if detail == Detail::Full {
            fields.extend((0..terms).map(Self::Term).chain([Self::Thrust]));
        }
        fields
    }

    /// Its key.
    pub fn name(self) -> &'static str {
        match self {
            Self::Seed => "seed",
            Self::Score => "score",
            Self::Lives => "lives",
            Self::ExecutedAction => "executed_action",
            Self::Cost => "cost",
            Self::Level => "level",
            Self::Ticks => "ticks",
            Self::Wave => "wave",
            Self::Shots => "shots",
            Self::Hits => "hits",
            Self::TotalKills => "total_kills",
            Self::Result => "result",
            Self::Deaths(cause) => Deaths::name(Deaths::CAUSES[cause]),
            Self::Term(term) => Terms::COUNTED[term],
            Self::Thrust => "thrust",
        }
    }

    /// Its value for one player.
    #[inline(always)]
    pub fn value(self, options: &Options, report: &Report, statistics: &Statistics) -> Value {
        let tally = &statistics.tally;
        Value::Count(match self {
            Self::Seed => return Value::Seed(report.seed),
            Self::Score => report.score as i64,
            Self::Lives => report.lives.into(),
            Self::ExecutedAction => return Value::Action(report.executed.unwrap_or_default()),
            Self::Cost => return Value::Float(report.cost),
            Self::Level => options.levels().game_seed(report.seed) as i64,
            Self::Ticks => statistics.ticks as i64,
            Self::Wave => statistics.wave.into(),
            Self::Shots => tally.shots.into(),
            Self::Hits => tally.hits.into(),
            Self::TotalKills => tally.kills.into(),
            Self::Result => tally.result.into(),
            Self::Deaths(cause) => tally.deaths.0[cause].into(),
            Self::Term(term) => tally.step.counts()[term],
            Self::Thrust => return Value::Float(tally.step.thrust()),
        })
    }
}
