//! MP4, encoded by the user's ffmpeg.
//!
//! ffmpeg has one standard input, so it runs twice: for the sound, and then for the pictures. It
//! works in a temporary folder and never sees a name that the user chose.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::{ChildStdin, Command, Stdio};

use engine::game::units::TICKS_PER_SECOND;

use super::{ExportError, Film, Progress};
use crate::sound::SAMPLE_RATE;

/// What every browser and phone plays, with its colours stated so that none has to guess.
/// A new ffmpeg takes them from the frames, which `setparams` tags, and an old one from the options.
const VIDEO_CODING: &str = "-c:v libx264 -preset veryfast -crf 20 \
    -vf scale=out_color_matrix=bt709,format=yuv420p,\
    setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -movflags +faststart";

pub(super) fn write(
    film: &Film,
    out: &mut dyn Write,
    progress: Progress,
) -> Result<(), ExportError> {
    let folder = tempfile::tempdir().map_err(|error| {
        ExportError::Ffmpeg(format!("cannot make a temporary folder for ffmpeg: {error}"))
    })?;
    let [sound, video, log] =
        ["sound.m4a", "video.mp4", "log"].map(|name| folder.path().join(name));
    let (pictures, size, fps) = (film.picture_count(), film.size, film.fps);
    // The sound takes about a tenth of the time.
    let sound_share = pictures / 10;
    let total = sound_share + pictures;

    let mut command = ffmpeg(&format!("-f s16le -ar {SAMPLE_RATE} -ac 2 -i pipe:0 -c:a aac"));
    run(command.arg(file_url(&sound)), &log, |pipe| {
        let length = (pictures * u64::from(TICKS_PER_SECOND)).div_ceil(fps.into());
        let progress = &mut |done, length| progress(sound_share * done / length, total);
        film.sound(length, progress, |samples| Ok(pipe.write_all(samples)?))
    })?;

    let mut command = ffmpeg(&format!(
        "-f rawvideo -pixel_format rgb24 -video_size {size}x{size} -framerate {fps} -i pipe:0"
    ));
    command.arg("-i").arg(file_url(&sound)).args(["-c:a", "copy"]);
    run(command.args(VIDEO_CODING.split_whitespace()).arg(file_url(&video)), &log, |pipe| {
        let progress = &mut |done, _| progress(sound_share + done, total);
        film.pictures(progress, |picture| Ok(pipe.write_all(picture)?))
    })?;

    let mut video = File::open(video)
        .map_err(|error| ExportError::Ffmpeg(format!("ffmpeg left no video: {error}")))?;
    io::copy(&mut video, out)?;
    Ok(())
}

fn ffmpeg(arguments: &str) -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-loglevel", "error"]).args(arguments.split(' '));
    command
}

/// Without its protocol, a path with a colon or a leading dash would mean something else.
fn file_url(path: &Path) -> OsString {
    ["file:".as_ref(), path.as_os_str()].into_iter().collect()
}

/// Runs ffmpeg on what `feed` writes. Its messages go to `log`, because a pipe could fill up.
fn run(
    command: &mut Command,
    log: &Path,
    feed: impl FnOnce(&mut ChildStdin) -> Result<(), ExportError>,
) -> Result<(), ExportError> {
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(File::create(log)?);
    let mut child = command.spawn().map_err(|error| {
        ExportError::Ffmpeg(match error.kind() {
            ErrorKind::NotFound => {
                "MP4 needs ffmpeg on the PATH: install it, or export a .gif".into()
            }
            _ => format!("cannot start ffmpeg: {error}"),
        })
    })?;
    let fed = feed(child.stdin.as_mut().expect("its input is a pipe"));
    if let Err(ExportError::Cancelled) = fed {
        child.kill()?;
        child.wait()?;
        return fed;
    }
    // Waiting closes its input. If the pipe broke, it is ffmpeg that knows why.
    let status = child.wait()?;
    if status.success() && fed.is_ok() {
        return Ok(());
    }
    let messages = fs::read(log)?;
    // On a full disk, ffmpeg cannot write its reason either.
    fs::write(log, [0; 1 << 16]).map_err(|error| {
        let folder = std::env::temp_dir();
        ExportError::Ffmpeg(format!("ffmpeg cannot write in {}: {error}", folder.display()))
    })?;
    let log = String::from_utf8_lossy(&messages);
    let cause = log.lines().find(|line| !line.trim().is_empty()).unwrap_or("it gave no reason");
    Err(ExportError::Ffmpeg(format!("ffmpeg failed ({status}): {cause:.300}")))
}
