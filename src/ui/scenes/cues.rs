//! Shows what a player is waiting for. Agents' pictures and exported films have none of this.

use engine::game::units::TICKS_PER_SECOND;
use engine::game::{Angle, Game, Players, Position};
use sim::render::{Align, Color, PX, Pen, Point, Rect, palette};

use super::layout::{Layout, MIDDLE};

const DASHES: u16 = 32;
const GAUGE: Rect = Rect::new(28, 990, 150, 6);
const ROW_PITCH: i32 = 44;

/// Draws the waits of each of `players`, from the bottom left corner up.
pub fn draw(game: &Game, players: Players, layout: &mut Layout) {
    let (params, now) = (game.params(), game.tick());
    for (player, row) in players.iter().zip(0..).filter(|_| !game.is_over()) {
        let (timers, color) = (game.timers_of(player), palette::of_player(params, player));
        let place = Rect { y: GAUGE.y - row * ROW_PITCH, ..GAUGE };
        match (timers.ship.ticks_left(now), timers.hyperspace.ticks_left(now)) {
            (Some(left), _) if game.is_multiplayer() => {
                draw_gauge(layout, place, "NEXT SHIP", [left, params.ship_delay], color);
            }
            (Some(left), _) => draw_wait_for_ship(game, left, layout),
            (None, Some(left @ 1..)) => {
                draw_gauge(layout, place, "HYPERSPACE", [left, params.hyperspace_recharge], color);
            }
            _ => {}
        }
    }
}

fn draw_gauge(layout: &mut Layout, place: Rect, label: &str, [left, all]: [u16; 2], color: Color) {
    layout.text(label, place.x, place.y - 22, layout.style(14, color.faded(190)));
    layout.fill(place, color.faded(50));
    let width = place.width - place.width * i32::from(left) / i32::from(all.max(1));
    layout.fill(Rect { width, ..place }, color.faded(190));
}

/// A lone ship returns once its delay is over and the ring is clear of rocks, saucer and shots.
fn draw_wait_for_ship(game: &Game, ticks_left: u16, layout: &mut Layout) {
    let (params, field) = (game.params(), layout.field);
    let (centre, radius) = (field.point(Position::CENTRE), field.length(params.clear_space.into()));
    let lit = u32::from(DASHES) * u32::from(ticks_left) / u32::from(params.ship_delay.max(1));
    for dash in 0..DASHES {
        let step = u16::MAX / DASHES + 1;
        let ends = [dash * step, dash * step + step / 2]
            .map(|turn| centre + Point::polar(radius, Angle(Angle::UP.0.wrapping_add(turn))));
        let color = palette::SHIP.faded(if u32::from(dash) < lit { 200 } else { 70 });
        layout.canvas.line(ends[0], ends[1], Pen::new(color, field.length(128).max(PX)));
    }
    let seconds = u32::from(ticks_left).div_ceil(TICKS_PER_SECOND);
    let lines = match ticks_left {
        0 => ["WAITING", "TILL SAFE"].map(String::from),
        _ => ["NEXT SHIP".into(), format!("IN {seconds}")],
    };
    for (line, y) in lines.iter().zip([MIDDLE - 20, MIDDLE + 6]) {
        let style = layout.style(14, palette::SHIP.faded(200)).aligned(Align::Centre);
        layout.text(line, MIDDLE, y, style);
    }
}
