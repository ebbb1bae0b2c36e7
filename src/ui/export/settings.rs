//! What to export, and as what.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use sim::files::Kind;
use sim::render;
use sim::replay::Replay;

use super::ExportError;
use super::error::require;

/// The longest film or sound: six hours, which is about what a WAV file can hold.
pub const MAX_SECONDS: u64 = 6 * 3600;
/// The most that an `.npz` file's observations may take once loaded: 64 GiB.
pub const MAX_ARRAY_BYTES: u64 = 64 << 30;

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A small looping animation, in few colours.
    Gif,
    /// The picture at one tick.
    Png,
    /// A looping animation with every pixel exact.
    Apng,
    /// The sound, in 16-bit stereo.
    Wav,
    /// H.264 with AAC sound. It needs `ffmpeg` on the `PATH`.
    Mp4,
    /// NumPy arrays of the episode's transitions.
    Npz,
    /// A page that plays it in a browser, with no network or server.
    Html,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 7] =
        [Self::Gif, Self::Png, Self::Apng, Self::Wav, Self::Mp4, Self::Npz, Self::Html];

    /// Its file names' ending, without the dot.
    pub fn extension(self) -> &'static str {
        ["gif", "png", "apng", "wav", "mp4", "npz", "html"][self as usize]
    }

    /// The format that a file's ending names, in either case.
    pub fn of(path: &Path) -> Result<Self, ExportError> {
        let ending = path.extension().unwrap_or_default();
        Self::ALL.into_iter().find(|it| ending.eq_ignore_ascii_case(it.extension())).ok_or_else(
            || {
                let endings = Self::list(&Self::ALL);
                ExportError::Invalid(format!(
                    "{}: the name must end in one of {endings}",
                    path.display()
                ))
            },
        )
    }

    /// What its files hold.
    #[doc(hidden)]
    pub fn kind(self) -> Kind {
        match self {
            Self::Gif => Kind::Gif,
            Self::Png | Self::Apng => Kind::Png,
            Self::Wav => Kind::Wav,
            Self::Mp4 => Kind::Mp4,
            Self::Npz => Kind::Transitions,
            Self::Html => Kind::Page,
        }
    }

    fn list(formats: &[Self]) -> String {
        formats.iter().map(|it| format!(".{}", it.extension())).collect::<Vec<_>>().join(", ")
    }
}

/// The choices in an export. One that the format has no use for is refused.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The first tick: 0 unless given.
    #[serde(rename = "from_tick")]
    pub from: Option<u64>,
    /// The last tick: the replay's last unless given, or if that comes first.
    #[serde(rename = "to_tick")]
    pub to: Option<u64>,
    /// The tick of a PNG: the replay's last unless given. A page opens paused at it.
    pub tick: Option<u64>,
    /// The side of the pictures in pixels: 1024 for PNG and MP4 and 512 for animations unless given.
    pub size: Option<u32>,
    /// Frames in a second: 60 for MP4 and 30 for animations unless given.
    pub fps: Option<u32>,
    /// Seconds of play in a second of film: 1 unless given.
    pub speed: Option<f64>,
    /// Raises the speed, if need be, until the play takes at most this many seconds.
    pub fit: Option<f64>,
    /// The observations in an `.npz` file: those that the replay was played with unless given.
    pub obs_type: Option<String>,
    /// Whose observations, actions and rewards an `.npz` file has: the first player's unless given.
    pub player: Option<usize>,
    /// A second replay, which a page shows faintly.
    pub ghost: Option<PathBuf>,
    /// The saved policy that played. A page then holds it, and shows its action probabilities.
    pub policy: Option<PathBuf>,
}

fn require_in<T: PartialOrd + Display>(
    name: &str,
    value: Option<T>,
    range: RangeInclusive<T>,
) -> Result<(), ExportError> {
    value.map_or(Ok(()), |value| {
        require(range.contains(&value), || {
            format!("{name} must be from {} to {}, not {value}", range.start(), range.end())
        })
    })
}

impl Settings {
    #[doc(hidden)]
    pub fn check(&self, format: Format) -> Result<(), ExportError> {
        use Format::{Apng, Gif, Html, Mp4, Npz, Png, Wav};
        let uses: [(_, _, &[_]); 11] = [
            ("from", self.from.is_some(), &[Gif, Apng, Wav, Mp4, Npz]),
            ("to", self.to.is_some(), &[Gif, Apng, Wav, Mp4, Npz]),
            ("tick", self.tick.is_some(), &[Png, Html]),
            ("size", self.size.is_some(), &[Gif, Png, Apng, Mp4, Npz]),
            ("fps", self.fps.is_some(), &[Gif, Apng, Mp4]),
            ("speed", self.speed.is_some(), &[Gif, Apng, Wav, Mp4]),
            ("fit", self.fit.is_some(), &[Gif, Apng, Wav, Mp4]),
            ("obs_type", self.obs_type.is_some(), &[Npz]),
            ("player", self.player.is_some(), &[Npz]),
            ("ghost", self.ghost.is_some(), &[Html]),
            ("policy", self.policy.is_some(), &[Html]),
        ];
        for (name, is_given, formats) in uses {
            require(!is_given || formats.contains(&format), || {
                let (formats, extension) = (Format::list(formats), format.extension());
                format!("the option \"{name}\" is for {formats}, not for .{extension}")
            })?;
        }
        require_in("size", self.size, render::SIZES)?;
        require(format != Mp4 || self.size.is_none_or(|size| size % 2 == 0), || {
            "an MP4's size must be even".into()
        })?;
        // Browsers slow down a GIF whose frames last less than 20 ms.
        require_in("fps", self.fps, 1..=if format == Gif { 50 } else { 60 })?;
        require_in("speed", self.speed, 0.01..=100_000.0)?;
        require_in("fit", self.fit, 0.1..=MAX_SECONDS as f64)
    }

    /// The tick of a picture.
    pub(crate) fn shown_tick(&self, replay: &Replay) -> Result<u64, ExportError> {
        let (tick, last) = (self.tick.unwrap_or(replay.ticks()), replay.ticks());
        require(tick <= last, || format!("tick {tick} is after the replay's last, {last}"))?;
        Ok(tick)
    }

    /// The first and last tick.
    pub(super) fn ticks(&self, replay: &Replay) -> Result<(u64, u64), ExportError> {
        let (first, last) =
            (self.from.unwrap_or(0), self.to.unwrap_or(u64::MAX).min(replay.ticks()));
        require(first <= last, || format!("the first tick, {first}, is after the last, {last}"))?;
        Ok((first, last))
    }
}
