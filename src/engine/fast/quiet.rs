//! Ticks in which nothing happens but flight. Most ticks are like that.

use core::hint::select_unpredictable;

use fearless_simd::Simd;

use super::{flight, lanes, players};
use crate::game::{Body, Game, Input, MovingParts, Owner, Position, Rock, Timer, Timers};

/// How many of the next `most` ticks have no timer fire, and no shot expire before the last, if each
/// player holds FIRE and HYPERSPACE at most where `pressed` has them.
#[inline(always)]
pub(super) fn ticks_before_timers<const N: usize, S: Simd>(
    simd: S,
    game: &Game,
    pressed: impl Fn(usize) -> Input,
    most: u32,
) -> u32 {
    let shots = game.shot_columns();
    let count = |owner, player| lanes::shots_of(simd, shots, owner, player).count_ones() as usize;
    let saucers_shots = count(Owner::Saucer, 0);
    let may_saucer_fire = (saucers_shots < game.params().saucer_shots.into())
        & players::<N>(game).iter().any(|player| player.ship.is_some());
    // A branch on a button cannot be predicted.
    let when = |condition, timer| select_unpredictable(condition, timer, Timer::default());
    let (mut first_due, mut waits_for_shots) = (u64::MAX, u64::MAX);
    for (index, player) in players::<N>(game).iter().enumerate() {
        // Every timer is named, so that a new one cannot be forgotten here. A shield's end changes
        // only what touches, and `contacts` takes every ship to have none.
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
        let own_shots =
            if N == 1 { shots.len() - saucers_shots } else { count(Owner::Ship, index) };
        let (pressed, is_loaded) = (pressed(index), player.is_gun_loaded(own_shots, game.params()));
        let may_emerge = N > 1
            || (ship.is_due(game.tick() + u64::from(most))
                && game.has_only_rocks()
                && !is_centre_blocked(game, most));
        // Those whose conditions take longest to work out come last.
        let timers = [
            wave,
            saucer,
            saucer_course,
            ship_wait,
            time_limit,
            when(pressed.contains(Input::HYPERSPACE), hyperspace),
            when(may_emerge, ship),
            when(may_saucer_fire, saucer_gun),
            when(pressed.contains(Input::FIRE) & is_loaded, gun),
        ];
        first_due = timers.into_iter().map(Timer::due_tick).fold(first_due, u64::min);
        waits_for_shots = waits_for_shots.min(saucer_gun.due_tick()).min(ship.due_tick());
    }
    // A shot's expiry can let the saucer fire, or a ship emerge, later in the same tick.
    let expiry = game.tick() + u64::from(ticks_to_expiry(game));
    let first_event = first_due.min(expiry + u64::from(waits_for_shots > expiry));
    let until_event = first_event.saturating_sub(game.tick()) as u32;
    // A game that is over ignores its input.
    if game.is_over() { 0 } else { most.min(until_event.saturating_sub(1)) }
}

/// The ticks that the oldest shot has left, or very many if there is none.
#[inline(always)]
pub(super) fn ticks_to_expiry(game: &Game) -> u16 {
    let shots = game.shot_columns();
    let left = shots.tags[0].expiry.wrapping_sub(game.tick() as u16);
    select_unpredictable(shots.is_empty(), u16::MAX, left)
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
pub(super) fn fly<const N: usize, S: Simd>(
    simd: S,
    game: &mut Game,
    ticks: u32,
    input_at: impl Fn(u32, usize) -> Input,
) {
    let count = players::<N>(game).len();
    let MovingParts { tick, players, saucer, rocks, shots, params } = game.moving_parts();
    *tick += u64::from(ticks);
    lanes::for_each_block(
        rocks.len(),
        #[inline(always)]
        |block| lanes::advance(simd, rocks, block, ticks),
    );
    lanes::advance(simd, shots, 0, ticks);
    if let Some(saucer) = saucer {
        saucer.body.position = saucer.body.position.after(saucer.body.velocity, ticks.into());
    }
    for (index, player) in players[..count].iter_mut().enumerate() {
        let Some(ship) = &mut player.ship else { continue };
        flight::fly(ship, params, ticks, |tick| input_at(tick, index));
    }
}
