//! One player's episode in figures.

use engine::episode::{Deaths, Tally};
use engine::game::{Event, Game, Listener, Params};
use serde::Serialize;
use sim::env::{ActionSet, EnvError, Options, Returns, Reward, Slot};
use sim::replay::{EndReason, Replay};

use super::interval::UNBOUNDED;

/// One player's episode in figures.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct EpisodeResult {
    /// Written as text, since JSON's readers round large numbers.
    #[serde(serialize_with = "as_text")]
    pub seed: u64,
    /// What the task is judged by: the return, up to the step that passes any limit on cost.
    pub measure: f64,
    /// Its points.
    pub score: u64,
    /// The sum of its rewards.
    #[serde(rename = "return")]
    pub total_reward: f64,
    /// The sum of its costs, if the task has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// The measure, if the task has a limit on cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub return_within_limit: Option<f64>,
    pub ticks: u64,
    pub wave: u32,
    pub shots: u32,
    pub hits: u32,
    pub ships_lost: u32,
    pub deaths: Deaths,
    /// As [`Replay::end_reason_of`], or `"life lost"` or `"forfeited"`.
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
    /// The seed of its game, which the episodes of one level share.
    #[serde(skip)]
    pub(crate) game_seed: u64,
    /// The least and the most that the task's measure can be.
    #[serde(skip)]
    pub(crate) range: [f64; 2],
}

fn as_text<S: serde::Serializer>(seed: &u64, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(seed)
}

struct Tallies(Vec<Tally>);

impl Listener for Tallies {
    fn hear(&mut self, event: Event) {
        self.0.iter_mut().for_each(|tally| tally.hear(event));
    }
}

impl EpisodeResult {
    /// The first player's figures in a replay that verifies.
    pub fn of(replay: &Replay) -> Result<Self, EnvError> {
        Ok(Self::of_players(replay, &Options::of(replay)?)?.swap_remove(0))
    }

    /// Each player's figures in a replay that verifies. `options` are [`Options::of`] it.
    pub fn of_players(replay: &Replay, options: &Options) -> Result<Vec<Self>, EnvError> {
        let (players, params) = (0..replay.players(), replay.rules().params());
        let mut tallies = Tallies(players.map(|player| Tally::of(player, params)).collect());
        let game = replay.verify_with(&mut tallies)?;
        let is_stopped = replay.end().is_some_and(|end| end.reason == EndReason::Stopped);
        // Returns take another pass, which is spared where they can only be the score.
        let is_of_points = (options.reward, options.cost) == (Options::default().reward, None)
            && !(options.reward_clip || options.terminal_on_life_loss || game.is_multiplayer());
        let (returns, is_cut_off) = if is_of_points {
            (vec![Returns::of_reward(game.score() as f64)], is_stopped)
        } else {
            // Other seats may have had actions that the first player's set lacks.
            let options = Options { action_set: ActionSet::Continuous, ..options.clone() };
            let (returns, last) = Returns::of_players(replay, &options)?;
            (returns, is_stopped && (!last.has_ended() || last.game().tick() > replay.ticks()))
        };
        let results = tallies.0.into_iter().zip(returns).enumerate().map(|(player, seat)| {
            let result = Self::new(replay, &game, options, player, seat);
            if is_cut_off { result.cut_off(replay, options, player) } else { result }
        });
        Ok(results.collect())
    }

    /// The first player's figures in a match that has just been played, with no second pass.
    pub(crate) fn of_match(replay: &Replay, slot: &Slot, returns: Returns) -> Self {
        let (options, seat) = (slot.options(), (*slot.episode().tally(), returns));
        let result = Self::new(replay, slot.game(), options, 0, seat);
        if slot.is_over() { result } else { result.cut_off(replay, options, 0) }
    }

    /// The figures of an episode that was played to its end. `game` is the replay's last.
    fn new(
        replay: &Replay,
        game: &Game,
        options: &Options,
        player: usize,
        (tally, returns): (Tally, Returns),
    ) -> Self {
        let has_opponents = game.params().teams > 1;
        let others = (0..replay.players()).filter(|&other| other != player);
        Self {
            seed: replay.episode_seed(),
            measure: returns.within_limit(),
            score: game.players()[player].score,
            total_reward: returns.reward,
            cost: options.cost.map(|_| returns.cost),
            return_within_limit: options.cost_limit.map(|_| returns.within_limit()),
            ticks: game.tick(),
            wave: game.wave(),
            shots: tally.shots,
            hits: tally.hits,
            ships_lost: tally.deaths.0.iter().sum(),
            deaths: tally.deaths,
            // Only `terminal_on_life_loss` ends an episode before its game.
            end_reason: match replay.end_reason_of(player) {
                Some("stopped") | None => "life lost",
                Some(reason) => reason,
            },
            result: has_opponents.then_some(tally.result),
            kills: has_opponents.then_some(tally.kills),
            other_agents: others.map(|other| replay.source_of(other).into()).collect(),
            game_seed: replay.seed(),
            range: measure_range(options, game.params()),
        }
    }

    /// These figures for a game that was stopped, or forfeited in a tournament. An agent that
    /// forfeits loses and keeps no gains. The other wins, unless it forfeits too.
    fn cut_off(mut self, replay: &Replay, options: &Options, player: usize) -> Self {
        let (forfeits, params) = (replay.forfeits(), replay.rules().params());
        if forfeits.is_empty() {
            return Self { end_reason: "stopped", ..self };
        }
        // One agent plays the even teams, and another the odd ones.
        let side = |player| params.team_of(player) % 2;
        let [ours, theirs] = [true, false]
            .map(|is_own| forfeits.iter().any(|it| (side(it.0) == side(player)) == is_own));
        self.end_reason = if ours { "forfeited" } else { "won" };
        if ours {
            (self.score, self.measure) = (0, self.measure.min(0.0));
        }
        self.result = self.result.map(|_| i8::from(theirs) - i8::from(ours));
        if self.result.is_some_and(|result| result != 0) {
            self.measure += rewards_of_ending(options, params)[usize::from(theirs)];
        }
        self.total_reward = self.measure;
        self.return_within_limit = self.return_within_limit.map(|_| self.measure);
        self
    }

    /// False if it was stopped before its end, so that its figures are not those of an episode.
    pub fn is_whole(&self) -> bool {
        self.end_reason != "stopped"
    }
}

/// What a player is paid for a loss, and for a win.
fn rewards_of_ending(options: &Options, params: &Params) -> [f64; 2] {
    let team = params.team_with(0).iter().count() as f64;
    let loss = options.opponent_weight * team / f64::from(params.teams.max(2) - 1);
    let win = 1.0 + options.teammate_weight * (team - 1.0);
    [if params.teams > 1 { loss } else { 0.0 }, win].map(|share| share * options.reward.wins)
}

/// The least and the most that a task's measure can be, where its reward makes that plain.
fn measure_range(options: &Options, params: &Params) -> [f64; 2] {
    let Reward { wins, waves_cleared, .. } = options.reward;
    let is_only = |reward: Reward| options.reward == reward && !options.reward_clip;
    let has_even_teams = params.players.is_multiple_of(params.teams);
    let mut weights = options.reward;
    let weights = weights.weights_mut().map(|weight| *weight).into_iter();
    if is_only(Reward { wins, ..Reward::default() }) && has_even_teams {
        let [loss, win] = rewards_of_ending(options, params);
        [loss.min(win).min(0.0), loss.max(win).max(0.0)]
    } else if weights.chain([options.teammate_weight, options.opponent_weight]).any(|it| it < 0.0) {
        UNBOUNDED
    } else if is_only(Reward { waves_cleared, ..Reward::default() }) && params.players == 1 {
        [0.0, params.last_wave.map_or(f64::INFINITY, |last| waves_cleared * f64::from(last))]
    } else {
        [0.0, f64::INFINITY]
    }
}
