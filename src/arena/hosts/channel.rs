//! A child process's standard input and output, with reads that give up after a short wait.

use std::io::{self, Read, Write};
use std::process::{Child, Command};

use crate::threads::POLL;

pub type Output = Box<dyn Read + Send + Sync>;
pub type Input = Box<dyn Write + Send + Sync>;

/// In a group of its own, the child does not take Ctrl-C for a failure of the agent's.
#[cfg(unix)]
pub fn spawn(mut command: Command) -> io::Result<(Child, Input, Output)> {
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixStream;
    use std::os::unix::process::CommandExt;

    let (ours, theirs) = UnixStream::pair()?;
    ours.set_read_timeout(Some(POLL))?;
    command.stdin(OwnedFd::from(theirs.try_clone()?)).stdout(OwnedFd::from(theirs));
    Ok((command.process_group(0).spawn()?, Box::new(ours.try_clone()?), Box::new(ours)))
}

/// A pipe has no time limit here, so a thread reads it.
#[cfg(not(unix))]
pub fn spawn(mut command: Command) -> io::Result<(Child, Input, Output)> {
    use std::process::Stdio;
    use std::sync::Mutex;
    use std::sync::mpsc::{self, Receiver, RecvTimeoutError};

    struct Relayed(Mutex<Receiver<Vec<u8>>>, io::Cursor<Vec<u8>>);

    impl Read for Relayed {
        fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
            if self.1.position() == self.1.get_ref().len() as u64 {
                match self.0.get_mut().expect("it is never locked").recv_timeout(POLL) {
                    Ok(bytes) => self.1 = io::Cursor::new(bytes),
                    Err(RecvTimeoutError::Timeout) => return Err(io::ErrorKind::TimedOut.into()),
                    Err(RecvTimeoutError::Disconnected) => {}
                }
            }
            self.1.read(out)
        }
    }

    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x200);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (input, mut output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
    let ((sender, receiver), mut buffer) = (mpsc::channel(), [0; 4096]);
    std::thread::Builder::new().spawn(move || {
        while let Ok(length @ 1..) = output.read(&mut buffer)
            && sender.send(buffer[..length].to_vec()).is_ok()
        {}
    })?;
    Ok((child, Box::new(input), Box::new(Relayed(receiver.into(), Default::default()))))
}

/// Ends the child. On Unix it is the bot's keeper, which first kills all that the bot has started.
#[allow(unsafe_code)]
pub fn terminate(child: &mut Child) {
    #[cfg(unix)]
    // SAFETY: it takes no pointer.
    unsafe {
        libc::kill(child.id() as libc::pid_t, libc::SIGTERM);
    }
    #[cfg(not(unix))]
    drop(child.kill());
}
