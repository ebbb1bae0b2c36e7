//! The game's objects as vectors of sixteen circles, one in each lane.

use core::hint::select_unpredictable;

use bytemuck::{NoUninit, bytes_of, cast_ref, pod_read_unaligned};
use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16, mask32x16, u32x4, u32x16};

use super::shuffle::pick;
use crate::game::units::FINE_BITS;
use crate::game::{
    Angle, Bodies, Body, FineAxis, Game, MAX_ROCKS, MAX_SHOTS_OF_ONE_SHIP_GAME, Owner, Player,
    Players, Position, Ship, Shots, Vector,
};

/// Circles in a block.
pub const LANES: usize = 16;

const _: () = assert!(MAX_SHOTS_OF_ONE_SHIP_GAME == LANES && MAX_ROCKS.is_multiple_of(LANES));

/// `value` or else `stand_in`, with no branch. Whether each of many games has a ship, or a saucer,
/// cannot be predicted.
#[inline(always)]
fn or_stand_in<T>(value: Option<T>, stand_in: T) -> T {
    select_unpredictable(value.is_some(), value, Some(stand_in)).expect("either is there")
}

/// A player's ship, or without one a ship at rest in the centre of the field.
#[inline(always)]
pub fn ship_or_stand_in(player: &Player) -> &Ship {
    const CENTRE: FineAxis = FineAxis { position: 1 << 31, velocity: 0 };
    const STAND_IN: &Ship = &Ship { id: 0, axes: [CENTRE; 2], heading: Angle::UP, radius: 0 };
    or_stand_in(player.ship.as_ref(), STAND_IN)
}

/// A position or a vector in every lane: x in the low half, and y in the high half.
#[inline(always)]
pub fn splat<S: Simd>(simd: S, pair: &impl NoUninit) -> i16x32<S> {
    u32x16::splat(simd, pod_read_unaligned(bytes_of(pair))).bitcast()
}

/// Each lane's own index.
#[inline(always)]
pub fn indices<S: Simd>(simd: S) -> i32x16<S> {
    i32x16::from_fn(simd, |lane| lane as i32)
}

/// The blocks in use: always the first, so that short lists take no branch.
#[inline(always)]
pub fn block_count<Tag: Copy, const N: usize>(bodies: &Bodies<Tag, N>) -> usize {
    bodies.len().div_ceil(LANES).max(1)
}

/// Visits the blocks that `count` bodies take. The first has code of its own, with no loop round it.
#[inline(always)]
pub fn for_each_block(count: usize, mut visit: impl FnMut(usize)) {
    visit(0);
    if count > LANES {
        for block in 1..count.div_ceil(LANES) {
            visit(block);
        }
    }
}

#[inline(always)]
fn load<S: Simd, T: NoUninit>(simd: S, column: &[T], block: usize) -> i16x32<S> {
    i16x32::from_slice(simd, bytemuck::cast_slice(&column[block * LANES..][..LANES]))
}

/// The lanes of one block that hold a body.
#[inline(always)]
fn live<S: Simd, Tag, const N: usize>(
    simd: S,
    bodies: &Bodies<Tag, N>,
    block: usize,
) -> mask32x16<S> {
    (indices(simd) + (block * LANES) as i32).simd_lt(bodies.len as i32)
}

/// Moves each body of one block by `ticks` times its velocity.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub fn advance<S: Simd, Tag: Copy, const N: usize>(
    simd: S,
    bodies: &mut Bodies<Tag, N>,
    block: usize,
    ticks: u32,
) {
    let moved =
        load(simd, &bodies.positions, block) + load(simd, &bodies.velocities, block) * ticks as i16;
    moved.store_slice(bytemuck::cast_slice_mut(&mut bodies.positions[block * LANES..][..LANES]));
}

/// For one block of shots: each one's expiry in the low half of its lane, and its owner and player
/// in the high half.
#[inline(always)]
fn shot_tags<S: Simd>(simd: S, shots: &Shots, block: usize) -> i32x16<S> {
    load(simd, &shots.tags, block).bitcast()
}

/// A bit for each shot of one block that the ship of one of `players` fired.
#[inline(always)]
pub fn shots_of_any<S: Simd>(simd: S, shots: &Shots, block: usize, players: Players) -> u64 {
    let (tags, players) = (shot_tags(simd, shots, block), i32x16::splat(simd, players.0.into()));
    let is_ships = (tags & 0xff << 16).simd_eq((Owner::Ship as i32) << 16);
    let is_theirs = (players >> (tags >> 24 & 7) & 1).simd_eq(1);
    (is_ships & is_theirs & live(simd, shots, block)).to_bitmask()
}

/// The lanes of the first block whose shots are this owner's and player's.
#[inline(always)]
pub fn lanes_of<S: Simd>(simd: S, shots: &Shots, owner: Owner, player: usize) -> mask32x16<S> {
    let firer = owner as i32 | (player as i32) << 8;
    (shot_tags(simd, shots, 0) >> 16).simd_eq(firer) & live(simd, shots, 0)
}

/// As [`lanes_of`], with a bit for each.
#[inline(always)]
pub fn shots_of<S: Simd>(simd: S, shots: &Shots, owner: Owner, player: usize) -> u64 {
    lanes_of(simd, shots, owner, player).to_bitmask()
}

/// The ticks that each shot of the first block has left at tick `now`.
#[inline(always)]
pub fn shots_ticks_left<S: Simd>(simd: S, shots: &Shots, now: u64) -> i32x16<S> {
    (shot_tags(simd, shots, 0) - now as i32) & 0xffff
}

/// Sixteen circles at one moment. Positions and velocities are (x, y) pairs.
#[derive(Clone, Copy)]
pub struct Circles<S: Simd> {
    pub positions: i16x32<S>,
    pub velocities: i16x32<S>,
    pub radii: i32x16<S>,
    /// The lanes that hold a circle.
    pub live: mask32x16<S>,
}

impl<S: Simd> Circles<S> {
    /// One block of `bodies`.
    #[inline(always)]
    pub fn of<Tag: Copy, const N: usize>(simd: S, bodies: &Bodies<Tag, N>, block: usize) -> Self {
        let radii = &bodies.radii[block * LANES..][..LANES];
        Self {
            positions: load(simd, &bodies.positions, block),
            velocities: load(simd, &bodies.velocities, block),
            radii: i32x16::from_fn(simd, |lane| radii[lane].into()),
            live: live(simd, bodies, block),
        }
    }

    /// `body` in every lane.
    #[inline(always)]
    pub fn of_body(simd: S, body: &Body) -> Self {
        Self {
            positions: splat(simd, &body.position),
            velocities: splat(simd, &body.velocity),
            radii: i32x16::splat(simd, body.radius.into()),
            live: mask32x16::splat(simd, true),
        }
    }

    /// The saucer in every lane. They are live if there is one.
    #[inline(always)]
    pub fn of_saucer(simd: S, game: &Game) -> Self {
        const STAND_IN: &Body =
            &Body { id: 0, position: Position::CENTRE, velocity: Vector { x: 0, y: 0 }, radius: 0 };
        let saucer = game.saucer.as_ref().map(|saucer| &saucer.body);
        let live = mask32x16::splat(simd, saucer.is_some());
        Self { live, ..Self::of_body(simd, or_stand_in(saucer, STAND_IN)) }
    }

    /// A player's [`Ship::body`] in every lane. They are live if it has a ship.
    #[inline(always)]
    pub fn of_ship(simd: S, player: &Player) -> Self {
        const HALF: u32 = 1 << (FINE_BITS - 1);
        // The bytes of the high halves of each axis's position, and of its velocity.
        const HIGH_HALVES: [[u8; 4]; 2] = [[2, 3, 10, 11], [6, 7, 14, 15]];
        let ship = ship_or_stand_in(player);
        let axes = u32x16::block_splat(u32x4::load_array_ref(simd, cast_ref(&ship.axes)));
        let rounded = axes + u32x16::from_fn(simd, |lane| HALF * (lane % 2) as u32);
        let [positions, velocities] = HIGH_HALVES;
        Self {
            positions: axes.swizzle_dyn_within_blocks(splat(simd, &positions).to_bytes()).bitcast(),
            velocities: (rounded.swizzle_dyn_within_blocks(splat(simd, &velocities).to_bytes()))
                .bitcast(),
            radii: i32x16::splat(simd, ship.radius.into()),
            live: mask32x16::splat(simd, player.ship.is_some()),
        }
    }

    /// These circles `ticks` later.
    #[inline(always)]
    pub fn after(self, ticks: u32) -> Self {
        Self { positions: self.positions + self.velocities * ticks as i16, ..self }
    }

    /// Circles that hold these for `ticks` either way.
    #[inline(always)]
    pub fn swollen(self, ticks: u32) -> Self {
        let ticks = i16x32::splat(self.radii.token(), ticks as i16);
        Self { radii: self.radii + self.velocities.abs().pairwise_dot_product(ticks), ..self }
    }

    /// The square of each circle's distance from the centre in its lane, the short way round. It is
    /// unsigned, because the farthest corner gives 2³¹.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn squares_from(&self, centres: i16x32<S>) -> u32x16<S> {
        let offsets = self.positions - centres;
        offsets.pairwise_dot_product(offsets).bitcast()
    }

    /// The lanes in which these touch a live one of `others`.
    #[inline(always)]
    pub fn touching(&self, others: &Self) -> mask32x16<S> {
        are_within(self.squares_from(others.positions), self.radii + others.radii) & others.live
    }

    /// The lanes in which these may touch `others`, within `ticks` either way. It goes by their
    /// relative speed, since only that shows a fresh shot to be clear of its firer.
    #[inline(always)]
    pub fn passing(&self, others: &Self, ticks: u32) -> mask32x16<S> {
        let relative = Self { velocities: self.velocities - others.velocities, ..*self };
        relative.swollen(ticks).touching(others)
    }

    /// The lanes that touch a circle of `radius` at any of the first `count` centres of `others`.
    /// There must be at least one.
    #[inline(always)]
    pub fn touching_any(&self, others: &Self, count: usize, radius: i32) -> mask32x16<S> {
        /// The presets' most shots. Looking at them all is cheaper than branching on their number.
        const USUAL: usize = 6;
        let simd = self.radii.token();
        let centres: i32x16<S> = others.positions.bitcast();
        // Unused lanes repeat the first.
        let centres = others.live.select(centres, pick(centres, i32x16::splat(simd, 0)));
        let mut nearest = u32x16::splat(simd, u32::MAX);
        for lane in 0..USUAL {
            nearest = nearest
                .min(self.squares_from(pick(centres, i32x16::splat(simd, lane as i32)).bitcast()));
        }
        for lane in USUAL..count {
            nearest = nearest
                .min(self.squares_from(pick(centres, i32x16::splat(simd, lane as i32)).bitcast()));
        }
        are_within(nearest, self.radii + radius)
    }

    /// In each lane, the circle that the low four bits of `lanes` name. `live` is left as it was.
    #[inline(always)]
    pub fn picked(&self, lanes: i32x16<S>) -> Self {
        Self {
            positions: pick(self.positions.bitcast(), lanes).bitcast(),
            velocities: pick(self.velocities.bitcast(), lanes).bitcast(),
            radii: pick(self.radii, lanes),
            live: self.live,
        }
    }

    /// Takes `other`'s circles in the chosen lanes. `live` is left as it was.
    #[inline(always)]
    pub fn replace(&mut self, chosen: mask32x16<S>, other: &Self) {
        self.positions = select(chosen, other.positions, self.positions);
        self.velocities = select(chosen, other.velocities, self.velocities);
        self.radii = chosen.select(other.radii, self.radii);
    }
}

/// In each lane, the pair of `chosen_pairs` or else of `other_pairs`.
#[inline(always)]
pub fn select<S: Simd>(
    chosen: mask32x16<S>,
    chosen_pairs: i16x32<S>,
    other_pairs: i16x32<S>,
) -> i16x32<S> {
    chosen.select(chosen_pairs.bitcast::<i32x16<S>>(), other_pairs.bitcast()).bitcast()
}

#[inline(always)]
fn are_within<S: Simd>(squares: u32x16<S>, reaches: i32x16<S>) -> mask32x16<S> {
    squares.simd_le((reaches * reaches).cast_unsigned())
}
