//! Tells what a file holds from its contents, since a name can be anything.

use std::io::{self, Read, Seek};

use zip::ZipArchive;

/// How our pages start, so that nobody's own page is replaced by one.
pub const PAGE_MARK: &str = "<!--asteroids-rl-->";

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Replay,
    Policy,
    /// The arrays that `export` writes.
    Transitions,
    /// Any other zip file, such as a checkpoint.
    Archive,
    Gif,
    /// Still or animated.
    Png,
    Wav,
    Mp4,
    Page,
    Other,
}

impl Kind {
    /// The kind of `file`. A replay that is cut short or damaged is still a replay.
    pub fn of(mut file: impl Read + Seek) -> io::Result<Self> {
        let mut start = Vec::new();
        file.rewind()?;
        file.by_ref().take(PAGE_MARK.len() as u64).read_to_end(&mut start)?;
        Ok(match start[..] {
            [0x89, b'A', b'S', b'T', b'R', b'L', ..] => Self::Replay,
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [b'G', b'I', b'F', b'8', ..] => Self::Gif,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'A', b'V', b'E', ..] => Self::Wav,
            [_, _, _, _, b'f', b't', b'y', b'p', ..] => Self::Mp4,
            [b'P', b'K', ..] => ZipArchive::new(file).map_or(Self::Other, Self::of_archive),
            _ if start == PAGE_MARK.as_bytes() => Self::Page,
            _ => Self::Other,
        })
    }

    fn of_archive(archive: ZipArchive<impl Read + Seek>) -> Self {
        let has = |name: &str| archive.index_for_name(&format!("{name}.npy")).is_some();
        if ["settings", "weights_0"].into_iter().all(has) {
            Self::Policy
        } else if ["observations", "actions", "terminations", "truncations"].into_iter().all(has) {
            Self::Transitions
        } else {
            Self::Archive
        }
    }

    /// For messages, with its article.
    #[cfg(not(target_family = "wasm"))]
    pub(super) fn description(self) -> &'static str {
        match self {
            Self::Replay => "a replay",
            Self::Policy => "a policy",
            Self::Transitions => "an episode's arrays",
            Self::Archive => "a checkpoint or other archive",
            Self::Gif => "a GIF",
            Self::Png => "a PNG",
            Self::Wav => "a WAV",
            Self::Mp4 => "an MP4",
            Self::Page => "an asteroids-rl page",
            Self::Other => "another kind of file",
        }
    }
}
