//! Lays out words and panels in the field's own 1,024 pixels, whatever the window's size.

use engine::game::units::FIELD_PX;
use sim::render::{Align, Canvas, Color, PX, Pen, Point, Rect, TextStyle, Viewport, palette};

/// What lies around the field.
pub const BACKDROP: Color = Color::rgb(17, 20, 31);
const CARD: Color = Color::rgb(11, 14, 23);
/// Rules, and the outlines of keys.
pub const LINE: Color = Color::rgb(62, 71, 94);
pub const MIDDLE: i32 = FIELD_PX as i32 / 2;

/// A key's label, and what it does.
pub type Hint<'a> = (&'a str, &'a str);

/// The field of a layout that is `height` field pixels high, as large as fits in `area`.
pub fn field_in(area: Rect, height: i32) -> Viewport {
    let size = area.width.min(area.height * FIELD_PX as i32 / height).max(1);
    let y = area.y + (area.height - size * height / FIELD_PX as i32) / 2;
    Viewport { x: area.x + (area.width - size) / 2, y, size }
}

/// Where a pixel of `area` is on such a layout, in field pixels.
pub fn place_in(area: Rect, height: i32, [x, y]: [i32; 2]) -> [f64; 2] {
    let field = field_in(area, height);
    [x.saturating_sub(field.x), y.saturating_sub(field.y)]
        .map(|pixels| f64::from(pixels) * f64::from(FIELD_PX) / f64::from(field.size))
}

pub struct Layout<'a, 'pixels> {
    pub canvas: &'a mut Canvas<'pixels>,
    pub field: Viewport,
}

impl<'a, 'pixels> Layout<'a, 'pixels> {
    pub fn new(canvas: &'a mut Canvas<'pixels>, height: i32) -> Self {
        Self { field: field_in(canvas.clip(), height), canvas }
    }

    pub fn square(canvas: &'a mut Canvas<'pixels>) -> Self {
        Self::new(canvas, FIELD_PX as i32)
    }

    /// Empty space, with the backdrop around it.
    pub fn clear(&mut self) {
        let (all, field) = (self.canvas.clip(), self.field.rect());
        self.canvas.fill_rect(field, palette::SPACE);
        for margin in [
            Rect { height: field.y - all.y, ..all },
            Rect { y: field.bottom(), ..all },
            Rect { x: all.x, width: field.x - all.x, ..field },
            Rect { x: field.right(), width: all.width, ..field },
        ] {
            self.canvas.fill_rect(margin, BACKDROP);
        }
    }

    /// Darkens the field, so that words stand out from the rocks.
    pub fn dim(&mut self, opacity: u8) {
        self.canvas.fill_rect(self.field.rect(), palette::SPACE.faded(opacity));
    }

    fn scaled(&self, length: i32) -> i32 {
        (length * self.field.size + MIDDLE).div_euclid(FIELD_PX as i32)
    }

    fn pixel(&self, x: i32, y: i32) -> (i32, i32) {
        (self.field.x + self.scaled(x), self.field.y + self.scaled(y))
    }

    fn rect(&self, rect: Rect) -> Rect {
        let (x, y) = self.pixel(rect.x, rect.y);
        Rect::new(x, y, self.scaled(rect.width).max(1), self.scaled(rect.height).max(1))
    }

    pub fn fill(&mut self, rect: Rect, color: Color) {
        self.canvas.fill_rect(self.rect(rect), color);
    }

    /// An opaque ground for words, which rocks then pass behind.
    pub fn card(&mut self, place: Rect) {
        let Rect { x, y, width, height } = self.rect(place);
        self.canvas.fill_rect(Rect::new(x, y, width, height), LINE.faded(150).over(palette::SPACE));
        self.canvas.fill_rect(Rect::new(x + 1, y + 1, width - 2, height - 2), CARD);
    }

    /// A square picture of grey or RGB pixels, enlarged or reduced to fill `place`.
    pub fn picture(&mut self, pixels: &[u8], side: usize, place: Rect) {
        let (place, channels) = (self.rect(place), pixels.len() / (side * side));
        let source = |along: i32, length: i32| along as usize * side / length as usize;
        for (y, x) in (0..place.height).flat_map(|y| (0..place.width).map(move |x| (y, x))) {
            let pixel =
                &pixels[(source(y, place.height) * side + source(x, place.width)) * channels..];
            let color = Color::rgb(pixel[0], pixel[channels / 2], pixel[channels - 1]);
            self.canvas.fill_rect(Rect::new(place.x + x, place.y + y, 1, 1), color);
        }
    }

    pub fn shape(&mut self, corners: &[[i32; 2]], color: Color) {
        let point = |&[x, y]: &[i32; 2]| {
            let (x, y) = self.pixel(x, y);
            Point::px(x, y)
        };
        let corners: Vec<_> = corners.iter().map(point).collect();
        self.canvas.fill_polygon(&corners, color);
        self.canvas.polygon(&corners, Pen::new(color, PX));
    }

    pub fn style(&self, height: i32, color: Color) -> TextStyle {
        TextStyle::new(self.scaled(height).max(5), color)
    }

    pub fn text(&mut self, text: &str, x: i32, y: i32, style: TextStyle) {
        let (x, y) = self.pixel(x, y);
        self.canvas.text(text, x, y, style);
    }

    pub fn centred(&mut self, text: &str, y: i32, height: i32, color: Color) {
        self.text(text, MIDDLE, y, self.style(height, color).aligned(Align::Centre));
    }

    /// A key as it looks on a keyboard, and filled with a colour while it is down.
    pub fn keycap(&mut self, label: &str, place: Rect, down: Option<Color>) {
        let (edge, face, ink) = match down {
            Some(color) => (color, color, palette::SPACE),
            None => (LINE, BACKDROP, palette::TEXT),
        };
        let style = self.style(place.height * 4 / 9, ink).aligned(Align::Centre);
        let (outer, rim) = (self.rect(place), self.scaled(1).max(1));
        let inner =
            Rect::new(outer.x + rim, outer.y + rim, outer.width - 2 * rim, outer.height - 3 * rim);
        self.canvas.fill_rect(outer, edge);
        self.canvas.fill_rect(inner, face);
        let top = inner.y + (inner.height - style.height + 1) / 2;
        self.canvas.text(label, outer.x + outer.width / 2, top, style);
    }

    /// A centred row of keys with what they do, made smaller if it would not fit.
    pub fn hints(&mut self, hints: &[Hint], y: i32, height: i32) {
        const GAP: usize = 3;
        let length = |(key, does): &Hint| key.chars().count() + 1 + does.chars().count() + GAP;
        let characters = (hints.iter().map(length).sum::<usize>() - GAP) as i32;
        let mut style = self.style(height, palette::TEXT);
        while style.height > 3 && characters * style.advance() > self.field.size {
            style.height -= 1;
        }
        let (middle, y) = self.pixel(MIDDLE, y);
        let mut x = middle - characters * style.advance() / 2;
        for hint @ (key, does) in hints {
            self.canvas.text(key, x, y, style);
            let after_key = x + (key.chars().count() as i32 + 1) * style.advance();
            self.canvas.text(does, after_key, y, TextStyle { color: palette::DIM_TEXT, ..style });
            x += length(hint) as i32 * style.advance();
        }
    }
}
