use proptest::prelude::*;

use crate::render::color::{mix, mix_four};
use crate::render::raster::{Band, Profile, Segment};
use crate::render::{Align, Canvas, Color, Format, PX, Pen, Point, Rect, TextStyle, shapes};

const SIZE: usize = 64;
const WHITE: Color = Color::grey(255);

fn drawn(draw: impl FnOnce(&mut Canvas)) -> Vec<u8> {
    let mut pixels = vec![0; SIZE * SIZE];
    draw(&mut Canvas::new(&mut pixels, SIZE as u32, SIZE as u32, Format::Grey));
    pixels
}

/// The smallest rectangle around all the ink.
fn inked(pixels: &[u8]) -> Rect {
    let lit = || (0..pixels.len()).filter(|&index| pixels[index] > 0);
    let (xs, ys) = (|| lit().map(|it| (it % SIZE) as i32), || lit().map(|it| (it / SIZE) as i32));
    let (x, y) = (xs().min().unwrap(), ys().min().unwrap());
    Rect::new(x, y, xs().max().unwrap() + 1 - x, ys().max().unwrap() + 1 - y)
}

#[test]
fn a_line_on_the_grid_is_crisp_and_one_between_rows_is_shared() {
    let column = |y: i32| {
        let ends = [8, 56].map(|x| Point { x: x * PX, y });
        let pixels = drawn(|canvas| canvas.lines([ends], Pen::new(WHITE, PX)));
        [9, 10, 11, 12].map(|row| pixels[row * SIZE + 32])
    };
    assert_eq!(column(10 * PX + PX / 2), [0, 255, 0, 0]);
    assert_eq!(column(11 * PX), [0, 154, 154, 0]);
}

#[test]
fn translucent_lines_are_no_denser_where_they_meet() {
    let corners = [Point::px(8, 8), Point::px(56, 12), Point::px(20, 50)];
    let pixels = drawn(|canvas| canvas.polygon(&corners, Pen::new(WHITE.faded(100), 5 * PX)));
    assert_eq!(pixels.iter().max(), Some(&100));
}

#[test]
fn circles_discs_and_polygons_cover_their_area() {
    let centre = Point::px(32, 32);
    let area = |pixels: Vec<u8>| pixels.iter().map(|&it| i32::from(it)).sum::<i32>() / 255;
    let disc = area(drawn(|canvas| canvas.disc(centre, 20 * PX, WHITE)));
    let ring = area(drawn(|canvas| canvas.circle(centre, 20 * PX, Pen::new(WHITE, 4 * PX))));
    let corners = [Point::px(0, 0), Point::px(40, 0), Point::px(0, 20)];
    assert!((disc - 1257).abs() < 20, "{disc}");
    assert!((ring - 503).abs() < 30, "{ring}");
    assert_eq!(area(drawn(|canvas| canvas.fill_polygon(&corners, WHITE))), 400);
}

#[test]
fn each_format_has_its_own_byte_order_and_blends_alike() {
    let formats: [(_, &[u8]); 4] = [
        (Format::Rgba, &[105, 60, 15, 255]),
        (Format::Bgra, &[15, 60, 105, 255]),
        (Format::Rgb, &[105, 60, 15]),
        (Format::Grey, &[60]),
    ];
    for (format, expected) in formats {
        let mut pixels = vec![0; 21 * format.bytes()];
        let mut canvas = Canvas::new(&mut pixels, 21, 1, format);
        canvas.clear(Color::rgb(10, 20, 30));
        canvas.clear(Color::rgb(200, 100, 0).faded(128));
        assert_eq!(pixels, expected.repeat(21), "{format:?}");
    }
}

#[test]
fn a_run_of_any_length_is_filled_exactly() {
    for (format, ink) in
        [(Format::Rgba, &[1, 2, 3, 255][..]), (Format::Rgb, &[1, 2, 3]), (Format::Grey, &[2])]
    {
        for length in (0..70).chain([341, 342, 1100]) {
            let mut pixels = vec![0; 1102 * ink.len()];
            let run = Rect::new(1, 0, length as i32, 1);
            Canvas::new(&mut pixels, 1102, 1, format).fill_rect(run, Color::rgb(1, 2, 3));
            let blank = |count: usize| vec![0; count * ink.len()];
            assert!(pixels == [blank(1), ink.repeat(length), blank(1101 - length)].concat());
        }
    }
}

#[test]
fn every_printable_character_and_arrow_has_a_glyph_of_its_own() {
    let picture = |character: char| {
        drawn(|canvas| canvas.text(&character.to_string(), 4, 4, TextStyle::new(13, WHITE)))
    };
    let characters = (' '..='~').filter(|it| !it.is_lowercase()).chain("←↑→↓×·°…\u{1b}".chars());
    let mut seen = std::collections::BTreeMap::new();
    for character in characters {
        assert_eq!(seen.insert(picture(character), character), None, "looks like {character:?}");
    }
    assert_eq!(picture('q'), picture('Q'));
}

#[test]
fn text_fills_exactly_the_box_that_it_measures() {
    for height in 5..=20 {
        let style = TextStyle::new(height, WHITE);
        let width = style.width("HEM");
        for (align, x, left) in [
            (Align::Left, 2, 2),
            (Align::Centre, 32, 32 - width / 2),
            (Align::Right, 62, 62 - width),
        ] {
            let pixels = drawn(|canvas| canvas.text("HEM", x, 3, style.aligned(align)));
            assert_eq!(inked(&pixels), Rect::new(left, 3, width, height), "{align:?}");
        }
    }
}

#[test]
fn rock_outlines_hug_their_hit_circle() {
    for &(x, y) in shapes::ROCKS.into_iter().flatten() {
        let squared = i32::from(x).pow(2) + i32::from(y).pow(2);
        assert!((75 * 75..=108 * 108).contains(&squared), "({x}, {y})");
    }
}

#[test]
fn glyph_just_beyond_the_clip_leaves_the_same_ink_inside_it() {
    let draw = |canvas: &mut Canvas| canvas.text("Clipped text", -9, 30, TextStyle::new(0, WHITE));
    let clipped = drawn(|canvas| canvas.with_clip(Rect::new(0, 0, 31, 64), draw));
    assert!(clipped.chunks(SIZE).zip(drawn(draw).chunks(SIZE)).all(|(a, b)| a[..31] == b[..31]));
}

proptest! {
    #![proptest_config(engine::testing::config(256))]

    #[test]
    fn four_levels_mix_as_each_would(from: [u8; 4], to: [u8; 4], share: u8) {
        prop_assert_eq!(mix_four(from, to, share), [0, 1, 2, 3].map(|it| mix(from[it], to[it], share)));
    }

    #[test]
    fn lanes_find_the_depths_of_the_plain_code_at_every_simd_level(
        start in [-20 * PX..200 * PX, -20 * PX..200 * PX],
        offset in [-130 * PX..130 * PX, -130 * PX..130 * PX],
        width in 1..17 * PX,
        shrink in [0..16, 0..16, 0..6],
        soft: bool,
    ) {
        let from = Point { x: start[0], y: start[1] };
        let to = from + Point { x: offset[0] >> shrink[0], y: offset[1] >> shrink[1] };
        let profile = if soft { Profile::Glow } else { Profile::Crisp }(1 + (width >> shrink[2]));
        let band = Band { area: Rect::new(3, 5, 170, 160), stride: 180, profile };
        let (segment, mut plain) = (Segment::new([from, to]), Vec::new());
        let in_order = |mut marks: Vec<i32>| {
            marks.retain(|&mark| mark as u8 > 0);
            marks.sort();
            marks
        };
        segment.mark(band, &mut plain);
        for (name, level) in engine::simd::available() {
            let mut marks = Vec::new();
            fearless_simd::dispatch!(level, simd => segment.mark_in_lanes(simd, band, &mut marks));
            prop_assert!(in_order(marks) == in_order(plain.clone()), "{name}");
        }
    }

    #[test]
    fn clipping_changes_nothing_inside_the_clip_and_draws_nothing_outside(
        corners in prop::collection::vec((-200 * PX..300 * PX, -200 * PX..300 * PX), 0..6),
        clip in [-20..80, -20..80, -20..80, -20..80],
        width in -PX..30 * PX,
        soft: bool,
    ) {
        let corners: Vec<_> = corners.into_iter().map(|(x, y)| Point { x, y }).collect();
        let clip = Rect::new(clip[0], clip[1], clip[2], clip[3]);
        let draw = |canvas: &mut Canvas| {
            canvas.fill_rect(Rect::new(-5, 10, 100, 20), Color::grey(40));
            canvas.fill_polygon(&corners, WHITE.faded(60));
            canvas.polygon(&corners, Pen { color: WHITE, width, soft });
            canvas.text("Clipped text", -9, 30, TextStyle::new(width / PX, WHITE));
        };
        let mut expected = drawn(draw);
        for (index, pixel) in expected.iter_mut().enumerate() {
            let place = Rect::new((index % SIZE) as i32, (index / SIZE) as i32, 1, 1);
            *pixel *= u8::from(clip.intersection(place) == place);
        }
        prop_assert!(drawn(|canvas| canvas.with_clip(clip, draw)) == expected);
    }
}
