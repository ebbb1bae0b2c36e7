//! Circles that fly straight, stored so that vector instructions handle sixteen at once.
//!
//! A circle is kept as its velocity and the place its path had at tick 0. Wrapping arithmetic
//! makes `origin + velocity × tick` exact for ever, so nothing is written as time passes.

use fearless_simd::{i16x32, i32x16, mask32x16, prelude::*, u32x16};

use super::shuffle::pick;
use super::{Body, Position, Vector};

/// Circles in a block.
pub const LANES: usize = 16;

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

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
struct Block {
    origins: [u32; LANES],
    velocities: [u32; LANES],
    radii: [u16; LANES],
}

/// Up to `BLOCKS` × 16 circles in the order of their ids, each with a `Tag`.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Swarm<Tag, const BLOCKS: usize> {
    count: u16,
    /// No circle is faster than this.
    speed_bound: u16,
    blocks: [Block; BLOCKS],
    tags: [[Tag; LANES]; BLOCKS],
    ids: [[u32; LANES]; BLOCKS],
}

impl<Tag: Copy + Default, const BLOCKS: usize> Default for Swarm<Tag, BLOCKS> {
    fn default() -> Self {
        Self {
            count: 0,
            speed_bound: 0,
            blocks: [Block::default(); BLOCKS],
            tags: [[Tag::default(); LANES]; BLOCKS],
            ids: [[0; LANES]; BLOCKS],
        }
    }
}

impl<Tag: Copy, const BLOCKS: usize> Swarm<Tag, BLOCKS> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.count.into()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline(always)]
    pub fn speed_bound(&self) -> u16 {
        self.speed_bound
    }

    /// The blocks in use: always the first, so that small swarms take no branch.
    #[inline(always)]
    pub fn block_count(&self) -> usize {
        self.len().div_ceil(LANES).clamp(1, BLOCKS)
    }

    #[inline(always)]
    pub fn tag(&self, index: usize) -> Tag {
        self.tags.as_flattened()[index]
    }

    #[inline(always)]
    pub fn body(&self, index: usize, tick: u64) -> Body {
        let (block, lane) = (&self.blocks[index / LANES], index % LANES);
        let (origin, velocity) = (block.origins[lane], block.velocities[lane]);
        let origin = Position { x: origin as u16, y: (origin >> 16) as u16 };
        let velocity = Vector { x: velocity as i16, y: (velocity >> 16) as i16 };
        Body {
            id: self.ids[index / LANES][lane],
            position: origin.after(velocity, tick),
            velocity,
            radius: block.radii[lane],
        }
    }

    /// Adds a circle that is at `body.position` at `tick`.
    pub fn push(&mut self, body: Body, tag: Tag, tick: u64) {
        if self.is_empty() {
            self.speed_bound = 0;
        }
        self.speed_bound = self.speed_bound.max(body.velocity.length_bound());
        let (block, lane) = (self.len() / LANES, self.len() % LANES);
        let origin = body.position.before(body.velocity, tick);
        self.blocks[block].origins[lane] = origin.packed();
        self.blocks[block].velocities[lane] = body.velocity.packed();
        self.blocks[block].radii[lane] = body.radius;
        self.tags[block][lane] = tag;
        self.ids[block][lane] = body.id;
        self.count += 1;
    }

    /// Removes the circles whose bits are set, and closes the gaps.
    pub fn remove(&mut self, gone: u64) {
        let mut kept = (gone.trailing_zeros() as usize).min(self.len());
        for index in kept + 1..self.len() {
            let (from, from_lane) = (index / LANES, index % LANES);
            let (to, lane) = (kept / LANES, kept % LANES);
            self.blocks[to].origins[lane] = self.blocks[from].origins[from_lane];
            self.blocks[to].velocities[lane] = self.blocks[from].velocities[from_lane];
            self.blocks[to].radii[lane] = self.blocks[from].radii[from_lane];
            self.tags[to][lane] = self.tags[from][from_lane];
            self.ids[to][lane] = self.ids[from][from_lane];
            kept += usize::from((gone >> index) & 1 == 0);
        }
        self.count = kept as u16;
    }

    /// One block's circles as they are at `tick`.
    #[inline(always)]
    pub fn circles<S: Simd>(&self, simd: S, block: usize, tick: u64) -> Circles<S> {
        let Block { origins, velocities, radii } = &self.blocks[block];
        let origins: i16x32<S> = u32x16::load_array_ref(simd, origins).bitcast();
        let velocities: i16x32<S> = u32x16::load_array_ref(simd, velocities).bitcast();
        let count = self.len().saturating_sub(block * LANES).min(LANES);
        Circles {
            positions: origins + velocities * tick as i16,
            velocities,
            radii: i32x16::from_fn(simd, |lane| radii[lane].into()),
            live: (1 << count) - 1,
        }
    }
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
    /// The square of each circle's distance from `centre`, the short way round.
    #[inline(always)]
    pub fn squares_from(&self, centre: impl Pair) -> u32x16<S> {
        lengths_squared(self.positions - centre.in_lanes(self.radii.token()))
    }

    /// A bit for each circle that touches one of `radius` at `centre`.
    #[inline(always)]
    pub fn touching(&self, centre: impl Pair, radius: u16) -> u64 {
        self.within(self.squares_from(centre), radius)
    }

    /// A bit for each circle that touches one of `radius` at any of `others`' centres.
    #[inline(always)]
    pub fn touching_any(&self, others: &Self, radius: u16) -> u64 {
        /// The presets' most shots. Looking at them all is cheaper than branching on their number.
        const USUAL: usize = 6;
        let simd = self.radii.token();
        let centres: u32x16<S> = others.positions.bitcast();
        let is_live = mask32x16::from_bitmask(simd, others.live);
        let centres = is_live.select(centres, u32x16::splat(simd, centres[0])).to_array();
        let mut nearest = u32x16::splat(simd, u32::MAX);
        for &centre in &centres[..USUAL] {
            nearest = nearest.min(self.squares_from(centre));
        }
        if others.live >> USUAL != 0 {
            for &centre in &centres[USUAL..] {
                nearest = nearest.min(self.squares_from(centre));
            }
        }
        self.within(nearest, radius) & (others.live & 1).wrapping_neg()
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

    /// Puts `body` in lane 0.
    #[inline(always)]
    pub fn set_first(&mut self, body: Body) {
        let simd = self.radii.token();
        let (positions, velocities) = (body.position.in_lanes(simd), body.velocity.in_lanes(simd));
        let everywhere =
            Self { positions, velocities, radii: i32x16::splat(simd, body.radius.into()), live: 1 };
        self.replace(mask32x16::from_bitmask(simd, 1), &everywhere);
    }

    #[inline(always)]
    fn within(&self, squares: u32x16<S>, radius: u16) -> u64 {
        let reach = (self.radii + i32::from(radius)).bitcast();
        squares.simd_le(lengths_squared(reach)).to_bitmask() & self.live
    }
}

/// x² + y² of each pair. Unsigned, because the farthest corner gives 2³¹.
#[inline(always)]
fn lengths_squared<S: Simd>(pairs: i16x32<S>) -> u32x16<S> {
    pairs.pairwise_dot_product(pairs).bitcast()
}

/// The indices of the set bits, lowest first.
pub fn indices(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = bits.trailing_zeros() as usize;
        bits &= bits.checked_sub(1)?;
        Some(index)
    })
}
