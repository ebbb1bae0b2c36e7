//! The seats of a slot that agents play.

use std::sync::Arc;

use arrayvec::ArrayVec;
use engine::game::{Input, MAX_PLAYERS, Rules};
use engine::seeds::FIRST_EVALUATION_SEED;

use super::{OtherSeats, Slot};
use crate::agents::{Agent, Lineup, Seat};
use crate::digest::sha256_hex;
use crate::options::{ObsType, Options};

/// Each match number has a seed for every player within 32 bits, which is what NumPy takes.
const MATCH_NUMBERS: u64 = (1 << 32) / MAX_PLAYERS as u64;

/// One episode's agents, and where the next episode's come from.
#[derive(Clone, Debug)]
pub(super) struct Seats {
    pub lineup: Arc<Lineup>,
    pub by_player: Vec<Option<Seat>>,
    /// See [`Slot::set_number`].
    number: Option<u64>,
}

impl Seats {
    pub fn new(lineup: Arc<Lineup>, options: &Arc<Options>, rules: &Arc<Rules>, seed: u64) -> Self {
        let seat = |player| {
            let agent = lineup.agent_in(player, rules.params(), seed)?;
            let options = lineup.options_of(agent, options).expect("the lineup has been checked");
            let share = if player == 0 { lineup.random_share } else { 0.0 };
            Some(Seat::new(agent, player, options, rules, seed).with_noise(share, seed))
        };
        Self { by_player: (0..rules.players()).map(seat).collect(), lineup, number: None }
    }
}

impl Slot {
    /// Runs the policies that play in some slots as batches, before the slots are stepped.
    #[inline(never)]
    pub(in crate::env) fn ask_policies(slots: &mut [Self]) {
        for player in 0..slots.first().map_or(0, |slot| slot.agents().len()) {
            Seat::ask_policies(slots.iter_mut().filter_map(|Self { others, episode, .. }| {
                let OtherSeats::Played(seats) = others else { return None };
                let seat = seats.by_player[player].as_mut().filter(|_| !episode.has_ended())?;
                Some((seat, episode.game()))
            }));
        }
    }

    /// By player, the seats that agents play. It is empty if there is no lineup.
    pub fn agents(&self) -> &[Option<Seat>] {
        if let OtherSeats::Played(seats) = &self.others { &seats.by_player } else { &[] }
    }

    pub(crate) fn agents_mut(&mut self) -> &mut [Option<Seat>] {
        if let OtherSeats::Played(seats) = &mut self.others {
            &mut seats.by_player
        } else {
            &mut []
        }
    }

    /// Whether an external agent plays any seat.
    pub fn has_externals(&self) -> bool {
        self.agents().iter().flatten().any(|seat| seat.agent().external().is_some())
    }

    /// Has the agents of `lineup` join this episode as it stands, knowing nothing of its past.
    pub fn join(&mut self, lineup: Arc<Lineup>) {
        let seats = Seats::new(lineup, &self.options, self.rules(), self.episode.seed());
        self.others = OtherSeats::Played(seats.into());
    }

    /// Has `lineup` fill the seats from the next episode on. If this episode had none, or is to have
    /// none, it is played again up to here, so that the agents or the observers know its past.
    pub fn set_lineup(&mut self, lineup: Option<Arc<Lineup>>) {
        match (&mut self.others, lineup) {
            (OtherSeats::Open(_), None) => {}
            (OtherSeats::Played(seats), Some(lineup)) => seats.lineup = lineup,
            (_, lineup) => {
                let steps = self.rewind(lineup);
                steps.chunks(self.rules().players()).for_each(|actions| self.play_again(actions));
            }
        }
    }

    /// As [`Slot::rewind`], with this episode's agents afresh.
    pub(crate) fn rewind_agents(&mut self) -> Vec<Input> {
        let OtherSeats::Played(seats) = &self.others else { return self.rewind(None) };
        let (next, agents) = (seats.lineup.clone(), seats.by_player.iter());
        let fixed = agents.map(|seat| Some(seat.as_ref()?.agent().clone())).collect();
        let steps = self.rewind(Some(Lineup { fixed, ..Lineup::clone(&next) }.into()));
        self.set_lineup(Some(next));
        steps
    }

    /// Goes back to the first tick, and gives every player's action in each step that was played.
    fn rewind(&mut self, lineup: Option<Arc<Lineup>>) -> Vec<Input> {
        let (rules, options) = (self.rules().clone(), self.options.clone());
        let asked = self.requested.as_deref().unwrap_or(&self.log.history).last(self.game().tick());
        let steps = asked.chunks(rules.players() * options.frameskip as usize);
        let steps = steps.flat_map(|step| &step[..rules.players()]).copied().collect();
        *self = Self::with_lineup(rules, options, lineup, self.episode.seed());
        steps
    }

    /// Shows the agents a step that was played before, and plays it as it was.
    pub(crate) fn play_again(&mut self, actions: &[Input]) {
        self.with_agents_actions(&[]);
        self.play(actions);
    }

    /// `actions`, with those of the agents in their seats.
    pub(super) fn with_agents_actions(
        &mut self,
        actions: &[Input],
    ) -> ArrayVec<Input, MAX_PLAYERS> {
        let mut actions = self.game().for_each_player(actions);
        if let OtherSeats::Played(seats) = &mut self.others {
            for (player, seat) in seats.by_player.iter_mut().enumerate() {
                let Some(seat) = seat else { continue };
                seat.cost = self.episode.cost_of(player);
                seat.spend(&self.episode.tally_of(player).step);
                actions[player] = seat.act(self.episode.game());
            }
        }
        actions
    }

    /// Says which match of a series this is. External agents' generators are seeded by that, so that
    /// they are given nothing that comes of a secret seed.
    pub fn set_number(&mut self, number: u64) {
        if let OtherSeats::Played(seats) = &mut self.others {
            seats.number = Some(number);
        }
    }

    /// The seed for the generators of an external agent in a player's seat.
    pub(crate) fn agent_seed(&self, player: usize) -> u32 {
        let seed = self.episode.seed();
        let given = if let OtherSeats::Played(it) = &self.others { it.number } else { None };
        // On a public evaluation seed, the agent plays as it does in the evaluation.
        let public = seed.checked_sub(FIRST_EVALUATION_SEED).filter(|&it| it < MATCH_NUMBERS);
        let number = given.or(public).unwrap_or_else(|| {
            u64::from_str_radix(&sha256_hex(&seed.to_le_bytes())[..8], 16).expect("it is hex")
        });
        (number % MATCH_NUMBERS * MAX_PLAYERS as u64 + player as u64) as u32
    }

    /// Has the external agent in a player's seat hold `action` for the coming step.
    pub(crate) fn hold_for(&mut self, player: usize, action: Input) {
        if let OtherSeats::Played(seats) = &mut self.others {
            seats.by_player[player].iter_mut().for_each(|it| it.hold(self.episode.game(), action));
        }
    }

    /// Whether the slot's own observation is that of the agent in a player's seat.
    pub(crate) fn observes_for(&self, player: usize) -> bool {
        let is_alike = |seat: &Seat| Arc::ptr_eq(seat.options(), &self.options);
        player == 0 && self.agents()[0].as_ref().is_some_and(is_alike)
    }

    /// Overwrites `out` with a new step's observation for the external agent in a player's seat.
    pub(crate) fn observe_for(&mut self, player: usize, out: &mut [u8]) {
        let OtherSeats::Played(seats) = &mut self.others else { return };
        let Some(seat) = &mut seats.by_player[player] else { return };
        let (game, options) = (self.episode.game(), seat.options());
        if options.obs_type == ObsType::Rgb {
            let view = self.view.following(&self.log, game, options.sight());
            view.seen_by(player).rgb(options.screen_side(), out);
        } else {
            seat.cost = self.episode.cost_of(player);
            seat.observe(game, &self.log.rules, out);
        }
    }
}
