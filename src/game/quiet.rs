//! A short cut through ticks in which nothing happens but flight. Most ticks are like that.

use super::{Game, Input, Timer, Timers};

impl Game {
    /// Plays up to `most` ticks of `input` if they are sure to have no event, and says how many.
    #[inline(always)]
    pub(crate) fn play_quiet_ticks(&mut self, input: Input, most: u32) -> u32 {
        let ticks = most.min(self.ticks_without_contact());
        if ticks == 0 || self.may_anything_happen(input, ticks) {
            return 0;
        }
        self.tick += u64::from(ticks);
        if let Some(ship) = &mut self.ship {
            let mut flown = *ship;
            for _ in 0..ticks {
                flown.steer(input, &self.numbers);
                flown.advance();
            }
            *ship = flown;
        }
        ticks
    }

    #[inline(always)]
    fn may_anything_happen(&self, input: Input, ticks: u32) -> bool {
        // Every timer is named, so that a new one cannot be forgotten here. `wave` runs only while
        // there are no rocks, and `ship_wait` matters only once `ship` is due.
        let Timers {
            gun,
            hyperspace,
            wave: _,
            saucer,
            saucer_course,
            saucer_gun,
            ship,
            ship_wait: _,
        } = self.timers;
        let next = [
            gun.only_if(input.contains(Input::FIRE) & self.is_gun_loaded()),
            hyperspace.only_if(input.contains(Input::HYPERSPACE)),
            saucer_gun.only_if(self.may_saucer_fire()),
            saucer,
            saucer_course,
            ship,
        ];
        next.into_iter().fold(Timer::default(), Timer::earlier).is_due(self.tick + u64::from(ticks))
            | self.may_a_shot_expire(ticks)
            | self.rocks.is_empty()
            | self.is_over()
    }
}
