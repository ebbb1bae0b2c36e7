//! A replay's state at every tick.

use serde::Serialize;

use super::Replay;
use crate::describe::{self, State};
use crate::game::{Game, Input};

/// One tick of a trace. It serialises to one JSON object.
#[derive(Debug, Serialize)]
pub struct TraceLine {
    /// The input that led to this state; 0 at tick 0.
    input: u8,
    #[serde(flatten)]
    state: State,
    hash: String,
}

impl TraceLine {
    pub(super) fn new(input: Input, game: &Game) -> Self {
        Self { input: input.bits(), state: describe::state(game), hash: game.hash().to_string() }
    }
}

/// The states of `replay` from tick `first` to its last.
pub fn trace(replay: &Replay, first: u64) -> impl Iterator<Item = TraceLine> {
    let (before, after) = replay.inputs.split_at(first.min(replay.ticks()) as usize);
    let mut game = replay.first_game();
    game.play(before.iter().copied(), &mut ());
    let opening = TraceLine::new(before.last().copied().unwrap_or_default(), &game);
    (first <= replay.ticks()).then_some(opening).into_iter().chain(after.iter().map(
        move |&input| {
            game.step_into(input, &mut ());
            TraceLine::new(input, &game)
        },
    ))
}
