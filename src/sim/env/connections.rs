//! Asks the external agents of some slots for their moves, each agent for all its slots at once.

use std::sync::{Arc, Weak};

use engine::game::Input;

use super::Slot;
use crate::agents::{Connection, External, KeepGoing, Seat, Starts};
use crate::error::{EnvError, Fault};

/// The connections to the external agents of a list of slots.
pub struct Connections {
    open: Vec<Open>,
    /// Whether the slots have been replaced since the agents last saw them.
    is_stale: bool,
    /// For each row, whether the agent that is being asked is due in it.
    is_live: Vec<bool>,
    actions: Vec<Input>,
}

/// One agent in one player's seat.
struct Open {
    agent: Weak<External>,
    player: usize,
    connection: Box<dyn Connection>,
    /// For each slot, whether the connection has begun its row.
    has_begun: Vec<bool>,
}

/// The external agent that has yet to choose a player's next action in `slot`.
fn due_agent(slot: &Slot, player: usize) -> Option<&Arc<External>> {
    let seat = slot.agents().get(player)?.as_ref()?;
    seat.agent().external().filter(|_| !slot.is_over() && seat.is_due(slot.game()))
}

fn seat_of(slot: &Slot, player: usize) -> &Seat {
    slot.agents()[player].as_ref().expect("an agent is due in it")
}

impl Connections {
    /// For up to `rows` slots. Every agent is given that many rows.
    pub fn new(rows: usize) -> Self {
        Self { open: Vec::new(), is_stale: false, is_live: vec![false; rows], actions: Vec::new() }
    }

    /// Has the agents shown each episode from its start before they next move, so that their
    /// memories fit slots that have been restored.
    pub(super) fn mark_stale(&mut self) {
        self.is_stale = true;
    }

    /// Has every seat that is due hold an action, in the slots that are not over. It fails at the
    /// first agent that does.
    pub fn ask(&mut self, slots: &mut [Slot], keep_going: KeepGoing) -> Result<(), EnvError> {
        if self.is_stale {
            self.catch_up(slots, keep_going)?;
        }
        let faults = self.ask_all(slots, &|_| true, keep_going)?;
        faults.into_iter().next().map_or(Ok(()), |(_, fault)| Err(fault.into()))
    }

    /// As [`Connections::ask`], in the `chosen` slots. The other players are still asked after a
    /// fault, so that the first seat risks no more. Each fault is given with its player.
    pub(crate) fn ask_all(
        &mut self,
        slots: &mut [Slot],
        chosen: &dyn Fn(usize) -> bool,
        keep_going: KeepGoing,
    ) -> Result<Vec<(usize, Fault)>, EnvError> {
        let mut faults = Vec::new();
        for player in 0..slots[0].rules().players() {
            let next = |slots: &[Slot]| {
                let mut rows = (0..slots.len()).filter(|&row| chosen(row));
                rows.find_map(|row| due_agent(&slots[row], player).cloned())
            };
            while let Some(agent) = next(slots) {
                let is_its = |it: &Arc<External>| Arc::ptr_eq(it, &agent);
                for (row, (is_live, slot)) in self.is_live.iter_mut().zip(&*slots).enumerate() {
                    *is_live = chosen(row) && due_agent(slot, player).is_some_and(is_its);
                }
                let index = self.connect(&agent, player);
                if let Err(error) = self.ask_one(index, slots, keep_going) {
                    self.open.swap_remove(index);
                    let EnvError::Agent(fault) = error else { return Err(error) };
                    faults.push((player, *fault));
                    break;
                }
            }
        }
        Ok(faults)
    }

    /// The index of an open connection to `agent` in a player's seat.
    fn connect(&mut self, agent: &Arc<External>, player: usize) -> usize {
        let is_it = |it: &Open| it.player == player && it.agent.as_ptr() == Arc::as_ptr(agent);
        self.open.iter().position(is_it).unwrap_or_else(|| {
            self.open.retain(|it| it.agent.strong_count() > 0);
            let (connection, has_begun) = ((agent.connect)(), vec![false; self.is_live.len()]);
            self.open.push(Open { agent: Arc::downgrade(agent), player, connection, has_begun });
            self.open.len() - 1
        })
    }

    fn ask_one(
        &mut self,
        index: usize,
        slots: &mut [Slot],
        keep_going: KeepGoing,
    ) -> Result<(), EnvError> {
        let Open { player, ref mut connection, ref mut has_begun, .. } = self.open[index];
        let is_live = &self.is_live[..];
        let live_rows = || (0..is_live.len()).filter(|&row| is_live[row]);
        let first = &slots[live_rows().next().expect("an agent is due")];
        let options = seat_of(first, player).options();
        let (bytes, is_slots_own) = (options.observation_bytes(), first.observes_for(player));
        let starts = |row: usize| !has_begun[row] || seat_of(&slots[row], player).is_new();
        if live_rows().any(starts) {
            let seed = |row| (is_live[row] && starts(row)).then(|| slots[row].agent_seed(player));
            let seeds = (0..is_live.len()).map(seed).collect();
            let is_lockstep = options.frameskip <= first.options().frameskip;
            connection
                .start(Starts { options: options.clone(), seeds, is_lockstep }, keep_going)?;
            live_rows().for_each(|row| has_begun[row] = true);
        }

        let mut observe = |out: &mut [u8]| {
            let mut start = 0;
            for run in is_live.chunk_by(|one, other| one == other) {
                let out = &mut out[start * bytes..][..run.len() * bytes];
                let slots = slots.get_mut(start..start + run.len()).unwrap_or_default();
                match (run[0], is_slots_own) {
                    (false, _) => out.fill(0),
                    (true, true) => Slot::observe_all(slots, out, bytes),
                    (true, false) => (slots.iter_mut().zip(out.chunks_mut(bytes)))
                        .for_each(|(slot, out)| slot.observe_for(player, out)),
                }
                start += run.len();
            }
        };
        connection.act(is_live, &mut observe, &mut self.actions, keep_going)?;
        if self.actions.len() != live_rows().count() {
            return Err(Fault::new("it gave the wrong number of actions").into());
        }
        live_rows().zip(&self.actions).for_each(|(row, &it)| slots[row].hold_for(player, it));
        Ok(())
    }

    /// Plays the slots again with their agents looking on. The episodes are aligned at their ends,
    /// so that no row is idle in the middle of one.
    fn catch_up(&mut self, slots: &mut [Slot], keep_going: KeepGoing) -> Result<(), EnvError> {
        self.open.clear();
        let (mut copies, players) = (slots.to_vec(), slots[0].rules().players());
        let rewind = |it: &mut Slot| if it.has_externals() { it.rewind_agents() } else { vec![] };
        let pasts = Vec::from_iter(copies.iter_mut().map(rewind));
        let longest = pasts.iter().map(Vec::len).max().unwrap_or(0);
        for left in (players..=longest).rev().step_by(players) {
            let has_begun = |row: usize| pasts[row].len() >= left;
            if let Some((_, fault)) = self.ask_all(&mut copies, &has_begun, keep_going)?.pop() {
                return Err(fault.into());
            }
            for (copy, past) in copies.iter_mut().zip(&pasts).filter(|it| it.1.len() >= left) {
                copy.play_again(&past[past.len() - left..][..players]);
            }
        }
        for (slot, copy) in slots.iter_mut().zip(&copies) {
            slot.agents_mut().clone_from_slice(copy.agents());
        }
        self.is_stale = false;
        Ok(())
    }
}
