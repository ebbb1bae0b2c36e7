//! Python agents that are named by a path. Each plays in processes of its own, which are sent
//! observations and nothing else, and are kept from one game to the next.

mod channel;
pub mod messages;
pub(crate) mod portable;
mod process;

use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use engine::game::Input;
use engine::text::public_name;
use messages::{Reply, Request, Script};
pub use process::set_interruption;
use process::{Process, lock};
use serde::{Deserialize, Serialize};
use sim::agents::{AgentKind, Connection, External, KeepGoing, Policy, Profile, Starts};
use sim::env::{EnvError, Fault};

/// Each may hold a large model, and a class may enter a hundred agents.
const MOST_IDLE: usize = 16;
/// A folder that holds this file is an agent.
const BOT_FILE: &str = "bot.py";

/// What starts a process that answers [`Request`]s. It is empty where there is no Python.
static COMMAND: Mutex<Vec<OsString>> = Mutex::new(Vec::new());
/// With the bot that each has loaded. The most recently used is last.
static IDLE: Mutex<Vec<(Weak<Bot>, Process)>> = Mutex::new(Vec::new());

/// Says how a bot's process is started.
pub fn set_command(words: Vec<OsString>) {
    *lock(&COMMAND) = words;
}

/// How long a bot may take, if there is a limit.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Timeouts {
    pub per_move: Option<Duration>,
    /// To be imported, and to be constructed or reset for an episode.
    pub to_load: Option<Duration>,
}

/// All that is needed to run a bot, here or on another node.
#[derive(Serialize, Deserialize)]
pub struct Bot {
    script: Script,
    timeouts: Timeouts,
    /// Why it could not be loaded, if it is to forfeit every game for that.
    failure: Option<Fault>,
}

/// The agent that a name or a path stands for.
pub fn load(
    given: &Path,
    timeouts: Timeouts,
    keep_going: KeepGoing,
) -> Result<AgentKind, EnvError> {
    let Some(script) = Script::named_by(given)? else { return AgentKind::load(given) };
    let bot = Arc::new(Bot { script, timeouts, failure: None });
    let (process, reply) = bot.start_process(keep_going)?;
    match reply {
        Reply::Native(name, policy) => native_agent(&name, policy),
        Reply::Refused(cause) => Err(EnvError::Invalid(cause)),
        Reply::Loaded(profile) => {
            let mut profile: Profile = serde_json::from_str(&profile).map_err(|_| out_of_turn())?;
            // A limit is for one move of one game.
            profile.is_batched &= timeouts.per_move.is_none();
            bot.give_back(process);
            Ok(bot.agent(Profile { is_in_process: false, ..profile }))
        }
        _ => Err(out_of_turn()),
    }
}

/// What a result calls the agent at `given`. It is as it was typed, unless that is an absolute path
/// or a bot's folder.
pub fn shown_name(given: &Path, agent: &AgentKind) -> String {
    let is_folder = Bot::of(agent).is_some() && given.is_dir();
    if is_folder { agent.name().into() } else { public_name(given) }
}

/// A stand-in for the bot at `given`, which could not be loaded. It fails at each first move.
pub fn broken(given: &Path, fault: Fault) -> Result<AgentKind, EnvError> {
    let script = Script::named_by(given)?.expect("only a bot can have a fault");
    let profile = Profile { name: script.name.clone(), ..Profile::default() };
    Ok(Arc::new(Bot { script, timeouts: Timeouts::default(), failure: Some(fault) }).agent(profile))
}

/// The built-in script of this name, or the policy in this file.
fn native_agent(name: &str, policy: Option<Vec<u8>>) -> Result<AgentKind, EnvError> {
    let policy = policy
        .map(Policy::from_bytes)
        .transpose()
        .map_err(|it| EnvError::Invalid(it.to_string()))?;
    let policy = policy.map(|it| AgentKind::Policy(it.into()));
    policy.or_else(|| AgentKind::named(name, &[])).ok_or_else(out_of_turn)
}

fn out_of_turn() -> EnvError {
    Fault::new("its process answered out of turn").into()
}

impl Script {
    /// `None` if `given` names a built-in agent or a policy.
    fn named_by(given: &Path) -> Result<Option<Self>, EnvError> {
        let last = given.file_name().unwrap_or_default().to_string_lossy();
        let is_built_in = |name: &str| AgentKind::NAMES.contains(&name);
        let (name, spec, folder);
        if given.join(BOT_FILE).is_file() && !given.to_str().is_some_and(is_built_in) {
            let named =
                if last.is_empty() { given.canonicalize() } else { std::path::absolute(given) };
            folder = named.map_err(|error| EnvError::at(given, error))?;
            let own = folder.file_name().unwrap_or_default().to_string_lossy();
            // In a replay, it must not pass for the built-in agent.
            name = format!("{own}{}", if is_built_in(&own) { "/" } else { "" });
            spec = format!("{BOT_FILE}:agent").into();
        } else if last.ends_with(".py") || (last.contains(':') && !given.exists()) {
            folder = std::env::current_dir().map_err(|error| EnvError::at(".", error))?;
            spec = given.as_os_str().to_owned();
            name = public_name(given.strip_prefix(".").unwrap_or(given)).replace('\\', "/");
        } else {
            return Ok(None);
        }
        // If the file cannot be read, it is left to Python to say why.
        let file = spec.to_str().and_then(|it| Some(it.rsplit_once(':')?.0));
        let code = file
            .filter(|it| it.ends_with(".py"))
            .and_then(|it| std::fs::read(folder.join(it)).ok());
        Ok(Some(Self { given: given.into(), name, spec, folder: folder.into(), code }))
    }
}

impl Bot {
    /// The agent that plays in this bot's processes.
    pub fn agent(self: Arc<Self>, profile: Profile) -> AgentKind {
        let origin = Box::new(self.clone());
        let connect = move || Box::new(Remote { bot: self.clone(), process: None, bytes: 0 }) as _;
        AgentKind::External(External { profile, connect: Box::new(connect), origin }.into())
    }

    /// The bot behind `agent`, if it is one that a path named.
    pub fn of(agent: &AgentKind) -> Option<&Arc<Self>> {
        agent.external()?.origin.downcast_ref()
    }

    /// The path that named it.
    pub fn path(&self) -> &OsString {
        &self.script.given
    }

    /// A new process, and what it says of the script.
    fn start_process(&self, keep_going: KeepGoing) -> Result<(Process, Reply), EnvError> {
        let command = lock(&COMMAND).clone();
        if command.is_empty() {
            return Err(EnvError::Invalid(format!(
                "{} needs the Python package, which this binary is not part of: see the README's pip install",
                self.script.name
            )));
        }
        let (mut process, load) =
            (Process::start(&command, keep_going)?, Request::Load(self.script.clone()));
        let reply = process.ask(&load, &mut |_| {}, self.timeouts.to_load, keep_going)?;
        Ok((process, reply))
    }

    /// A process that has loaded it, and that nobody else is using.
    fn take(self: &Arc<Self>, keep_going: KeepGoing) -> Result<Process, EnvError> {
        if let Some(fault) = &self.failure {
            return Err(fault.clone().into());
        }
        let mut idle = lock(&IDLE);
        let is_ours = |(bot, process): &(Weak<_>, Process)| {
            bot.as_ptr() == Arc::as_ptr(self) && process.is_usable()
        };
        if let Some(place) = idle.iter().rposition(is_ours) {
            return Ok(idle.remove(place).1);
        }
        drop(idle);
        match self.start_process(keep_going)? {
            (process, Reply::Loaded(_)) => Ok(process),
            (_, Reply::Refused(cause)) => Err(Fault::new(cause).into()),
            _ => Err(out_of_turn()),
        }
    }

    fn give_back(self: &Arc<Self>, process: Process) {
        if process.is_usable() {
            let most = std::thread::available_parallelism().map_or(1, usize::from) * 2;
            let mut idle = lock(&IDLE);
            idle.push((Arc::downgrade(self), process));
            let oldest = (idle.len() > most.max(MOST_IDLE)).then(|| idle.remove(0));
            // Ending a process takes a while, so the lock goes first.
            drop((idle, oldest));
        }
    }
}

impl Drop for Bot {
    fn drop(&mut self) {
        let mut ours =
            Vec::from_iter(lock(&IDLE).extract_if(.., |(bot, _)| bot.strong_count() == 0));
        // They exit side by side, and are then waited for.
        ours.iter_mut().for_each(|(_, process)| process.dismiss());
    }
}

/// A connection to a bot, which has a process to itself from its first episode on.
struct Remote {
    bot: Arc<Bot>,
    process: Option<Process>,
    /// Of one observation.
    bytes: usize,
}

impl Connection for Remote {
    fn start(&mut self, starts: Starts, keep_going: KeepGoing) -> Result<(), EnvError> {
        let (Starts { options, seeds, is_lockstep }, timeout) = (starts, self.bot.timeouts.to_load);
        self.bytes = options.observation_bytes();
        let process = match &mut self.process {
            Some(process) => process,
            none => {
                let process = none.insert(self.bot.take(keep_going)?);
                process.ask(&Request::Connect, &mut |_| {}, timeout, keep_going)?;
                process
            }
        };
        let request = Request::Start { options, seeds, is_lockstep };
        process.ask(&request, &mut |_| {}, timeout, keep_going).map(drop)
    }

    fn act(
        &mut self,
        is_live: &[bool],
        observe: &mut dyn FnMut(&mut [u8]),
        actions: &mut Vec<Input>,
        keep_going: KeepGoing,
    ) -> Result<(), EnvError> {
        let process = self.process.as_mut().filter(|process| process.is_usable());
        let process = process
            .ok_or(Fault::new("its process belongs to the one that this was forked from"))?;
        let request =
            Request::Act { is_live: is_live.into(), observation_bytes: is_live.len() * self.bytes };
        let Reply::Actions(given) =
            process.ask(&request, observe, self.bot.timeouts.per_move, keep_going)?
        else {
            return Err(out_of_turn());
        };
        actions.clear();
        actions.extend(given.into_iter().map(Input::from));
        Ok(())
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.process.take().into_iter().for_each(|process| self.bot.give_back(process));
    }
}
