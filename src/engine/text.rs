//! Helpers for messages.

use std::path::Path;

use crate::game::units::TICKS_PER_SECOND;

/// `text` with control characters spelt out, so that it cannot drive a terminal.
pub fn printable(text: &str) -> String {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        // JSON's way of escaping, so that JSON stays JSON.
        if is_unsafe(c) { out.push_str(&format!("\\u{:04x}", c as u32)) } else { out.push(c) }
    }
    out
}

/// Says that `given` is no known `what`, and suggests the nearest of `known`, or lists a few
/// of which none is near.
pub fn unknown<'a>(what: &str, given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let given: String = given.chars().take(80).collect();
    let likeness = |name: &str| {
        let given = given.to_lowercase();
        strsim::sorensen_dice(&given, name) + strsim::normalized_damerau_levenshtein(&given, name)
    };
    let known: Vec<_> = known.into_iter().collect();
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest.filter(|name| likeness(name) > 0.6 || known.len() > 40) {
        Some(nearest) => format!("unknown {what} {given:?}; did you mean {nearest:?}?"),
        None => format!("unknown {what} {given:?}; there are {}", known.join(", ")),
    }
}

/// What a file that is sent to others may say of `path`. Of an absolute one, that is the way to it
/// from the working folder, or else its last name.
pub fn public_name(path: &Path) -> String {
    let within = std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
    let within = within.filter(|rest| !rest.as_os_str().is_empty());
    let last = path.file_name().map(Path::new).filter(|_| path.has_root());
    within.or(last).unwrap_or(path).to_string_lossy().into()
}

/// A number of ticks as minutes and seconds, such as `12:05`.
pub fn clock(ticks: u64) -> String {
    let seconds = ticks / u64::from(TICKS_PER_SECOND);
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// The items, with commas between them.
pub fn listed(items: impl IntoIterator<Item: std::fmt::Display>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}
