//! An agent playing a replay's game again, as goldens need.

use engine::episode::actions;
use engine::game::Input;
use serde_json::Map;

use crate::agents::{AgentKind, KeepGoing, Lineup};
use crate::env::{EnvError, OPTIONS_KEY, Options, Returns};
use crate::replay::{DEFAULT_MAX_TICKS, EndReason, Replay};
use crate::tasks::Task;

impl AgentKind {
    /// Plays the game of `replay` afresh: its rules, seed, env options and other players, and its
    /// length if it was cut short. An agent keeps the observations and actions that it needs.
    pub fn record_like(&self, replay: &Replay, keep_going: KeepGoing) -> Result<Replay, EnvError> {
        self.play_again(replay, u64::MAX, keep_going)
    }

    fn play_again(
        &self,
        replay: &Replay,
        ticks: u64,
        keep_going: KeepGoing,
    ) -> Result<Replay, EnvError> {
        let reason = replay.end().map(|end| end.reason);
        let ran_out = matches!(reason, Some(EndReason::GameOver | EndReason::Won));
        let max_ticks = replay.ticks().max(if ran_out { DEFAULT_MAX_TICKS } else { 1 });
        let mut has_own_end = ran_out || reason == Some(EndReason::Truncated);
        let task = if replay.metadata.contains_key(OPTIONS_KEY) {
            let options = Options::of(replay)?;
            // An episode that a lost ship ended is a stopped game too.
            has_own_end |= options.terminal_on_life_loss
                && Returns::of_replay(replay, &options, 0).is_ok_and(|(_, last)| last.has_ended());
            Task::for_agent(self, Some(Task::new(replay.rules().clone(), options)?), &Map::new())?
        } else {
            Task::for_agent(
                self,
                None,
                &Map::from_iter([("max_episode_ticks".into(), max_ticks.into())]),
            )?
        };
        let lineup = Lineup::recorded(replay, &[], Vec::new())?.led_by(self.clone());
        let ticks = if has_own_end { ticks } else { ticks.min(max_ticks) };
        task.with_rules(replay.rules().clone())?.record(
            lineup,
            replay.episode_seed(),
            ticks,
            keep_going,
        )
    }

    /// Where it now plays the first seat of `golden` differently, in words, if it does.
    pub fn first_change(
        &self,
        golden: &Replay,
        keep_going: KeepGoing,
    ) -> Result<Option<String>, EnvError> {
        let ticks = golden.ticks();
        let played = self.play_again(golden, ticks, keep_going)?;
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
