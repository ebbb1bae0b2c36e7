//! The first difference between two runs.

use std::fmt;

use engine::game::Input;
use serde::Serialize;
use serde_json::{Value, json};

use super::verify::compare_parts;
use super::{CHECKPOINT_TICKS, Departure, Replay, TraceLine};

/// Where two runs first differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// The tick.
    pub tick: u64,
    /// A path into a trace's line, such as `rocks[2].x`; or `seed`, `rules.KEY` or `length`.
    pub field: String,
    /// Its value in the first run.
    pub first: Value,
    /// Its value in the second.
    pub second: Value,
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "tick {}: {}", self.tick, self.field)?;
        if self.first == self.second {
            Ok(())
        } else {
            write!(out, ": {} against {}", self.first, self.second)
        }
    }
}

fn compare(tick: u64, path: &str, first: &Value, second: &Value) -> Option<Difference> {
    match (first, second) {
        _ if first == second => None,
        // A tool that rewrites a trace may turn 512.0 into 512.
        (Value::Number(a), Value::Number(b)) if a.as_f64() == b.as_f64() => None,
        (Value::Object(a), Value::Object(b)) => a.keys().chain(b.keys()).find_map(|key| {
            let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            compare(tick, &path, &first[key], &second[key])
        }),
        (Value::Array(a), Value::Array(b)) => (0..a.len().max(b.len())).find_map(|index| {
            compare(tick, &format!("{path}[{index}]"), &first[index], &second[index])
        }),
        _ => Some(Difference {
            tick,
            field: path.into(),
            first: first.clone(),
            second: second.clone(),
        }),
    }
}

/// Compares two traces line by line.
pub fn diff_traces<E>(
    mut first: impl Iterator<Item = Result<Value, E>>,
    mut second: impl Iterator<Item = Result<Value, E>>,
) -> Result<Option<Difference>, E> {
    let tick_of = |line: &Value| line["tick"].as_u64().unwrap_or_default();
    loop {
        let difference = match (first.next().transpose()?, second.next().transpose()?) {
            (None, None) => return Ok(None),
            (Some(mut a), Some(mut b)) => {
                // Not every trace has events, and they follow from the states.
                if a.get("events").is_none() || b.get("events").is_none() {
                    (a["events"], b["events"]) = (Value::Null, Value::Null);
                }
                compare(tick_of(&a), "", &a, &b)
            }
            (Some(a), None) => {
                compare(tick_of(&a), "length", &json!("goes on"), &json!("has ended"))
            }
            (None, Some(b)) => {
                compare(tick_of(&b), "length", &json!("has ended"), &json!("goes on"))
            }
        };
        if difference.is_some() {
            return Ok(difference);
        }
    }
}

/// Compares two replays: what they play, and what they recorded. Metadata does not count.
pub fn diff_replays(first: &Replay, second: &Replay) -> Option<Difference> {
    let setup = |replay: &Replay| json!({"seed": replay.seed.to_string(), "rules": replay.rules.to_table()});
    if let Some(difference) = compare(0, "", &setup(first), &setup(second)) {
        return Some(difference);
    }
    // With the same seed and rules, this engine plays the same states until the inputs differ.
    let same = first.inputs.iter().zip(&second.inputs).take_while(|(a, b)| a == b).count()
        / first.players();
    let tick = same as u64 + 1;
    if let Some(departure) = recorded_departure(first, second, same) {
        let field = format!("the recorded states differ {}", departure.place());
        return Some(Difference {
            tick: departure.tick,
            field,
            first: Value::Null,
            second: Value::Null,
        });
    }
    let mut game = first.first_game();
    game.play_slice(first.inputs_in(0..same as u64), &mut ());
    let line = |inputs: &[Input]| json!(TraceLine::after(inputs, &mut game.clone()));
    match (first.tick_inputs().nth(same), second.tick_inputs().nth(same)) {
        (Some(a), Some(b)) => compare(tick, "", &line(a), &line(b)),
        (None, None) => {
            let end = |replay: &Replay| {
                json!(replay.end.map(|end| json!({
                    "score": end.score,
                    "other_scores": end.other_scores,
                    "reason": end.reason.name(),
                    "winners": end.winners,
                })))
            };
            compare(same as u64, "end", &end(first), &end(second))
        }
        _ => compare(tick, "length", &first.ticks().into(), &second.ticks().into()),
    }
}

/// Where, in their first `ticks`, two recordings of the same inputs hold different hashes.
fn recorded_departure(first: &Replay, second: &Replay, ticks: usize) -> Option<Departure> {
    let by_tick = first.tick_hashes.iter().flatten().zip(second.tick_hashes.iter().flatten());
    let by_second =
        first.checkpoints.iter().zip(&second.checkpoints).take(ticks / CHECKPOINT_TICKS);
    let end_hash =
        |replay: &Replay| replay.end.filter(|end| end.ticks == ticks as u64).map(|end| end.hash);
    let found = (by_tick
        .take(ticks)
        .zip(1..)
        .find_map(|((&a, &b), tick)| compare_parts(tick, a, b)))
    .or_else(|| {
        let (_, second) = by_second.zip(1..).find(|((a, b), _)| a != b)?;
        Some(Departure::by(second * CHECKPOINT_TICKS as u64))
    })
    .or_else(|| (end_hash(first)? != end_hash(second)?).then(|| Departure::by(ticks as u64)))?;
    // One golden is enough to name the tick, if it is the one that this engine disagrees with.
    let exact = [first, second].into_iter().filter_map(Replay::first_departure);
    let within = |it: &Departure| {
        !it.parts.is_empty() && (found.last_good_tick..=found.tick).contains(&it.tick)
    };
    Some(exact.into_iter().find(within).unwrap_or(found))
}
