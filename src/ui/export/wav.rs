//! WAV. The length is known ahead, so the header is written once and the output need not seek.

use std::io::Write;

use super::film::SOUND_BYTES_PER_TICK;
use super::{ExportError, Film, Progress};
use crate::sound::SAMPLE_RATE;

const PCM: u16 = 1;
const CHANNELS: u16 = 2;
const SAMPLE_BITS: u16 = 16;
const FRAME_BYTES: u16 = CHANNELS * SAMPLE_BITS / 8;

pub(super) fn write(
    film: &Film,
    out: &mut dyn Write,
    progress: Progress,
) -> Result<(), ExportError> {
    let data_bytes = film.sound_ticks() as u32 * SOUND_BYTES_PER_TICK as u32;
    let header: [&[u8]; 12] = [
        b"RIFF",
        &(36 + data_bytes).to_le_bytes(),
        b"WAVEfmt ",
        &16u32.to_le_bytes(),
        &PCM.to_le_bytes(),
        &CHANNELS.to_le_bytes(),
        &SAMPLE_RATE.to_le_bytes(),
        &(SAMPLE_RATE * u32::from(FRAME_BYTES)).to_le_bytes(),
        &FRAME_BYTES.to_le_bytes(),
        &SAMPLE_BITS.to_le_bytes(),
        b"data",
        &data_bytes.to_le_bytes(),
    ];
    out.write_all(&header.concat())?;
    film.sound(film.sound_ticks(), progress, |samples| Ok(out.write_all(samples)?))
}
