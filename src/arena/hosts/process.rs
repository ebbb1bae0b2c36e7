//! A bot's process, which can be waited for with a time limit, and killed.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::process::{Child, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use sim::agents::KeepGoing;
use sim::env::{EnvError, Fault};

use super::channel;
use super::messages::{self, GREETING, Reply, Request};
use crate::threads::POLL;

/// For Python and this package to start, before any of the agent's code runs.
const START_TIMEOUT: Duration = Duration::from_secs(300);
/// For a process that is no longer needed to run its exit handlers, and flush its files.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);

/// Whether the program has been asked to stop, which ends any wait for a bot.
static IS_INTERRUPTED: Mutex<fn() -> bool> = Mutex::new(|| false);

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Says how to find out, during a long wait for a bot, that the program has been asked to stop.
pub fn set_interruption(is_interrupted: fn() -> bool) {
    *lock(&IS_INTERRUPTED) = is_interrupted;
}

/// Dropping it kills it, with all that it has started.
pub struct Process {
    child: Child,
    /// Until it is told to exit, or has ended.
    pipes: Option<(channel::Input, BufReader<channel::Output>)>,
    /// The process that started it. A forked copy must leave it alone.
    parent: u32,
    request: Vec<u8>,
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
    pub fn start(words: &[OsString], keep_going: KeepGoing) -> Result<Self, EnvError> {
        let failed =
            |cause| EnvError::Invalid(format!("cannot start Python for an agent: {cause}"));
        let mut command = Command::new(&words[0]);
        // The order of a set of strings must not differ between processes.
        command.args(&words[1..]).env("PYTHONHASHSEED", "0");
        // There is a process for each core already.
        for name in ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"] {
            command.env(name, std::env::var_os(name).unwrap_or("1".into()));
        }
        let (child, input, output) =
            channel::spawn(command).map_err(|it| failed(it.to_string()))?;
        let (pipes, parent) = (Some((input, BufReader::new(output))), std::process::id());
        let mut process = Self { child, pipes, parent, request: Vec::new() };
        let greeted = process.receive(START_TIMEOUT, keep_going, |output| {
            let mut printed = Vec::new();
            while !printed.ends_with(GREETING) {
                printed.push(messages::read(output)?);
            }
            Some(())
        });
        match greeted {
            Err(EnvError::Agent(fault)) => Err(failed(fault.cause)),
            greeted => greeted.map(|()| process),
        }
    }

    /// `fill` writes the observations that follow an `Act`. If the reply takes longer than
    /// `timeout`, the process is killed.
    pub fn ask(
        &mut self,
        request: &Request,
        fill: &mut dyn FnMut(&mut [u8]),
        timeout: Option<Duration>,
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
        match self.receive(timeout.unwrap_or(Duration::MAX), keep_going, |it| messages::read(it))? {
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
        timeout: Duration,
        keep_going: KeepGoing,
        read: impl FnOnce(&mut Waiting) -> Option<T>,
    ) -> Result<T, EnvError> {
        let (_, output) = self.pipes.as_mut().ok_or(Fault::new("its process has ended"))?;
        let mut waiting = Waiting { output, left: timeout, keep_going, is_stopped: false };
        if let Some(received) = read(&mut waiting) {
            return Ok(received);
        }
        let (is_stopped, is_late) = (waiting.is_stopped, waiting.left.is_zero());
        // One that has closed its end is exiting, and its own status says more than ours would.
        let cause =
            match self.end(if is_stopped || is_late { Duration::ZERO } else { EXIT_TIMEOUT }) {
                _ if is_stopped => return Err(EnvError::Stopped),
                _ if is_late => format!("timed out after {} s", timeout.as_secs_f64()),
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
        let began = Instant::now();
        while self.child.try_wait()?.is_none() {
            if began.elapsed() >= patience {
                channel::terminate(&mut self.child);
                break;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        self.child.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.parent == std::process::id() {
            let _ = self.end(EXIT_TIMEOUT);
        }
    }
}
