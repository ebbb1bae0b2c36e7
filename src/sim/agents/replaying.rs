//! An agent playing a replay's game again, as goldens need.

use std::sync::Arc;

use engine::game::{Game, Input, Rules};
use serde_json::Map;

use super::{AgentKind, AnyAgent, PlayError, Policy};
use crate::env::{Bot, EnvError, Lineup, OPTIONS_KEY, Options, Returns, actions};
use crate::replay::{DEFAULT_MAX_TICKS, EndReason, Replay};
use crate::tasks::Task;

/// The agents that a replay names for the seats after the first.
#[derive(Debug)]
pub struct RecordedLineup(Vec<AgentKind>);

impl RecordedLineup {
    /// Each must be built in, or one of `policies`.
    pub fn of(replay: &Replay, policies: &[Arc<Policy>]) -> Result<Self, EnvError> {
        let in_seat = |player| {
            replay.agent_of(player).and_then(|it| AgentKind::named(it, policies)).ok_or_else(|| {
                EnvError::Invalid(format!(
                    "this game cannot be played again, since player {player} was no built-in agent"
                ))
            })
        };
        (1..replay.players()).map(in_seat).collect::<Result<_, _>>().map(Self)
    }
}

impl Lineup for RecordedLineup {
    fn bot(
        &self,
        player: usize,
        options: &Arc<Options>,
        rules: &Arc<Rules>,
        seed: u64,
    ) -> Option<Box<dyn Bot>> {
        Some(self.0.get(player.checked_sub(1)?)?.bot(player, options, rules, seed))
    }
}

impl AnyAgent {
    /// Whether an agent of its kind played `replay`. All policies are of one kind.
    pub fn is_kind_of(&self, replay: &Replay) -> bool {
        replay.agent().is_some_and(|name| match self {
            Self::Native(AgentKind::Policy(_)) => {
                matches!(name.split('-').next(), Some("policy" | "pretrained" | "duellist"))
                    && !name.contains(':')
            }
            _ => name == self.name(),
        })
    }

    /// Plays the game of `replay` afresh: its rules, seed, env options and other players, and its
    /// length if it was cut short. An agent keeps the observations and actions that it needs.
    pub fn record_like(
        &self,
        replay: &Replay,
        mut keep_going: impl FnMut(&Game) -> bool,
    ) -> Result<Replay, PlayError> {
        let reason = replay.end().map(|end| end.reason);
        let ran_out = matches!(reason, Some(EndReason::GameOver | EndReason::Won));
        let max_ticks = replay.ticks().max(if ran_out { DEFAULT_MAX_TICKS } else { 1 });
        let mut has_own_end = ran_out || reason == Some(EndReason::Truncated);
        let task = if replay.metadata.contains_key(OPTIONS_KEY) {
            let options = Options::of(replay)?;
            // An episode that a lost ship ended is a stopped game too.
            has_own_end |= options.terminal_on_life_loss
                && Returns::of_replay(replay, &options, 0).is_ok_and(|(_, last)| last.has_ended());
            self.task(Some(Task::new(replay.rules().clone(), options)?), &Map::new())?
        } else {
            self.task(None, &Map::from_iter([("max_episode_ticks".into(), max_ticks.into())]))?
        };
        let mut task = task.with_rules(replay.rules().clone())?;
        task.lineup = Some(Arc::new(RecordedLineup::of(replay, &[])?));
        self.record(&task, replay.episode_seed(), |game| {
            (has_own_end || game.tick() < max_ticks) && keep_going(game)
        })
    }

    /// Where it now plays the first seat of `golden` differently, in words, if it does.
    pub fn first_change(
        &self,
        golden: &Replay,
        mut keep_going: impl FnMut(&Game) -> bool,
    ) -> Result<Option<String>, PlayError> {
        let ticks = golden.ticks();
        let played = self.record_like(golden, |game| game.tick() < ticks && keep_going(game))?;
        let mut inputs = (1u64..).zip(played.tick_inputs().zip(golden.tick_inputs()));
        if let Some((tick, (now, then))) = inputs.find(|(_, (now, then))| now[0] != then[0]) {
            let [now, then] = [now[0], then[0]].map(in_words);
            return Ok(Some(format!(
                "at tick {tick} the agent plays {now}, but the golden has {then}"
            )));
        }
        Ok((played.ticks() < ticks).then(|| {
            format!("the agent's game ends at tick {}, but the golden has {ticks}", played.ticks())
        }))
    }
}

fn in_words(input: Input) -> String {
    if input.is_analogue() {
        return format!("{:?}", actions::to_continuous(input));
    }
    let pressed = Input::BUTTONS.into_iter().filter(|&(_, button)| input.contains(button));
    let names = Vec::from_iter(pressed.map(|(name, _)| name));
    if names.is_empty() { "NONE".into() } else { names.join("|") }
}
