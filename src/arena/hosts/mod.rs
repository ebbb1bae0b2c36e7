//! Python agents that are named by a path. Each plays in processes of its own, which are sent
//! observations and nothing else, and are kept from one game to the next.

mod channel;
mod log;
pub mod messages;
pub(crate) mod portable;
mod process;
mod script;

use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use engine::game::Input;
pub use log::Log;
use messages::{Reply, Request};
pub use process::{HostCommand, set_command, set_interruption};
use process::{Limit, Process, lock};
use script::Script;
pub use script::{MACOS_FOLDER, shown_name};
use serde::{Deserialize, Serialize};
use sim::agents::{AgentKind, Connection, External, KeepGoing, Policy, Profile, Starts};
use sim::env::{EnvError, Fault};

/// Each may hold a large model, and a class may enter a hundred agents.
const MOST_IDLE: usize = 16;

/// With the bot that each has loaded. The most recently used is last.
static IDLE: Mutex<Vec<(Weak<Bot>, Process)>> = Mutex::new(Vec::new());

/// How a bot is run.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Settings {
    pub move_timeout: Option<Duration>,
    /// For all its moves in one game.
    pub game_timeout: Option<Duration>,
    /// To be imported, and to be constructed or reset for an episode.
    pub load_timeout: Option<Duration>,
    /// The command that starts its Python, if that is not ours. `{folder}` is the one that it runs in.
    pub python: Option<Vec<String>>,
    /// Takes what it prints, in place of standard error.
    pub log: Option<Log>,
}

/// All that is needed to run a bot, here or on another node.
#[derive(Serialize, Deserialize)]
pub struct Bot {
    script: Script,
    settings: Settings,
    /// Why it could not be loaded, if it is to forfeit every game for that.
    failure: Option<Fault>,
}

/// The agent that a name or a path stands for.
pub fn load(
    given: &Path,
    settings: Settings,
    keep_going: KeepGoing,
) -> Result<AgentKind, EnvError> {
    load_entrant(given, settings, keep_going)?
}

/// As [`load`]. The inner error is the agent's own. The outer one would stop any other bot too.
pub fn load_entrant(
    given: &Path,
    settings: Settings,
    keep_going: KeepGoing,
) -> Result<Result<AgentKind, EnvError>, EnvError> {
    let Some(script) = Script::named_by(given).transpose() else {
        return Ok(AgentKind::load(given));
    };
    let bot = match script {
        Ok(script) => Arc::new(Bot { script, settings, failure: None }),
        Err(error) => return Ok(Err(error)),
    };
    let mut process = Process::start(&bot.script, &bot.settings, keep_going)?;
    Ok(match bot.load_in(&mut process, keep_going) {
        Ok(Reply::Loaded(profile)) => {
            let mut profile: Profile = serde_json::from_str(&profile).map_err(|_| out_of_turn())?;
            // A limit is for one game.
            profile.is_batched &= bot.settings.move_timeout.or(bot.settings.game_timeout).is_none();
            bot.give_back(process);
            Ok(bot.agent(Profile { is_in_process: false, ..profile }))
        }
        Ok(Reply::Native(name, policy)) => native_agent(&name, policy),
        Ok(Reply::Refused(cause)) => Err(EnvError::Invalid(cause)),
        Ok(_) => Err(out_of_turn()),
        Err(EnvError::Stopped) => return Err(EnvError::Stopped),
        Err(error) => Err(error),
    })
}

/// A stand-in for the agent at `given`, which could not be loaded. It fails at each first move.
pub fn broken(given: &Path, fault: Fault) -> AgentKind {
    let (script, settings) = Default::default();
    let profile = Profile { name: shown_name(given), ..Profile::default() };
    Arc::new(Bot { script, settings, failure: Some(fault) }).agent(profile)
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

impl Bot {
    /// The agent that plays in this bot's processes.
    pub fn agent(self: Arc<Self>, profile: Profile) -> AgentKind {
        let origin = Box::new(self.clone());
        let connect = move || {
            let (process, bytes, spent) = Default::default();
            Box::new(Remote { bot: self.clone(), process, bytes, spent }) as _
        };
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

    /// What a new process says of the script.
    fn load_in(&self, process: &mut Process, keep_going: KeepGoing) -> Result<Reply, EnvError> {
        let (load, limit) =
            (Request::Load(self.script.clone()), Limit::of(self.settings.load_timeout));
        process.ask(&load, &mut |_| {}, limit, keep_going)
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
        let mut process = Process::start(&self.script, &self.settings, keep_going)?;
        match self.load_in(&mut process, keep_going)? {
            Reply::Loaded(_) => Ok(process),
            Reply::Refused(cause) => Err(Fault::new(cause).into()),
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
    /// On its moves in this game.
    spent: Duration,
}

impl Connection for Remote {
    fn start(&mut self, starts: Starts, keep_going: KeepGoing) -> Result<(), EnvError> {
        let Starts { options, seeds, is_lockstep } = starts;
        let timeout = Limit::of(self.bot.settings.load_timeout);
        (self.bytes, self.spent) = (options.observation_bytes(), Duration::ZERO);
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
        let Settings { move_timeout, game_timeout, .. } = self.bot.settings;
        let limit = Limit::of(move_timeout).within_game(game_timeout, self.spent);
        let Reply::Actions(given) = process.ask(&request, observe, limit, keep_going)? else {
            return Err(out_of_turn());
        };
        self.spent += process.last_wait;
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
