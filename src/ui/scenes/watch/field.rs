//! Draws the watched game, with whatever is laid over it.

use engine::game::Players;
use engine::text::listed;
use sim::render::palette;

use super::Watch;
use super::overlay::Overlay;
use crate::scenes::cues;
use crate::scenes::layout::Layout;

const BOTTOM_ROW: i32 = 994;

/// Below any clock.
fn name_row(watch: &Watch) -> i32 {
    if watch.reel.shown().game().params().time_limit.is_some() { 66 } else { 30 }
}

pub fn draw(watch: &Watch, layout: &mut Layout) {
    let (view, tick, controls) = (watch.reel.shown(), watch.reel.tick(), watch.controls);
    layout.clear();
    view.draw_scene(layout.canvas, layout.field);
    if let Some(ghost) = watch.ghost.as_ref().filter(|_| controls.shows_ghost) {
        let has_ended = ghost.tick() < tick;
        if !has_ended {
            ghost.shown().draw_ghost(layout.canvas, layout.field);
        }
        let scores = listed(ghost.shown().game().players().iter().map(|player| player.score));
        let ended = if has_ended { ", ENDED" } else { "" };
        layout.centred(&format!("GHOST {scores}{ended}"), name_row(watch) + 26, 15, palette::GHOST);
    }
    if controls.shows_circles {
        view.draw_hit_circles(layout.canvas, layout.field);
    }
    if controls.shows_overlay {
        let (mut kept, seat) = (watch.overlay.borrow_mut(), controls.seat);
        kept.take_if(|overlay| overlay.seat != seat);
        kept.get_or_insert_with(|| Overlay::new(watch, seat)).draw(&watch.reel, layout);
    }
    cues::draw(view.game(), Players::only(controls.seat), layout);
    view.draw_hud(layout.canvas, layout.field);
    view.draw_banner(layout.canvas, layout.field);
    if let Some(departure) = watch.departure().filter(|it| tick > it.last_good_tick) {
        layout.centred(&format!("DESYNC {}", departure.place()), BOTTOM_ROW, 14, palette::FLAME);
    }
}

/// What a page says in words of its own.
pub fn draw_captions(watch: &Watch, layout: &mut Layout) {
    let (game, seat) = (watch.reel.shown().game(), watch.controls.seat);
    layout.centred(&format!("{:.32}", watch.name), name_row(watch), 15, palette::DIM_TEXT);
    if game.is_multiplayer() {
        let name = watch.name_in(seat).map(|name| format!(": {name:.20}")).unwrap_or_default();
        let style = layout.style(15, palette::of_player(game.params(), seat));
        layout.text(&format!("PLAYER {seat}{name}"), 28, 932, style);
    }
    if let Some(live) = &watch.live {
        let seed = live.slot().episode().seed();
        layout.centred(&format!("SEED {seed}"), BOTTOM_ROW, 13, palette::DIM_TEXT);
    } else if watch.fault.is_some() && watch.departure().is_none() {
        layout.centred("DOES NOT VERIFY", BOTTOM_ROW, 14, palette::FLAME);
    }
}
