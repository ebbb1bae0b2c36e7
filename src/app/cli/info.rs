//! `asteroids info`.

use std::path::PathBuf;

use clap::Args;
use engine::episode::{Deaths, Tally};
use engine::game::Rules;
use engine::text::clock;
use serde_json::{Value, json};
use sim::replay::Results;

use super::options::{load_replay, report_if_failing};
use super::output::{say, say_json};
use super::summary::causes;
use super::{Failure, Status};

/// Summarise a replay, and say whether it verifies
#[derive(Args)]
#[command(after_help = "Example:\n  asteroids info run.replay --json")]
pub struct Info {
    /// A replay file
    file: PathBuf,
    /// Print one JSON object, with the seed and hash as strings
    #[arg(long)]
    json: bool,
}

impl Info {
    pub fn run(self) -> Result<Status, Failure> {
        let replay = load_replay(&self.file)?;
        let status = report_if_failing(&self.file, &replay);
        let mut deaths = Deaths::<u64>::default();
        for player in 0..replay.players() {
            let mut tally = Tally::of(player, replay.rules().params());
            replay.first_game().play(replay.inputs().iter().copied(), &mut tally);
            deaths += tally.deaths;
        }
        let rules = replay.rules();
        let changes = (rules.name() == "custom").then(|| rules.changes_from(&Rules::classic()));
        let mut summary = json!({
            "seed": replay.seed().to_string(),
            "rules": rules.name(),
            "changes_from_classic": changes,
            "ticks": replay.ticks(),
            "time": clock(replay.ticks()),
            "score": replay.score(),
            "deaths": deaths,
            "complete": replay.end().is_some(),
            "verified": status == Status::Good,
            "end_reason": replay.end_reason_of(0),
            "hash": replay.end().map(|end| end.hash.to_string()),
            "golden": replay.is_golden(),
            "metadata": replay.metadata,
        });
        if let Some(Results { scores, winners, ending }) = Results::of(&replay) {
            (summary["scores"], summary["winners"]) = (scores.into(), winners.into());
            summary["ending"] = ending.into();
        }
        if self.json {
            return say_json(&summary).map(|()| status);
        }
        for (key, value) in summary.as_object().into_iter().flatten() {
            let key = key.replace('_', " ");
            match value {
                Value::Null => {}
                _ if key == "deaths" => say(format_args!("{key:<11} {}", causes(deaths)))?,
                Value::String(text) => say(format_args!("{key:<11} {text}"))?,
                value => say(format_args!("{key:<11} {value}"))?,
            }
        }
        Ok(status)
    }
}
