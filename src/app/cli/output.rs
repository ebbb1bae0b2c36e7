//! What commands print, and how they end.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use clap::error::{ContextKind, ErrorKind};
use engine::text::printable;
use indicatif::{ProgressBar, ProgressStyle};
use sim::env::EnvError;

use crate::signals::{self, SIGINT};

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// All is well.
    Good,
    /// A replay failed or differed.
    Failed,
    /// Bad usage, or a file that cannot be read or written.
    Unusable,
    /// The signal with this number stopped it.
    Signalled(u8),
    /// The reader of the output has gone.
    ClosedPipe,
}

impl Status {
    /// Its number. Those for signals are as shells report them.
    pub fn code(self) -> u8 {
        match self {
            Self::Good => 0,
            Self::Failed => 1,
            Self::Unusable => 2,
            Self::Signalled(signal) => 128 + signal,
            Self::ClosedPipe => 141,
        }
    }
}

/// Why a command stopped, in one line.
#[derive(Debug)]
pub struct Failure {
    status: Status,
    message: String,
}

impl Failure {
    /// Bad usage, or something that cannot be had.
    pub fn new(message: impl Display) -> Self {
        Self { status: Status::Unusable, message: message.to_string() }
    }

    /// Trouble with the file at `path`.
    pub fn at(path: &Path, cause: impl Display) -> Self {
        Self::new(format_args!("{}: {cause}", path.display()))
    }

    /// The signal with this number stopped the command.
    pub fn signalled(signal: u8) -> Self {
        let message = match signal {
            SIGINT => "interrupted".into(),
            _ => format!("interrupted by signal {signal}"),
        };
        Self { status: Status::Signalled(signal), message }
    }

    /// Fails once a signal has been caught.
    pub fn check_signals() -> Result<(), Self> {
        signals::received().map_or(Ok(()), |signal| Err(Self::signalled(signal)))
    }

    pub(super) fn report(self) -> Status {
        if self.status != Status::ClosedPipe {
            note(format_args!("asteroids: {}", self.message));
        }
        self.status
    }
}

impl From<EnvError> for Failure {
    fn from(error: EnvError) -> Self {
        match (signals::received(), &error) {
            (Some(signal), EnvError::Stopped) => Self::signalled(signal),
            (_, EnvError::Agent(fault)) if fault.traceback.is_some() => {
                fault.traceback.iter().flat_map(|it| it.lines()).for_each(note);
                Self::new("the agent failed")
            }
            _ => Self::new(error),
        }
    }
}

/// For errors on standard output, which has no path.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        let is_closed = error.kind() == io::ErrorKind::BrokenPipe;
        let status = if is_closed { Status::ClosedPipe } else { Status::Unusable };
        Self { status, message: format!("cannot write the output: {error}") }
    }
}

/// Prints a line on standard output. Control characters in it are spelt out.
pub fn say(line: impl Display) -> Result<(), Failure> {
    Ok(writeln!(io::stdout(), "{}", printable(&line.to_string()))?)
}

/// As [`say`], on standard error, where a failure has nowhere to be reported.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

/// Prints indented JSON.
pub fn say_json(value: &serde_json::Value) -> Result<(), Failure> {
    let lines: Vec<_> = format!("{value:#}").lines().map(printable).collect();
    Ok(writeln!(io::stdout(), "{}", lines.join("\n"))?)
}

/// Prints rows as CSV. Users' text must have gone through [`text_cell`].
pub fn say_csv(rows: impl IntoIterator<Item = Vec<String>>) -> Result<(), Failure> {
    let mut out = csv::Writer::from_writer(io::stdout().lock());
    for row in rows {
        out.write_record(row).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error.into(),
            other => Failure::new(format_args!("{other:?}")),
        })?;
    }
    Ok(out.flush()?)
}

/// `text`, so that a spreadsheet does not take it for a formula.
pub fn text_cell(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{}", printable(text))
}

/// A bar on standard error, drawn only on a terminal and cleared when dropped.
pub fn progress(total: u64, unit: &str) -> ProgressBar {
    let template = format!("{{wide_bar}} {{human_pos}}/{{human_len}} {unit}, {{eta}} left");
    let style = ProgressStyle::with_template(&template).expect("the template is well formed");
    ProgressBar::new(total).with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}

/// Prints help or the version, or turns a usage error into one line.
pub(super) fn usage(error: &clap::Error) -> Result<Status, Failure> {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        error.print()?;
        return Ok(if error.use_stderr() { Status::Unusable } else { Status::Good });
    }
    let text = error.to_string();
    let is_cause =
        |line: &&str| !line.starts_with("Usage:") && !line.starts_with("For more information");
    let lines: Vec<_> =
        text.lines().take_while(is_cause).map(str::trim).filter(|it| !it.is_empty()).collect();
    let cause = lines.join(" ").trim_start_matches("error: ").replace(" tip:", ";");
    // A stray word is most often a value whose option was left out.
    let is_stray = error.kind() == ErrorKind::UnknownArgument
        && error.get(ContextKind::InvalidArg).is_some_and(|it| !it.to_string().starts_with('-'));
    Err(Failure::new(match text.lines().find_map(|line| line.strip_prefix("Usage:")) {
        Some(usage) if is_stray => format!("{cause}; usage:{usage}"),
        _ => cause,
    }))
}
