//! The words over the field: scores, ships, wave, the time left and the banner.

use engine::game::units::{FIELD_PX, TICKS_PER_SECOND};
use engine::game::{Angle, Game, Outcome};
use engine::text;

use super::scoreboard::draw_scoreboard;
use super::shapes::{self, Pose};
use super::{Align, Canvas, Color, PX, Pen, Point, Rect, TextStyle, View, Viewport, palette};

/// In smaller pictures, legible words would cover too much of the game.
const HUD_FROM_SIZE: i32 = 160;
/// In smaller pictures, a legible banner would not fit.
const BANNER_FROM_SIZE: i32 = 64;
const LEGIBLE_HEIGHT: i32 = 7;
/// More ships than this are shown as a number.
pub(super) const MOST_ICONS: u32 = 6;

/// A length in field pixels, in the viewport's.
fn scaled(viewport: Viewport, field_px: i32) -> i32 {
    field_px * viewport.size / FIELD_PX as i32
}

impl TextStyle {
    /// Text `field_px` high in the field's own pixels, or larger if that would not be legible.
    pub(super) fn scaled(viewport: Viewport, field_px: i32, color: Color) -> Self {
        Self::new(scaled(viewport, field_px).max(LEGIBLE_HEIGHT), color)
    }
}

impl View {
    /// Draws the scores, the ships, the wave and any limits on shots and time, along the top.
    pub fn draw_hud(&self, canvas: &mut Canvas, viewport: Viewport) {
        if viewport.size < HUD_FROM_SIZE {
            return;
        }
        let (game, margin) = (self.game(), scaled(viewport, 28));
        let side = viewport.size - 2 * margin;
        let area = Rect::new(viewport.x + margin, viewport.y + margin, side, side);
        canvas.with_clip(viewport.rect(), |canvas| {
            match game.is_multiplayer() {
                true => draw_scoreboard(game, canvas, viewport, area),
                false => draw_score_line(game, canvas, viewport, area),
            }
            if let Some(ticks) = game.timers().time_limit.ticks_left(game.tick()) {
                let left = u64::from(ticks).next_multiple_of(TICKS_PER_SECOND.into());
                let style = TextStyle::scaled(viewport, 22, palette::TEXT).aligned(Align::Centre);
                canvas.text(&text::clock(left), area.x + side / 2, area.y, style);
            }
        });
    }

    /// Draws how the game has ended above the middle, once it has.
    pub fn draw_banner(&self, canvas: &mut Canvas, viewport: Viewport) {
        let Some((words, color)) = banner(self.game()) else { return };
        let mut style = TextStyle::scaled(viewport, 60, color).aligned(Align::Centre);
        let Rect { x, y, width, .. } = viewport.rect();
        while style.height > LEGIBLE_HEIGHT && style.width(&words) > width * 9 / 10 {
            style.height -= 1;
        }
        if width >= BANNER_FROM_SIZE.max(style.width(&words)) {
            canvas.text(&words, x + width / 2, y + scaled(viewport, 360), style);
        }
    }
}

pub(super) fn banner(game: &Game) -> Option<(String, Color)> {
    let (params, winners) = (game.params(), game.winners());
    let words = match (game.outcome()?, params.teams) {
        (Outcome::Lost, 1) => "GAME OVER",
        (Outcome::Won, 1) => "YOU WIN",
        (Outcome::Lost, _) => "DRAW",
        (Outcome::Won, _) => {
            let numbers = Vec::from_iter(winners.iter().map(|player| player.to_string()));
            let (noun, verb) =
                if numbers.len() == 1 { ("PLAYER", "WINS") } else { ("PLAYERS", "WIN") };
            let color = palette::of_player(params, winners.iter().next()?);
            return Some((format!("{noun} {} {verb}", numbers.join("+")), color));
        }
    };
    Some((words.into(), palette::TEXT))
}

/// Under limited sight a ship is not told the wave, nor how the other players stand.
pub(super) fn is_concealed(game: &Game) -> bool {
    game.wave() == 0
}

fn draw_score_line(game: &Game, canvas: &mut Canvas, viewport: Viewport, area: Rect) {
    let score = TextStyle::scaled(viewport, 30, palette::TEXT);
    let label = TextStyle::scaled(viewport, 18, palette::DIM_TEXT);
    let second_row = area.y + score.height * 3 / 2;
    canvas.text(&game.score().to_string(), area.x, area.y, score);
    draw_ships(canvas, game.lives(), [area.x, second_row], label, palette::SHIP.faded(150));
    let label = label.aligned(Align::Right);
    if !is_concealed(game) {
        canvas.text(&format!("WAVE {}", game.wave()), area.right(), area.y, label);
    }
    if let Some(ammo) = game.ammo() {
        canvas.text(&format!("AMMO {ammo}"), area.right(), second_row, label);
    }
}

pub(super) fn icon_pitch(label: TextStyle) -> i32 {
    label.height * 5 / 4
}

pub(super) fn draw_ships(
    canvas: &mut Canvas,
    ships: u32,
    [left, top]: [i32; 2],
    label: TextStyle,
    color: Color,
) {
    let (radius, pitch) = (label.height * PX / 2, icon_pitch(label));
    let pen = Pen::new(color, (radius / 6).max(PX));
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
