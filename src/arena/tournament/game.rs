//! A tournament's games, as the runner plays them.

use std::sync::Arc;

use serde_json::json;
use sim::agents::Lineup;
use sim::env::{ActionSet, EnvError, ObsType, Options, Slot};
use sim::replay::Replay;
use sim::replay::provenance::{AGENTS_KEY, NAMES_KEY, TOURNAMENT_KEY};

use super::Tournament;
use super::schedule::Fixture;
use crate::runner::{Forfeit, Series};

fn greatest_common_divisor(one: u32, other: u32) -> u32 {
    if other == 0 { one } else { greatest_common_divisor(other, one % other) }
}

impl Series for Tournament {
    fn count(&self) -> u64 {
        self.schedule.games()
    }

    fn start(&self, index: u64) -> Slot {
        let fixture = self.schedule.fixture(index);
        let agents = self.agents_in(fixture).into_iter();
        let fixed = agents.map(|agent| Some(self.entrants[agent].agent.clone())).collect();
        let options = Some(self.task.options().clone());
        let lineup = Lineup { callers: Vec::new(), fixed, options, ..Lineup::default() };
        let (rules, seed) = (self.task.rules.clone(), self.seeds.of(fixture.round));
        let mut slot =
            Slot::with_lineup(rules, self.options_of(fixture), Some(lineup.into()), seed);
        slot.set_number(fixture.round);
        slot
    }

    fn replay(&self, index: u64, slot: &Slot, forfeits: &[Forfeit]) -> Result<Replay, EnvError> {
        let agents = self.agents_in(self.schedule.fixture(index));
        let entrants = agents.iter().map(|&agent| &self.entrants[agent]);
        let forfeits = self.first_of_each_agent(index, forfeits);
        let forfeits = forfeits.map(|it| json!({"player": it.player, "cause": it.fault.cause}));
        let mut about = json!({
            "env": self.task.name,
            "game": index,
            "games": self.count(),
            "agents_sha256": Vec::from_iter(entrants.clone().map(|it| it.agent.sha256())),
            "forfeits": Vec::from_iter(forfeits),
            "salt_sha256": self.seeds.salt_sha256(),
            "version": env!("CARGO_PKG_VERSION"),
        });
        if entrants.clone().any(|it| it.unique_name != it.name) {
            about[NAMES_KEY] = entrants.clone().map(|it| it.unique_name.as_str()).collect();
        }
        let mut replay = slot.replay()?;
        replay.metadata.insert(AGENTS_KEY.into(), entrants.map(|it| it.name.as_str()).collect());
        replay.metadata.insert(TOURNAMENT_KEY.into(), about);
        Ok(replay)
    }

    fn lineup(&self) -> Option<&Lineup> {
        None
    }
}

impl Tournament {
    /// The index of the game that `stored` is, if it has that game's rules, seed, agents and options.
    pub fn index_of(&self, stored: &Replay) -> Option<u64> {
        let (index, _) = stored.tournament_game().filter(|&(index, _)| index < self.count())?;
        let mut ours = self.replay(index, &self.start(index), &[]).ok()?;
        ours.metadata[TOURNAMENT_KEY]["forfeits"] =
            stored.metadata[TOURNAMENT_KEY]["forfeits"].clone();
        let is_same = (ours.rules(), ours.seed(), &ours.metadata)
            == (stored.rules(), stored.seed(), &stored.metadata);
        is_same.then_some(index)
    }

    /// An agent that fails in several of its seats forfeits once.
    fn first_of_each_agent<'a>(
        &self,
        index: u64,
        forfeits: &'a [Forfeit],
    ) -> impl Iterator<Item = &'a Forfeit> + use<'a> {
        let agents = self.agents_in(self.schedule.fixture(index));
        forfeits.iter().filter(move |it| {
            !forfeits
                .iter()
                .any(|first| first.player < it.player && agents[first.player] == agents[it.player])
        })
    }

    /// The agent in each seat.
    fn agents_in(&self, fixture: Fixture) -> Vec<usize> {
        let (players, params) = (self.task.rules.players(), self.task.rules.params());
        let side = |player| if params.teams > 1 { params.team_of(player) } else { player };
        (0..players).map(|player| fixture.sides[side(player) % 2]).collect()
    }

    /// The task's options, with a step and an action set that hold both agents' own.
    fn options_of(&self, fixture: Fixture) -> Arc<Options> {
        let [one, other] = fixture.sides.map(|agent| &self.entrants[agent].options);
        let sets = [one.action_set, other.action_set];
        let widest =
            [ActionSet::Continuous, ActionSet::Buttons].into_iter().find(|it| sets.contains(it));
        Arc::new(Options {
            frameskip: greatest_common_divisor(one.frameskip, other.frameskip),
            action_set: widest.unwrap_or(one.action_set),
            max_episode_ticks: self.task.options().step_settings().tick_limit.into(),
            max_episode_steps: None,
            // The seats observe for themselves, and this type costs a step nothing.
            ..Options::clone(self.task.options()).observing(ObsType::State)
        })
    }
}
