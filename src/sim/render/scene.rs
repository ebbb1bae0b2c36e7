//! Draws the field in colour.

use engine::game::units::UNITS_PER_PX;
use engine::game::{Kind, Owner, Params};

use super::canvas::edges;
use super::objects::{Object, for_each_object};
use super::shapes::{self, Pose};
use super::splat::Burst;
use super::{Align, Canvas, Color, PX, Pen, TextStyle, View, Viewport, palette};

/// How long a ship takes to drop in.
const DROP_TICKS: i32 = 24;
/// The opacity of what no ship sees.
const HIDDEN: i32 = 56;
/// All of a ghost but its ships and their shots.
const GHOST_SCENERY: Color = palette::GHOST.faded(72);
/// Smaller pictures have no room for glows.
const GLOW_FROM_SIZE: i32 = 256;
/// In smaller pictures, a ship's legible number would be far larger than the ship.
const NUMBERS_FROM_SIZE: i32 = 160;

/// How one game is drawn at one tick.
#[derive(Clone, Copy)]
pub(super) struct Look<'a> {
    pub params: &'a Params,
    pub viewport: Viewport,
    pub tick: u64,
    pub is_ghost: bool,
}

/// An object, with the effects that it has at one tick.
#[derive(Clone, Copy)]
pub(super) struct Figure {
    pub object: Object,
    /// From 255 as a ship arrives, slowing down to 0 once it has dropped in.
    pub height: u8,
    pub is_thrusting: bool,
    pub is_hidden: bool,
}

impl Look<'_> {
    /// The width of an outline.
    pub fn line_width(self) -> i32 {
        self.viewport.length(UNITS_PER_PX * 15 / 8).max(PX)
    }

    #[inline(always)]
    pub fn color(self, object: &Object) -> Color {
        match object.kind {
            Kind::Ship | Kind::Shot(Owner::Ship) if self.is_ghost => palette::GHOST.faded(200),
            _ if self.is_ghost => GHOST_SCENERY,
            Kind::Rock => palette::ROCK,
            Kind::Ship | Kind::Shot(Owner::Ship) => {
                palette::of_player(self.params, object.player.into())
            }
            Kind::Saucer | Kind::Shot(Owner::Saucer) => palette::SAUCER,
        }
    }

    /// An object at `radius`, on each side of the edges that it crosses.
    fn poses(self, object: &Object, radius: i32) -> impl Iterator<Item = Pose> {
        // Far enough for the ship's flame and glow.
        let reach = radius * 5 / 2 + self.line_width() * 6;
        let angle = object.heading;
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
            Kind::Ship | Kind::Saucer => palette::tint(self.color(object)),
            _ => palette::ROCK_TINT,
        };
        if !self.is_ghost {
            canvas.fill_polygon(&pose.corners(object.outline()), tint);
        }
    }

    /// Fills a rock that is in sight.
    pub fn tint_rock(self, canvas: &mut Canvas, Figure { object, is_hidden, .. }: &Figure) {
        if object.kind == Kind::Rock && !is_hidden {
            for pose in self.poses(object, object.shown_radius(self.viewport)) {
                self.tint(canvas, object, pose);
            }
        }
    }

    /// Draws all of a figure but a rock's tint.
    pub fn draw_figure(self, canvas: &mut Canvas, figure: &Figure) {
        let (object, height) = (&figure.object, i32::from(figure.height));
        let radius = object.shown_radius(self.viewport);
        let opacity = if figure.is_hidden { HIDDEN } else { 255 - height * 2 / 3 };
        for pose in self.poses(object, radius + radius * height / 64) {
            if figure.is_thrusting {
                self.draw_flame(canvas, object, pose);
            }
            if object.is_shielded {
                self.draw_shield(canvas, object, pose);
            }
            self.draw(canvas, object, pose, opacity as u8);
        }
    }

    fn draw(self, canvas: &mut Canvas, object: &Object, pose: Pose, opacity: u8) {
        let color = self.color(object).faded(opacity);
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

    fn draw_flame(self, canvas: &mut Canvas, object: &Object, ship: Pose) {
        let length = [190, 225, 170, 240, 200][(self.tick / 2 % 5) as usize];
        let mut corners = ship.corners(shapes::FLAME_BASE);
        corners.push(ship.point(-length, 0));
        let color = match (self.is_ghost, self.params.players) {
            (true, _) => GHOST_SCENERY,
            (_, 1) => palette::FLAME,
            // Amber would look like another team's, and the ship's full colour like a second nose.
            _ => self.color(object).faded(120),
        };
        if let Some(glow) = self.glow(color, self.line_width()) {
            canvas.polygon(&corners, glow);
        }
        canvas.fill_polygon(&corners, color.faded(130));
        canvas.polygon(&corners, Pen::new(color, self.line_width() * 3 / 4));
    }

    fn draw_shield(self, canvas: &mut Canvas, object: &Object, ship: Pose) {
        let pen = Pen::new(self.color(object).faded(190), (self.line_width() * 3 / 4).max(PX));
        canvas.circle(ship.centre, object.shown_radius(self.viewport) * shapes::SHIELD / 100, pen);
    }

    /// Writes a ship's player above it, clear of its shield.
    fn draw_number(self, canvas: &mut Canvas, ship: &Object) {
        let style = TextStyle::scaled(self.viewport, 16, self.color(ship)).aligned(Align::Centre);
        let rise = ship.shown_radius(self.viewport) * 2 + style.height * PX;
        for centre in self.viewport.copies(ship.position, rise + PX) {
            let (x, y) = (centre.x.div_euclid(PX), (centre.y - rise).div_euclid(PX));
            canvas.text(&ship.player.to_string(), x, y, style);
        }
    }
}

impl View {
    /// Draws the objects and their effects over whatever the canvas holds.
    pub fn draw_scene(&self, canvas: &mut Canvas, viewport: Viewport) {
        self.edges_of_sight().for_each(|edge| edge.draw(canvas, viewport));
        self.draw_as(canvas, viewport, false);
    }

    /// Draws the scene dimly and in one colour, to be compared with another drawn before it.
    pub fn draw_ghost(&self, canvas: &mut Canvas, viewport: Viewport) {
        self.draw_as(canvas, viewport, true);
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

    fn draw_as(&self, canvas: &mut Canvas, viewport: Viewport, is_ghost: bool) {
        let look = self.look(viewport, is_ghost);
        let has_numbers =
            self.game.is_multiplayer() && !is_ghost && viewport.size >= NUMBERS_FROM_SIZE;
        canvas.with_clip(viewport.rect(), |canvas| {
            // All tints come first, so that no rock hides another.
            self.for_each_figure(|figure| look.tint_rock(canvas, &figure));
            self.bursts().for_each(|burst| burst.draw(canvas, look));
            self.for_each_figure(|figure| {
                look.draw_figure(canvas, &figure);
                if figure.object.kind == Kind::Ship && has_numbers {
                    look.draw_number(canvas, &figure.object);
                }
            });
        });
    }

    pub(super) fn look(&self, viewport: Viewport, is_ghost: bool) -> Look<'_> {
        Look { params: self.game.params(), viewport, tick: self.game.tick(), is_ghost }
    }

    /// The splats that show now.
    pub(super) fn bursts(&self) -> impl Iterator<Item = Burst> {
        self.splats.iter().filter_map(|splat| splat.at(self.game.tick()))
    }

    /// Visits every object, from the back of the picture to the front.
    #[inline(always)]
    pub(super) fn for_each_figure(&self, mut visit: impl FnMut(Figure)) {
        let tick = self.game.tick();
        let is_seen = self.sight.map(|sight| self.test_for(sight, self.viewers));
        for_each_object(
            &self.game,
            #[inline(always)]
            |object| {
                let is_ship = object.kind == Kind::Ship;
                let effects = &self.ship_effects[usize::from(object.player)];
                visit(Figure {
                    object: object.tumbled(tick),
                    height: if is_ship { drop_height(effects.arrived_at, tick) } else { 0 },
                    is_thrusting: is_ship && effects.is_thrusting,
                    is_hidden: is_seen.as_ref().is_some_and(|it| !it(object.position)),
                });
            },
        );
    }
}

fn drop_height(arrived_at: Option<u64>, now: u64) -> u8 {
    let age = arrived_at.map_or(u64::MAX, |tick| now - tick);
    let left = DROP_TICKS - age.min(DROP_TICKS as u64) as i32;
    (255 * left * left / (DROP_TICKS * DROP_TICKS)) as u8
}
