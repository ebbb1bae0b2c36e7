//! A replay's state at every tick.

use engine::game::{Event, Game, Input};
use serde::Serialize;
use serde_json::{Value, json};

use super::Replay;
use crate::describe::{self, State};

/// One tick of a trace. It serialises to one JSON object.
#[derive(Debug, Serialize)]
pub struct TraceLine {
    /// The input that led to this state; 0 at tick 0. With several players, a list of them.
    input: Value,
    /// Its turn and thrust, out of 128, if either is short of its limit. Likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    levels: Option<Value>,
    #[serde(flatten)]
    state: State,
    hash: String,
    /// What happened in this tick.
    events: Vec<Value>,
}

impl TraceLine {
    fn new(inputs: &[Input], game: &Game, events: &[Event]) -> Self {
        let each = |describe: fn(&Input) -> Value| match inputs {
            [only] => describe(only),
            _ => inputs.iter().map(describe).collect(),
        };
        let levels = || each(|input| json!([input.turn(), input.thrust()]));
        Self {
            input: each(|input| input.bits().into()),
            levels: inputs.iter().any(|input| input.is_analogue()).then(levels),
            state: describe::state(game).into_trace_form(),
            hash: game.hash().to_string(),
            events: events.iter().map(|&event| describe::event_in(game.params(), event)).collect(),
        }
    }

    /// Plays a tick of `game`.
    pub(super) fn after(inputs: &[Input], game: &mut Game) -> Self {
        let events = game.step(inputs);
        Self::new(inputs, game, &events)
    }
}

/// The states of `replay` from tick `first` to its last.
pub fn trace(replay: &Replay, first: u64) -> impl Iterator<Item = TraceLine> {
    let (mut game, skipped) = (replay.first_game(), first.saturating_sub(1).min(replay.ticks()));
    let opening = (first == 0).then(|| TraceLine::new(&game.for_each_player(&[]), &game, &[]));
    game.play_slice(replay.inputs_in(0..skipped), &mut ());
    let rest = replay.tick_inputs().skip(skipped as usize);
    opening.into_iter().chain(rest.map(move |inputs| TraceLine::after(inputs, &mut game)))
}
