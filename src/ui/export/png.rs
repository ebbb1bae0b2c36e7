//! PNG, still and animated.

use std::io::Write;

use png::{ColorType, DeflateCompression, Encoder, Filter};
use sim::render::View;
use sim::replay::Replay;

use super::{ExportError, Film, Progress, Settings};

fn encoder(out: &mut dyn Write, size: u32) -> Encoder<'static, &mut dyn Write> {
    let mut encoder = Encoder::new(out, size, size);
    encoder.set_color(ColorType::Rgb);
    encoder.set_deflate_compression(DeflateCompression::Level(6));
    // Lines on a flat ground have few colours, which filters only turn into more.
    encoder.set_filter(Filter::NoFilter);
    encoder
}

pub(super) fn write_still(
    replay: &Replay,
    settings: &Settings,
    out: &mut dyn Write,
) -> Result<(), ExportError> {
    let (tick, size) = (settings.shown_tick(replay)?, settings.size.unwrap_or(1024));
    let mut view = View::opening(replay);
    view.play(replay.inputs_in(0..tick));
    let mut picture = vec![0; 3 * size.pow(2) as usize];
    view.rgb(size, &mut picture);

    let mut writer = encoder(out, size).write_header()?;
    writer.write_image_data(&picture)?;
    Ok(writer.finish()?)
}

pub(super) fn write_animation(
    film: &Film,
    out: &mut dyn Write,
    progress: Progress,
) -> Result<(), ExportError> {
    const FOR_EVER: u32 = 0;
    let mut encoder = encoder(out, film.size);
    encoder.set_animated(film.picture_count() as u32, FOR_EVER)?;
    encoder.set_frame_delay(1, film.fps as u16)?;
    let mut writer = encoder.write_header()?;
    film.pictures(progress, |picture| Ok(writer.write_image_data(picture)?))?;
    Ok(writer.finish()?)
}
