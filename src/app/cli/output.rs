//! What commands print, and how they end.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
#[cfg(unix)]
use std::os::fd::AsFd as Stream;
#[cfg(windows)]
use std::os::windows::io::AsHandle as Stream;
use std::path::Path;
use std::sync::OnceLock;

use clap::error::{ContextKind, ErrorKind};
use engine::text::printable;
use indicatif::{ProgressBar, ProgressStyle};
use sim::agents::PlayError;

use super::interrupt::SIGINT;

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

    pub(super) fn report(self) -> Status {
        if self.status != Status::ClosedPipe {
            note(format_args!("asteroids: {}", self.message));
        }
        self.status
    }
}

impl From<PlayError> for Failure {
    fn from(error: PlayError) -> Self {
        let PlayError::Agent(cause) = &error else { return Self::new(error) };
        if let Some(signal) = super::interrupt::received() {
            return Self::signalled(signal);
        }
        let text = cause.to_string();
        if !text.contains('\n') {
            return Self::new(text);
        }
        text.lines().for_each(note);
        Self::new("the agent failed")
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

/// A copy of a standard stream, which child processes do not inherit.
pub fn duplicate(stream: &impl Stream) -> io::Result<File> {
    #[cfg(unix)]
    return stream.as_fd().try_clone_to_owned().map(File::from);
    #[cfg(windows)]
    return stream.as_handle().try_clone_to_owned().map(File::from);
}

static KEPT_STDOUT: OnceLock<Option<File>> = OnceLock::new();

/// Has [`say`] go on printing to the present standard output, wherever that is redirected later.
pub fn keep_stdout() {
    KEPT_STDOUT.get_or_init(|| duplicate(&io::stdout()).ok());
}

fn print_line(text: String) -> Result<(), Failure> {
    Ok(match KEPT_STDOUT.get().and_then(Option::as_ref) {
        Some(mut kept) => kept.write_all((text + "\n").as_bytes()),
        None => writeln!(io::stdout(), "{text}"),
    }?)
}

/// Prints a line on standard output. Control characters in it are spelt out.
pub fn say(line: impl Display) -> Result<(), Failure> {
    print_line(printable(&line.to_string()))
}

/// As [`say`], on standard error, where a failure has nowhere to be reported.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

/// Prints indented JSON.
pub fn say_json(value: &serde_json::Value) -> Result<(), Failure> {
    let text: Vec<_> = format!("{value:#}").lines().map(printable).collect();
    print_line(text.join("\n"))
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
