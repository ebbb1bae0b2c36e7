//! Draws the timeline and the controls, below the field.

use engine::game::units::FIELD_PX;
use engine::text::clock;
use sim::render::{Align, Color, Rect, palette};

use super::{BUTTONS, REAL_TIME, Watch};
use crate::scenes::layout::{LINE, Layout, place_in};

const TOP: i32 = FIELD_PX as i32;
/// The field and the panel together, in field pixels.
pub const HEIGHT: i32 = TOP + 184;
const TRACK: Rect = Rect::new(28, TOP + 38, 968, 6);
const STATUS_ROW: i32 = TOP + 74;

const DEATH: Color = palette::SAUCER;
const DESYNC: Color = palette::FLAME;

pub fn is_on_timeline(area: Rect, pointer: [i32; 2]) -> bool {
    (TOP..STATUS_ROW).contains(&(place_in(area, HEIGHT, pointer)[1] as i32))
}

pub fn tick_under(area: Rect, pointer: [i32; 2], span: u64) -> u64 {
    let along = (place_in(area, HEIGHT, pointer)[0] - f64::from(TRACK.x)) / f64::from(TRACK.width);
    (along.clamp(0.0, 1.0) * span as f64).round() as u64
}

pub fn draw(watch: &Watch, layout: &mut Layout) {
    draw_timeline(watch, layout);
    draw_status(watch, layout);
    draw_buttons(watch, layout);
    let space = match (watch.is_at_end(), watch.controls.is_paused) {
        (true, _) => "AGAIN",
        (_, true) => "PLAY ",
        _ => "PAUSE",
    };
    let winding =
        [("SPACE", space), ("←→", "STEP"), ("↑↓", "SPEED"), ("A D", "SKIP"), ("B N", "MARKS")];
    let others = [
        watch.ghost.is_some().then_some(("G", "GHOST")),
        Some(("C", "CIRCLES")),
        Some(("O", "OBSERVATION")),
        (watch.reel.players() > 1).then_some(("TAB", "PLAYER")),
        Some(("T", "TAKE OVER")),
        Some(("R", "RESTART")),
        Some(("ESC", "LEAVE")),
    ];
    layout.hints(&winding, TOP + 128, 13);
    layout.hints(&Vec::from_iter(others.into_iter().flatten()), TOP + 154, 13);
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

fn draw_timeline(watch: &Watch, layout: &mut Layout) {
    let (reel, span) = (&watch.reel, watch.span());
    let x_of = |tick: u64| TRACK.x + (tick * TRACK.width as u64 / span) as i32;
    let stretch = |from, to| Rect { x: x_of(from), width: x_of(to) - x_of(from), ..TRACK };
    layout.fill(TRACK, LINE.faded(110));
    layout.fill(stretch(0, reel.ticks()), LINE);
    layout.fill(stretch(0, reel.tick()), palette::SHIP.faded(190));
    if let Some(departure) = watch.departure() {
        let doubtful = stretch(departure.last_good_tick, reel.ticks());
        layout.fill(doubtful, DESYNC.faded(170));
        layout.fill(Rect::new(doubtful.x - 1, TRACK.y - 14, 3, 34), DESYNC);
    }
    for (_, x) in spread(&reel.waves, 4, x_of) {
        layout.fill(Rect::new(x, TRACK.y - 8, 2, 14), palette::ROCK);
    }
    let label = layout.style(12, palette::DIM_TEXT).aligned(Align::Centre);
    for (index, x) in spread(&reel.waves, 38, x_of) {
        layout.text(&(index + 2).to_string(), x + 1, TRACK.y - 26, label);
    }
    for player in 0..reel.players() {
        let deaths = reel.deaths.iter().filter(|it| it.player == player).map(|it| it.tick);
        let game = reel.shown().game();
        let color =
            if game.is_multiplayer() { palette::of_player(game.params(), player) } else { DEATH };
        for (_, x) in spread(&Vec::from_iter(deaths), 4, x_of) {
            let y = TRACK.bottom() + 4;
            layout.shape(&[[x, y], [x + 5, y + 9], [x - 5, y + 9]], color);
        }
    }
    layout.fill(Rect::new(x_of(reel.tick()) - 2, TRACK.y - 8, 5, 22), palette::TEXT);
}

fn draw_status(watch: &Watch, layout: &mut Layout) {
    let (x, y, reel) = (TRACK.x, STATUS_ROW + 8, &watch.reel);
    if watch.controls.is_paused || watch.is_at_end() {
        layout.fill(Rect::new(x, y, 5, 18), palette::TEXT);
        layout.fill(Rect::new(x + 10, y, 5, 18), palette::TEXT);
    } else {
        layout.shape(&[[x, y], [x + 15, y + 9], [x, y + 18]], palette::TEXT);
    }
    let speed = match watch.controls.speed {
        slow @ ..REAL_TIME => format!("1/{}×", REAL_TIME / slow),
        fast => format!("{}×", fast / REAL_TIME),
    };
    let length = if watch.is_growing() { "LIVE".into() } else { clock(reel.ticks()) };
    let (bright, dim) = (layout.style(18, palette::TEXT), layout.style(18, palette::DIM_TEXT));
    layout.text(&speed, x + 34, y, layout.style(18, palette::SHIP));
    layout.text(&format!("{}/{length}", clock(reel.tick())), x + 126, y, bright);
    layout.text(&format!("TICK {}", reel.tick()), x + 390, y, dim);
}

fn draw_buttons(watch: &Watch, layout: &mut Layout) {
    let color = palette::of_player(watch.reel.shown().game().params(), watch.controls.seat);
    let mut right = TRACK.right();
    for ((label, _), is_down) in BUTTONS.into_iter().zip(watch.buttons()).rev() {
        let width = if label.is_ascii() { 82 } else { 36 };
        layout.keycap(
            label,
            Rect::new(right - width, STATUS_ROW, width, 34),
            is_down.then_some(color),
        );
        right -= width + 6;
    }
}
