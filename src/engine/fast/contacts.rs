//! Shows that nothing touches, now or in the next few ticks.
//!
//! Each circle is put where it will be halfway through those ticks, and swollen by as far as it can
//! be from there. If none touch even so, none will. If some do, each tick is looked at by itself.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, i32x16, mask32x16};

use super::lanes::{self, Circles, LANES};
use crate::game::rules::DRAG_SCALE;
use crate::game::units::FINE_BITS;
use crate::game::{Game, Owner, Params, Suspects};

/// The ticks that it looks ahead. Over more, the circles swell until something is always near.
pub(super) const WINDOW_TICKS: u32 = 4;
/// Covers the rounding of the ship's fine units to the common ones, over a window.
const ROUNDING: u32 = 8;

/// A ship's radius, and as far as thrust, drag and the top speed can take it from a straight line in
/// `ticks`.
#[inline(always)]
fn swerving_radius(params: &Params, ticks: u32) -> u32 {
    let lost = u64::from(params.ship_top_speed) * u64::from(DRAG_SCALE - params.drag_kept);
    let change = params.ship_thrust + (lost / u64::from(DRAG_SCALE)) as u32;
    let swerve = ((change >> FINE_BITS) + 2) * (ticks * (ticks + 1) / 2) + ROUNDING * ticks.min(1);
    u32::from(params.ship_radius) + swerve
}

/// Whether nothing touches in the next window of ticks, as long as they are quiet. `shot_reach` is
/// the [`shot_reach`] of the game.
#[inline(always)]
pub(super) fn is_window_clear<const N: usize, S: Simd>(
    simd: S,
    game: &Game,
    shot_reach: u16,
) -> bool {
    suspects::<N, S>(simd, game, WINDOW_TICKS / 2, WINDOW_TICKS / 2, shot_reach).is_none()
}

/// A radius that holds any of the shots for half a window either way.
#[inline(always)]
pub(super) fn shot_reach<S: Simd>(simd: S, game: &Game) -> u16 {
    let shots = Circles::of(simd, game.shot_columns(), 0).swollen(WINDOW_TICKS / 2);
    shots.live.select(shots.radii, i32x16::splat(simd, 0)).reduce_max() as u16
}

/// How many ticks of the next window come before the first in which something may touch.
/// Most things that come near do not touch yet, and a tick of the rules costs several of these tests.
#[inline(never)]
pub(super) fn clear_ticks<const N: usize, S: Simd>(simd: S, game: &Game) -> u32 {
    simd.vectorize(
        #[inline(always)]
        || {
            let (mut clear, radius) = (0, game.params().shot_radius);
            while clear < WINDOW_TICKS
                && suspects::<N, S>(simd, game, clear + 1, 0, radius).is_none()
            {
                clear += 1;
            }
            clear
        },
    )
}

/// `None` only if nothing touches after `middle` quiet ticks, or up to `spread` more or fewer.
/// `shot_radius` holds any shot for `spread` ticks either way.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn suspects<const N: usize, S: Simd>(
    simd: S,
    game: &Game,
    middle: u32,
    spread: u32,
    shot_radius: u16,
) -> Option<Suspects> {
    let (params, players) = (game.params(), game.first_players::<N>());
    let radii = i32x16::splat(simd, swerving_radius(params, middle + spread) as i32);
    macro_rules! ship {
        ($player:expr) => {
            Circles { radii, ..Circles::of_ship(simd, $player) }.after(middle)
        };
    }
    let shots = Circles::of(simd, game.shot_columns(), 0).after(middle);
    let nothing = mask32x16::splat(simd, false);
    let (mut near_rocks, mut near_shots, mut near_craft) = (0, nothing, nothing);
    lanes::for_each_block(
        game.rock_columns().len(),
        #[inline(always)]
        |block| {
            let rocks = Circles::of(simd, game.rock_columns(), block).after(middle).swollen(spread);
            let mut near = match game.shot_columns().len() {
                0 => nothing,
                count => rocks.touching_any(&shots, count, shot_radius.into()),
            };
            let saucer = Circles::of_saucer(simd, game).after(middle);
            if game.saucer.is_some() {
                near |= rocks.touching(&saucer.swollen(spread));
                if block == 0 {
                    near_shots |= shots.passing(&saucer, spread);
                }
            }
            for (index, player) in players.iter().enumerate() {
                if player.ship.is_none() {
                    continue;
                }
                let ship = ship!(player);
                near |= rocks.touching(&ship.swollen(spread));
                if block > 0 {
                    continue;
                }
                near_shots |= shots.passing(&ship, spread);
                if game.saucer.is_some() {
                    near_craft |= saucer.passing(&ship, spread);
                }
                if params.hulls_kill_opponents | params.hulls_kill_teammates {
                    for other in &players[..index] {
                        near_craft |= ship!(other).passing(&ship, spread) & ship!(other).live;
                    }
                }
            }
            near_rocks |= (near & rocks.live).to_bitmask() << (block * LANES);
        },
    );
    let mut others = (near_shots & shots.live | near_craft).any_true();
    // Few rules let shots collide, so those are left to the rules while two sides may have some.
    if params.shots_collide {
        let saucers = lanes::shots_of(simd, game.shot_columns(), Owner::Saucer, 0);
        others |= (saucers != 0 || N > 1) && saucers != shots.live.to_bitmask();
    }
    (others | (near_rocks != 0)).then_some(Suspects { rocks: near_rocks, others })
}

/// Whether anything but its own shots may come within `margin` of a player's ship, in a window
/// of quiet ticks.
#[inline(always)]
pub(crate) fn may_come_near<S: Simd>(simd: S, game: &Game, player: usize, margin: u16) -> bool {
    let (half, shots) = (WINDOW_TICKS / 2, game.shot_columns());
    let radius = swerving_radius(game.params(), WINDOW_TICKS) + u32::from(margin);
    let ship = Circles {
        radii: i32x16::splat(simd, radius as i32),
        ..Circles::of_ship(simd, game.player_at(player))
    };
    macro_rules! near {
        ($circles:expr) => {{
            let circles = $circles.after(half);
            (circles.passing(&ship.after(half), half) & circles.live).to_bitmask()
        }};
    }
    let mut near = near!(Circles::of(simd, shots, 0));
    near &= !lanes::shots_of(simd, shots, Owner::Ship, player);
    near |= near!(Circles::of_saucer(simd, game));
    for block in 0..lanes::block_count(game.rock_columns()) {
        near |= near!(Circles::of(simd, game.rock_columns(), block));
    }
    near != 0 || shots.len() > LANES
}
