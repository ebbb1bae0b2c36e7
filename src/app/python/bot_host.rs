//! The far end of a bot's [`messages`]: a process that runs one Python agent.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};

use arena::hosts::HostCommand;
use arena::hosts::messages::{self, GREETING, Reply, Request, Script, VERSION};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use sim::agents::{AgentKind, Connection, External, Starts};
use sim::env::EnvError;

use super::classes::native_agent;
use super::errors::{fault, is_interrupted};
use super::{arrays, external};

/// Lets this process start others for bots.
pub fn enable(py: Python<'_>) -> PyResult<()> {
    let words = py.import("_asteroids_rl.host_command")?.call_method0("words")?;
    let (python, arguments, search_path) = words.extract()?;
    arena::hosts::set_command(HostCommand { python, arguments, search_path });
    arena::hosts::set_interruption(is_interrupted);
    Ok(())
}

/// Copies of the standard input and output, which child processes do not inherit.
fn take_pipes() -> io::Result<(File, File)> {
    #[cfg(unix)]
    use std::os::fd::AsFd;
    #[cfg(windows)]
    use std::os::windows::io::AsHandle;

    let (input, output) = (io::stdin(), io::stdout());
    #[cfg(unix)]
    let (input, output) = (input.as_fd(), output.as_fd());
    #[cfg(windows)]
    let (input, output) = (input.as_handle(), output.as_handle());
    Ok((input.try_clone_to_owned()?.into(), output.try_clone_to_owned()?.into()))
}

/// Answers requests until there are no more. `host` is the module `_asteroids_rl.host`.
#[pyfunction]
pub fn host_bot(host: &Bound<'_, PyModule>) -> PyResult<()> {
    let (py, (input, output)) = (host.py(), take_pipes()?);
    let (mut input, mut output) = (BufReader::new(input), BufWriter::new(output));
    host.call_method0("hide_pipes")?;
    arrays::load_numpy(py)?;
    output.write_all(GREETING)?;
    messages::write(&mut output, &VERSION)?;
    let (mut hosted, mut observations) = (Hosted::default(), Vec::new());
    loop {
        let request = py.detach(|| {
            output.flush().ok()?;
            let request = messages::read(&mut input)?;
            if let Request::Act { observation_bytes, .. } = request {
                observations.resize(observation_bytes, 0);
                input.read_exact(&mut observations).ok()?;
            }
            Some(request)
        });
        let Some(request) = request else { return Ok(()) };
        let reply = match hosted.answer(host, request, &observations) {
            Ok(reply) => reply,
            Err(EnvError::Agent(fault)) => Reply::Failed(*fault),
            Err(error) => Reply::Refused(error.to_string()),
        };
        messages::write(&mut output, &reply)?;
    }
}

#[derive(Default)]
struct Hosted {
    agent: Option<External>,
    connection: Option<Box<dyn Connection>>,
}

impl Hosted {
    fn answer(
        &mut self,
        host: &Bound<'_, PyModule>,
        request: Request,
        observations: &[u8],
    ) -> Result<Reply, EnvError> {
        match (request, &mut self.connection) {
            (Request::Load(script), _) => self.load(host, script).or_else(|error| {
                // With no frame of the agent's own, it is the command line that is at fault.
                let (text, fault) = (error.value(host.py()).to_string(), fault(error));
                if fault.traceback.is_some() { Err(fault.into()) } else { Ok(Reply::Refused(text)) }
            }),
            (Request::Start { options, seeds, is_lockstep }, Some(connection)) => connection
                .start(Starts { options, seeds, is_lockstep }, &mut || true)
                .map(|()| Reply::Done),
            (Request::Act { is_live, .. }, Some(connection)) => {
                let (observe, mut actions) =
                    (&mut |out: &mut [u8]| out.copy_from_slice(observations), Vec::new());
                connection.act(&is_live, observe, &mut actions, &mut || true)?;
                Ok(Reply::Actions(actions.into_iter().map(Into::into).collect()))
            }
            _ => {
                self.connection = self.agent.as_ref().map(|agent| (agent.connect)());
                Ok(Reply::Done)
            }
        }
    }

    fn load(&mut self, host: &Bound<'_, PyModule>, script: Script) -> PyResult<Reply> {
        let code = script.code.map(|code| PyBytes::new(host.py(), &code));
        let loaded = host.call_method1("load", (script.name, script.spec, script.folder, code))?;
        if let Some(agent) = native_agent(&loaded).filter(|agent| agent.external().is_none()) {
            let file = AgentKind::policy(&agent).map(|policy| policy.bytes().into());
            return Ok(Reply::Native(agent.name().into(), file));
        }
        let agent = self.agent.insert(external::in_process(&loaded, &loaded)?);
        Ok(Reply::Loaded(serde_json::json!(agent.profile).to_string()))
    }
}
