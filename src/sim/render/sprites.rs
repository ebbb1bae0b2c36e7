//! The grey shapes of the "pixels" observation, drawn ahead at every sub-pixel offset.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use engine::game::{Angle, Body, Kind, Owner, Params, RockSize, SaucerSize};

use super::objects::{Object, Side};
use super::shapes::{self, Pose};
use super::tiles::{Extent, Placed, STRIP_WIDTH, strip_bytes};
use super::{Canvas, Color, Format, PX, Pen, Point, SIZES, Viewport};

const OWNERS: [Owner; 2] = [Owner::Ship, Owner::Saucer];
const SIDES: [Side; 3] = [Side::Own, Side::Teammate, Side::Opponent];

// A sheet for each size of rock, each size of saucer, the ship, and each owner's shots.
const FIRST_SAUCER_SHEET: usize = RockSize::ALL.len();
const SHIP_SHEET: usize = FIRST_SAUCER_SHEET + SaucerSize::ALL.len();
const FIRST_SHOT_SHEET: usize = SHIP_SHEET + 1;
const SOLO_SHEETS: usize = FIRST_SHOT_SHEET + OWNERS.len();
// Only with several players: the other sides' ships and shots, and each side's shielded ships.
const OTHER_SHIP_SHEETS: usize = SOLO_SHEETS;
const OTHER_SHOT_SHEETS: usize = OTHER_SHIP_SHEETS + SIDES.len() - 1;
const SHIELDED_SHEETS: usize = OTHER_SHOT_SHEETS + SIDES.len() - 1;
const SHEETS: usize = SHIELDED_SHEETS + SIDES.len();
/// A power of two, so that a mask keeps an index within bounds.
const SHEET_SLOTS: usize = SHEETS.next_power_of_two();
const _: () = assert!(SHEET_SLOTS <= 16, "a tile has four bits for its sheet");

const HEADINGS: usize = 64;
/// A kind whose sprites would need more bytes than this is drawn afresh each time.
const SHEET_LIMIT: usize = 1 << 20;
/// A thread forgets the sheets that it has drawn when they take more bytes than this.
pub(super) const KEPT_LIMIT: usize = 64 << 20;

/// The inside of a rock is dimmer than its rim, so that overlapping rocks stay distinct.
const ROCK_INSIDE: u8 = 56;

/// Smaller things are brighter. Where things overlap the brighter shows, so none hides a shot of its
/// own side. What is a team-mate's is dimmer than the first player's, and an opponent's is brighter.
const fn brightness(kind: Kind, side: Side) -> u8 {
    match (kind, side) {
        (Kind::Rock, _) => 96,
        (Kind::Saucer, _) => 136,
        (Kind::Ship, Side::Teammate) => 120,
        (Kind::Ship, Side::Own) => 180,
        (Kind::Ship, Side::Opponent) => 244,
        (Kind::Shot(Owner::Ship), Side::Teammate) => 150,
        (Kind::Shot(Owner::Ship), Side::Own) => 220,
        (Kind::Shot(_), _) => 255,
    }
}

fn rim_width(rock_radius: i32) -> i32 {
    rock_radius.min(PX * 5 / 4)
}

/// Every look that an object can have in a grey picture of one size, under one set of radii.
#[derive(Debug)]
pub struct Sprites {
    size: u32,
    radii: [u16; SOLO_SHEETS],
    is_multiplayer: bool,
    /// Places are rounded to 2^-`phase_bits` px.
    phase_bits: u32,
    sheets: [Option<Sheet>; SHEETS],
    /// Each sheet's, after some blank rows.
    pub(super) pixels: [Arc<[u8]>; SHEET_SLOTS],
}

/// The sheets that a thread has drawn, by picture size, index and radius. Games whose radii are
/// drawn at random then share them.
#[derive(Default)]
struct Kept {
    sheets: BTreeMap<(u32, usize, u16), Drawn>,
    bytes: usize,
}

/// A sheet, unless it would be too large, and its pixels.
type Drawn = (Option<Sheet>, Arc<[u8]>);

/// The square sprites of one kind and size: by variant, then by offset down and across.
#[derive(Clone, Copy, Debug)]
struct Sheet {
    side: usize,
    /// From a sprite's corner to its centre, in phases.
    reach: usize,
    sprite_bytes: usize,
}

/// The object that a sheet shows.
#[inline(always)]
fn model(params: &Params, sheet: usize) -> (Object, Side) {
    let (ship, shot) = (params.ship_radius, params.shot_radius);
    let (kind, size, radius, side) = match sheet {
        ..FIRST_SAUCER_SHEET => (Kind::Rock, sheet, params.rock_radius[sheet], 0),
        FIRST_SAUCER_SHEET..SHIP_SHEET => {
            let size = sheet - FIRST_SAUCER_SHEET;
            (Kind::Saucer, size, params.saucer_radius[size], 0)
        }
        SHIP_SHEET => (Kind::Ship, 0, ship, 0),
        FIRST_SHOT_SHEET..SOLO_SHEETS => (Kind::Shot(OWNERS[sheet - FIRST_SHOT_SHEET]), 0, shot, 0),
        OTHER_SHIP_SHEETS..OTHER_SHOT_SHEETS => {
            (Kind::Ship, 0, ship, 1 + sheet - OTHER_SHIP_SHEETS)
        }
        OTHER_SHOT_SHEETS..SHIELDED_SHEETS => {
            (Kind::Shot(Owner::Ship), 0, shot, 1 + sheet - OTHER_SHOT_SHEETS)
        }
        _ => (Kind::Ship, 0, ship, sheet - SHIELDED_SHEETS),
    };
    let object = Object::new(kind, size as u8, Body { radius, ..Body::default() });
    (Object { is_shielded: sheet >= SHIELDED_SHEETS, ..object }, SIDES[side])
}

fn radii(params: &Params) -> [u16; SOLO_SHEETS] {
    std::array::from_fn(|sheet| model(params, sheet).0.radius)
}

/// The sheet whose [`model`] an object has, and its variant there.
#[inline(always)]
fn sheet_and_variant(object: &Object, side: Side) -> (usize, usize) {
    const HEADING_STEP: usize = (1 << 16) / HEADINGS;
    match object.kind {
        Kind::Rock => (object.size.into(), object.id as usize % shapes::ROCKS.len()),
        Kind::Saucer => (FIRST_SAUCER_SHEET + usize::from(object.size), 0),
        Kind::Ship => {
            let nearest = (usize::from(object.heading.0) + HEADING_STEP / 2) / HEADING_STEP;
            let sheet = match side {
                _ if object.is_shielded => SHIELDED_SHEETS + side as usize,
                Side::Own => SHIP_SHEET,
                _ => OTHER_SHIP_SHEETS + side as usize - 1,
            };
            (sheet, nearest % HEADINGS)
        }
        Kind::Shot(owner) if side == Side::Own => (FIRST_SHOT_SHEET + owner as usize, 0),
        Kind::Shot(_) => (OTHER_SHOT_SHEETS + side as usize - 1, 0),
    }
}

fn variants(model: Object) -> Vec<Object> {
    let heading = |index: usize| Angle(((index << 16) / HEADINGS) as u16);
    match model.kind {
        Kind::Rock => (0..shapes::ROCKS.len() as u32).map(|id| Object { id, ..model }).collect(),
        Kind::Ship => {
            (0..HEADINGS).map(|index| Object { heading: heading(index), ..model }).collect()
        }
        Kind::Saucer | Kind::Shot(_) => vec![model],
    }
}

impl Sprites {
    /// Draws the sprites for pictures `size` pixels square. Each kind and size takes at most 1 MiB.
    ///
    /// # Panics
    /// If `size` is not in [`SIZES`].
    pub fn new(params: &Params, size: u32) -> Self {
        assert!(SIZES.contains(&size), "a picture's size must be in {SIZES:?}, not {size}");
        let is_multiplayer = params.players > 1;
        let mut sprites = Self {
            size,
            radii: radii(params),
            is_multiplayer,
            phase_bits: u32::from(size <= 128) + u32::from(size <= 256),
            sheets: [None; SHEETS],
            pixels: Default::default(),
        };
        thread_local! {
            // Not behind a lock, which a forked child could inherit held.
            static KEPT: RefCell<Kept> = RefCell::default();
        }
        KEPT.with_borrow_mut(|kept| {
            if kept.bytes > KEPT_LIMIT {
                *kept = Kept::default();
            }
            for index in 0..if is_multiplayer { SHEETS } else { SOLO_SHEETS } {
                let (model, side) = model(params, index);
                let found = kept.sheets.entry((size, index, model.radius)).or_insert_with(|| {
                    let (sheet, pixels) = sprites.draw_sheet(model, side).unzip();
                    kept.bytes += pixels.as_ref().map_or(0, Vec::len);
                    (sheet, pixels.unwrap_or_default().into())
                });
                (sprites.sheets[index], sprites.pixels[index]) = found.clone();
            }
        });
        sprites
    }

    /// As [`Sprites::new`], but the same as this thread's last if those suit. The environments of a
    /// batch then read one table, which stays in the cache.
    pub(crate) fn shared(params: &Params, size: u32) -> Arc<Self> {
        thread_local! {
            static LAST: RefCell<Option<Arc<Sprites>>> = const { RefCell::new(None) };
        }
        LAST.with_borrow_mut(|last| {
            last.take_if(|it| it.size != size || !it.suit(params));
            last.get_or_insert_with(|| Self::new(params, size).into()).clone()
        })
    }

    /// The side of the pictures, in pixels.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// Whether games under these rules have the radii and ships that the sprites were drawn for.
    pub fn suit(&self, params: &Params) -> bool {
        self.radii == radii(params) && self.is_multiplayer == (params.players > 1)
    }

    /// The sprite that shows an object, unless its kind is too large to have any.
    #[inline(always)]
    pub(super) fn place(&self, object: &Object, side: Side) -> Option<Placed> {
        let (sheet, variant) = sheet_and_variant(object, side);
        let Sheet { side, reach, sprite_bytes } = self.sheets[sheet]?;
        let (bits, span) = (self.phase_bits, (self.size as usize) << self.phase_bits);
        let corner = |place: u16| {
            let corner = ((usize::from(place) * span + (1 << 15)) >> 16) + span - reach;
            corner.min(corner.wrapping_sub(span))
        };
        let (x, y) = (corner(object.position.x), corner(object.position.y));
        let phase = |place: usize| place & ((1 << bits) - 1);
        let index = (((variant << bits) | phase(y)) << bits) | phase(x);
        let start = strip_bytes(0) + index * sprite_bytes;
        let extent = Extent { width: side, rows: side };
        Some(Placed { sheet: sheet as u8, start, extent, x: x >> bits, y: y >> bits })
    }

    /// The pixels of the sheet that a [`Placed`] names.
    #[inline(always)]
    pub(super) fn sheet(&self, sheet: u8) -> &[u8] {
        &self.pixels[usize::from(sheet) % SHEET_SLOTS]
    }

    /// Draws an object that has no sprite straight onto a frame.
    pub(super) fn draw(&self, canvas: &mut Canvas, object: &Object, side: Side) {
        for centre in self.viewport().copies(object.position, self.reach(object, side) + PX) {
            self.draw_zoomed(canvas, object, side, centre, 1);
        }
    }

    fn viewport(&self) -> Viewport {
        Viewport { x: 0, y: 0, size: self.size as i32 }
    }

    /// An opponent's shots are larger, because a few pixels show their grey too poorly.
    fn radius(&self, object: &Object, side: Side) -> i32 {
        let radius = object.shown_radius(self.viewport());
        let is_hostile_shot = matches!((object.kind, side), (Kind::Shot(_), Side::Opponent));
        if is_hostile_shot { radius * 4 / 3 } else { radius }
    }

    /// No ink lies further than this from an object's centre.
    fn reach(&self, object: &Object, side: Side) -> i32 {
        let radius = self.radius(object, side);
        match object.kind {
            Kind::Rock => radius + (radius - rim_width(radius) / 2) * 8 / 100,
            Kind::Saucer => radius * 114 / 100,
            Kind::Ship if object.is_shielded => radius * shapes::SHIELD / 100,
            Kind::Ship => radius * 120 / 100,
            Kind::Shot(_) => radius,
        }
    }

    fn draw_zoomed(
        &self,
        canvas: &mut Canvas,
        object: &Object,
        side: Side,
        centre: Point,
        zoom: i32,
    ) {
        let radius = self.radius(object, side) * zoom;
        let color = Color::grey(brightness(object.kind, side));
        if object.is_shielded {
            let pen = Pen::new(color, PX * zoom / 2);
            canvas.circle(centre, radius * shapes::SHIELD / 100 - pen.width, pen);
        }
        let (inside, width) = match object.kind {
            Kind::Rock => (Color::grey(ROCK_INSIDE), rim_width(radius / zoom) * zoom),
            Kind::Ship | Kind::Saucer => (color, PX),
            Kind::Shot(_) => return canvas.disc(centre, radius, color),
        };
        // The pen stays inside the outline, so that things look no larger than they are.
        let pose = Pose { centre, radius: radius - width / 2, angle: object.heading };
        let is_tiny_ship = object.kind == Kind::Ship && radius < 6 * PX * zoom;
        let corners = pose.corners(if is_tiny_ship { shapes::SLIM_SHIP } else { object.outline() });
        canvas.fill_polygon(&corners, inside);
        canvas.polygon(&corners, Pen::new(color, width));
    }

    /// Draws each variant once, magnified, and shrinks that at every offset.
    fn draw_sheet(&self, model: Object, whose: Side) -> Option<(Sheet, Vec<u8>)> {
        let (variants, zoom) = (variants(model), 1 << self.phase_bits);
        let reach = (self.reach(&model, whose) as usize * zoom).div_ceil(PX as usize);
        let side = (2 * reach + zoom - 1).div_ceil(zoom);
        let sprite_bytes = side.div_ceil(STRIP_WIDTH) * strip_bytes(side);
        let variant_bytes = zoom * zoom * sprite_bytes;
        if variants.len() * variant_bytes > SHEET_LIMIT {
            return None;
        }
        let start = strip_bytes(0);
        let mut pixels = vec![0; start + variants.len() * variant_bytes];

        let fine_side = (side + 1) * zoom - 1;
        let middle = (reach + zoom - 1) as i32;
        let mut fine = vec![0; fine_side * fine_side];
        for (index, object) in variants.iter().enumerate() {
            fine.fill(0);
            let mut canvas =
                Canvas::new(&mut fine, fine_side as u32, fine_side as u32, Format::Grey);
            self.draw_zoomed(&mut canvas, object, whose, Point::px(middle, middle), zoom as i32);
            let sprites = &mut pixels[start + index * variant_bytes..][..variant_bytes];
            shrink(&fine, side, self.phase_bits, sprites);
        }
        Some((Sheet { side, reach, sprite_bytes }, pixels))
    }
}

/// Averages blocks of a magnified picture into one sprite for each offset of the blocks.
fn shrink(fine: &[u8], side: usize, bits: u32, sprites: &mut [u8]) {
    let zoom = 1 << bits;
    let (fine_side, sprite_bytes) = ((side + 1) * zoom - 1, sprites.len() >> (2 * bits));
    let sums = |of: &[u16], stride: usize| {
        let mut sums = of[..of.len() - (zoom - 1) * stride].to_vec();
        for step in 1..zoom {
            sums.iter_mut().zip(&of[step * stride..]).for_each(|(sum, more)| *sum += more);
        }
        sums
    };
    let fine: Vec<u16> = fine.iter().map(|&level| u16::from(level)).collect();
    let blocks = sums(&sums(&fine, fine_side), 1);
    for (phase, sprite) in sprites.chunks_exact_mut(sprite_bytes).enumerate() {
        let (top, left) = (zoom - 1 - (phase >> bits), zoom - 1 - phase % zoom);
        for (first, strip) in
            (0..side).step_by(STRIP_WIDTH).zip(sprite.chunks_mut(strip_bytes(side)))
        {
            for (y, row) in strip.as_chunks_mut::<STRIP_WIDTH>().0[..side].iter_mut().enumerate() {
                let blocks = &blocks[(top + y * zoom) * fine_side + left + first * zoom..];
                for (x, level) in row.iter_mut().take(side - first).enumerate() {
                    *level = (blocks[x << bits] >> (2 * bits)) as u8;
                }
            }
        }
    }
}
