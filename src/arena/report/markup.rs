//! Tables as Markdown and LaTeX. The first row is the header, and the first column has labels.

/// `text`, with each character that `escape` has a spelling for spelt so.
fn escaped(text: &str, escape: impl Fn(char) -> Option<String>) -> String {
    let text = engine::text::printable(text);
    text.chars().map(|it| escape(it).unwrap_or_else(|| it.into())).collect()
}

/// `text`, so that Markdown shows it as it is.
pub fn markdown_text(text: &str) -> String {
    escaped(text, |it| r"\`*_[]<>|&~$:@".contains(it).then(|| format!("\\{it}")))
}

fn latex_text(text: &str) -> String {
    escaped(text, |it| match it {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => Some(format!("\\{it}")),
        '\\' => Some(r"\textbackslash{}".into()),
        '^' | '~' => Some(format!("\\{it}{{}}")),
        '<' | '>' | '|' => Some(format!("${it}$")),
        // At the start of a row, these would be taken for an option of the `\\` before them.
        '[' | '*' => Some(format!("{{{it}}}")),
        _ => None,
    })
}

fn joined(row: &[String], escape: fn(&str) -> String, separator: &str) -> String {
    Vec::from_iter(row.iter().map(|cell| escape(cell))).join(separator)
}

/// The lines of a Markdown table.
pub fn markdown_table(rows: &[Vec<String>]) -> Vec<String> {
    let line = |row: &Vec<String>| format!("| {} |", joined(row, markdown_text, " | "));
    let mut lines = Vec::from_iter(rows.iter().map(line));
    lines.insert(1, format!("|---|{}", "---:|".repeat(rows[0].len() - 1)));
    lines
}

/// The lines of a `tabular`, which needs no package.
pub fn latex_table(rows: &[Vec<String>]) -> Vec<String> {
    let line = |row: &Vec<String>| format!(r"{} \\", joined(row, latex_text, " & "));
    let mut lines = Vec::from_iter(rows.iter().map(line));
    lines.insert(1, r"\hline".into());
    lines.insert(0, format!(r"\begin{{tabular}}{{l{}}}", "r".repeat(rows[0].len() - 1)));
    lines.push(r"\end{tabular}".into());
    lines
}
