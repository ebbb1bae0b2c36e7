//! The processes of a tournament's Python agents, kept from one game to the next.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::messages::{Fault, Reply, Request, Script};
use super::process::{NoAnswer, Process};

/// Each may hold a large model, and a class may enter a hundred agents.
const MOST_IDLE: usize = 16;

/// How long a Python agent may take.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Timeouts {
    pub per_move: Duration,
    pub to_load: Duration,
}

pub struct Hosts {
    command: Vec<OsString>,
    timeouts: Timeouts,
    /// With the index of the agent that each has loaded. The most recently used is last.
    idle: Mutex<VecDeque<(usize, Process)>>,
}

impl Hosts {
    /// `command` starts a process that answers [`Request`]s.
    pub fn new(command: Vec<OsString>, timeouts: Timeouts) -> Self {
        Self { command, timeouts, idle: Mutex::default() }
    }

    fn idle(&self) -> MutexGuard<'_, VecDeque<(usize, Process)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A new process, and what it says of `script`.
    pub(super) fn load(
        &self,
        script: &Script,
        is_stopped: &AtomicBool,
    ) -> Result<(Process, Reply), NoAnswer> {
        let mut process = Process::start(&self.command, is_stopped)?;
        match process.ask(Request::Load(script.clone()), self.timeouts.to_load, is_stopped) {
            Ok(Reply::Failed(fault)) | Err(NoAnswer::Fault(fault)) => {
                let cause = format!("as it was loaded: {}", fault.cause);
                Err(NoAnswer::Fault(Fault { cause, ..fault }))
            }
            reply => Ok((process, reply?)),
        }
    }

    /// A process that has loaded `agent`, which is `script`, and that nobody else is using.
    pub(super) fn take(
        &self,
        agent: usize,
        script: &Script,
        is_stopped: &AtomicBool,
    ) -> Result<Process, NoAnswer> {
        let mut idle = self.idle();
        if let Some((_, process)) =
            idle.iter().rposition(|it| it.0 == agent).and_then(|place| idle.remove(place))
        {
            return Ok(process);
        }
        drop(idle);
        match self.load(script, is_stopped)? {
            (process, Reply::Loaded { .. }) => Ok(process),
            (_, reply) => Err(reply.into()),
        }
    }

    pub(super) fn give_back(&self, agent: usize, process: Process) {
        if process.is_usable() {
            let mut idle = self.idle();
            idle.push_back((agent, process));
            let oldest = (idle.len() > MOST_IDLE).then(|| idle.pop_front());
            // Ending a process takes a while, so the lock goes first.
            drop((idle, oldest));
        }
    }
}
