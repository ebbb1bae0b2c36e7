//! Rules as people write them: preset names, TOML files and keywords, in pixels and seconds.

mod changes;
#[doc(hidden)]
pub mod ids;
mod print;
mod syntax;
#[cfg(test)]
mod tests;
#[doc(hidden)]
pub mod toml_file;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use changes::InvalidChange;
#[doc(hidden)]
pub use changes::{ROCK_SPEED, is_set_by, stored};
#[doc(hidden)]
pub use print::stated;

use crate::game::Rules;
use crate::text;

/// The presets' names.
const PRESETS: [&str; 4] = ["classic", "arcade", "dodge", "clear"];

/// Why rules could not be had.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum RulesError {
    #[error("{}: {source}", path.display())]
    Unreadable { path: PathBuf, source: io::Error },
    /// The message names the key, and the file and line where there is one.
    #[error("{0}")]
    Invalid(String),
}

impl Rules {
    /// The preset of this name.
    pub fn preset(name: &str) -> Option<Self> {
        fn task(text: &str) -> Rules {
            Rules::from_toml(text).expect("the tests play each built-in file")
        }
        static DODGE: LazyLock<Rules> = LazyLock::new(|| task(include_str!("dodge.toml")));
        static CLEAR: LazyLock<Rules> = LazyLock::new(|| task(include_str!("clear.toml")));
        match name {
            "classic" => Some(Self::classic()),
            "arcade" => Some(Self::arcade()),
            "dodge" => Some(DODGE.clone()),
            "clear" => Some(CLEAR.clone()),
            _ => None,
        }
    }

    /// The name of the preset that these rules equal, or "custom".
    pub fn name(&self) -> &'static str {
        let same = |name: &&str| Self::preset(name).as_ref() == Some(self);
        PRESETS.into_iter().find(same).unwrap_or("custom")
    }

    /// A preset by its name, or else the TOML file at this path.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, RulesError> {
        let path = name_or_path.as_ref();
        let name = path.to_string_lossy();
        if let Some(preset) = Self::preset(&name) {
            return Ok(preset);
        }
        if !name.contains(['.', '/', '\\']) && !path.is_file() {
            return Err(RulesError::Invalid(text::unknown("preset", &name, PRESETS)));
        }
        toml_file::load(path, Self::from_toml)
    }

    /// Reads a rule file's text: changes to its `preset`, or to `classic` if it names none.
    pub fn from_toml(text: &str) -> Result<Self, RulesError> {
        toml_file::parse(text, |table| Self::classic().changed(&table))
    }
}
