//! A bot's process, which can be waited for with a time limit, and killed.

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use sim::agents::KeepGoing;
use sim::env::{EnvError, Fault};

use super::messages::{self, GREETING, Reply, Request, Script, VERSION};
use super::{Log, Settings, channel};
use crate::threads::POLL;

/// For Python and this package to start, before any of the agent's code runs.
const START_TIMEOUT: Duration = Duration::from_secs(300);
/// For a process that is no longer needed to run its exit handlers, and flush its files.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);
/// For one that has been told to end to stop all that it has started, such as a container.
const KILL_TIMEOUT: Duration = Duration::from_secs(10);

/// It is `None` where there is no Python.
static COMMAND: Mutex<Option<HostCommand>> = Mutex::new(None);
/// Whether the program has been asked to stop, which ends any wait for a bot.
static IS_INTERRUPTED: Mutex<fn() -> bool> = Mutex::new(|| false);

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Says how to find out, during a long wait for a bot, that the program has been asked to stop.
pub fn set_interruption(is_interrupted: fn() -> bool) {
    *lock(&IS_INTERRUPTED) = is_interrupted;
}

/// What starts a process that answers [`Request`]s.
#[derive(Clone)]
pub struct HostCommand {
    pub python: OsString,
    pub arguments: Vec<OsString>,
    /// Further arguments, which only this `python` can use.
    pub search_path: Vec<OsString>,
}

/// Says how a bot's process is started.
pub fn set_command(command: HostCommand) {
    *lock(&COMMAND) = Some(command);
}

fn command_for(script: &Script, settings: &Settings) -> Result<Command, EnvError> {
    let HostCommand { python, arguments, search_path } = lock(&COMMAND).clone().ok_or_else(|| {
        EnvError::Invalid(format!(
            "{} needs the Python package, which this binary is not part of: see the README's pip install",
            script.name
        ))
    })?;
    let filled = |word: &String| {
        Vec::from_iter(word.split("{folder}").map(OsStr::new)).join(script.folder.as_os_str())
    };
    let words = match &settings.python {
        Some(words) => words.iter().map(filled).chain(arguments).collect(),
        None => [vec![python], arguments, search_path].concat(),
    };
    let mut command = Command::new(&words[0]);
    // The order of a set of strings must not differ between processes.
    command.args(&words[1..]).env("PYTHONHASHSEED", "0");
    // There is a process for each core already.
    for name in ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"] {
        command.env(name, std::env::var_os(name).unwrap_or("1".into()));
    }
    if settings.log.is_some() {
        command.stderr(Stdio::piped()).env("PYTHONIOENCODING", "utf-8:backslashreplace");
    }
    Ok(command)
}

/// How long a reply may take.
#[derive(Clone, Copy)]
pub struct Limit {
    wait: Duration,
    /// The time for a whole game, if that is what would run out.
    game: Option<Duration>,
}

impl Limit {
    pub fn of(timeout: Option<Duration>) -> Self {
        Self { wait: timeout.unwrap_or(Duration::MAX), game: None }
    }

    /// This limit, or what is left of the time for a game if that is less.
    pub fn within_game(self, game: Option<Duration>, spent: Duration) -> Self {
        let left = game.map(|game| game.saturating_sub(spent));
        left.filter(|&left| left < self.wait).map_or(self, |wait| Self { wait, game })
    }

    fn cause(self) -> String {
        match self.game {
            Some(game) => format!("used up its {} s for the game", game.as_secs_f64()),
            None => format!("timed out after {} s", self.wait.as_secs_f64()),
        }
    }
}

/// Dropping it kills it, with all that it has started.
pub struct Process {
    child: Child,
    /// Until it is told to exit, or has ended.
    pipes: Option<(channel::Input, BufReader<channel::Output>)>,
    /// The process that started it. A forked copy must leave it alone.
    parent: u32,
    request: Vec<u8>,
    /// The thread that copies what it prints to its log.
    logger: Option<JoinHandle<io::Result<u64>>>,
    /// How long its latest reply took.
    pub last_wait: Duration,
}

/// Reads on through short waits, until the time is up or `keep_going` says no.
struct Waiting<'a, 'b> {
    output: &'a mut BufReader<channel::Output>,
    left: Duration,
    keep_going: KeepGoing<'b>,
    is_stopped: bool,
}

impl Read for Waiting<'_, '_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        // Time is counted wait by wait, so that Ctrl-Z or a laptop's sleep costs an agent little.
        while self.output.buffer().is_empty() {
            let began = Instant::now();
            let filled = self.output.fill_buf().map(<[u8]>::len).map_err(|error| error.kind());
            self.left = self.left.saturating_sub(began.elapsed().min(2 * POLL));
            match filled {
                Ok(1..) if !self.left.is_zero() => break,
                Err(ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted) => {
                    let is_interrupted = *lock(&IS_INTERRUPTED);
                    self.is_stopped = !(self.keep_going)() || is_interrupted();
                }
                _ => return Ok(0),
            }
            if self.is_stopped || self.left.is_zero() {
                return Ok(0);
            }
        }
        self.output.read(out)
    }
}

impl Process {
    /// Returns once it is ready for a request.
    pub fn start(
        script: &Script,
        settings: &Settings,
        keep_going: KeepGoing,
    ) -> Result<Self, EnvError> {
        let command = command_for(script, settings)?;
        let program = command.get_program().to_owned();
        let failed = |cause: &dyn Display| {
            let printed = settings.log.as_ref().map(Log::text).unwrap_or_default();
            let last = printed.lines().last().map(|line| format!(": {line:.300}"));
            let (program, last) = (program.display(), last.unwrap_or_default());
            EnvError::Invalid(format!("cannot start {program} for an agent: {cause}{last}"))
        };
        let (child, input, output) = channel::spawn(command).map_err(|it| failed(&it))?;
        let (pipes, parent) = (Some((input, BufReader::new(output))), std::process::id());
        let (request, logger, last_wait) = Default::default();
        let mut process = Self { child, pipes, parent, request, logger, last_wait };
        if let Some((mut printed, mut log)) = process.child.stderr.take().zip(settings.log.clone())
        {
            let logger = thread::Builder::new().spawn(move || io::copy(&mut printed, &mut log));
            process.logger = Some(logger.map_err(|it| failed(&it))?);
        }
        let version = process.receive(Limit::of(Some(START_TIMEOUT)), keep_going, |output| {
            let mut printed = Vec::new();
            while !printed.ends_with(GREETING) {
                printed.push(messages::read(output)?);
            }
            messages::read::<String>(output)
        });
        match version {
            Ok(version) if version == VERSION => Ok(process),
            Ok(other) => Err(failed(&format_args!("it has asteroids-rl {other}, not {VERSION}"))),
            Err(EnvError::Agent(fault)) => Err(failed(&fault.cause)),
            Err(error) => Err(error),
        }
    }

    /// `fill` writes the observations that follow an `Act`. If the reply takes longer than
    /// `limit`, the process is killed.
    pub fn ask(
        &mut self,
        request: &Request,
        fill: &mut dyn FnMut(&mut [u8]),
        limit: Limit,
        keep_going: KeepGoing,
    ) -> Result<Reply, EnvError> {
        self.request.clear();
        messages::write(&mut self.request, request).expect("it is written to memory");
        if let &Request::Act { observation_bytes, .. } = request {
            let start = self.request.len();
            self.request.resize(start + observation_bytes, 0);
            fill(&mut self.request[start..]);
        }
        if let Some((input, _)) = &mut self.pipes {
            // If it has died, the wait says so.
            let _ = input.write_all(&self.request);
        }
        match self.receive(limit, keep_going, |it| messages::read(it))? {
            Reply::Failed(fault) => Err(fault.into()),
            reply => Ok(reply),
        }
    }

    /// Whether it can be asked again.
    pub fn is_usable(&self) -> bool {
        self.pipes.is_some() && self.parent == std::process::id()
    }

    fn receive<T>(
        &mut self,
        limit: Limit,
        keep_going: KeepGoing,
        read: impl FnOnce(&mut Waiting) -> Option<T>,
    ) -> Result<T, EnvError> {
        let (_, output) = self.pipes.as_mut().ok_or(Fault::new("its process has ended"))?;
        let mut waiting = Waiting { output, left: limit.wait, keep_going, is_stopped: false };
        if let Some(received) = read(&mut waiting) {
            self.last_wait = limit.wait - waiting.left;
            return Ok(received);
        }
        let (is_stopped, is_late) = (waiting.is_stopped, waiting.left.is_zero());
        // One that has closed its end is exiting, and its own status says more than ours would.
        let cause =
            match self.end(if is_stopped || is_late { Duration::ZERO } else { EXIT_TIMEOUT }) {
                _ if is_stopped => return Err(EnvError::Stopped),
                _ if is_late => limit.cause(),
                Ok(status) => format!("its process ended ({status})"),
                Err(error) => format!("its process ended ({error})"),
            };
        Err(Fault::new(cause).into())
    }

    /// Tells it to exit, without waiting.
    pub fn dismiss(&mut self) {
        self.pipes = None;
    }

    fn end(&mut self, patience: Duration) -> io::Result<ExitStatus> {
        self.dismiss();
        let has_ended = |child: &mut Child| !matches!(child.try_wait(), Ok(None));
        if !wait_until(patience, || has_ended(&mut self.child)) {
            channel::terminate(&mut self.child);
            if !wait_until(KILL_TIMEOUT, || has_ended(&mut self.child)) {
                self.child.kill()?;
            }
        }
        // Its last words may still be in the pipe, which a stray child could hold open for ever.
        let logger = self.logger.take();
        wait_until(EXIT_TIMEOUT, || logger.as_ref().is_none_or(JoinHandle::is_finished));
        self.child.wait()
    }
}

/// Whether `is_done` came true in time.
fn wait_until(patience: Duration, mut is_done: impl FnMut() -> bool) -> bool {
    let began = Instant::now();
    while !is_done() {
        if began.elapsed() >= patience {
            return false;
        }
        thread::sleep(Duration::from_millis(1));
    }
    true
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.parent == std::process::id() {
            let _ = self.end(EXIT_TIMEOUT);
        }
    }
}
