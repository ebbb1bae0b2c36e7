//! What a death leaves: the victim's outline flying apart, among sparks.

use engine::game::units::UNITS_PER_PX;
use engine::game::{Angle, Kind, Players, Vector};

use super::canvas::edges;
use super::objects::Object;
use super::scene::Look;
use super::shapes::Pose;
use super::{Canvas, Pen, Point};

/// How long the ship's splat lasts. The others are shorter.
pub(super) const LONGEST_TICKS: u64 = 90;

/// The whole of something, in the fractions used here.
const WHOLE: i32 = 1024;

/// One death. Its picture is a function of its age, so nothing is stepped.
#[derive(Clone, Copy, Debug)]
pub(super) struct Splat {
    pub victim: Object,
    pub velocity: Vector,
    pub tick: u64,
    /// The players in whose sight it happened.
    pub witnesses: Players,
}

/// A splat at one moment.
#[derive(Clone, Copy)]
pub(super) struct Burst {
    /// Where it has drifted to, and turned as it was when it died.
    pub victim: Object,
    pub age: i32,
}

fn life_ticks(victim: &Object) -> i32 {
    match victim.kind {
        Kind::Ship => LONGEST_TICKS as i32,
        Kind::Saucer => 60,
        Kind::Rock => 36,
        Kind::Shot(_) => 18,
    }
}

impl Splat {
    pub fn shows_at(&self, tick: u64) -> bool {
        tick - self.tick < life_ticks(&self.victim) as u64
    }

    /// How it looks at `tick`, if it still shows.
    pub fn at(&self, tick: u64) -> Option<Burst> {
        self.shows_at(tick).then(|| {
            let (victim, age) = (self.victim.tumbled(self.tick), (tick - self.tick) as i32);
            let (life, (_, flown)) = (life_ticks(&victim), Burst { victim, age }.progress());
            let drift = |speed: i16| (i32::from(speed) * life / 4 * flown / WHOLE) as i16;
            let drift = Vector { x: drift(self.velocity.x), y: drift(self.velocity.y) };
            Burst { victim: Object { position: victim.position + drift, ..victim }, age }
        })
    }
}

impl Burst {
    /// How much of its life is left, and how much of their way its fragments have flown. They burst
    /// out and slow down, and so does the drift that they take from the victim.
    fn progress(&self) -> (i32, i32) {
        let left = WHOLE - WHOLE * self.age / life_ticks(&self.victim);
        (left, WHOLE - left * left / WHOLE * left / WHOLE)
    }

    /// Scattered numbers below [`WHOLE`] for one fragment, the same whenever they are asked for.
    fn scatter(&self, fragment: usize) -> [i32; 3] {
        let mut bits = self.victim.id.wrapping_mul(64).wrapping_add(fragment as u32 + 1);
        for _ in 0..3 {
            bits = bits.wrapping_mul(0x9E37_79B1);
            bits ^= bits >> 15;
        }
        [0, 10, 20].map(|shift| (bits >> shift) as i32 & (WHOLE - 1))
    }

    pub fn draw(&self, canvas: &mut Canvas, look: Look) {
        let (victim, (left, flown)) = (self.victim, self.progress());
        let radius = victim.shown_radius(look.viewport);
        let (sparks, throw_px) = match victim.kind {
            Kind::Ship => (24, 84),
            Kind::Saucer => (20, 64),
            Kind::Rock => (16 - 3 * usize::from(victim.size), 36),
            Kind::Shot(_) => (6, 20),
        };
        let throw = radius / 2 + look.viewport.length(throw_px * UNITS_PER_PX);
        let (color, width) = (look.color(&victim), look.line_width());
        let pen = Pen::new(color.faded((left * 255 / WHOLE) as u8), width);

        let angle = victim.heading;
        let corners = Pose { centre: Point::default(), radius, angle }.corners(victim.outline());
        // A rock's pieces dwindle fast, so that they are not taken for its fragments.
        let kept = if victim.kind == Kind::Rock { left * left / WHOLE * 2 / 3 } else { WHOLE };
        let pieces = edges(&corners).enumerate().map(|(index, [from, to])| {
            let [speed, spin, _] = self.scatter(index);
            let middle = (from + to).scaled(1, 2);
            let out = middle.scaled(throw * 2 / 3, radius).scaled(WHOLE / 4 + speed / 2, WHOLE);
            let turn = Angle(((spin - WHOLE / 2) * 48 * flown / WHOLE) as u16);
            let half = (to - from).scaled(kept, 2 * WHOLE).rotated(turn);
            let centre = middle + out.scaled(flown, WHOLE);
            [centre - half, centre + half]
        });
        let streaks = (0..sparks).map(|index| {
            let [speed, _, stray] = self.scatter(corners.len() + index);
            let direction = Angle(((index as i32 * WHOLE + stray) * 64 / sparks as i32) as u16);
            let start = Point::polar(radius / 2, direction);
            let path = Point::polar(throw, direction).scaled(WHOLE / 2 + speed, WHOLE * 5 / 4);
            let tail = (flown - left * left / WHOLE / 6).max(0);
            [start + path.scaled(tail, WHOLE), start + path.scaled(flown, WHOLE)]
        });

        for centre in look.viewport.copies(victim.position, 3 * radius + 2 * throw + 2 * width) {
            let placed = |line: [Point; 2]| line.map(|end| centre + end);
            canvas.lines(pieces.clone().map(placed), pen);
            canvas.lines(streaks.clone().map(placed), Pen { width: width * 3 / 4, ..pen });
        }
    }
}
