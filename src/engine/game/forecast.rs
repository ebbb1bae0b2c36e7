//! A game with its chance taken out, for an agent to plan on.

use arrayvec::ArrayVec;

use super::saucer::SaucerTimers;
use super::{Game, MAX_ROCKS, MAX_SHOTS, Owner, Position};

impl Game {
    /// Makes this a game in which nothing that is drawn at random appears: rocks leave no fragments,
    /// no wave or saucer comes, and a saucer holds its course and its fire. Each rock's id becomes
    /// its index.
    #[doc(hidden)]
    pub fn make_predictable(&mut self) {
        (self.params.max_rocks, self.params.last_wave, self.params.saucer) = (0, None, false);
        self.saucer_timers = SaucerTimers::default();
        self.wave_timer.cancel();
        self.wave_timer.arm(self.tick, u16::MAX);
        self.rocks.ids = core::array::from_fn(|index| index as u32);
    }

    /// Makes a [concealed](Game::concealing) game one that can be played, with the objects of
    /// `memory` whose centres are not shown. `memory` is at the same tick.
    #[doc(hidden)]
    pub fn recall(&mut self, memory: &Self, is_shown: impl Fn(Position) -> bool) {
        let hidden = memory.rocks.iter().filter(|(body, _)| !is_shown(body.position));
        hidden
            .take(MAX_ROCKS - self.rocks.len())
            .for_each(|(body, size)| self.rocks.push(body, size));
        self.recall_shots(memory, &is_shown);
        self.saucer = self.saucer.or(memory.saucer.filter(|it| !is_shown(it.body.position)));
        for index in 1..self.player_count() {
            let remembered = memory.players[index].ship.filter(|it| !is_shown(it.position()));
            let other = &mut self.players[index];
            other.lives = 1;
            if let Some(ship) = other.ship.or(remembered) {
                other.launch(ship, self.tick, &self.params);
            }
        }
        self.make_predictable();
    }

    fn recall_shots(&mut self, memory: &Self, is_shown: impl Fn(Position) -> bool) {
        for (body, tag) in memory.shots.iter().filter(|(body, _)| !is_shown(body.position)) {
            // A remembered shot may have ended unseen, and its firer have fired again.
            let most = match tag.owner {
                Owner::Ship => self.params.ship_shots,
                Owner::Saucer => self.params.saucer_shots,
            };
            if self.shots_of(tag.owner, tag.player.into()) < most.into() {
                self.shots.push(body, tag);
            }
        }
        // Oldest first. No two have one key, so any sort gives one order.
        let mut shots: ArrayVec<_, MAX_SHOTS> = self.shots.iter().enumerate().collect();
        shots.sort_unstable_by_key(|&(index, _)| (self.shot(index).ticks_left, index));
        for (index, (_, (body, tag))) in shots.into_iter().enumerate() {
            self.shots.set(index, body, tag);
        }
    }
}
