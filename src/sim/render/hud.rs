//! The words over the field: scores, ships, wave, the time left and the banner.

use engine::game::units::{FIELD_PX, TICKS_PER_SECOND};
use engine::game::{Game, Outcome};
use engine::text;

use super::scoreboard::{draw_score_line, draw_scoreboard};
use super::{Align, Canvas, Color, Rect, TextStyle, View, Viewport, palette};

/// In smaller pictures, legible words would cover too much of the game.
const HUD_FROM_SIZE: i32 = 160;
/// In smaller pictures, a legible banner would not fit.
const BANNER_FROM_SIZE: i32 = 64;
const LEGIBLE_HEIGHT: i32 = 7;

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
