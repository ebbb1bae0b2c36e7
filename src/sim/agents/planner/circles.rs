//! Circles that fly straight, and the geometry that the planner asks of them, sixteen at a time.
//!
//! Lengths are in the engine's units. The only float operations are those that IEEE 754 defines
//! exactly, and no sum runs across lanes, so every SIMD level gives the same bits.

use engine::game::{Body, MAX_ROCKS, Position, Vector};
use engine::simd;
use fearless_simd::prelude::*;
use fearless_simd::{Simd, dispatch, f32x16, i16x32, i32x16, mask32x16, u32x16};

const LANES: usize = 16;
pub const CAPACITY: usize = MAX_ROCKS;

/// The indices of a set's bits, lowest first.
pub fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        index
    })
}

/// Up to [`CAPACITY`] circles. A set of them is a bit for each.
#[derive(Clone, Debug)]
pub struct Circles {
    /// At tick 0, so that time passes with no work.
    origins: [Position; CAPACITY],
    velocities: [Vector; CAPACITY],
    radii: [f32; CAPACITY],
}

/// Sixteen circles as another body sees them.
struct Relative<S: Simd> {
    x: f32x16<S>,
    y: f32x16<S>,
    speed_x: f32x16<S>,
    speed_y: f32x16<S>,
    /// The sum of the two radii.
    reach: f32x16<S>,
}

impl Default for Circles {
    fn default() -> Self {
        Self {
            origins: [Position::default(); CAPACITY],
            velocities: [Vector::default(); CAPACITY],
            radii: [0.0; CAPACITY],
        }
    }
}

/// Runs `$body` for each block of lanes that has a member of `$set`.
macro_rules! for_blocks {
    ($simd:ident, $block:ident in $set:expr, $body:block) => {
        dispatch!(simd::level(), $simd => {
            for $block in 0..(64 - $set.leading_zeros() as usize).div_ceil(LANES) $body
        })
    };
}

impl Circles {
    pub fn set(&mut self, index: usize, body: Body, tick: u64) {
        self.origins[index] = body.position.after(body.velocity, tick.wrapping_neg());
        (self.velocities[index], self.radii[index]) = (body.velocity, body.radius.into());
    }

    pub fn get(&self, index: usize, tick: u64) -> Body {
        let (velocity, radius) = (self.velocities[index], self.radii[index] as u16);
        Body { id: 0, position: self.origins[index].after(velocity, tick), velocity, radius }
    }

    #[inline(always)]
    fn relative<S: Simd>(&self, simd: S, block: usize, to: &Body, tick: u64) -> Relative<S> {
        let lanes = block * LANES..(block + 1) * LANES;
        let origins = i16x32::from_slice(simd, bytemuck::cast_slice(&self.origins[lanes.clone()]));
        let velocities =
            i16x32::from_slice(simd, bytemuck::cast_slice(&self.velocities[lanes.clone()]));
        let position: i16x32<S> = u32x16::splat(simd, bytemuck::cast(to.position)).bitcast();
        let velocity: i16x32<S> = u32x16::splat(simd, bytemuck::cast(to.velocity)).bitcast();
        let offsets: i32x16<S> = (origins + velocities * tick as i16 - position).bitcast();
        let speeds: i32x16<S> = (velocities - velocity).bitcast();
        Relative {
            x: (offsets << 16 >> 16).to_float(),
            y: (offsets >> 16).to_float(),
            speed_x: (speeds << 16 >> 16).to_float(),
            speed_y: (speeds >> 16).to_float(),
            reach: f32x16::from_slice(simd, &self.radii[lanes]) + f32::from(to.radius),
        }
    }

    /// The least room between `body` and any of `set`.
    pub fn clearance(&self, set: u64, body: &Body, tick: u64) -> f32 {
        let mut least = f32::MAX;
        for_blocks!(simd, block in set, {
            let Relative { x, y, reach, .. } = self.relative(simd, block, body, tick);
            let gaps = (x * x + y * y).sqrt() - reach;
            let chosen = mask32x16::from_bitmask(simd, set >> (block * LANES));
            least = least.min(chosen.select(gaps, f32x16::splat(simd, f32::MAX)).reduce_min());
        });
        least
    }

    /// Those of `set` that `body` touches anywhere on its line, behind it too.
    pub fn in_line(&self, set: u64, body: &Body, tick: u64) -> u64 {
        let mut found = 0;
        for_blocks!(simd, block in set, {
            let Relative { x, y, speed_x, speed_y, reach } = self.relative(simd, block, body, tick);
            let across = x * speed_y - y * speed_x;
            let limit = reach * reach * (speed_x * speed_x + speed_y * speed_y);
            found |= (across * across).simd_lt(limit).to_bitmask() << (block * LANES);
        });
        found & set
    }

    /// Those of `set` that touch `body`, and those within `range` of it and an angle of `facing`.
    pub fn touching_and_ahead(
        &self,
        set: u64,
        body: &Body,
        tick: u64,
        [facing_x, facing_y]: [f32; 2],
        (range, cosine): (f32, f32),
    ) -> (u64, u64) {
        let (mut touching, mut ahead) = (0, 0);
        for_blocks!(simd, block in set, {
            let Relative { x, y, reach, .. } = self.relative(simd, block, body, tick);
            let distance = (x * x + y * y).sqrt();
            let is_ahead = (x * facing_x + y * facing_y).simd_ge(distance * cosine);
            touching |= distance.simd_lt(reach).to_bitmask() << (block * LANES);
            ahead |= (is_ahead & distance.simd_le(range)).to_bitmask() << (block * LANES);
        });
        (touching & set, ahead & set)
    }

    /// The one of `set` that a ship can hit in the fewest ticks, roughly, by turning and firing.
    pub fn quickest_to_hit(
        &self,
        set: u64,
        ship: &Body,
        tick: u64,
        [facing_x, facing_y]: [f32; 2],
        (shot_speed, ticks_per_radian): (f32, f32),
    ) -> Option<usize> {
        let mut best = i32::MAX;
        for_blocks!(simd, block in set, {
            let Relative { x, y, speed_x, speed_y, reach } = self.relative(simd, block, ship, tick);
            let distance = (x * x + y * y + 1.0).sqrt();
            let closing = -(x * speed_x + y * speed_y) / distance + shot_speed;
            let flight = (distance - reach).max(1.0) / closing.max(shot_speed / 8.0 + 1.0);
            let (x, y) = (x + speed_x * flight, y + speed_y * flight);
            let cosine = (x * facing_x + y * facing_y) / (x * x + y * y + 1.0).sqrt();
            // The chord stands for the angle.
            let turn = (cosine * -2.0 + 2.01).sqrt() * (ticks_per_radian * 1.2);
            // Positive floats are ordered as their bits are. The lowest six make way for the index.
            let ticks: i32x16<_> = (flight + turn).bitcast();
            let keys = ticks & !63 | i32x16::from_fn(simd, |lane| (block * LANES + lane) as i32);
            let chosen = mask32x16::from_bitmask(simd, set >> (block * LANES));
            best = best.min(chosen.select(keys, i32x16::splat(simd, i32::MAX)).reduce_min());
        });
        (set != 0).then_some(best as usize % CAPACITY)
    }
}
