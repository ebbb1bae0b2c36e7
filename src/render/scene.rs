//! Draws the field in colour.

use super::canvas::edges;
use super::objects::{Object, for_each_object};
use super::shapes::{self, Pose};
use super::{Canvas, Color, PX, Pen, View, Viewport, palette};
use crate::game::units::UNITS_PER_PX;
use crate::game::{Angle, Kind, Owner};

/// How long a ship takes to drop in.
const DROP_TICKS: i32 = 24;
/// The opacity of what the ship does not see.
const HIDDEN: i32 = 56;
/// Smaller pictures have no room for glows.
const GLOW_FROM_SIZE: i32 = 256;

/// How one game is drawn at one tick.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub viewport: Viewport,
    pub tick: u64,
    pub is_ghost: bool,
}

impl Look {
    /// The width of an outline.
    pub fn line_width(self) -> i32 {
        self.viewport.length(UNITS_PER_PX * 15 / 8).max(PX)
    }

    pub fn color(self, kind: Kind) -> Color {
        match kind {
            Kind::Ship | Kind::Shot(Owner::Ship) if self.is_ghost => palette::GHOST.faded(200),
            _ if self.is_ghost => palette::GHOST.faded(72),
            Kind::Rock => palette::ROCK,
            Kind::Ship | Kind::Shot(Owner::Ship) => palette::SHIP,
            Kind::Saucer | Kind::Shot(Owner::Saucer) => palette::SAUCER,
        }
    }

    /// Rocks tumble, the smaller the faster. That is for the eye only.
    pub fn angle(self, object: &Object) -> Angle {
        if object.kind != Kind::Rock {
            return object.heading;
        }
        let turned = (self.tick as u16).wrapping_mul(64 * (u16::from(object.size) + 1));
        let start = (object.id as u16).wrapping_mul(40_503);
        Angle(if start & 0x100 == 0 {
            start.wrapping_add(turned)
        } else {
            start.wrapping_sub(turned)
        })
    }

    /// An object at `radius`, on each side of the edges that it crosses.
    fn poses(self, object: &Object, radius: i32) -> impl Iterator<Item = Pose> {
        // Far enough for the ship's flame and glow.
        let reach = radius * 5 / 2 + self.line_width() * 6;
        let angle = self.angle(object);
        self.viewport.copies(object.position, reach).map(move |centre| Pose {
            centre,
            radius,
            angle,
        })
    }

    /// The halo around a line of this width, if there is one.
    fn glow(self, color: Color, width: i32) -> Option<Pen> {
        (self.viewport.size >= GLOW_FROM_SIZE && !self.is_ghost)
            .then(|| Pen::glow(color.faded(80), width + self.line_width() * 6))
    }

    fn tint(self, canvas: &mut Canvas, object: &Object, pose: Pose) {
        let tint = match object.kind {
            Kind::Ship => palette::SHIP_TINT,
            Kind::Saucer => palette::SAUCER_TINT,
            _ => palette::ROCK_TINT,
        };
        if !self.is_ghost {
            canvas.fill_polygon(&pose.corners(object.outline()), tint);
        }
    }

    fn draw(self, canvas: &mut Canvas, object: &Object, pose: Pose, opacity: u8) {
        let color = self.color(object.kind).faded(opacity);
        let (corners, pen) = (pose.corners(object.outline()), Pen::new(color, self.line_width()));
        match object.kind {
            Kind::Rock => canvas.polygon(&corners, pen),
            Kind::Ship | Kind::Saucer => {
                if opacity == 255 {
                    self.tint(canvas, object, pose);
                }
                if let Some(glow) = self.glow(color, pen.width) {
                    canvas.polygon(&corners, glow);
                }
                let bands = if object.kind == Kind::Saucer { shapes::SAUCER_BANDS } else { &[] };
                let bands = pose.corners(bands);
                canvas.lines(edges(&corners).chain(bands.as_chunks().0.iter().copied()), pen);
            }
            Kind::Shot(_) => {
                if let Some(glow) = self.glow(color, 4 * pose.radius) {
                    canvas.line(pose.centre, pose.centre, glow);
                }
                let core = if self.is_ghost { color } else { palette::core(color).faded(opacity) };
                canvas.disc(pose.centre, pose.radius, core);
            }
        }
    }

    fn draw_flame(self, canvas: &mut Canvas, ship: Pose) {
        let length = [190, 225, 170, 240, 200][(self.tick / 2 % 5) as usize];
        let mut corners = ship.corners(shapes::FLAME_BASE);
        corners.push(ship.point(-length, 0));
        let color = if self.is_ghost { self.color(Kind::Rock) } else { palette::FLAME };
        if let Some(glow) = self.glow(color, self.line_width()) {
            canvas.polygon(&corners, glow);
        }
        canvas.fill_polygon(&corners, color.faded(130));
        canvas.polygon(&corners, Pen::new(color, self.line_width() * 3 / 4));
    }
}

impl View {
    /// Draws the objects and their effects over whatever the canvas holds.
    pub fn draw_scene(&self, canvas: &mut Canvas, viewport: Viewport) {
        self.draw_sight(canvas, viewport);
        self.draw_as(canvas, Look { viewport, tick: self.game().tick(), is_ghost: false });
    }

    /// Draws the scene dimly and in one colour, to be compared with another drawn before it.
    pub fn draw_ghost(&self, canvas: &mut Canvas, viewport: Viewport) {
        self.draw_as(canvas, Look { viewport, tick: self.game().tick(), is_ghost: true });
    }

    /// Draws the circles by which the game finds collisions.
    pub fn draw_hit_circles(&self, canvas: &mut Canvas, viewport: Viewport) {
        let pen = Pen::new(palette::HIT_CIRCLE.faded(200), viewport.length(UNITS_PER_PX).max(PX));
        canvas.with_clip(viewport.rect(), |canvas| {
            for_each_object(self.game(), |object| {
                let radius = viewport.length(object.radius.into());
                for centre in viewport.copies(object.position, radius + pen.width) {
                    canvas.circle(centre, radius, pen);
                }
            });
        });
    }

    fn draw_as(&self, canvas: &mut Canvas, look: Look) {
        let is_seen = self.sight.map(|sight| sight.test(self.game()));
        let is_hidden = |object: &Object| is_seen.as_ref().is_some_and(|it| !it(object.position));
        canvas.with_clip(look.viewport.rect(), |canvas| {
            // All tints come first, so that no rock hides another.
            let rocks = self.game().rocks().map(|rock| Object::rock(rock.size, rock.body));
            for rock in rocks.filter(|rock| !is_hidden(rock)) {
                for pose in look.poses(&rock, rock.shown_radius(look.viewport)) {
                    look.tint(canvas, &rock, pose);
                }
            }
            for splat in self.splats.iter().filter(|splat| splat.shows_at(look.tick)) {
                splat.draw(canvas, look);
            }
            for_each_object(self.game(), |object| {
                let is_ship = object.kind == Kind::Ship;
                let height = if is_ship { self.drop_height() } else { 0 };
                let radius = object.shown_radius(look.viewport);
                let radius = radius + radius * height / 64;
                for pose in look.poses(&object, radius) {
                    if is_ship && self.thrusting {
                        look.draw_flame(canvas, pose);
                    }
                    let opacity = if is_hidden(&object) { HIDDEN } else { 255 - height * 2 / 3 };
                    look.draw(canvas, &object, pose, opacity as u8);
                }
            });
        });
    }

    /// From 255 as a ship arrives, slowing down to 0 once it has dropped in.
    fn drop_height(&self) -> i32 {
        let age = self.arrived_at.map_or(u64::MAX, |tick| self.game().tick() - tick);
        let left = DROP_TICKS - age.min(DROP_TICKS as u64) as i32;
        255 * left * left / (DROP_TICKS * DROP_TICKS)
    }
}
