//! What happened in a tick. Rewards, sound and splats are made from these.

use arrayvec::ArrayVec;

use super::{
    Body, Kind, MAX_PLAYERS, MAX_ROCKS, MAX_SHOTS, Outcome, Owner, Players, RockSize, SaucerSize,
};

/// One thing that happened. `body` is the object as it was at that moment.
///
/// `player` is whose ship or shot it is; it is 0 for the saucer's shots. `credit` has the players
/// whose shots, or else whose ships, destroyed the object, and `points` is what each has earned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Event {
    ShotFired {
        body: Body,
        owner: Owner,
        player: usize,
    },
    /// A shot ended on something. `is_hit` says that it was a player's, and that a rock, the saucer
    /// or an opponent's ship was among the things that it destroyed.
    ShotHit {
        body: Body,
        owner: Owner,
        player: usize,
        target: Kind,
        is_hit: bool,
    },
    ShotExpired {
        body: Body,
        owner: Owner,
        player: usize,
    },
    /// A rock split or vanished. `by` is a ship's shot if one touched it, and then a ship.
    RockDestroyed {
        body: Body,
        size: RockSize,
        by: Kind,
        credit: Players,
        points: u32,
    },
    SaucerEntered {
        body: Body,
        size: SaucerSize,
    },
    SaucerLeft {
        body: Body,
        size: SaucerSize,
    },
    SaucerDestroyed {
        body: Body,
        size: SaucerSize,
        by: Kind,
        credit: Players,
        points: u32,
    },
    ShipEmerged {
        body: Body,
        player: usize,
    },
    /// A good jump, with the ship at its destination.
    ShipJumped {
        body: Body,
        player: usize,
    },
    /// `by` is `None` for a failed jump. Only the player's opponents earn the `points`.
    ShipLost {
        body: Body,
        player: usize,
        by: Option<Kind>,
        credit: Players,
        points: u32,
    },
    ExtraShips {
        player: usize,
        count: u32,
    },
    WaveStarted {
        wave: u32,
    },
    WaveCleared {
        wave: u32,
    },
    GameEnded {
        outcome: Outcome,
        winners: Players,
    },
}

/// The events of one tick, in order. Every rock and shot can end in one, a player can have five
/// besides, and there is room to spare.
pub type Events = ArrayVec<Event, { MAX_ROCKS + MAX_SHOTS + 6 * MAX_PLAYERS + 10 }>;

/// Hears of events as they happen.
pub trait Listener {
    /// Takes one event.
    fn hear(&mut self, event: Event);
}

impl Listener for () {
    fn hear(&mut self, _: Event) {}
}

impl Listener for Events {
    fn hear(&mut self, event: Event) {
        self.push(event);
    }
}
