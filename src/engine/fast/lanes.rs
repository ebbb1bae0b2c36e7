//! The game's rocks and shots as vectors of sixteen circles, one in each lane.

use bytemuck::bytes_of;
use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16, mask32x16, u32x16};

use super::shuffle::pick;
use crate::game::{
    Bodies, Body, MAX_ROCKS, MAX_SHOTS_OF_ONE_SHIP_GAME, Owner, Players, Position, Shots, Vector,
};

/// Circles in a block.
pub const LANES: usize = 16;

const _: () = assert!(MAX_SHOTS_OF_ONE_SHIP_GAME == LANES && MAX_ROCKS.is_multiple_of(LANES));

/// A position or vector as the lanes hold it: x in the low half, and y in the high half.
pub trait Pair: Copy {
    fn packed(self) -> u32;

    /// The same pair in every lane.
    #[inline(always)]
    fn in_lanes<S: Simd>(self, simd: S) -> i16x32<S> {
        u32x16::splat(simd, self.packed()).bitcast()
    }
}

impl Pair for u32 {
    #[inline(always)]
    fn packed(self) -> u32 {
        self
    }
}

impl Pair for Position {
    #[inline(always)]
    fn packed(self) -> u32 {
        u32::from(self.x) | (u32::from(self.y) << 16)
    }
}

impl Pair for Vector {
    #[inline(always)]
    fn packed(self) -> u32 {
        Position { x: self.x as u16, y: self.y as u16 }.packed()
    }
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
fn load<S: Simd, T: bytemuck::NoUninit>(simd: S, column: &[T], block: usize) -> i16x32<S> {
    i16x32::from_slice(simd, bytemuck::cast_slice(&column[block * LANES..][..LANES]))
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
    let is_ships = (tags >> 16 & 0xff).simd_eq(Owner::Ship as i32);
    let is_theirs = (players >> (tags >> 24 & 7) & 1).simd_eq(1);
    Circles::of(simd, shots, block).among(is_ships & is_theirs)
}

/// A bit for each shot of the first block that is this owner's and player's.
#[inline(always)]
pub fn shots_of<S: Simd>(simd: S, shots: &Shots, owner: Owner, player: usize) -> u64 {
    let is_theirs = (shot_tags(simd, shots, 0) >> 16).simd_eq(owner as i32 | (player as i32) << 8);
    is_theirs.to_bitmask() & ((1 << shots.len()) - 1)
}

/// The ticks that each shot of one block has left at tick `now`.
#[inline(always)]
pub fn shots_ticks_left<S: Simd>(simd: S, shots: &Shots, block: usize, now: u64) -> i32x16<S> {
    (shot_tags(simd, shots, block) - now as i32) & 0xffff
}

/// Sixteen circles at one moment. Positions and velocities are (x, y) pairs.
#[derive(Clone, Copy)]
pub struct Circles<S: Simd> {
    pub positions: i16x32<S>,
    pub velocities: i16x32<S>,
    pub radii: i32x16<S>,
    /// A bit for each lane that holds a circle.
    pub live: u64,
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
            live: (1 << bodies.len().saturating_sub(block * LANES).min(LANES)) - 1,
        }
    }

    /// These circles `ticks` later.
    #[inline(always)]
    pub fn after(self, ticks: u32) -> Self {
        Self { positions: self.positions + self.velocities * ticks as i16, ..self }
    }

    /// Circles that hold these for `ticks` either way, as seen from something with `velocity`.
    #[inline(always)]
    pub fn swollen(self, velocity: Vector, ticks: u32) -> Self {
        let simd = self.radii.token();
        let speeds = (self.velocities - velocity.in_lanes(simd)).abs();
        Self {
            radii: self.radii + speeds.pairwise_dot_product(i16x32::splat(simd, ticks as i16)),
            ..self
        }
    }

    /// A bit for each of the chosen lanes that holds a circle.
    #[inline(always)]
    pub fn among(&self, chosen: mask32x16<S>) -> u64 {
        chosen.to_bitmask() & self.live
    }

    #[inline(always)]
    pub fn live_lanes(&self) -> mask32x16<S> {
        mask32x16::from_bitmask(self.radii.token(), self.live)
    }

    /// The square of each circle's distance from `centre`, the short way round.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn squares_from(&self, centre: impl Pair) -> u32x16<S> {
        lengths_squared(self.positions - centre.in_lanes(self.radii.token()))
    }

    /// Each lane, live or not, that touches one of `radius` at `centre`.
    #[inline(always)]
    pub fn touching(&self, centre: impl Pair, radius: u32) -> mask32x16<S> {
        self.within(self.squares_from(centre), radius)
    }

    /// Each lane, live or not, that touches one of `radius` at any of `others`' centres. There
    /// must be at least one.
    #[inline(always)]
    pub fn touching_any(&self, others: &Self, radius: u32) -> mask32x16<S> {
        /// The presets' most shots. Looking at them all is cheaper than branching on their number.
        const USUAL: usize = 6;
        let simd = self.radii.token();
        let centres: u32x16<S> = others.positions.bitcast();
        let centres =
            others.live_lanes().select(centres, u32x16::splat(simd, centres[0])).to_array();
        let mut nearest = u32x16::splat(simd, u32::MAX);
        for &centre in &centres[..USUAL] {
            nearest = nearest.min(self.squares_from(centre));
        }
        for index in USUAL..others.live.trailing_ones() as usize {
            nearest = nearest.min(self.squares_from(centres[index % LANES]));
        }
        self.within(nearest, radius)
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
        self.positions = chosen
            .select(other.positions.bitcast::<i32x16<S>>(), self.positions.bitcast())
            .bitcast();
        self.velocities = chosen
            .select(other.velocities.bitcast::<i32x16<S>>(), self.velocities.bitcast())
            .bitcast();
        self.radii = chosen.select(other.radii, self.radii);
    }

    /// The first eight of these, and then the first eight of `other`.
    #[inline(always)]
    pub fn beside(&self, other: &Self) -> Self {
        Self {
            positions: self.positions.split().0.combine(other.positions.split().0),
            velocities: self.velocities.split().0.combine(other.velocities.split().0),
            radii: self.radii.split().0.combine(other.radii.split().0),
            live: self.live & 0xff | (other.live & 0xff) << 8,
        }
    }

    /// Puts `body` in one lane. `live` is left as it was.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, body: Body) {
        let simd = self.radii.token();
        let (positions, velocities) = (body.position.in_lanes(simd), body.velocity.in_lanes(simd));
        let everywhere =
            Self { positions, velocities, radii: i32x16::splat(simd, body.radius.into()), live: 1 };
        self.replace(mask32x16::from_bitmask(simd, 1 << lane), &everywhere);
    }

    #[inline(always)]
    fn within(&self, squares: u32x16<S>, radius: u32) -> mask32x16<S> {
        let reach = self.radii.cast_unsigned() + radius;
        squares.simd_le(reach * reach)
    }
}

/// x² + y² of each pair. Unsigned, because the farthest corner gives 2³¹.
#[inline(always)]
fn lengths_squared<S: Simd>(pairs: i16x32<S>) -> u32x16<S> {
    pairs.pairwise_dot_product(pairs).bitcast()
}

/// The cache lines that hold the first block of `bodies`, which is usually all of them.
#[inline(always)]
pub fn first_lines<Tag: bytemuck::NoUninit, const N: usize>(bodies: &Bodies<Tag, N>) -> [&u8; 5] {
    let Bodies { positions, velocities, radii, tags, ids, .. } = bodies;
    let columns = [
        bytes_of(&positions[0]),
        bytes_of(&velocities[0]),
        bytes_of(&radii[0]),
        bytes_of(&tags[0]),
        bytes_of(&ids[0]),
    ];
    columns.map(|bytes| &bytes[0])
}
