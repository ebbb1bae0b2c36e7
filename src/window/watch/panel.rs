//! Draws a replay, with its timeline and controls below the field.

use super::{REAL_TIME, Watch};
use crate::Input;
use crate::game::units::FIELD_PX;
use crate::render::{Align, Canvas, Color, Rect, palette};
use crate::text::{clock, listed};
use crate::window::page::{LINE, Page, field_in};

const TOP: i32 = FIELD_PX as i32;
/// The field and the panel together, in field pixels.
pub const HEIGHT: i32 = TOP + 184;
const TRACK: Rect = Rect::new(28, TOP + 38, 968, 6);
const STATUS_ROW: i32 = TOP + 74;

const DEATH: Color = palette::SAUCER;
const DESYNC: Color = palette::FLAME;

fn on_page(area: Rect, [x, y]: [i32; 2]) -> [f64; 2] {
    let field = field_in(area, HEIGHT);
    [x.saturating_sub(field.x), y.saturating_sub(field.y)]
        .map(|pixels| f64::from(pixels) * f64::from(FIELD_PX) / f64::from(field.size))
}

pub fn is_on_timeline(area: Rect, pointer: [i32; 2]) -> bool {
    (TOP..STATUS_ROW).contains(&(on_page(area, pointer)[1] as i32))
}

pub fn tick_under(area: Rect, pointer: [i32; 2], span: u64) -> u64 {
    let along = (on_page(area, pointer)[0] - f64::from(TRACK.x)) / f64::from(TRACK.width);
    (along.clamp(0.0, 1.0) * span as f64).round() as u64
}

pub fn draw(watch: &Watch, canvas: &mut Canvas) {
    let mut page = Page::new(canvas, HEIGHT);
    page.clear();
    draw_field(watch, &mut page);
    draw_timeline(watch, &mut page);
    draw_status(watch, &mut page);
    draw_buttons(watch, &mut page);
    let space = match (watch.is_at_end(), watch.is_paused) {
        (true, _) => "AGAIN",
        (_, true) => "PLAY ",
        _ => "PAUSE",
    };
    let winding =
        [("SPACE", space), ("←→", "STEP"), ("↑↓", "SPEED"), ("A D", "SKIP"), ("B N", "MARKS")];
    let others = [
        watch.ghost.is_some().then_some(("G", "GHOST")),
        Some(("C", "HIT CIRCLES")),
        (watch.reel.players() > 1).then_some(("TAB", "PLAYER")),
        Some(("T", "TAKE OVER")),
        Some(("R", "RESTART")),
        Some(("ESC", "LEAVE")),
    ];
    page.hints(&winding, TOP + 128, 13);
    page.hints(&Vec::from_iter(others.into_iter().flatten()), TOP + 154, 13);
}

fn draw_field(watch: &Watch, page: &mut Page) {
    let (view, tick) = (watch.reel.shown(), watch.reel.tick());
    let params = view.game().params();
    // Below any clock.
    let name_y = if params.time_limit.is_some() { 66 } else { 30 };
    view.draw_scene(page.canvas, page.field);
    if let Some(ghost) = watch.ghost.as_ref().filter(|_| watch.shows_ghost) {
        let has_ended = ghost.tick() < tick;
        if !has_ended {
            ghost.shown().draw_ghost(page.canvas, page.field);
        }
        let scores = listed(ghost.shown().game().players().iter().map(|player| player.score));
        let ended = if has_ended { ", ENDED" } else { "" };
        page.centred(&format!("GHOST {scores}{ended}"), name_y + 26, 15, palette::GHOST);
    }
    if watch.shows_circles {
        view.draw_hit_circles(page.canvas, page.field);
    }
    view.draw_hud(page.canvas, page.field);
    view.draw_banner(page.canvas, page.field);
    let name: String = watch.name.chars().take(32).collect();
    page.centred(&name, name_y, 15, palette::DIM_TEXT);
    if view.game().is_multiplayer() {
        let name = watch.name_in_seat().map(|name| format!(": {name:.20}")).unwrap_or_default();
        let style = page.style(15, palette::of_player(params, watch.seat));
        page.text(&format!("PLAYER {}{name}", watch.seat), TRACK.x, TOP - 56, style);
    }
    if let Some(live) = &watch.live {
        page.centred(
            &format!("SEED {}", live.playing.slot.episode().seed()),
            TOP - 30,
            13,
            palette::DIM_TEXT,
        );
    }
    if let Some(departure) = watch.departure.as_ref().filter(|it| tick > it.last_good_tick) {
        page.centred(&format!("DESYNC {}", departure.place()), TOP - 30, 14, DESYNC);
    }
}

/// The x of each mark that has `room` to itself, with its index. A long game has far more.
fn spread(ticks: &[u64], room: i32, x_of: impl Fn(u64) -> i32) -> Vec<(usize, i32)> {
    let (mut marks, mut index) = (Vec::new(), 0);
    while let Some(&tick) = ticks.get(index) {
        marks.push((index, x_of(tick)));
        index = ticks.partition_point(|&later| x_of(later) < x_of(tick) + room);
    }
    marks
}

fn draw_timeline(watch: &Watch, page: &mut Page) {
    let (reel, span) = (&watch.reel, watch.span());
    let x_of = |tick: u64| TRACK.x + (tick * TRACK.width as u64 / span) as i32;
    let stretch = |from, to| Rect { x: x_of(from), width: x_of(to) - x_of(from), ..TRACK };
    page.fill(TRACK, LINE.faded(110));
    page.fill(stretch(0, reel.ticks()), LINE);
    page.fill(stretch(0, reel.tick()), palette::SHIP.faded(190));
    if let Some(departure) = &watch.departure {
        let doubtful = stretch(departure.last_good_tick, reel.ticks());
        page.fill(doubtful, DESYNC.faded(170));
        page.fill(Rect::new(doubtful.x - 1, TRACK.y - 14, 3, 34), DESYNC);
    }
    for (_, x) in spread(&reel.waves, 4, x_of) {
        page.fill(Rect::new(x, TRACK.y - 8, 2, 14), palette::ROCK);
    }
    let label = page.style(12, palette::DIM_TEXT).aligned(Align::Centre);
    for (index, x) in spread(&reel.waves, 38, x_of) {
        page.text(&(index + 2).to_string(), x + 1, TRACK.y - 26, label);
    }
    for (player, deaths) in reel.deaths.iter().enumerate() {
        let game = reel.shown().game();
        let color =
            if game.is_multiplayer() { palette::of_player(game.params(), player) } else { DEATH };
        for (_, x) in spread(deaths, 4, x_of) {
            let y = TRACK.bottom() + 4;
            page.shape(&[[x, y], [x + 5, y + 9], [x - 5, y + 9]], color);
        }
    }
    page.fill(Rect::new(x_of(reel.tick()) - 2, TRACK.y - 8, 5, 22), palette::TEXT);
}

fn draw_status(watch: &Watch, page: &mut Page) {
    let (x, y, reel) = (TRACK.x, STATUS_ROW + 8, &watch.reel);
    if watch.is_paused || watch.is_at_end() {
        page.fill(Rect::new(x, y, 5, 18), palette::TEXT);
        page.fill(Rect::new(x + 10, y, 5, 18), palette::TEXT);
    } else {
        page.shape(&[[x, y], [x + 15, y + 9], [x, y + 18]], palette::TEXT);
    }
    let speed = match watch.speed {
        slow @ ..REAL_TIME => format!("1/{}×", REAL_TIME / slow),
        fast => format!("{}×", fast / REAL_TIME),
    };
    let length = if watch.is_growing() { "LIVE".into() } else { clock(reel.ticks()) };
    let (bright, dim) = (page.style(18, palette::TEXT), page.style(18, palette::DIM_TEXT));
    page.text(&speed, x + 34, y, page.style(18, palette::SHIP));
    page.text(&format!("{}/{length}", clock(reel.tick())), x + 126, y, bright);
    page.text(&format!("TICK {}", reel.tick()), x + 390, y, dim);
}

fn draw_buttons(watch: &Watch, page: &mut Page) {
    let input = watch.reel.last_inputs().get(watch.seat).copied().unwrap_or_default();
    let color = palette::of_player(watch.reel.shown().game().params(), watch.seat);
    let buttons = [
        ("JUMP", Input::HYPERSPACE, 82),
        ("FIRE", Input::FIRE, 82),
        ("→", Input::RIGHT, 36),
        ("↑", Input::THRUST, 36),
        ("←", Input::LEFT, 36),
    ];
    let mut right = TRACK.right();
    for (label, button, width) in buttons {
        page.keycap(
            label,
            Rect::new(right - width, STATUS_ROW, width, 34),
            input.contains(button).then_some(color),
        );
        right -= width + 6;
    }
}
