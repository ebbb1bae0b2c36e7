//! Reads a rule file or a task file, and names the line of whatever is wrong with it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use toml::Table;
use toml::de::{DeTable, DeValue};

use super::{InvalidChange, RulesError, syntax};

const MAX_FILE_BYTES: u64 = 256 * 1024;

/// What `read` makes of the text of the file at `path`.
pub fn load<T>(
    path: &Path,
    read: impl FnOnce(&str) -> Result<T, RulesError>,
) -> Result<T, RulesError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|source| RulesError::Unreadable { path: path.into(), source })?;
    let invalid = |message: String| RulesError::Invalid(format!("{}: {message}", path.display()));
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(invalid(format!("a rule or task file is at most {MAX_FILE_BYTES} bytes long")));
    }
    let text = String::from_utf8(bytes)
        .map_err(|_| invalid("not UTF-8 text, which TOML must be; save it as UTF-8".into()))?;
    if text.trim().is_empty() {
        return Err(invalid("the file is empty".into()));
    }
    read(&text).map_err(|error| invalid(error.to_string()))
}

/// What `read` makes of the table in `text`.
pub fn parse<T>(
    text: &str,
    read: impl FnOnce(Table) -> Result<T, InvalidChange>,
) -> Result<T, RulesError> {
    let line_index = |offset| text.bytes().take(offset).filter(|&it| it == b'\n').count();
    let at = |offset: Option<usize>, message: &str| {
        let line = offset.map(|offset| 1 + line_index(offset));
        RulesError::Invalid(line.map_or(message.into(), |line| format!("line {line}: {message}")))
    };
    let table: Table = text.parse().map_err(|error: toml::de::Error| {
        let offset = error.span().map(|span| span.start);
        let line = offset.and_then(|it| text.lines().nth(line_index(it))).unwrap_or_default();
        at(offset, &syntax::explain(line, error.message()))
    })?;
    read(table).map_err(|InvalidChange { keys, message }| {
        at(keys.iter().find_map(|key| offset_of(text, key)), &message)
    })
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
