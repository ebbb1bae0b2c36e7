//! What happened in a tick. Rewards, sound and splats are made from these.

use arrayvec::ArrayVec;

use super::{Body, Kind, MAX_ROCKS, MAX_SHOTS, Outcome, Owner, RockSize, SaucerSize};

/// One thing that happened. `body` is the object as it was at that moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Event {
    ShotFired {
        body: Body,
        owner: Owner,
    },
    /// A shot ended on something.
    ShotHit {
        body: Body,
        owner: Owner,
        target: Kind,
    },
    ShotExpired {
        body: Body,
        owner: Owner,
    },
    /// A rock split or vanished. `by` is the ship's shot if one touched it, and then the ship.
    RockDestroyed {
        body: Body,
        size: RockSize,
        by: Kind,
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
        points: u32,
    },
    ShipEmerged {
        body: Body,
    },
    /// A good jump, with the ship at its destination.
    ShipJumped {
        body: Body,
    },
    /// `by` is `None` for a failed jump.
    ShipLost {
        body: Body,
        by: Option<Kind>,
    },
    ExtraShips {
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
    },
}

/// The events of one tick, in order. Every rock and shot can end in one, with room to spare.
pub type Events = ArrayVec<Event, { MAX_ROCKS + MAX_SHOTS + 16 }>;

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
