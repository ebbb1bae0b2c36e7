//! The scores and ships, of one player or of several.

use engine::game::{Angle, Game};

use super::shapes::{self, Pose};
use super::{Align, Canvas, Color, PX, Pen, Point, Rect, TextStyle, Viewport, palette};

/// More ships than this are shown as a number.
const MOST_ICONS: u32 = 6;

/// Under limited sight a ship is not told the wave, nor how the other players stand.
fn is_concealed(game: &Game) -> bool {
    game.wave() == 0
}

pub(super) fn draw_score_line(game: &Game, canvas: &mut Canvas, viewport: Viewport, area: Rect) {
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

fn icon_pitch(label: TextStyle) -> i32 {
    label.height * 5 / 4
}

fn draw_ships(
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

/// Two columns, to either side of the clock, with team-mates together. The wave is at the bottom.
pub(super) fn draw_scoreboard(game: &Game, canvas: &mut Canvas, viewport: Viewport, area: Rect) {
    let label = TextStyle::scaled(viewport, 18, palette::DIM_TEXT);
    let mut players = Vec::from_iter(0..if is_concealed(game) { 1 } else { game.players().len() });
    players.sort_by_key(|&player| game.params().team_of(player));
    let room = (area.width - label.width("00:00")) / 2;
    let style = TextStyle::scaled(viewport, 20, palette::TEXT);
    for (column, players) in players.chunks(players.len().div_ceil(2)).enumerate() {
        let widths = players.iter().map(|&player| Row::of(game, player).width(style));
        let width = widths.max().unwrap_or(0).min(room);
        let left = if column == 0 { area.x } else { area.right() - width };
        canvas.with_clip(Rect { x: left, width, ..area }, |canvas| {
            for (&player, index) in players.iter().zip(0..) {
                let top = area.y + index * style.height * 7 / 4;
                Row::of(game, player).draw(canvas, [left, top], style);
            }
        });
    }
    if !is_concealed(game) {
        let (words, top) = (format!("WAVE {}", game.wave()), area.bottom() - label.height);
        canvas.text(&words, area.right(), top, label.aligned(Align::Right));
    }
}

/// One player's line of the scoreboard: its number, its ships, and then its figures.
struct Row {
    player: usize,
    color: Color,
    ships: u32,
    /// Ships that there is room for, so that the figures stay put as ships are lost.
    room_for_ships: u32,
    figures: String,
}

impl Row {
    fn of(game: &Game, player: usize) -> Self {
        let (params, state) = (game.params(), game.players()[player]);
        let ammo = state.ammo.map(|ammo| format!(" AMMO {ammo}")).unwrap_or_default();
        Self {
            player,
            color: palette::of_player(params, player),
            ships: state.lives,
            room_for_ships: state.lives.max(params.ships.into()),
            figures: format!("{}{ammo}", state.score),
        }
    }

    /// From the row's left to its ships, and to its figures.
    fn indents(&self, style: TextStyle) -> [i32; 2] {
        let pitch = icon_pitch(style);
        let icons = self.room_for_ships.min(MOST_ICONS) as i32 * pitch;
        let counted = pitch + style.width(&format!("×{} ", self.room_for_ships));
        let ships = if self.room_for_ships > MOST_ICONS { icons.max(counted) } else { icons };
        [pitch, pitch + ships + style.height / 3]
    }

    fn width(&self, style: TextStyle) -> i32 {
        self.indents(style)[1] + style.width(&self.figures)
    }

    fn draw(&self, canvas: &mut Canvas, [left, top]: [i32; 2], style: TextStyle) {
        let [ships, figures] = self.indents(style);
        let colored = TextStyle { color: self.color, ..style };
        canvas.text(&self.player.to_string(), left, top, colored);
        draw_ships(canvas, self.ships, [left + ships, top], colored, self.color);
        canvas.text(&self.figures, left + figures, top, style);
    }
}
