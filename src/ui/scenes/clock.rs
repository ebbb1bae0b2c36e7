//! Sixty ticks a second, however often the screen is drawn.

use std::ops::{Add, Sub};
use std::time::Duration;

use engine::game::units::TICKS_PER_SECOND;

const TICK: Duration = Duration::from_nanos(1_000_000_000 / TICKS_PER_SECOND as u64);
/// A longer gap is a stall: its time is dropped, since nobody can react to a burst of ticks.
const MOST_TICKS_AT_ONCE: u32 = 5;

/// `Time` is an `Instant`, or in a browser the `Duration` since the page was opened.
pub struct Clock<Time> {
    last_tick: Time,
}

impl<Time: Copy + Ord + Add<Duration, Output = Time> + Sub<Output = Duration>> Clock<Time> {
    pub fn new(now: Time) -> Self {
        Self { last_tick: now }
    }

    /// Takes the ticks that have come due since the last call.
    pub fn take_ticks(&mut self, now: Time) -> u32 {
        let gap = now.max(self.last_tick) - self.last_tick;
        let due = gap.as_nanos() / TICK.as_nanos();
        if due > MOST_TICKS_AT_ONCE.into() {
            // Midway between frames, where the jitter of a 60 Hz screen moves no tick to another.
            self.last_tick = self.last_tick + (gap - TICK / 2);
            return 1;
        }
        self.last_tick = self.last_tick + TICK * due as u32;
        due as u32
    }

    pub fn until_next_tick(&self, now: Time) -> Duration {
        (self.last_tick + TICK).max(now) - now
    }

    /// Books ticks that were played elsewhere, and tells when they will have taken their time.
    pub fn book(&mut self, ticks: u32, now: Time) -> Time {
        self.last_tick = self.last_tick + TICK * ticks;
        if now > self.last_tick + TICK * MOST_TICKS_AT_ONCE {
            self.last_tick = now;
        }
        self.last_tick
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;

    #[test]
    fn ten_seconds_are_600_ticks_at_any_refresh_rate() {
        for hertz in [15, 30, 60, 144, 240] {
            let start = Instant::now();
            let mut clock = Clock::new(start);
            let frames = (1..=10 * hertz).map(|frame| Duration::from_secs(1) * frame / hertz);
            let ticks: u32 = frames.map(|time| clock.take_ticks(start + time)).sum();
            assert!(ticks.abs_diff(600) <= 1, "{ticks} ticks at {hertz} Hz");
        }
    }

    #[test]
    fn stall_is_not_followed_by_a_burst() {
        let start = Instant::now();
        let (mut clock, awake) = (Clock::new(start), start + Duration::from_secs(3));
        assert_eq!([0, 1, 2].map(|ticks| clock.take_ticks(awake + TICK * ticks)), [1; 3]);
    }

    #[test]
    fn booked_ticks_take_real_time_and_a_stall_earns_no_credit() {
        let start = Instant::now();
        let (mut clock, awake) = (Clock::new(start), start + Duration::from_secs(3));
        assert_eq!(clock.book(4, start), start + TICK * 4);
        assert_eq!(clock.book(4, start + TICK * 5), start + TICK * 8);
        assert_eq!(clock.book(4, awake), awake);
        assert_eq!(clock.book(4, awake), awake + TICK * 4);
    }
}
