//! Small colour pictures, put together from sprites.
//!
//! Each thing's place and look are rounded, so that there are few enough to keep. The rasteriser
//! draws each the first time that it is seen, alone in a picture, and the sprite is cut from that.

use std::cell::RefCell;
use std::num::NonZeroU32;
use std::ops::RangeInclusive;

use engine::game::{Angle, Kind, Position};
use rustc_hash::FxHashMap;

use super::objects::Object;
use super::scene::{Figure, Look};
use super::sight::Edge;
use super::splat::Burst;
use super::sprites::KEPT_LIMIT;
use super::tiles::{Extent, Placed, STRIP_WIDTH, Tiles, strip_bytes};
use super::{Canvas, Color, Format, View, Viewport, palette, shapes};

/// Larger pictures would need too many sprites, and have a score line.
pub(super) const SIZES: RangeInclusive<u32> = *super::SIZES.start()..=128;

/// Places are rounded to 2^-bits px: finely for objects, and coarsely for what is large and brief.
const FINE: u32 = 2;
const COARSE: u32 = 1;
/// A tick at which the flame has its middling length.
const STEADY_FLAME: u64 = 8;

const SPACE: [u8; 3] = [palette::SPACE.red, palette::SPACE.green, palette::SPACE.blue];

/// Overwrites `out` with a picture whose size is in [`SIZES`].
pub(super) fn draw(view: &View, size: u32, out: &mut [u8]) {
    thread_local! {
        // Not behind a lock, which a forked child could inherit held.
        static ATLAS: RefCell<Atlas> = RefCell::default();
    }
    let viewport = Viewport { x: 0, y: 0, size: size as i32 };
    ATLAS.with_borrow_mut(|atlas| {
        atlas.lay_out(view, Look { tick: STEADY_FLAME, ..view.look(viewport, false) });
        atlas.tiles.prefetch_sprites(|_| &atlas.sheet);
        Canvas::new(out, size, size, Format::Rgb).clear(palette::SPACE);
        atlas.tiles.draw(|_| &atlas.sheet, 3 * size as u16, out);
    });
    view.draw_banner(&mut Canvas::new(out, size, size, Format::Rgb), viewport);
}

/// All that a sprite's bytes depend on, besides its offset within a pixel.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Key {
    picture_size: u8,
    /// An object of each kind, the splat of each kind, or the edge of sight.
    what: u8,
    size: u8,
    id: u8,
    radius: u16,
    heading: u16,
    color: [u8; 4],
    /// What else tells two of its sort apart.
    detail: u32,
}

impl Key {
    const SPLAT: u8 = 4;
    const EDGE: u8 = 8;

    #[inline(always)]
    fn of(object: &Object, look: Look) -> Self {
        let what = match object.kind {
            Kind::Rock => 0,
            Kind::Ship => 1,
            Kind::Saucer => 2,
            Kind::Shot(_) => 3,
        };
        let Object { size, radius, heading: Angle(heading), id, .. } = *object;
        let color = channels(look.color(object));
        Self { what, size, radius, heading, color, id: id as u8, ..Self::default() }
    }
}

fn channels(color: Color) -> [u8; 4] {
    [color.red, color.green, color.blue, color.alpha]
}

/// Where a sprite is in the sheet, and where it was in the picture that it was cut from.
#[derive(Clone, Copy)]
struct Sprite {
    start: NonZeroU32,
    x: u8,
    y: u8,
    columns: u8,
    rows: u8,
}

/// The sprites that a thread has drawn, and the picture that it is making of them.
#[derive(Default)]
struct Atlas {
    /// Where each key's sprites start: one for each offset within a pixel, down and across.
    first_sprites: FxHashMap<[u64; 2], u32>,
    sprites: Vec<Option<Sprite>>,
    sheet: Vec<u8>,
    /// Each sprite in the picture, with the pixel that its object is in.
    shown: Vec<(Sprite, [u32; 2])>,
    tiles: Tiles,
}

/// The nearest multiple of 2^`bits`, round the circle.
#[inline(always)]
fn rounded(value: u16, bits: u32) -> u16 {
    (value.wrapping_add(1 << bits >> 1) >> bits) << bits
}

/// An object with one of 2^`heading_bits` headings, and a radius within an eighth of a pixel.
#[inline(always)]
fn simplified(object: Object, heading_bits: u32, look: Look) -> Object {
    let quarter_pixel_bits = 13 - (look.viewport.size as u32 - 1).ilog2();
    Object {
        id: if object.kind == Kind::Rock { object.id % shapes::ROCKS.len() as u32 } else { 0 },
        radius: rounded(object.radius.min(i16::MAX as u16), quarter_pixel_bits),
        heading: Angle(rounded(object.heading.0, 16 - heading_bits)),
        ..object
    }
}

impl Atlas {
    fn lay_out(&mut self, view: &View, look: Look) {
        if self.sheet.len() > KEPT_LIMIT {
            *self = Self::default();
        }
        self.shown.clear();
        view.edges_of_sight().for_each(|edge| self.add_edge(edge, look));
        view.bursts().for_each(|burst| self.add_burst(burst, look));
        view.for_each_figure(
            #[inline(always)]
            |figure| self.add_figure(figure, look),
        );

        // This comes after all the look-ups, so that their cache misses overlap.
        self.tiles.clear();
        let size = look.viewport.size as usize;
        for &(sprite, [x, y]) in &self.shown {
            // It was drawn half a picture in.
            let corner = |pixel: u32, offset: u8| {
                let corner = pixel as usize + usize::from(offset) + size - size / 2;
                let corner = corner.min(corner.wrapping_sub(size));
                corner.min(corner.wrapping_sub(size))
            };
            let placed = Placed {
                sheet: 0,
                start: sprite.start.get() as usize,
                extent: Extent { width: 3 * usize::from(sprite.columns), rows: sprite.rows.into() },
                x: 3 * corner(x, sprite.x),
                y: corner(y, sprite.y),
            };
            self.tiles.add(placed, Extent { width: 3 * size, rows: size });
        }
    }

    #[inline(always)]
    fn add_figure(&mut self, figure: Figure, look: Look) {
        let Figure { object, is_thrusting, is_hidden, .. } = figure;
        // The ship's heading is as exact as in "pixels". A rock's is for the eye only.
        let heading_bits = match object.kind {
            Kind::Rock => 5 - u32::from(object.size).min(2),
            _ => 6,
        };
        let object = simplified(object, heading_bits, look);
        let height = rounded(figure.height.into(), 4).min(255) as u8;
        // A lone ship's flame has a colour of its own.
        let flame = u8::from(is_thrusting) << u8::from(look.params.players > 1);
        let detail =
            u32::from_le_bytes([height, flame, object.is_shielded.into(), is_hidden.into()]);
        let key = Key { detail, ..Key::of(&object, look) };
        let bits = if height == 0 { FINE } else { COARSE };
        self.add(key, object.position, bits, look, |canvas, position| {
            let figure = Figure { object: Object { position, ..object }, height, ..figure };
            look.tint_rock(canvas, &figure);
            look.draw_figure(canvas, &figure);
        });
    }

    fn add_burst(&mut self, Burst { victim, age }: Burst, look: Look) {
        let victim = simplified(victim, if victim.kind == Kind::Ship { 4 } else { 2 }, look);
        let age = age & !1;
        let key = Key::of(&victim, look);
        let key = Key { what: key.what + Key::SPLAT, detail: age as u32, ..key };
        self.add(key, victim.position, COARSE, look, |canvas, position| {
            Burst { victim: Object { position, ..victim }, age }.draw(canvas, look);
        });
    }

    fn add_edge(&mut self, edge: Edge, look: Look) {
        let heading = rounded(edge.heading.0, 9);
        let key = Key {
            what: Key::EDGE,
            radius: edge.sight.radius,
            heading,
            color: channels(edge.color),
            detail: edge.sight.half_angle.0.into(),
            ..Key::default()
        };
        self.add(key, edge.position, COARSE, look, |canvas, position| {
            Edge { position, heading: Angle(heading), ..edge }.draw(canvas, look.viewport);
        });
    }

    /// Adds what `draw` would draw at `position`, rounded to 2^-`bits` px.
    #[inline(always)]
    fn add(
        &mut self,
        key: Key,
        position: Position,
        bits: u32,
        look: Look,
        draw: impl Fn(&mut Canvas, Position),
    ) {
        let size = look.viewport.size as u32;
        let [x, y] = [position.x, position.y]
            .map(|place| (u32::from(place) * (size << bits) + (1 << 15)) >> 16);
        let key = bytemuck::cast(Key { picture_size: size as u8, ..key });
        let first = match self.first_sprites.get(&key) {
            Some(&first) => first,
            None => self.make_room(key, bits),
        };
        let phase = [x, y].map(|place| place % (1 << bits));
        let index = (first + (phase[1] << bits | phase[0])) as usize;
        let sprite = self.sprites[index].unwrap_or_else(|| {
            let middle =
                |phase: u32| ((((size / 2) << bits) + phase) << (16 - bits)).div_ceil(size);
            let position = Position { x: middle(phase[0]) as u16, y: middle(phase[1]) as u16 };
            self.draw_sprite(index, size, &|canvas| draw(canvas, position))
        });
        self.shown.push((sprite, [x >> bits, y >> bits]));
    }

    #[cold]
    fn make_room(&mut self, key: [u64; 2], bits: u32) -> u32 {
        let first = self.sprites.len();
        self.sprites.resize(first + (1 << (2 * bits)), None);
        self.first_sprites.insert(key, first as u32);
        first as u32
    }

    #[cold]
    fn draw_sprite(&mut self, index: usize, size: u32, draw: &dyn Fn(&mut Canvas)) -> Sprite {
        let mut picture = vec![0; 3 * size.pow(2) as usize];
        let mut canvas = Canvas::new(&mut picture, size, size, Format::Rgb);
        canvas.clear(palette::SPACE);
        draw(&mut canvas);
        let sprite = self.cut_out(&picture, size as usize);
        self.sprites[index] = Some(sprite);
        sprite
    }

    /// Adds to the sheet the smallest rectangle that has all of a picture's ink.
    fn cut_out(&mut self, picture: &[u8], size: usize) -> Sprite {
        let blank = [SPACE; *SIZES.end() as usize];
        let rows = || picture.as_chunks::<3>().0.chunks_exact(size);
        let is_inked = |row: &[[u8; 3]]| row.as_flattened() != blank[..size].as_flattened();
        let (Some(top), Some(bottom)) = (rows().position(is_inked), rows().rposition(is_inked))
        else {
            return Sprite { start: NonZeroU32::MIN, x: 0, y: 0, columns: 0, rows: 0 };
        };
        let inked = || rows().take(bottom + 1).skip(top);
        let has_ink = |&x: &usize| inked().any(|row| row[x] != SPACE);
        let (left, right) = ((0..size).find(has_ink), (0..size).rfind(has_ink));
        let (left, right) = left.zip(right).expect("an inked row has an inked column");

        let (columns, rows) = (right + 1 - left, bottom + 1 - top);
        let start = self.sheet.len().max(strip_bytes(0));
        self.sheet.resize(start + (3 * columns).div_ceil(STRIP_WIDTH) * strip_bytes(rows), 0);
        for (y, row) in inked().enumerate() {
            for (strip, bytes) in row[left..=right].as_flattened().chunks(STRIP_WIDTH).enumerate() {
                let at = start + strip * strip_bytes(rows) + y * STRIP_WIDTH;
                self.sheet[at..][..bytes.len()].copy_from_slice(bytes);
            }
        }
        let [x, y, columns, rows] = [left, top, columns, rows].map(|it| it as u8);
        let start = NonZeroU32::new(start as u32).expect("blank rows come first");
        Sprite { start, x, y, columns, rows }
    }
}
