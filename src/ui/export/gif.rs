//! GIF, with one small palette for the whole film.

use std::borrow::Cow;
use std::io::Write;

use engine::game::Params;
use gif::{Encoder, Frame, Repeat};
use sim::render::{Color, palette};

use super::lzw::Lzw;
use super::{ExportError, Film, Progress};

/// Each colour that the game is drawn in, with how many shades of it there are on the way from
/// space. Rocks make most of a picture, so their shades decide the file's size.
const RAMPS: [(Color, u32); 5] = [
    (palette::ROCK, 5),
    (palette::SHIP, SHIP_SHADES),
    (palette::SAUCER, 7),
    (palette::FLAME, 4),
    (palette::TEXT, 1),
];
const SHIP_SHADES: u32 = 8;
/// Colours are looked up by this many bits of each channel.
const BITS: u32 = 6;

struct Palette {
    colors: Vec<[u8; 3]>,
    /// The nearest colour's index for each lookup key, found when it is first needed.
    nearest: Vec<Option<u8>>,
}

impl Palette {
    fn new(params: &Params) -> Self {
        let others = (1..params.players.into()).map(|player| palette::of_player(params, player));
        let ramps = RAMPS.into_iter().chain(others.clone().map(|color| (color, SHIP_SHADES)));
        let shades = ramps.flat_map(|(color, count)| {
            (1..=count)
                .map(move |shade| color.faded((255 * shade / count) as u8).over(palette::SPACE))
        });
        let craft = [palette::SHIP, palette::SAUCER].into_iter().chain(others);
        let (tints, cores) = (craft.clone().map(palette::tint), craft.map(palette::core));
        let colors = [palette::SPACE, palette::ROCK_TINT]
            .into_iter()
            .chain(tints)
            .chain(cores)
            .chain(shades);
        let colors = colors.map(|it| [it.red, it.green, it.blue]).collect();
        Self { colors, nearest: vec![None; 1 << (3 * BITS)] }
    }

    /// A picture as runs of one index, with their lengths.
    fn runs_of(&mut self, mut picture: &[u8]) -> impl Iterator<Item = (u8, usize)> {
        let mut next = move || {
            let index = self.index_of(*picture.first_chunk()?);
            let length = 1 + common_prefix(picture, &picture[3..]) / 3;
            picture = &picture[3 * length..];
            Some((index, length))
        };
        let mut coming = next();
        std::iter::from_fn(move || {
            let (index, mut length) = coming?;
            loop {
                coming = next();
                match coming {
                    Some((same, more)) if same == index => length += more,
                    _ => return Some((index, length)),
                }
            }
        })
    }

    #[inline(always)]
    fn index_of(&mut self, pixel: [u8; 3]) -> u8 {
        let coarse = pixel.map(|level| level >> (8 - BITS));
        let key = coarse.iter().fold(0, |key, &level| (key << BITS) | usize::from(level));
        *self.nearest[key].get_or_insert_with(|| {
            let middle = coarse.map(|level| (2 * level + 1) << (7 - BITS));
            let distance = |index: &usize| {
                let gaps = self.colors[*index].iter().zip(middle).map(|(a, b)| a.abs_diff(b));
                gaps.map(|gap| u32::from(gap).pow(2)).sum::<u32>()
            };
            (0..self.colors.len()).min_by_key(distance).unwrap_or(0) as u8
        })
    }
}

/// How many bytes are the same at the start of both.
#[inline(always)]
fn common_prefix(one: &[u8], other: &[u8]) -> usize {
    let mut same = 0;
    while let Some((word, other_word)) = one[same..].first_chunk().zip(other[same..].first_chunk())
    {
        let difference = u64::from_le_bytes(*word) ^ u64::from_le_bytes(*other_word);
        if difference != 0 {
            return same + difference.trailing_zeros() as usize / 8;
        }
        same += 8;
        if same == 8 {
            let blocks =
                one[same..].as_chunks::<64>().0.iter().zip(other[same..].as_chunks::<64>().0);
            let is_same = |(a, b): &(&[u8; 64], &[u8; 64])| {
                a.iter().zip(*b).fold(0, |bits, (a, b)| bits | (a ^ b)) == 0
            };
            same += 64 * blocks.take_while(is_same).count();
        }
    }
    same + one[same..].iter().zip(&other[same..]).take_while(|(a, b)| a == b).count()
}

pub(super) fn write(
    film: &Film,
    out: &mut dyn Write,
    progress: Progress,
) -> Result<(), ExportError> {
    let (side, mut palette) = (film.size as u16, Palette::new(film.params()));
    let mut encoder = Encoder::new(out, side, side, palette.colors.as_flattened())?;
    encoder.set_repeat(Repeat::Infinite)?;

    // Delays are in 10 ms. Rounding each frame's start, not its length, keeps the error under 5 ms.
    let start_of = |frame: u64| (200 * frame + u64::from(film.fps)) / (2 * u64::from(film.fps));
    let (mut lzw, mut frame) = (Lzw::new(palette.colors.len()), 0);
    film.pictures(progress, |picture| {
        frame += 1;
        let delay = (start_of(frame) - start_of(frame - 1)) as u16;
        let buffer = Cow::Borrowed(lzw.compress(palette.runs_of(picture)));
        Ok(encoder.write_lzw_pre_encoded_frame(&Frame {
            delay,
            width: side,
            height: side,
            buffer,
            ..Frame::default()
        })?)
    })?;
    encoder.into_inner()?;
    Ok(())
}
