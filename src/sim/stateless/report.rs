//! What a step tells each player, as a row of 32-bit words: its outcome, and then its `info`.

use engine::episode::Episode;
use engine::game::MAX_PLAYERS;

use super::Stateless;
use crate::env::actions::{to_ale, to_buttons, to_continuous};
use crate::env::{ActionSet, Field, Report, Statistics, Value};

/// The columns that come first.
const OUTCOME: [(&str, &str); 4] =
    [("reward", "float32"), ("terminated", "bool"), ("truncated", "bool"), ("valid", "bool")];
/// The fields that come next. JAX has no 64-bit integers for a seed.
const BASICS: [Field; 2] = [Field::Score, Field::Lives];

impl Stateless {
    /// Each column's key and numpy type. A vector's columns have one key, and `"a/b"` is `b` in `a`.
    pub fn columns(&self) -> Vec<(String, &'static str)> {
        let mut columns = OUTCOME.map(|(key, dtype)| (key.into(), dtype)).to_vec();
        for &field in BASICS.iter().chain(&self.other_fields) {
            let key = match field {
                Field::Deaths(_) => format!("{}/{}", Field::DEATHS, field.name()),
                _ => field.name().into(),
            };
            self.encode(field, &Report::default(), &Statistics::default(), |_, dtype| {
                columns.push((key.clone(), dtype));
            });
        }
        columns
    }

    /// Writes each player's row, for the step that `episode` has just played.
    #[inline(always)]
    pub(super) fn report(&self, episode: &Episode, players: usize, out: &mut [u8]) {
        let mut words = out.as_chunks_mut().0.iter_mut();
        let mut put = |word: u32| words.next().into_iter().for_each(|it| *it = word.to_ne_bytes());
        let mut rewards = [0.0; MAX_PLAYERS];
        self.options.rewards(episode, &mut rewards[..players]);
        for (player, &reward) in rewards[..players].iter().enumerate() {
            let report = Report::of(&self.options, episode, player, reward);
            put((reward as f32).to_bits());
            [report.terminated, report.truncated, true].into_iter().for_each(|it| put(it.into()));
            for field in BASICS {
                self.encode(field, &report, &Statistics::default(), |word, _| put(word));
            }
            if !self.other_fields.is_empty() {
                let statistics = Statistics::of(episode.game(), *episode.tally_of(player));
                for &field in &self.other_fields {
                    self.encode(field, &report, &statistics, |word, _| put(word));
                }
            }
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

    /// Gives `put` each word of a field, with its numpy type.
    #[inline(always)]
    fn encode(
        &self,
        field: Field,
        report: &Report,
        statistics: &Statistics,
        mut put: impl FnMut(u32, &'static str),
    ) {
        match field.value(&self.options, report, statistics) {
            Value::Seed(_) => {}
            Value::Count(level) if field == Field::Level => put(level as u32, "uint32"),
            Value::Count(count) => put(count.min(i32::MAX.into()) as u32, "int32"),
            Value::Float(float) => put((float as f32).to_bits(), "float32"),
            Value::Action(input) => match self.options.action_set {
                ActionSet::Ale => put(to_ale(input).unwrap_or(0).into(), "int32"),
                ActionSet::Buttons => _ = to_buttons(input).map(|it| put(it as u32, "int32")),
                ActionSet::Continuous => {
                    _ = to_continuous(input).map(|it| put(it.to_bits(), "float32"));
                }
            },
        }
    }
}
