//! Draws the edge of what the ship sees.

use super::{Canvas, PX, Pen, Point, View, Viewport, palette};
use crate::game::{Angle, Position};

/// The pieces of the arc.
const STEPS: i32 = 96;

impl View {
    /// Draws the edge of the ship's sight, if it has one.
    pub(super) fn draw_sight(&self, canvas: &mut Canvas, viewport: Viewport) {
        let Some(sight) = self.sight else { return };
        let (position, heading) = (self.game().ship())
            .map_or((Position::CENTRE, Angle::UP), |ship| (ship.position(), ship.heading));
        let (radius, half_field) = (viewport.length(sight.radius.into()), viewport.size * PX / 2);
        let half_angle = i32::from(sight.half_angle.0);
        let arc = (0..=STEPS).map(|step| {
            let turn = half_angle * (2 * step - STEPS) / STEPS;
            let point = Point::polar(radius, Angle(heading.0.wrapping_add(turn as u16)));
            // Sight goes the short way round, and so ends half a field away.
            point.scaled(half_field, point.x.abs().max(point.y.abs()).max(half_field))
        });
        let apex = (half_angle < 1 << 15).then(Point::default);
        let outline: Vec<_> = arc.chain(apex).collect();
        canvas.with_clip(viewport.rect(), |canvas| {
            for centre in viewport.copies(position, radius.min(half_field) + PX) {
                let corners: Vec<_> = outline.iter().map(|&corner| centre + corner).collect();
                canvas.polygon(&corners, Pen::new(palette::SHIP.faded(56), PX));
            }
        });
    }
}
