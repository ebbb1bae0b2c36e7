//! One small type for every wait.

use bytemuck::{Pod, Zeroable};

/// Fires once, on the first tick at which its delay has run out and its condition holds.
///
/// The one that is due first is the lesser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Timer {
    due_tick: u64,
}

impl Default for Timer {
    fn default() -> Self {
        Self { due_tick: u64::MAX }
    }
}

impl Timer {
    /// Starts the delay, unless the timer is armed already.
    pub(super) fn arm(&mut self, now: u64, delay_ticks: u16) {
        if *self == Self::default() {
            self.due_tick = now + u64::from(delay_ticks);
        }
    }

    pub(super) fn cancel(&mut self) {
        *self = Self::default();
    }

    /// Whether it is armed and its delay has run out.
    pub fn is_due(self, now: u64) -> bool {
        now >= self.due_tick
    }

    /// Whether it is due. If so, it is no longer armed.
    pub(super) fn fires(&mut self, now: u64) -> bool {
        let is_due = self.is_due(now);
        if is_due {
            self.cancel();
        }
        is_due
    }

    /// The tick from which it is due; `u64::MAX` if it is not armed.
    pub(crate) fn due_tick(self) -> u64 {
        self.due_tick
    }

    /// In half the room, which holds any tick of an episode. One that is not armed is −1.
    #[inline(always)]
    pub(super) fn narrowed(self) -> i32 {
        self.due_tick as i32
    }

    #[inline(always)]
    pub(super) fn widened(narrowed: i32) -> Self {
        Self { due_tick: i64::from(narrowed) as u64 }
    }

    /// Ticks until the delay runs out: 0 once it has, `None` if the timer is not armed.
    pub fn ticks_left(self, now: u64) -> Option<u16> {
        (self != Self::default()).then_some(self.ticks_to_wait(now))
    }

    /// Ticks until the delay runs out, or 0.
    #[inline]
    pub(crate) fn ticks_to_wait(self, now: u64) -> u16 {
        // As a signed number, an unarmed timer's tick is in the past.
        (self.due_tick.wrapping_sub(now) as i64).max(0) as u16
    }
}

/// A copy of the game's timers, with those of one player.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Timers {
    /// The ship's next shot.
    pub gun: Timer,
    /// The ship's next jump.
    pub hyperspace: Timer,
    /// The next wave.
    pub wave: Timer,
    /// The saucer's coming, or its going.
    pub saucer: Timer,
    /// The saucer's next change of course.
    pub saucer_course: Timer,
    /// The saucer's next shot.
    pub saucer_gun: Timer,
    /// The next ship.
    pub ship: Timer,
    /// When the next ship stops waiting for safety.
    pub ship_wait: Timer,
    /// The end of a returning ship's shield.
    pub shield: Timer,
    /// The end of the game.
    pub time_limit: Timer,
}

impl Timers {
    /// The timers that every game has, with their names, in the order of the hash.
    pub fn named(&self) -> [(&'static str, Timer); 8] {
        [
            ("gun", self.gun),
            ("hyperspace", self.hyperspace),
            ("wave", self.wave),
            ("saucer", self.saucer),
            ("saucer_course", self.saucer_course),
            ("saucer_gun", self.saucer_gun),
            ("ship", self.ship),
            ("ship_wait", self.ship_wait),
        ]
    }
}
