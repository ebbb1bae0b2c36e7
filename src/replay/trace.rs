//! A replay's state at every tick.

use serde::Serialize;
use serde_json::Value;

use super::Replay;
use crate::describe::{self, State};
use crate::game::{Event, Game, Input};

/// One tick of a trace. It serialises to one JSON object.
#[derive(Debug, Serialize)]
pub struct TraceLine {
    /// The input that led to this state; 0 at tick 0.
    input: u8,
    /// Its turn and thrust, out of 128, if either is short of its limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    levels: Option<[i32; 2]>,
    #[serde(flatten)]
    state: State,
    hash: String,
    /// What happened in this tick.
    events: Vec<Value>,
}

impl TraceLine {
    fn new(input: Input, game: &Game, events: &[Event]) -> Self {
        let events = events.iter().map(|&event| describe::event(event)).collect();
        Self {
            input: input.bits(),
            levels: input.is_analogue().then(|| [input.turn(), input.thrust()]),
            state: describe::state(game),
            hash: game.hash().to_string(),
            events,
        }
    }

    /// Plays a tick of `game`.
    pub(super) fn after(input: Input, game: &mut Game) -> Self {
        let events = game.step(input);
        Self::new(input, game, &events)
    }
}

/// The states of `replay` from tick `first` to its last.
pub fn trace(replay: &Replay, first: u64) -> impl Iterator<Item = TraceLine> {
    let (before, after) =
        replay.inputs.split_at(first.saturating_sub(1).min(replay.ticks()) as usize);
    let mut game = replay.first_game();
    let opening = (first == 0).then(|| TraceLine::new(Input::empty(), &game, &[]));
    game.play_slice(before, &mut ());
    opening.into_iter().chain(after.iter().map(move |&input| TraceLine::after(input, &mut game)))
}
