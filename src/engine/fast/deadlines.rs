//! When the next timer fires. That changes only at an event, so it is worked out only after one.

use fearless_simd::Simd;

use super::contacts::WINDOW_TICKS;
use super::lanes;
use crate::game::{Body, Game, Input, MAX_PLAYERS, Owner, Position, Rock, Timer, Timers};

/// Counts of ticks, from the last [update](Deadlines::update). By default no tick is quiet.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Deadlines {
    /// The quiet ticks that have been played.
    pub elapsed: u8,
    /// The tick in which the oldest shot expires. It may be the last quiet one.
    pub expiry: u8,
    /// The ticks in which no timer fires, if a player presses neither FIRE nor HYPERSPACE, the first,
    /// the second, or both.
    pub by_buttons: [[u8; 4]; MAX_PLAYERS],
}

impl Deadlines {
    /// How many of the next `most` ticks, which fit in a window, come before a timer fires.
    #[inline(always)]
    pub fn ticks_before_event(
        &self,
        players: usize,
        most: u32,
        input_at: impl Fn(u32, usize) -> Input,
    ) -> u32 {
        const _: () = assert!(Input::FIRE.bits() == 1 << 3 && Input::HYPERSPACE.bits() == 2 << 3);
        let ticks_left = |buttons_of: &dyn Fn(usize) -> u8| {
            let deadline =
                |player: usize| self.by_buttons[player][buttons_of(player) as usize / 8 % 4];
            u32::from(
                (0..players).map(deadline).fold(u8::MAX, u8::min).saturating_sub(self.elapsed),
            )
        };
        // As if every press in the window were held throughout, and then tick by tick.
        let pressed =
            |player| (0..WINDOW_TICKS).fold(0, |all, tick| all | input_at(tick, player).bits());
        let mut ticks = ticks_left(&pressed).min(most);
        while ticks < most && ticks < ticks_left(&|player| input_at(ticks, player).bits()) {
            ticks += 1;
        }
        ticks
    }

    /// Counts some quiet ticks, and says whether a shot expires in the last.
    #[inline(always)]
    pub fn pass(&mut self, ticks: u32) -> bool {
        self.elapsed += ticks as u8;
        self.elapsed == self.expiry
    }

    #[inline(always)]
    pub fn update<const N: usize, S: Simd>(&mut self, simd: S, game: &Game) {
        let (now, shots, players) = (game.tick(), game.shot_columns(), game.first_players::<N>());
        let count =
            |owner, player| lanes::shots_of(simd, shots, owner, player).count_ones() as usize;
        let before = |timer: Timer| timer.due_tick().saturating_sub(now + 1);
        let when = |condition: bool, timer| if condition { timer } else { Timer::default() };
        let saucer_shots = count(Owner::Saucer, 0);
        let may_saucer_fire = (saucer_shots < game.params().saucer_shots.into())
            & players.iter().any(|player| player.ship.is_some());
        let expiry = game.shots().next().map_or(u8::MAX.into(), |shot| shot.ticks_left.min(255));
        (self.elapsed, self.expiry) = (0, expiry as u8);

        for (index, player) in players.iter().enumerate() {
            // Every timer is named, so that a new one cannot be forgotten here. A shield's end
            // changes only what touches, and `contacts` takes every ship to have none.
            let Timers {
                gun,
                hyperspace,
                wave,
                saucer,
                saucer_course,
                saucer_gun,
                ship,
                ship_wait,
                shield: _,
                time_limit,
            } = game.timers_of(index);
            let timers = [wave, saucer, saucer_course, ship_wait, time_limit];
            let first = timers.into_iter().fold(when(may_saucer_fire, saucer_gun), Timer::min);
            // An expiry can let the saucer fire, or a ship emerge, later in the same tick.
            let is_expiry_awaited = saucer_gun.min(ship).is_due(now + u64::from(expiry));
            let mut quiet =
                before(first).min(expiry.saturating_sub(is_expiry_awaited.into()).into());
            if before(ship) < quiet && (N > 1 || game.has_only_rocks()) {
                quiet = quiet.min(before(ship).max(if N > 1 { 0 } else { ticks_blocked(game) }));
            }
            // A game that is over ignores its input, which `flight` would not.
            let quiet = if game.is_over() { 0 } else { quiet };
            let own_shots =
                if N == 1 { shots.len() - saucer_shots } else { count(Owner::Ship, index) };
            let gun = before(when(player.is_gun_loaded(own_shots, game.params()), gun));
            let (firing, jumping) = (quiet.min(gun) as u8, quiet.min(before(hyperspace)) as u8);
            self.by_buttons[index] = [quiet as u8, firing, jumping, firing.min(jumping)];
        }
    }
}

/// Some ticks through which one rock keeps a lone ship from emerging. A rock flies straight, so if it
/// is in the way in the first and the last, it is in between.
#[inline(never)]
fn ticks_blocked(game: &Game) -> u64 {
    let blocked_by = |Rock { body: Body { position, velocity, radius, .. }, .. }| {
        let (offset, reach) = (position - Position::CENTRE, radius + game.params().clear_space);
        // These do not wrap, or a fast rock could leave and be back by the last tick.
        let blocks = |&ticks: &i64| {
            let along = |offset: i16, speed: i16| i64::from(offset) + ticks * i64::from(speed);
            let (x, y) = (along(offset.x, velocity.x), along(offset.y, velocity.y));
            x * x + y * y <= i64::from(reach).pow(2)
        };
        [1, 4, 16, 32, 64].into_iter().take_while(blocks).last().unwrap_or(0) as u64
    };
    game.rocks().map(blocked_by).max().unwrap_or(0)
}
