//! What a step tells each player, as a row of 32-bit words.

use engine::episode::{Deaths, Episode, Terms};
use engine::game::MAX_PLAYERS;

use super::Stateless;
use crate::env::actions::{to_ale, to_buttons, to_continuous};
use crate::env::{ActionSet, Statistics};

#[derive(Clone, Copy)]
enum Value {
    Flag(bool),
    /// It stops at the largest `i32`.
    Count(i64),
    Unsigned(u32),
    Float(f32),
}

impl Value {
    #[inline(always)]
    fn word(self) -> u32 {
        match self {
            Self::Flag(flag) => flag.into(),
            Self::Count(count) => count.min(i32::MAX.into()) as u32,
            Self::Unsigned(word) => word,
            Self::Float(float) => float.to_bits(),
        }
    }

    fn dtype(self) -> &'static str {
        match self {
            Self::Flag(_) => "bool",
            Self::Count(_) => "int32",
            Self::Unsigned(_) => "uint32",
            Self::Float(_) => "float32",
        }
    }
}

/// A key of `info`, after that of the dict that it is in, if any.
type Key = (Option<&'static str>, &'static str);

impl Stateless {
    /// Each column's key and numpy type. A vector's columns have one key, and `"a/b"` is `b` in `a`.
    pub fn columns(&self) -> Vec<(String, &'static str)> {
        let mut columns = Vec::new();
        self.visit_report(&self.start(0), 0, 0.0, |(group, key), value| {
            let key = group.map_or(key.into(), |group| format!("{group}/{key}"));
            columns.push((key, value.dtype()));
        });
        columns
    }

    /// Writes each player's row, for the step that `episode` has just played.
    #[inline(always)]
    pub(super) fn report(&self, episode: &Episode, players: usize, out: &mut [u8]) {
        let mut words = out.as_chunks_mut().0.iter_mut();
        let mut rewards = [0.0; MAX_PLAYERS];
        self.options.rewards(episode, &mut rewards[..players]);
        for (player, &reward) in rewards[..players].iter().enumerate() {
            self.visit_report(
                episode,
                player,
                reward,
                #[inline(always)]
                |_, value| words.next().into_iter().for_each(|it| *it = value.word().to_ne_bytes()),
            );
        }
    }

    /// A learner that reads nothing but rewards and ends must still notice, hence the NaN.
    #[cold]
    pub(super) fn report_invalid(&self, out: &mut [u8]) {
        out.fill(0);
        let start = [f32::NAN.to_bits(), true.into()];
        for row in out.chunks_exact_mut(out.len() / self.options.players) {
            row[..size_of_val(&start)].copy_from_slice(bytemuck::bytes_of(&start));
        }
    }

    #[inline(always)]
    fn visit_report(
        &self,
        episode: &Episode,
        player: usize,
        reward: f64,
        mut visit: impl FnMut(Key, Value),
    ) {
        use Value::{Count, Flag, Float, Unsigned};
        let (options, game, tally) = (&*self.options, episode.game(), episode.tally_of(player));
        visit((None, "reward"), Float(reward as f32));
        visit((None, "terminated"), Flag(episode.is_terminated()));
        visit((None, "truncated"), Flag(episode.is_truncated()));
        visit((None, "valid"), Flag(true));
        visit((None, "score"), Count(game.player_at(player).score as i64));
        visit((None, "lives"), Count(game.player_at(player).lives.into()));
        if let Some(cost) = &options.cost {
            visit((None, "cost"), Float(cost.of(&tally.step) as f32));
        }
        if options.num_levels > 0 {
            visit((None, "level"), Unsigned(options.levels().game_seed(episode.seed()) as u32));
        }
        if options.is_sticky() {
            let input = episode.last_input_of(player).unwrap_or_default();
            let mut visit = |value| visit((None, "executed_action"), value);
            match options.action_set {
                ActionSet::Ale => visit(Count(to_ale(input).unwrap_or(0).into())),
                ActionSet::Buttons => {
                    to_buttons(input).iter().for_each(|&it| visit(Count(it.into())))
                }
                ActionSet::Continuous => {
                    to_continuous(input).map(Float).into_iter().for_each(visit)
                }
            }
        }
        if self.has_full_info {
            let shown = |of_one_ship| if options.players > 1 { usize::MAX } else { of_one_ship };
            let totals = Statistics::TOTALS.into_iter().zip(Statistics::of(game, *tally).totals());
            let totals = totals.take(shown(Statistics::TOTALS_OF_ONE_SHIP));
            let terms = Terms::COUNTED.into_iter().zip(tally.step.counts());
            for (key, count) in totals.chain(terms.take(shown(Terms::OF_ONE_SHIP))) {
                visit((None, key), Count(count));
            }
            let deaths = Deaths::CAUSES.into_iter().zip(tally.deaths.0);
            for (cause, count) in deaths.take(shown(Deaths::OF_ONE_SHIP)) {
                visit((Some("deaths"), Deaths::name(cause)), Count(count.into()));
            }
            visit((None, "thrust"), Float(tally.step.thrust() as f32));
        }
    }
}
