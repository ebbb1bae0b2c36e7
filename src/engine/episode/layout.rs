//! Where each thing is in the float observations. These numbers are frozen with the `-v0` ids, so
//! they are literal: none follows from the engine's capacities or the width of its vectors.

/// Indices into `"state"`.
pub mod state {
    use core::ops::Range;

    /// Its length.
    pub const LEN: usize = 160;
    /// The ship's status.
    pub const STATUS: Range<usize> = 0..16;
    /// The saucer and the shots: a row for each feature, of [`OTHER_COLUMNS`].
    pub const OTHERS: Range<usize> = 16..64;
    /// The nearest rocks: a row for each feature, of [`ROCK_COLUMNS`].
    pub const ROCKS: Range<usize> = 64..160;
    /// The rows in [`OTHERS`] and in [`ROCKS`].
    pub const FEATURES: usize = 6;
    /// The saucer and the shots that are shown.
    pub const OTHER_COLUMNS: usize = 8;
    /// The saucer's column.
    pub const SAUCER: usize = 0;
    /// The columns of the saucer's oldest shots.
    pub const SAUCER_SHOTS: Range<usize> = 1..4;
    /// The columns of the ship's oldest shots.
    pub const SHIP_SHOTS: Range<usize> = 4..8;
    /// The rocks that are shown.
    pub const ROCK_COLUMNS: usize = 16;
}

/// Indices into `"full_state"`. Each table has a row for each of [`state::FEATURES`].
pub mod full_state {
    use core::ops::Range;

    /// Its length.
    pub const LEN: usize = 592;
    /// The ship's status, as in `"state"`.
    pub const STATUS: Range<usize> = 0..16;
    /// Sixteen columns: the saucer, and then its shots, nearest first.
    pub const ENEMIES: Range<usize> = 16..112;
    /// Sixteen columns: the ship's shots, nearest first.
    pub const OWN_SHOTS: Range<usize> = 112..208;
    /// The rocks, nearest first.
    pub const ROCKS: Range<usize> = 208..592;
    /// The columns of [`ROCKS`].
    pub const ROCK_COLUMNS: usize = 64;
}

/// Rows of `"objects"`.
pub mod objects {
    use core::ops::Range;

    /// How many there are.
    pub const ROWS: usize = 82;
    /// The length of each.
    pub const COLUMNS: usize = 8;
    /// The ship's.
    pub const SHIP: usize = 0;
    /// The saucer's.
    pub const SAUCER: usize = 1;
    /// The shots', oldest first.
    pub const SHOTS: Range<usize> = 2..18;
    /// The rocks', oldest first.
    pub const ROCKS: Range<usize> = 18..82;
}

/// What follows one ship's observation where there are several players.
///
/// `"state"` and `"full_state"` go on with [`players::STATUS`], a row of [`state::FEATURES`] for
/// each of some shots, and a row for each other player. `"objects"` goes on with rows for
/// [`players::ALL_SHOTS`], and one for each other player.
pub mod players {
    use core::ops::Range;

    /// How the game stands, counted from the end of one ship's observation.
    pub const STATUS: Range<usize> = 0..4;
    /// The other players' deadly shots that `"state"` shows, nearest first.
    pub const STATE_SHOTS: usize = 8;
    /// The other players' shots that `"full_state"` and `"objects"` have room for.
    pub const ALL_SHOTS: usize = 48;
    /// The length of another player's row in a state.
    pub const SHIP_FEATURES: usize = 12;

    /// The floats that follow a state which shows `shots`, in a game of `players`.
    pub const fn len(shots: usize, players: usize) -> usize {
        match players {
            0 | 1 => 0,
            _ => STATUS.end + shots * super::state::FEATURES + (players - 1) * SHIP_FEATURES,
        }
    }

    /// The rows that follow `"objects"` in a game of `players`.
    pub const fn rows(players: usize) -> usize {
        if players > 1 { ALL_SHOTS + players - 1 } else { 0 }
    }
}
