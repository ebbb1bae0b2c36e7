//! One agent in one seat of one game, with observations of its own.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use engine::episode::Sight;
use engine::game::{Input, MAX_PLAYERS};
use sim::env::{Bot, Observer, Options, Slot};

use super::messages::{Fault, Reply, Request, Script, Start};
use super::process::{NoAnswer, Process};
use super::{Entrant, Entry, Hosts};

/// What the seats of one game share.
pub struct Table<'a> {
    pub hosts: &'a Hosts,
    pub move_timeout: Duration,
    /// The index of the game's seed.
    pub round: u64,
    pub is_stopped: &'a AtomicBool,
}

pub enum Seat<'a> {
    Native(Box<dyn Bot>),
    Python(Remote<'a>),
    Broken(&'a Fault),
}

impl<'a> Seat<'a> {
    /// `entrant`, whose index is `agent`, as `player` in an episode that has just begun.
    pub fn new(
        table: &'a Table,
        agent: usize,
        entrant: &'a Entrant,
        player: usize,
        slot: &Slot,
    ) -> Self {
        let (options, rules, episode) = (&entrant.options, slot.rules(), slot.episode());
        match &entrant.entry {
            Entry::Native(kind) => Self::Native(kind.bot(player, options, rules, episode.seed())),
            Entry::Broken(fault) => Self::Broken(fault),
            Entry::Python(script) => {
                let observer = episode.observe_as(player, |it| Observer::new(options, rules, it));
                Self::Python(Remote { table, agent, script, options, observer, process: None })
            }
        }
    }

    /// Its action for its next step.
    pub fn act(&mut self, player: usize, slot: &mut Slot) -> Result<Input, NoAnswer> {
        match self {
            Self::Native(bot) => Ok(Sight::through_as(None, slot.game(), player, |it| bot.act(it))),
            Self::Python(remote) => remote.act(player, slot),
            Self::Broken(fault) => Err(NoAnswer::Fault(Fault::clone(fault))),
        }
    }
}

/// A Python agent, which has a process to itself from its first move to the end of the game.
pub struct Remote<'a> {
    table: &'a Table<'a>,
    agent: usize,
    script: &'a Script,
    options: &'a Arc<Options>,
    observer: Observer,
    process: Option<Process>,
}

impl Remote<'_> {
    fn act(&mut self, player: usize, slot: &mut Slot) -> Result<Input, NoAnswer> {
        let &Table { hosts, move_timeout, round, is_stopped } = self.table;
        let observation = self.observe(player, slot);
        let (process, start) = match &mut self.process {
            Some(process) => (process, None),
            none => {
                let seed = round * MAX_PLAYERS as u64 + player as u64;
                let start = Start { options: self.options.clone(), seed };
                (none.insert(hosts.take(self.agent, self.script, is_stopped)?), Some(start))
            }
        };
        match process.ask(Request::Act { start, observation }, move_timeout, is_stopped)? {
            Reply::Action(input) => Ok(input),
            reply => Err(reply.into()),
        }
    }

    fn observe(&mut self, player: usize, slot: &mut Slot) -> Vec<u8> {
        let mut out = vec![0; self.options.observation_bytes()];
        match &mut self.observer {
            Observer::Rgb(size) => slot.view().seen_by(player).rgb(*size, &mut out),
            observer => slot.episode().observe_as(player, |game| observer.advance(game, &mut out)),
        }
        out
    }
}

impl Drop for Remote<'_> {
    fn drop(&mut self) {
        if let Some(process) = self.process.take() {
            self.table.hosts.give_back(self.agent, process);
        }
    }
}
