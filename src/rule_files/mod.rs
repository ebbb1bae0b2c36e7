//! Rules as people write them: preset names, TOML files and keywords, in pixels and seconds.

mod changes;
mod print;
mod syntax;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use toml::Table;
use toml::de::{DeTable, DeValue};

use crate::game::Rules;
use crate::game::rules::InvalidRules;
use crate::text;

const MAX_FILE_BYTES: u64 = 256 * 1024;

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
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|source| RulesError::Unreadable { path: path.into(), source })?;
        let invalid = |message: String| RulesError::Invalid(format!("{name}: {message}"));
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(invalid(format!("a rule file is at most {MAX_FILE_BYTES} bytes long")));
        }
        let text = String::from_utf8(bytes)
            .map_err(|_| invalid("not UTF-8 text, which TOML must be; save it as UTF-8".into()))?;
        if text.trim().is_empty() {
            return Err(invalid("the file is empty".into()));
        }
        Self::from_toml(&text).map_err(|error| invalid(error.to_string()))
    }

    /// Reads a rule file's text: changes to its `preset`, or to `classic` if it names none.
    pub fn from_toml(text: &str) -> Result<Self, RulesError> {
        let line_index = |offset| text.bytes().take(offset).filter(|&it| it == b'\n').count();
        let at = |offset: Option<usize>, message: &str| {
            let line = offset.map(|offset| 1 + line_index(offset));
            RulesError::Invalid(
                line.map_or(message.into(), |line| format!("line {line}: {message}")),
            )
        };
        let table: Table = text.parse().map_err(|error: toml::de::Error| {
            let offset = error.span().map(|span| span.start);
            let line = offset.and_then(|it| text.lines().nth(line_index(it))).unwrap_or_default();
            at(offset, &syntax::explain(line, error.message()))
        })?;
        Self::classic().changed(&table).map_err(|InvalidRules { keys, message }| {
            at(keys.iter().find_map(|key| offset_of(text, key)), &message)
        })
    }
}

/// Where in `text` the value at a path such as `rocks.2.x` is, or the nearest thing that holds it.
fn offset_of(text: &str, path: &str) -> Option<usize> {
    let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let (mut value, mut offset) = (&root, None);
    for step in path.split('.') {
        let index = step.parse::<usize>().ok().and_then(|index| value.get(index));
        let Some(inner) = index.or_else(|| value.get(step)) else { break };
        (value, offset) = (inner.get_ref(), Some(inner.span().start));
    }
    offset
}
