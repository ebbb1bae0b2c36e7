//! Turns a replay into a page, a picture, a film, sound or arrays. Frames and steps are streamed.

mod error;
mod film;
mod gif;
mod lzw;
mod mp4;
mod npz;
#[doc(hidden)]
pub mod page;
mod png;
#[doc(hidden)]
pub mod report;
mod settings;
#[cfg(test)]
mod tests;
mod wav;

use std::io::Write;
use std::path::Path;

pub use error::ExportError;
use film::Film;
use page::Page;
pub use settings::{Format, MAX_ARRAY_BYTES, MAX_SECONDS, Settings};
use sim::files;
use sim::replay::Replay;

/// Told often how much is done, and of how much. Returning `false` cancels the export.
pub type Progress<'a> = &'a mut dyn FnMut(u64, u64) -> bool;

/// The largest [`preview`].
pub const MAX_PREVIEW_BYTES: usize = 3_000_000;

/// Writes `replay` to `out`. Settings that are wrong are refused before anything is written.
pub fn write(
    replay: &Replay,
    format: Format,
    settings: &Settings,
    out: &mut dyn Write,
    progress: Progress,
) -> Result<(), ExportError> {
    settings.check(format)?;
    let film = || Film::new(replay, format, settings);
    match format {
        Format::Gif => gif::write(&film()?, out, progress),
        Format::Png => png::write_still(replay, settings, out),
        Format::Apng => png::write_animation(&film()?, out, progress),
        Format::Wav => wav::write(&film()?, out, progress),
        Format::Mp4 => mp4::write(&film()?, out, progress),
        Format::Npz => npz::write(replay, settings, out, progress),
        Format::Html => Ok(out.write_all(Page::of_replay(replay, settings)?.html().as_bytes())?),
    }
}

/// Writes a file in the format that its ending names, whole or not at all. It replaces only a file
/// of the same kind.
pub fn save(
    replay: &Replay,
    path: &Path,
    settings: &Settings,
    progress: Progress,
) -> Result<(), ExportError> {
    let format = Format::of(path)?;
    files::check_writable(path, format.kind())?;
    files::write_atomically(path, |file| write(replay, format, settings, file, progress))
}

/// A GIF of the whole replay, sped up to fit 30 s and [`MAX_PREVIEW_BYTES`].
pub fn preview(replay: &Replay, progress: Progress) -> Result<Vec<u8>, ExportError> {
    let mut seconds = (replay.ticks() as f64 / 60.0).clamp(1.0, 30.0);
    loop {
        let settings =
            Settings { size: Some(384), fps: Some(20), fit: Some(seconds), ..Settings::default() };
        let mut gif = Vec::new();
        write(replay, Format::Gif, &settings, &mut gif, progress)?;
        if gif.len() <= MAX_PREVIEW_BYTES {
            return Ok(gif);
        }
        seconds *= 0.9 * MAX_PREVIEW_BYTES as f64 / gif.len() as f64;
    }
}

pub(crate) fn report(progress: Progress, done: u64, total: u64) -> Result<(), ExportError> {
    if progress(done, total) { Ok(()) } else { Err(ExportError::Cancelled) }
}
