//! Gathers an input from every seat: from people's buttons, and from agents.

use std::sync::Arc;

use engine::episode::Sight;
use engine::game::{Input, Rules};
use serde_json::Map;
use sim::agents::{AnyAgent, External, PlayError};
use sim::env::{Bot, ObsType, Observer, Options};
use sim::render::View;
use sim::tasks::Task;

use super::Occupant;
use crate::scenes::Error;

/// The players of one game. Agents may join it at any tick.
pub struct Crew(Vec<Pilot>);

enum Pilot {
    Person(usize),
    Agent {
        brain: Brain,
        options: Arc<Options>,
        /// Its latest step, and its action for that.
        held: Option<(u64, Input)>,
    },
}

enum Brain {
    Native(Box<dyn Bot>),
    External(Arc<dyn External>, Observer),
}

/// The options by which `agent` sees and acts in `task`. Those of this crate fit any.
pub fn options_for(agent: &AnyAgent, task: &Task) -> Result<Arc<Options>, Error> {
    if let AnyAgent::Native(_) = agent {
        return Ok(task.options().clone());
    }
    let fitted = agent.task(task.has_env().then(|| task.clone()), &Map::new());
    let fitted = fitted.and_then(|it| it.with_rules(task.rules.clone()));
    let refused = |error| Error::Seating(format!("{}: {error}", agent.name()));
    Ok(fitted.map_err(refused)?.options().clone())
}

impl Crew {
    /// For a game of `task` that `view` shows. `rules` are its own, which may have been drawn.
    pub fn new(
        occupants: &[Occupant],
        task: &Task,
        rules: &Arc<Rules>,
        seed: u64,
        view: &View,
    ) -> Result<Self, Error> {
        let pilots = occupants.iter().enumerate().map(|(player, occupant)| {
            let agent = match occupant {
                Occupant::Person(person) => return Ok(Pilot::Person(*person)),
                Occupant::Agent(agent) => agent,
            };
            let options = options_for(agent, task)?;
            let brain = match agent {
                AnyAgent::Native(kind) => Brain::Native(kind.bot(player, &options, rules, seed)),
                AnyAgent::External(agent) => {
                    let start = |game: &_| Observer::new(&options, rules, game);
                    let observer = Sight::through_as(options.sight(), view.game(), player, start);
                    Brain::External(agent.clone(), observer)
                }
            };
            Ok(Pilot::Agent { brain, options, held: None })
        });
        pilots.collect::<Result<_, _>>().map(Self)
    }

    /// Every player's input for the tick after the one in `view`. `people` has each person's.
    pub fn inputs(&mut self, view: &View, people: &[Input]) -> Result<Vec<Input>, Error> {
        let inputs = self.0.iter_mut().enumerate().map(|(player, pilot)| match pilot {
            Pilot::Person(person) => Ok(people[*person]),
            Pilot::Agent { brain, options, held } => {
                let step = view.game().tick() / u64::from(options.frameskip);
                let input = match *held {
                    Some((latest, input)) if latest == step => input,
                    _ => brain.act(options, view, player, held.is_none())?,
                };
                *held = Some((step, input));
                Ok(input)
            }
        });
        inputs.collect()
    }
}

impl Brain {
    fn act(
        &mut self,
        options: &Options,
        view: &View,
        player: usize,
        is_first: bool,
    ) -> Result<Input, Error> {
        let (agent, observer) = match self {
            Self::Native(bot) => return Ok(bot.act(&view.game().for_player(player))),
            Self::External(agent, observer) => (agent, observer),
        };
        let mut observe = |out: &mut [u8]| match options.obs_type {
            ObsType::Rgb => view.seen_by(player).rgb(options.screen_side(), out),
            _ => Sight::through_as(options.sight(), view.game(), player, |game| {
                observer.advance(game, out);
            }),
        };
        let mut actions = Vec::new();
        let acted = agent.act(options, &[is_first], &mut observe, &mut actions);
        acted.map(|()| actions[0]).map_err(|error| Error::Agent(PlayError::Agent(error)))
    }
}
