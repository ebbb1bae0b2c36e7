//! Who plays each seat of a game in the window.

use engine::game::Params;
use sim::agents::{AgentKind, AnyAgent, Pools};
use sim::tasks::Task;

use crate::scenes::Error;

/// Who plays one seat.
#[derive(Clone, Debug)]
pub enum Occupant {
    /// Numbered from 0, in the order in which keys and gamepads are dealt out.
    Person(usize),
    Agent(AnyAgent),
}

/// The seats that people play, and the agents for the rest.
#[derive(Clone, Debug)]
pub struct Seating {
    /// Each person's player.
    pub people: Vec<usize>,
    /// For each game, one is drawn for each team but the first person's. None means the autopilot.
    pub opponents: Vec<AnyAgent>,
    /// The same for the first person's team. None means as the opponents.
    pub teammates: Vec<AnyAgent>,
}

impl Default for Seating {
    fn default() -> Self {
        Self { people: vec![0], opponents: Vec::new(), teammates: Vec::new() }
    }
}

impl Seating {
    /// Finds out before a window opens that these people or agents cannot play `task`.
    pub fn check(&self, task: &Task) -> Result<(), Error> {
        let players = task.rules.players();
        if self.people.is_empty() {
            return Err(Error::Seating("nobody has a seat".into()));
        }
        for (index, &seat) in self.people.iter().enumerate() {
            if seat >= players {
                let last = players - 1;
                return Err(Error::Seating(format!("a seat must be from 0 to {last}, not {seat}")));
            } else if self.people[..index].contains(&seat) {
                return Err(Error::Seating(format!("seat {seat} is given twice")));
            }
        }
        for agent in self.opponents.iter().chain(&self.teammates) {
            if self.people.len() == players {
                return Err(Error::Seating(format!("no seat is left for {}", agent.name())));
            }
            super::crew::options_for(agent, task)?;
        }
        Ok(())
    }

    /// Who plays each seat of the game of `seed`. `incumbent` gives the agent that stays in a seat
    /// unless another has been asked for.
    pub(in crate::scenes) fn occupants(
        &self,
        params: &Params,
        seed: u64,
        incumbent: impl Fn(usize) -> Option<AnyAgent>,
    ) -> Vec<Occupant> {
        let own_team = self.people.first().map(|&seat| params.team_of(seat));
        let agent = |player: usize| {
            let team = params.team_of(player);
            let draw = |pool: &[AnyAgent]| {
                (!pool.is_empty()).then(|| Pools::draw(pool, team, seed).clone())
            };
            let asked =
                draw(if Some(team) == own_team { &self.teammates } else { &self.opponents });
            let found = asked.or_else(|| incumbent(player)).or_else(|| draw(&self.opponents));
            Occupant::Agent(found.unwrap_or(AgentKind::Autopilot.into()))
        };
        let person =
            |player| self.people.iter().position(|&seat| seat == player).map(Occupant::Person);
        (0..params.players.into())
            .map(|player| person(player).unwrap_or_else(|| agent(player)))
            .collect()
    }
}

impl Occupant {
    /// Its name in replays and on screen.
    pub fn name(&self) -> String {
        match self {
            Self::Person(_) => "person".into(),
            Self::Agent(agent) => agent.name(),
        }
    }
}
