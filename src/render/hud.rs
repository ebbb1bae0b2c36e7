//! The words over the field: score, ships, wave and the banner.

use super::shapes::{self, Pose};
use super::{Align, Canvas, Color, PX, Pen, Point, Rect, TextStyle, View, Viewport, palette};
use crate::game::units::FIELD_PX;
use crate::game::{Angle, Outcome};

/// In smaller pictures, legible words would cover too much of the game.
const HUD_FROM_SIZE: i32 = 160;
/// In smaller pictures, a legible banner would not fit.
const BANNER_FROM_SIZE: i32 = 64;
/// More ships than this are shown as a number.
const MOST_ICONS: u32 = 6;

/// A length in field pixels, in the viewport's.
fn scaled(viewport: Viewport, field_px: i32) -> i32 {
    field_px * viewport.size / FIELD_PX as i32
}

fn style(viewport: Viewport, field_px: i32, color: Color) -> TextStyle {
    TextStyle::new(scaled(viewport, field_px).max(7), color)
}

impl View {
    /// Draws the score, the ships, the wave and any limit on shots, along the top.
    pub fn draw_hud(&self, canvas: &mut Canvas, viewport: Viewport) {
        if viewport.size < HUD_FROM_SIZE {
            return;
        }
        let (game, margin) = (self.game(), scaled(viewport, 28));
        let (left, top) = (viewport.x + margin, viewport.y + margin);
        let right = viewport.rect().right() - margin;
        let score = style(viewport, 30, palette::TEXT);
        let label = style(viewport, 18, palette::DIM_TEXT);
        let second_row = top + score.height * 3 / 2;
        canvas.with_clip(viewport.rect(), |canvas| {
            canvas.text(&game.score().to_string(), left, top, score);
            draw_ships(canvas, game.lives(), left, second_row, label);
            let label = label.aligned(Align::Right);
            // Under limited sight, the ship is not told.
            if game.wave() > 0 {
                canvas.text(&format!("WAVE {}", game.wave()), right, top, label);
            }
            if let Some(ammo) = game.ammo() {
                canvas.text(&format!("AMMO {ammo}"), right, second_row, label);
            }
        });
    }

    /// Draws GAME OVER or YOU WIN above the middle, once the game has ended.
    pub fn draw_banner(&self, canvas: &mut Canvas, viewport: Viewport) {
        let words = match self.game().outcome() {
            Some(Outcome::Lost) if viewport.size >= BANNER_FROM_SIZE => "GAME OVER",
            Some(Outcome::Won) if viewport.size >= BANNER_FROM_SIZE => "YOU WIN",
            _ => return,
        };
        let style = style(viewport, 60, palette::TEXT).aligned(Align::Centre);
        let Rect { x, y, width, .. } = viewport.rect();
        canvas.text(words, x + width / 2, y + scaled(viewport, 360), style);
    }
}

fn draw_ships(canvas: &mut Canvas, ships: u32, left: i32, top: i32, label: TextStyle) {
    let (radius, pitch) = (label.height * PX / 2, label.height * 5 / 4);
    let pen = Pen::new(palette::SHIP.faded(150), (radius / 6).max(PX));
    let icons = if ships > MOST_ICONS { 1 } else { ships as i32 };
    for index in 0..icons {
        let centre =
            Point::px(left + index * pitch, top) + Point { x: radius * 4 / 5, y: radius * 9 / 8 };
        canvas.polygon(&Pose { centre, radius, angle: Angle::UP }.corners(shapes::SHIP), pen);
    }
    if ships > MOST_ICONS {
        canvas.text(&format!("×{ships}"), left + pitch, top, label);
    }
}
