//! The card that is shown before a game and in a pause. It keeps clear of people's ships.

use engine::game::Position;
use engine::game::units::{FIELD_PX, UNITS_PER_PX};
use sim::agents::Lineup;
use sim::render::{PX, Rect, View, palette};

use super::controls::{draw_keys, draw_others};
use crate::scenes::layout::{Hint, Layout};

/// The room that a ship takes, with its shield and number.
const SHIP_REACH: i32 = 56;

fn around(position: Position) -> Rect {
    let [x, y] = [position.x, position.y].map(|it| i32::from(it) / UNITS_PER_PX - SHIP_REACH);
    Rect::new(x, y, 2 * SHIP_REACH, 2 * SHIP_REACH)
}

/// There are no `hints` on a screen with no keys.
pub fn draw(
    layout: &mut Layout,
    view: &View,
    heading: &str,
    lineup: &Lineup,
    seed: u64,
    hints: Option<&[Hint]>,
) {
    let (game, people) = (view.game(), &lineup.callers);
    let players = game.players().len();
    let keys_y = if players > 1 { 146 } else { 106 };
    let others_y = if hints.is_some() { keys_y + 212 } else { 130 };
    let unnamed = people.len().min(2);
    let height = others_y + 24 * (players - unnamed).min(4) as i32 + 40;
    let width = if unnamed > 1 || players > 5 { 740 } else { 620 };

    let ships = game.ships().filter(|(player, _)| people.contains(player));
    let covered = |card: &Rect| -> i32 {
        let overlaps = ships.clone().map(|(_, ship)| card.intersection(around(ship.position())));
        overlaps.map(|it| it.width * it.height).sum()
    };
    let side = FIELD_PX as i32;
    let cards = [side - 20 - height, 100, (side - height) / 2]
        .map(|y| Rect::new((side - width) / 2, y, width, height));
    let card = cards.into_iter().min_by_key(covered).unwrap_or_default();

    layout.card(card);
    layout.centred(heading, card.y + 22, 34, palette::TEXT);
    draw_others(layout, card.y + others_y, game.params(), lineup, seed);
    if let Some(hints) = hints {
        layout.centred("PRESS ANY OF THESE TO FLY", card.y + 74, 14, palette::DIM_TEXT);
        draw_keys(layout, card.y + keys_y, game.params(), lineup);
        layout.hints(hints, card.bottom() - 32, 14);
    } else {
        layout.centred("TOUCH A BUTTON TO FLY", card.y + 84, 26, palette::DIM_TEXT);
    }

    // Each ship is drawn again, undimmed, and in front of the card where two leave it no free place.
    let field = layout.field;
    for (_, ship) in ships {
        let (centre, reach) =
            (field.point(ship.position()), field.length(SHIP_REACH * UNITS_PER_PX / 2) / PX);
        let area = Rect::new(centre.x / PX - reach, centre.y / PX - reach, 2 * reach, 2 * reach);
        layout.canvas.with_clip(area, |canvas| view.draw_scene(canvas, field));
    }
}
