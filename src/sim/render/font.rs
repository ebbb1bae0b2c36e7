//! A fixed-width stroke font of capitals, fitted to the pixel grid.

use super::{Canvas, Color, PX, Pen, Point};

/// Which part of a line of text lies at the given x.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Align {
    Left,
    Centre,
    Right,
}

/// How text is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextStyle {
    /// The height of a capital in whole pixels. Legible from 7.
    pub height: i32,
    /// Its ink.
    pub color: Color,
    /// Its alignment.
    pub align: Align,
}

impl TextStyle {
    /// Left-aligned text with capitals `height` pixels high.
    pub const fn new(height: i32, color: Color) -> Self {
        Self { height, color, align: Align::Left }
    }

    /// This style with another alignment.
    pub const fn aligned(self, align: Align) -> Self {
        Self { align, ..self }
    }

    /// Pixels from the start of one character to the start of the next.
    pub fn advance(self) -> i32 {
        self.glyph_width() + self.gap()
    }

    /// The width of a line of text in pixels.
    pub fn width(self, text: &str) -> i32 {
        let count = i32::try_from(text.chars().count()).unwrap_or(i32::MAX);
        (count.saturating_mul(self.advance()) - self.gap()).max(0)
    }

    fn weight(self) -> i32 {
        ((self.height + 8) / 12).max(1)
    }

    /// Pixels between the middles of the top and bottom strokes.
    fn span(self) -> i32 {
        (self.height - self.weight()).max(2)
    }

    /// Pixels between the middles of the left and right strokes. Even, so that a stem is central.
    fn breadth(self) -> i32 {
        2 * ((self.span() + 1) / 3)
    }

    fn glyph_width(self) -> i32 {
        self.breadth() + self.weight()
    }

    fn gap(self) -> i32 {
        (self.height * 2 / 7).max(1)
    }

    /// A glyph's grid point, from its top left corner. Strokes there fill whole pixels.
    fn place(self, [column, row]: [u8; 2]) -> Point {
        // Measured from the nearer side, so that rounding keeps glyphs symmetrical.
        let fit = |digit: u8, steps: i32, pixels: i32| {
            let step = i32::from(digit - b'0');
            let from_side = |step: i32| (2 * step * pixels + steps - 1).div_euclid(2 * steps);
            if 2 * step <= steps { from_side(step) } else { pixels - from_side(steps - step) }
        };
        let middle = self.weight() * PX / 2;
        Point::px(fit(column, 4, self.breadth()), fit(row, 6, self.span()))
            + Point { x: middle, y: middle }
    }
}

impl Canvas<'_> {
    /// Draws one line of text with the tops of its capitals at row `y`.
    ///
    /// The font has printable ASCII, with small letters as capitals, and `← ↑ → ↓ × · ° …`.
    /// Any other character is a box.
    pub fn text(&mut self, text: &str, x: i32, y: i32, style: TextStyle) {
        let mut left = match style.align {
            Align::Left => x,
            Align::Centre => x - style.width(text) / 2,
            Align::Right => x - style.width(text),
        };
        let pen = Pen::new(style.color, style.weight() * PX);
        for character in text.chars() {
            // Rounding can put faint ink in the column before a glyph.
            if left > self.clip().right() {
                break;
            }
            if left + style.advance() > self.clip().x {
                let corner = Point::px(left, y);
                let lines = glyph(character).split(' ').flat_map(|stroke| {
                    let points = stroke.as_bytes().as_chunks().0;
                    points.windows(2).map(|ends| [0, 1].map(|end| corner + style.place(ends[end])))
                });
                self.lines(lines, pen);
            }
            left += style.advance();
        }
    }
}

/// Strokes, each a run of points: a column from 0 to 4, then a row from 0 (top) to 6 (baseline).
fn glyph(character: char) -> &'static str {
    match character.to_ascii_uppercase() {
        ' ' => "",
        'A' => "060110304146 0444",
        'B' => "00063645443342413000 0333",
        'C' => "4130100105163645",
        'D' => "00063645413000",
        'E' => "40000646 0333",
        'F' => "400006 0333",
        'G' => "41301001051636454323",
        'H' => "0006 4046 0343",
        'I' => "1030 2026 1636",
        'J' => "204045361605",
        'K' => "0006 401346 0313",
        'L' => "000646",
        'M' => "0600234046",
        'N' => "06004640",
        'O' => "103041453616050110",
        'P' => "06003041423303",
        'Q' => "103041442616050110 2446",
        'R' => "06003041423303 2346",
        'S' => "413010010213334445361605",
        'T' => "0040 2026",
        'U' => "000516364540",
        'V' => "002640",
        'W' => "0006234640",
        'X' => "0046 4006",
        'Y' => "002340 2326",
        'Z' => "00400646",
        '0' => "103041453616050110 2323",
        '1' => "112026 1636",
        '2' => "0110304142050646",
        '3' => "01103041423323 334445361605",
        '4' => "3630030444",
        '5' => "400003334445361605",
        '6' => "30100105163645443303",
        '7' => "00404116",
        '8' => "13020110304142331304051636454433",
        '9' => "16364541301001021343",
        '!' => "2024 2626",
        '"' => "1012 3032",
        '#' => "1016 3036 0242 0444",
        '$' => "4111021333443505 2026",
        '%' => "0541 0010110100 3545463635",
        '&' => "4612112031320405162644",
        '\'' => "2022",
        '(' => "30212536",
        ')' => "10212516",
        '*' => "2125 0244 4204",
        '+' => "2125 0343",
        ',' => "252617",
        '-' => "1333",
        '.' => "2626",
        '/' => "0640",
        ':' => "2222 2525",
        ';' => "2222 252617",
        '<' => "410345",
        '=' => "0242 0444",
        '>' => "014305",
        '?' => "01103041422324 2626",
        '@' => "4424224244 42413010010516 1636",
        '[' => "30101636",
        '\\' => "0046",
        ']' => "10303616",
        '^' => "022042",
        '_' => "0747",
        '`' => "1021",
        '{' => "30212213242536",
        '|' => "2027",
        '}' => "10212233242516",
        '~' => "03123443",
        '←' => "4303 210325",
        '→' => "0343 214325",
        '↑' => "2620 022042",
        '↓' => "2026 042644",
        '×' => "0145 4105",
        '·' => "2323",
        '°' => "1030321210",
        '…' => "0606 2626 4646",
        _ => "0040460600",
    }
}
