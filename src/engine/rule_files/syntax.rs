//! Says how to mend a line that is not TOML. The parser's own message names neither key nor fix.

use toml::Value;

/// The message for `line`, at which the parser stopped with `cause`.
pub(super) fn explain(line: &str, cause: &str) -> String {
    let line = line.split('#').next().unwrap_or_default().trim_start_matches('\u{feff}').trim();
    let shown: String = line.chars().take(80).collect();
    match fix(line) {
        Some(fix) => format!("`{shown}` is not TOML: {fix}"),
        None if line.is_empty() => cause.into(),
        None => format!("{cause}, in `{shown}`"),
    }
}

fn fix(line: &str) -> Option<String> {
    let is_word = |text: &str| {
        (1..=40).contains(&text.len())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let (key, value) = line.split_once(['=', ':'])?;
    let (key, value) = (Some(key.trim()).filter(|key| is_word(key))?, value.trim());
    if line[key.len()..].trim_start().starts_with(':') {
        return Some(format!("put = after {key}, not a colon"));
    }
    if value.parse::<Value>().is_ok() {
        return None;
    }
    let word = value.trim_matches(['“', '”', '‘', '’']);
    let is_number = |text: &str| text.len() <= 40 && text.parse::<f64>().is_ok_and(f64::is_finite);
    Some(match &*word.to_lowercase() {
        "none" | "null" | "nil" => format!("for no value, write {key} = \"none\""),
        "true" | "yes" | "on" => format!("write {key} = true, in small letters"),
        "false" | "no" | "off" => format!("write {key} = false, in small letters"),
        _ if is_number(word) => format!("write {key} = {}", word.parse::<f64>().ok()?),
        _ if is_number(&word.replace(',', "")) && word.ends_with(',') => {
            "leave out the comma at its end".into()
        }
        // 1,500 is either number, depending on where one lives.
        _ if is_number(&word.replace(',', "")) && is_number(&word.replace(',', ".")) => format!(
            "a number has no comma, so write {key} = {} for a fraction, or {} for a whole number",
            word.replace(',', "."),
            word.replace(',', "")
        ),
        _ if word.starts_with(|c: char| c.is_ascii_digit()) => {
            "write one plain number, with no unit or separators".into()
        }
        _ if is_word(word) => format!("text needs straight quotes, so write {key} = \"{word}\""),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use crate::game::Rules;

    #[test]
    fn line_that_is_not_toml_is_quoted_with_its_fix() {
        for (line, fix) in [
            ("extra_ship_every = None", r#"write extra_ship_every = "none""#),
            ("saucer = False", "write saucer = false"),
            ("ship_delay = 1,5", "write ship_delay = 1.5 for a fraction"),
            ("extra_ship_every = 10,000", "or 10000 for a whole number"),
            ("ship_delay = .5", "write ship_delay = 0.5"),
            ("ship_delay = 2 s", "no unit"),
            ("ships = 3,", "leave out the comma"),
            ("ships: 3", "put = after ships"),
            ("preset = arcade", r#"write preset = "arcade""#),
            ("preset = “arcade”", r#"write preset = "arcade""#),
            ("gun = false", "duplicate key"),
        ] {
            let text = format!("gun = true\r\n{line} # a note\r\n");
            let message = Rules::from_toml(&text).unwrap_err().to_string();
            assert!(message.starts_with("line 2: "), "{message}");
            assert!(message.contains(&format!("`{line}`")) && message.contains(fix), "{message}");
        }
    }
}
