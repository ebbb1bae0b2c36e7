//! Circles that fly straight, stored so that vector instructions handle sixteen at once.
//!
//! A circle is kept as its velocity and the place its path had at tick 0. Wrapping arithmetic
//! makes `origin + velocity × tick` exact for ever, so nothing is written as time passes.

use fearless_simd::{i16x32, i32x16, prelude::*, u32x16};

use super::{Body, Position, Vector};

/// Circles in a block.
pub const LANES: usize = 16;

/// x in the low half and y in the high half, as the lanes hold them.
#[inline(always)]
pub fn pack(x: u16, y: u16) -> u32 {
    u32::from(x) | (u32::from(y) << 16)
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
        self.blocks[block].origins[lane] = pack(origin.x, origin.y);
        self.blocks[block].velocities[lane] = pack(body.velocity.x as u16, body.velocity.y as u16);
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
    /// The short way from a packed position to each circle.
    #[inline(always)]
    pub fn offsets_from(&self, centre: u32) -> i16x32<S> {
        self.positions - u32x16::splat(self.radii.token(), centre).bitcast::<i16x32<S>>()
    }

    /// A bit for each circle that touches one of `radius` at the packed position `centre`.
    #[inline(always)]
    pub fn touching(&self, centre: u32, radius: u16) -> u64 {
        let reach: i16x32<S> = (self.radii + i32::from(radius)).bitcast();
        lengths_squared(self.offsets_from(centre)).simd_le(lengths_squared(reach)).to_bitmask()
            & self.live
    }

    /// The packed positions.
    #[inline(always)]
    pub fn centres(&self) -> [u32; LANES] {
        self.positions.bitcast::<u32x16<S>>().to_array()
    }
}

/// x² + y² of each pair. Unsigned, because the farthest corner gives 2³¹.
#[inline(always)]
pub fn lengths_squared<S: Simd>(pairs: i16x32<S>) -> u32x16<S> {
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
