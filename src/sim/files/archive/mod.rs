//! A `.zip` in place of a folder. Its members have paths such as `games.zip/episode-000000.replay`.

mod members;
mod reading;
mod writing;

use std::path::Path;

pub(super) use reading::Archive;
pub use writing::Appender;

/// The zip that `path` is or leads into, and the rest of the path, with `/` between its names.
pub(super) fn split(path: &Path) -> Option<(&Path, String)> {
    let is_zip = |it: &Path| it.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip"));
    let zip = path.ancestors().filter(|it| is_zip(it) && !it.is_dir()).last()?;
    let names = path.strip_prefix(zip).ok()?.iter().filter(|&name| name != ".");
    Some((zip, Vec::from_iter(names.map(|name| name.to_string_lossy())).join("/")))
}
