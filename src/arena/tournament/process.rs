//! A Python agent's process, which can be waited for with a time limit, and killed.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use sim::env::EnvError;

use super::messages::{self, Fault, GREETING, Reply, Request};
use crate::evaluation::threads::POLL;

/// For Python and this package to start, before any of the agent's code runs.
const START_TIMEOUT: Duration = Duration::from_secs(300);

/// Why an agent gave no answer.
pub enum NoAnswer {
    /// It is to blame.
    Fault(Fault),
    /// The tournament is being stopped.
    Stopped,
    /// The tournament cannot go on.
    Error(EnvError),
}

impl NoAnswer {
    fn fault(cause: &str) -> Self {
        Self::Fault(Fault::new(cause, None))
    }
}

/// For a reply that is not the one that was asked for.
impl From<Reply> for NoAnswer {
    fn from(reply: Reply) -> Self {
        match reply {
            Reply::Failed(fault) => Self::Fault(fault),
            Reply::Refused(cause) => Self::fault(&cause),
            _ => Self::fault("its process answered out of turn"),
        }
    }
}

/// Dropping it kills it, with all that it has started.
pub struct Process {
    child: Child,
    requests: Sender<Request>,
    /// The first, `None`, stands for the greeting.
    replies: Receiver<Option<Reply>>,
    has_ended: bool,
}

impl Process {
    /// Returns once it is ready for a request.
    pub fn start(command: &[OsString], is_stopped: &AtomicBool) -> Result<Self, NoAnswer> {
        let failed = |cause: String| {
            NoAnswer::Error(EnvError::Invalid(format!("cannot start Python for an agent: {cause}")))
        };
        let mut process = Self::spawn(command).map_err(|error| failed(error.to_string()))?;
        match process.wait(START_TIMEOUT, is_stopped) {
            Err(NoAnswer::Fault(fault)) => Err(failed(fault.cause)),
            greeted => greeted.map(|_| process),
        }
    }

    fn spawn(words: &[OsString]) -> io::Result<Self> {
        let (program, arguments) = words.split_first().ok_or(io::ErrorKind::NotFound)?;
        let mut command = Command::new(program);
        // The order of a set of strings must not differ between processes.
        command.args(arguments).env("PYTHONHASHSEED", "0");
        // In a group of its own, it does not take Ctrl-C for a failure of the agent's.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, 0x200);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let ((requests, to_send), (received, replies)) = (mpsc::channel(), mpsc::channel());
        let process = Self { child, requests, replies, has_ended: false };
        std::thread::Builder::new().spawn(move || relay(input, output, &to_send, &received))?;
        Ok(process)
    }

    /// If the reply takes longer than `timeout`, the process is killed.
    pub fn ask(
        &mut self,
        request: Request,
        timeout: Duration,
        is_stopped: &AtomicBool,
    ) -> Result<Reply, NoAnswer> {
        // If it has died, the wait says so.
        let _ = self.requests.send(request);
        Ok(self.wait(timeout, is_stopped)?.expect("it has greeted before"))
    }

    /// Whether it can be asked again.
    pub fn is_usable(&self) -> bool {
        !self.has_ended
    }

    fn wait(
        &mut self,
        timeout: Duration,
        is_stopped: &AtomicBool,
    ) -> Result<Option<Reply>, NoAnswer> {
        // Time is counted poll by poll, so that Ctrl-Z or a laptop's sleep costs an agent little.
        let mut left = timeout;
        let is_late = loop {
            let began = Instant::now();
            match self.replies.recv_timeout(left.min(POLL)) {
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Disconnected) => break false,
                Err(RecvTimeoutError::Timeout) => {
                    left = left.saturating_sub(began.elapsed().min(2 * POLL));
                }
            }
            if left.is_zero() || is_stopped.load(Relaxed) {
                // A child of the agent's may hold the pipe open after the agent has died.
                break matches!(self.child.try_wait(), Ok(None));
            }
        };
        let status = self.end();
        Err(match status {
            _ if is_stopped.load(Relaxed) => NoAnswer::Stopped,
            _ if is_late => {
                NoAnswer::fault(&format!("timed out after {} s", timeout.as_secs_f64()))
            }
            Ok(status) => NoAnswer::fault(&format!("its process ended ({status})")),
            Err(error) => NoAnswer::fault(&format!("its process ended ({error})")),
        })
    }

    fn end(&mut self) -> io::Result<ExitStatus> {
        if !std::mem::replace(&mut self.has_ended, true) {
            kill_group(self.child.id());
            // It fails only if the process has ended already.
            let _ = self.child.kill();
        }
        self.child.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

/// Does the reading and writing, which can block for ever. Returns when either side has gone.
fn relay(
    mut input: ChildStdin,
    output: ChildStdout,
    requests: &Receiver<Request>,
    replies: &Sender<Option<Reply>>,
) -> Option<()> {
    let (mut output, mut printed) = (BufReader::new(output), Vec::new());
    while !printed.ends_with(GREETING) {
        output.read_until(b'\n', &mut printed).ok().filter(|&length| length > 0)?;
    }
    replies.send(None).ok()?;
    loop {
        messages::send(&mut input, &requests.recv().ok()?).ok()?;
        replies.send(Some(messages::receive(&mut output)?)).ok()?;
    }
}

/// Kills the process group that `leader` leads, where there are such groups.
#[allow(unsafe_code)]
pub fn kill_group(leader: u32) {
    #[cfg(unix)]
    // SAFETY: it takes no pointer.
    unsafe {
        libc::killpg(leader as libc::pid_t, libc::SIGKILL);
    }
    #[cfg(not(unix))]
    let _ = leader;
}
