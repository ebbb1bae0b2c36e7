//! The six features by which the state observations show an object.
//!
//! Objects are given by bearing and nearness, and their velocities along and across the line of
//! sight. In those terms "am I leading it rightly?" and "will it hit me?" are close to linear.
//!
//! Only operations that IEEE 754 rounds exactly are used, and none is fused, so the bytes are the
//! same on every processor.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i16x32, i32x16, mask32x16};

use super::layout::state::FEATURES;
use super::status::{Eyes, LENGTH_SCALE, SPEED_SCALE};
use crate::fast::lanes::{self, Circles, LANES};
use crate::game::Game;

/// A shot's life left is shown in place of its radius. Each tick is this many 2⁻¹⁶ units.
#[inline(always)]
pub(super) fn length_per_tick(game: &Game) -> i32 {
    ((LENGTH_SCALE as u32) << 16).checked_div(game.params().shot_life.into()).unwrap_or(0) as i32
}

/// The first block of a game's shots, each with its life left in place of its radius.
#[inline(always)]
pub(super) fn shots_by_life<S: Simd>(simd: S, game: &Game) -> Circles<S> {
    let ticks_left = lanes::shots_ticks_left(simd, game.shot_columns(), game.tick());
    let radii = (ticks_left * length_per_tick(game)) >> 16;
    Circles { radii, ..Circles::of(simd, game.shot_columns(), 0) }
}

/// The x and y of each pair.
#[inline(always)]
fn floats<S: Simd>(pairs: i16x32<S>) -> (f32x16<S>, f32x16<S>) {
    let pairs: i32x16<S> = pairs.bitcast();
    (((pairs << 16) >> 16).to_float(), (pairs >> 16).to_float())
}

/// Objects as an eye sees them, with the square roots and divisions that their features need.
/// Those are slow, so a caller does other work before it asks for the features.
#[derive(Clone, Copy)]
pub(super) struct Sighting<S: Simd> {
    x: f32x16<S>,
    y: f32x16<S>,
    per_distance: f32x16<S>,
    nearness: f32x16<S>,
    velocities: i16x32<S>,
    cos: f32x16<S>,
    sin: f32x16<S>,
    radii: i32x16<S>,
    live: mask32x16<S>,
}

impl<S: Simd> Sighting<S> {
    #[inline(always)]
    pub fn of(objects: &Circles<S>, eyes: &Eyes<S>) -> Self {
        let (x, y) = floats(objects.positions - eyes.positions);
        let distance = (x * x + y * y).sqrt().max(1.0);
        let length_scale = f32x16::splat(x.token(), LENGTH_SCALE as f32);
        Self {
            x,
            y,
            per_distance: distance.recip(),
            nearness: length_scale / (length_scale + distance),
            velocities: objects.velocities - eyes.velocities,
            cos: eyes.cos,
            sin: eyes.sin,
            radii: objects.radii,
            live: objects.live,
        }
    }

    /// Cosine and sine of the bearing, nearness, closing speed, sideways speed, and size.
    #[inline(always)]
    pub fn features(&self) -> [f32x16<S>; FEATURES] {
        let Self { x, y, per_distance, nearness, cos, sin, .. } = *self;
        let ((vx, vy), per_speed) = (floats(self.velocities), 1.0 / SPEED_SCALE as f32);
        let mut rows = [
            ((x * cos + y * sin) * per_distance).clamp(-1.0, 1.0),
            ((y * cos - x * sin) * per_distance).clamp(-1.0, 1.0),
            nearness,
            ((vx * x + vy * y) * -per_speed * per_distance).clamp(-1.0, 1.0),
            ((vy * x - vx * y) * per_speed * per_distance).clamp(-1.0, 1.0),
            self.radii.to_float::<f32x16<S>>() * (1.0 / LENGTH_SCALE as f32),
        ];
        for row in &mut rows {
            *row = self.live.select(*row, f32x16::splat(x.token(), 0.0));
        }
        rows
    }

    /// Overwrites the first sixteen of the `columns` of each feature's row.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn write(&self, columns: usize, out: &mut [u8]) {
        for (index, row) in self.features().iter().enumerate() {
            row.to_bytes().store_slice(&mut out[4 * index * columns..][..4 * LANES]);
        }
    }
}
