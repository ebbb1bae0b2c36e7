//! The far end of a tournament's [`messages`]: a process that runs one Python agent.

use std::io::{self, BufReader, Write};
use std::sync::{Arc, mpsc};

use arena::tournament::messages::{self, Fault, GREETING, Reply, Request, Script, Start};
use arena::tournament::process::kill_group;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use sim::agents::{AnyAgent, External};
use sim::env::Options;

use super::errors::{OrRaise, Raised};
use super::{convert, external};
use crate::cli::duplicate;

fn from_host<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    convert::from_package(py, "_bot_host", name)
}

/// Answers requests until the tournament kills this process, or goes away.
#[pyfunction]
pub fn host_bot(py: Python<'_>) -> PyResult<()> {
    let (input, mut output) = (duplicate(&io::stdin())?, duplicate(&io::stdout())?);
    from_host(py, "hide_pipes")?.call0()?;
    let (sender, mut requests) = mpsc::channel::<Request>();
    // This thread needs no GIL, so it sees the tournament die even while the agent hangs.
    std::thread::Builder::new().spawn(move || {
        let mut input = BufReader::new(input);
        while messages::receive(&mut input).is_some_and(|request| sender.send(request).is_ok()) {}
        kill_group(std::process::id());
        std::process::exit(1);
    })?;
    output.write_all(GREETING)?;
    let mut hosted = Hosted::default();
    loop {
        let waiting = &mut requests;
        let Ok(request) = py.detach(move || waiting.recv()) else { return Ok(()) };
        let reply = match request {
            Request::Load(script) => hosted.load(py, &script).unwrap_or_else(|error| {
                // With no frame of the agent's own, it is the command line that is at fault.
                let (text, fault) = explain(Raised(error));
                if fault.traceback.is_some() { Reply::Failed(fault) } else { Reply::Refused(text) }
            }),
            Request::Act { start, observation } => (hosted.act(py, start, &observation))
                .unwrap_or_else(|error| Reply::Failed(explain(Raised(error)).1)),
        };
        messages::send(&mut output, &reply)?;
    }
}

fn explain(error: Raised) -> (String, Fault) {
    let text = error.to_string();
    let fault = Fault::new(&error.0.to_string(), text.ends_with('\n').then_some(&text));
    (text, fault)
}

#[derive(Default)]
struct Hosted {
    agent: Option<Arc<dyn External>>,
    /// Those of the game in play.
    options: Arc<Options>,
}

impl Hosted {
    fn load(&mut self, py: Python<'_>, script: &Script) -> PyResult<Reply> {
        let bytes = |data: &Vec<u8>| PyBytes::new(py, data);
        let arguments =
            (bytes(&script.spec), bytes(&script.folder), script.code.as_ref().map(bytes));
        Ok(match external::any_agent(&from_host(py, "load")?.call1(arguments)?)? {
            AnyAgent::Native(kind) => Reply::Native(kind),
            AnyAgent::External(agent) => {
                let agent = self.agent.insert(agent);
                let needs = serde_json::json!(agent.options()).to_string();
                Reply::Loaded { needs, sha256: agent.sha256().map(Into::into) }
            }
        })
    }

    fn act(&mut self, py: Python<'_>, start: Option<Start>, observation: &[u8]) -> PyResult<Reply> {
        let first = [start.is_some()];
        if let Some(Start { options, seed }) = start {
            self.options = options;
            from_host(py, "seed")?.call1((seed,))?;
        }
        let (agent, mut actions) = (self.agent.as_ref().expect("it is loaded first"), Vec::new());
        agent
            .act(&self.options, &first, &mut |out| out.copy_from_slice(observation), &mut actions)
            .map_err(sim::agents::PlayError::Agent)
            .or_raise()?;
        Ok(Reply::Action(actions[0]))
    }
}
