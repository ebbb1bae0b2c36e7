//! Ticks in which nothing happens but flight. Most ticks are like that.

use core::hint::select_unpredictable;

use fearless_simd::Simd;

use super::lanes;
use crate::game::{Body, Game, Input, MovingParts, Position, Rock, Timer, Timers};

/// How many of the next `most` ticks have no timer fire and no shot expire, if FIRE and
/// HYPERSPACE are held at most where `pressed` has them.
#[inline(always)]
pub(super) fn ticks_before_timers<S: Simd>(simd: S, game: &Game, pressed: Input, most: u32) -> u32 {
    // Every timer is named, so that a new one cannot be forgotten here.
    let Timers { gun, hyperspace, wave, saucer, saucer_course, saucer_gun, ship, ship_wait } =
        game.timers();
    let saucers_shots = lanes::saucers_shots(simd, game).count_ones() as usize;
    let ships_shots = game.shots().len() - saucers_shots;
    // A branch on a button cannot be predicted.
    let when = |condition, timer| select_unpredictable(condition, timer, Timer::default());
    let is_gun_loaded = game.player().is_gun_loaded(ships_shots, game.params());
    let may_emerge = ship.is_due(game.tick() + u64::from(most))
        && game.has_only_rocks()
        && !is_centre_blocked(game, most);
    let timers = [
        when(pressed.contains(Input::FIRE) & is_gun_loaded, gun),
        when(pressed.contains(Input::HYPERSPACE), hyperspace),
        when(game.may_saucer_fire(saucers_shots), saucer_gun),
        when(may_emerge, ship),
        wave,
        saucer,
        saucer_course,
        ship_wait,
    ];
    let first_due = timers.into_iter().map(Timer::due_tick).fold(u64::MAX, u64::min);
    let oldest_shot_left = game.shot_columns().tags[0].expiry.wrapping_sub(game.tick() as u16);
    let first_expiry =
        select_unpredictable(game.shot_columns().is_empty(), u16::MAX, oldest_shot_left);
    let until_event = first_due.saturating_sub(game.tick()).min(first_expiry.into()) as u32;
    // A game that is over ignores its input.
    if game.is_over() { 0 } else { most.min(until_event.saturating_sub(1)) }
}

/// Whether one rock keeps a ship from emerging for all of the next `ticks`. It flies straight, so
/// if it does at both ends it does in between.
#[inline(never)]
fn is_centre_blocked(game: &Game, ticks: u32) -> bool {
    game.rocks().any(|Rock { body, .. }| {
        [1, ticks].into_iter().all(|tick| {
            let moved = Body { position: body.position.after(body.velocity, tick.into()), ..body };
            moved.touches(Position::CENTRE, game.params().clear_space)
        })
    })
}

/// Plays `ticks` ticks that have no event.
#[inline(always)]
pub(super) fn fly<S: Simd>(simd: S, game: &mut Game, ticks: u32, input_at: impl Fn(u32) -> Input) {
    let MovingParts { tick, ship, saucer, rocks, shots, params } = game.moving_parts();
    *tick += u64::from(ticks);
    lanes::advance(simd, rocks, ticks);
    lanes::advance(simd, shots, ticks);
    if let Some(saucer) = saucer {
        saucer.body.position = saucer.body.position.after(saucer.body.velocity, ticks.into());
    }
    if let Some(ship) = ship {
        let mut flown = *ship;
        for tick in 0..ticks {
            flown.steer(input_at(tick), params);
            flown.advance();
        }
        *ship = flown;
    }
}
