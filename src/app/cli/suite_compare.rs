//! `asteroids suite compare`.

use std::path::{Path, PathBuf};

use arena::report::{
    comparison_caveats, comparison_rows, comparison_tables, latex_table, markdown_table,
    markdown_text,
};
use arena::suite::{Comparison, MAX_METHODS, Method};
use clap::Args;
use serde_json::json;

use super::output::{note, say, say_csv, say_json, text_cell};
use super::paths::for_python;
use super::suite::{Part, check};
use super::summary::print_table;
use super::{Failure, Python, Status};

/// Compare results and shipped baselines: scores, paired differences and a figure
#[derive(Args)]
#[command(after_help = "\
Results are checked as by `suite score`, and compared on the tasks that they all have.

Example:
  asteroids suite compare results/mine ppo-10M planner --latex --figure suite.pdf")]
pub struct Compare {
    /// A result with all of one method's runs, or a shipped baseline: ppo-1M, ppo-10M, ppo-100M,
    /// ppo-pixels-10M, autopilot, planner or random
    #[arg(required = true, value_name = "METHOD", num_args = 1..=MAX_METHODS)]
    methods: Vec<PathBuf>,
    /// What to call them, in their order [default: as they are given]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    names: Option<Vec<String>>,
    #[command(flatten)]
    part: Part,
    /// Refuse a result that was not played with this salt
    #[arg(long, value_name = "TEXT")]
    salt: Option<String>,
    /// Draw the scores and learning curves into a .png, .pdf or .svg. It needs matplotlib
    #[arg(long, value_name = "PATH")]
    figure: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long, group = "format")]
    json: bool,
    /// Print the tables in Markdown
    #[arg(long, group = "format")]
    markdown: bool,
    /// Print the tables in LaTeX
    #[arg(long, group = "format")]
    latex: bool,
    /// Print a row of CSV for each figure
    #[arg(long, group = "format")]
    csv: bool,
}

impl Compare {
    pub fn run(self, python: Python) -> Result<Status, Failure> {
        let given = || self.methods.iter().map(|it| it.to_string_lossy().into()).collect();
        let names: Vec<String> = self.names.clone().unwrap_or_else(given);
        if names.len() != self.methods.len() {
            return Err(Failure::new("--names needs one name for each method"));
        }
        let mut methods = Vec::new();
        for path in &self.methods {
            let Some(method) = self.load(path, python)? else { return Ok(Status::Failed) };
            methods.push(method);
        }
        let named = names.into_iter().zip(methods.iter().cloned()).collect();
        let comparison = Comparison::of(named, &self.part.clone().into()).map_err(Failure::new)?;
        self.print(&comparison)?;
        if let Some(path) = &self.figure {
            let keywords =
                json!({"path": for_python(path), "comparison": comparison, "measures": methods});
            python("--figure", keywords)?;
        }
        Ok(Status::Good)
    }

    /// There is no method if its result is refused.
    fn load(&self, path: &Path, python: Python) -> Result<Option<Method>, Failure> {
        let is_name = !path.to_string_lossy().contains(['.', '/', '\\']);
        if !is_name || sim::files::is_folder(path) {
            return check(&[path.into()], &self.part, self.salt.as_deref());
        }
        let baseline = python("a shipped baseline", json!({"name": path.to_string_lossy()}))?;
        serde_json::from_value(baseline).map(Some).map_err(|error| Failure::at(path, error))
    }

    fn print(&self, comparison: &Comparison) -> Result<(), Failure> {
        let caveats = comparison_caveats(comparison);
        if self.json {
            return say_json(&json!(comparison));
        } else if self.csv {
            caveats.into_iter().for_each(note);
            return say_csv(comparison_rows(comparison, text_cell));
        }
        for rows in comparison_tables(comparison) {
            match (self.markdown, self.latex) {
                (true, _) => markdown_table(&rows).into_iter().try_for_each(say)?,
                (_, true) => latex_table(&rows).into_iter().try_for_each(say)?,
                _ => print_table(&rows, &[0])?,
            }
            say("")?;
        }
        caveats.iter().try_for_each(|caveat| match (self.markdown, self.latex) {
            (true, _) => say(markdown_text(caveat)),
            (_, true) => say(format_args!("% {caveat}")),
            _ => say(caveat),
        })
    }
}
