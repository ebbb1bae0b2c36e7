//! The form for a new game: what it offers, and the games that a filled one asks for.

use std::error::Error;
use std::sync::Arc;

use engine::seeds;
use engine::text::listed;
use serde::Deserialize;
use serde_json::{Value, json};
use sim::agents::{AgentKind, Policy};
use sim::env::Options;
use sim::replay::Replay;

use crate::scenes::Games;
use crate::scenes::play::Choices;

#[derive(Deserialize)]
pub struct Form {
    task: usize,
    /// Agents' names, which are empty for the task's usual ones.
    opponents: String,
    teammates: String,
    /// As it was typed.
    seed: String,
}

impl Form {
    /// `random` serves if no seed was typed.
    pub fn games(
        &self,
        choices: &Choices,
        policies: &[Arc<Policy>],
        random: u64,
    ) -> Result<Games, Box<dyn Error>> {
        let mut games = choices.0.get(self.task).ok_or("there is no such task")?.clone();
        games.repeat_seed = !self.seed.trim().is_empty();
        games.seed = match games.repeat_seed {
            true => self
                .seed
                .trim()
                .parse()
                .map_err(|_| "a seed is a whole number from 0 to 2^64 - 1")?,
            false => seeds::derive(random),
        };
        let pool = |name: &str, usual: Option<Vec<AgentKind>>| {
            let chosen = |usual| AgentKind::named(name, policies).map_or(usual, |it| vec![it]);
            usual.map(chosen).unwrap_or_default()
        };
        let [opponents, teammates] = usual_agents(&games);
        games.lineup.opponents = pool(&self.opponents, opponents);
        games.lineup.teammates = pool(&self.teammates, teammates);
        Ok(games)
    }
}

/// The pools of opponents and of team-mates, each if it has a seat to fill.
fn usual_agents(Games { task, lineup, .. }: &Games) -> [Option<Vec<AgentKind>>; 2] {
    let params = task.rules.params();
    let own_team = params.team_with(lineup.callers[0]);
    [false, true].map(|is_own| {
        let mut seats = (0..task.rules.players()).filter(|seat| !lineup.callers.contains(seat));
        let seat = seats.find(|&seat| own_team.contains(seat) == is_own)?;
        let mut pools = [lineup.pool_of(seat, params), &lineup.opponents].into_iter();
        Some(pools.find(|pool| !pool.is_empty()).unwrap_or(&[AgentKind::Autopilot]).to_vec())
    })
}

/// The tasks, each with its usual agents, and the other agents that can be chosen.
pub fn offer(choices: &Choices, policies: &[Arc<Policy>]) -> Value {
    let tasks = choices.0.iter().map(|games| {
        let [opponents, teammates] =
            usual_agents(games).map(|pool| Some(listed(pool?.iter().map(AgentKind::full_name))));
        json!({"name": games.name(), "summary": games.summary(), "opponents": opponents, "teammates": teammates})
    });
    let scripts = AgentKind::NAMES.into_iter().filter(|name| AgentKind::named(name, &[]).is_some());
    let agents = scripts.map(String::from).chain(policies.iter().map(|policy| policy.name()));
    let seed = choices.0[0].repeat_seed.then(|| choices.0[0].seed.to_string());
    json!({"tasks": Vec::from_iter(tasks), "agents": Vec::from_iter(agents), "seed": seed})
}

/// The name of the task that a game was played in, or else of its rules.
pub fn task_name(choices: &Choices, replay: &Replay) -> String {
    let options = Options::of(replay).ok();
    let is_played = |Games { task, .. }: &&Games| {
        options.as_ref() == Some(task.options())
            && task.start(replay.episode_seed()).rules() == replay.rules()
    };
    choices.0.iter().find(is_played).map_or_else(|| replay.rules().name().into(), Games::name)
}
