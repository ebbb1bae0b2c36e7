//! An episode's steps, made again from its replay.

use std::sync::Arc;

use engine::game::Input;

use super::writer::CUT_SHORT_KEY;
use super::{ActionSet, EnvError, ObsType, Options, Slot};
use crate::error::require;
use crate::replay::{Replay, ReplayError};

/// One step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Transition {
    /// What the agent asked for. Under the `"ale"` action set, [`to_ale`](super::actions::to_ale) has it.
    pub action: Input,
    pub reward: f64,
    pub cost: f64,
    pub terminated: bool,
    pub truncated: bool,
}

/// Steps through a replay, as one player had it. [`Transitions::observe`] gives the observation before the next step.
#[derive(Clone, Debug)]
pub struct Transitions {
    slot: Slot,
    player: usize,
    script: Script,
    step: usize,
    last_hash: u64,
}

/// What was asked for in each step of a replay that verifies.
#[derive(Clone, Debug)]
pub(crate) struct Script {
    /// Those of every player in each step.
    pub actions: Box<[Input]>,
    players: u8,
    /// Whether its last step is truncated, although the options do not say so.
    was_cut_short: bool,
}

impl Script {
    /// `visit` is shown the env after each step, with the number of steps so far.
    pub fn of(
        replay: &Replay,
        options: &Options,
        player: usize,
        mut visit: impl FnMut(usize, &Slot),
    ) -> Result<Self, EnvError> {
        let (mut actions, mut steps, mut checkpoints) = (Vec::new(), 0, 0);
        let played = dry_run(replay, options, player, |slot, asked| {
            actions.extend_from_slice(asked);
            steps += 1;
            checkpoints += usize::from(replay.is_checkpoint(slot.game()));
            visit(steps, slot);
        });
        // Steps usually end on every checkpoint, which saves playing the game twice.
        if !played.as_ref().is_ok_and(|slot| replay.is_borne_out(checkpoints, slot.game()))
            && let Some(departure) = replay.first_departure()
        {
            return Err(ReplayError::Departs(departure).into());
        }
        played?;
        let was_cut_short = replay.metadata.get(CUT_SHORT_KEY).is_some_and(|it| *it == true);
        Ok(Self { actions: actions.into(), players: replay.players() as u8, was_cut_short })
    }

    pub fn steps(&self) -> usize {
        self.actions.len() / usize::from(self.players)
    }

    #[inline(always)]
    pub fn actions_at(&self, step: usize) -> &[Input] {
        let players = usize::from(self.players);
        &self.actions[step * players..][..players]
    }

    /// Plays `step` in a slot that has come to it.
    #[inline(always)]
    pub fn play(&self, step: usize, slot: &mut Slot, player: usize) -> Transition {
        let actions = self.actions_at(step);
        slot.step_alone_or_all(actions);
        let report = slot.report_of(player, slot.reward_of(player));
        let is_cut = self.was_cut_short && step + 1 == self.steps() && !report.terminated;
        Transition {
            action: actions[player],
            reward: report.reward,
            cost: report.cost,
            terminated: report.terminated,
            truncated: report.truncated || is_cut,
        }
    }
}

/// Plays the whole steps of `replay` with no pictures, up to the episode's end, and fails unless
/// these options can play it. The slot that it returns is past the replay if its last step is cut.
pub(super) fn dry_run(
    replay: &Replay,
    options: &Options,
    player: usize,
    mut after_step: impl FnMut(&Slot, &[Input]),
) -> Result<Slot, EnvError> {
    let players = replay.players();
    require(player < players, || {
        format!("player must be from 0 to {}, not {player}", players - 1)
    })?;
    options.check_with(replay.rules())?;
    let blind = options.clone().observing(ObsType::State);
    let mut slot = Slot::new(replay.rules().clone(), blind.into(), replay.episode_seed());
    let game_seed = options.levels().game_seed(replay.episode_seed());
    require(game_seed == replay.seed() && slot.rules() == replay.rules(), || {
        "these options would choose another level, or draw other rules, than the replay's".into()
    })?;
    for asked in replay.requested_inputs().chunks(players * options.frameskip as usize) {
        let (before, actions, action) = (slot.game().tick(), &asked[..players], asked[player]);
        slot.step_alone_or_all(actions);
        if slot.game().tick() > replay.ticks() {
            break;
        }
        require(
            asked
                .chunks(players)
                .take((slot.game().tick() - before) as usize)
                .all(|it| it == actions),
            || format!("the input changes within the step after tick {before}: use frameskip=1"),
        )?;
        // A continuous action cannot turn both ways at once, but its 0 does the same.
        let is_spelt =
            options.action_set == ActionSet::Continuous || options.action_set.can_spell(action);
        require(is_spelt, || {
            let set = serde_json::json!(options.action_set);
            let wider = if action.is_analogue() { "continuous" } else { "buttons" };
            format!("the input after tick {before} is no {set} action: use action_set={wider:?}")
        })?;
        after_step(&slot, actions);
        if slot.has_ended() {
            break;
        }
    }
    let executed = slot.inputs_since(0);
    require(executed.iter().zip(replay.inputs()).all(|(ours, theirs)| ours == theirs), || {
        "these options do not give the recorded sticky actions".into()
    })?;
    Ok(slot)
}

impl Transitions {
    /// The steps under `options`, which are usually [`Options::of`] the replay. The replay is
    /// checked first; an incomplete one gives the steps that it has.
    pub fn new(replay: &Replay, options: impl Into<Arc<Options>>) -> Result<Self, EnvError> {
        Self::of_player(replay, options, 0)
    }

    /// As [`Transitions::new`], for any player.
    pub fn of_player(
        replay: &Replay,
        options: impl Into<Arc<Options>>,
        player: usize,
    ) -> Result<Self, EnvError> {
        let options = options.into();
        Ok(Self {
            script: Script::of(replay, &options, player, |_, _| {})?,
            slot: Slot::new(replay.rules().clone(), options, replay.episode_seed()),
            player,
            step: 0,
            last_hash: replay.end().map_or(0, |end| end.hash),
        })
    }

    /// Leaves out the steps that begin before `tick`.
    pub fn skip_to(&mut self, tick: u64) {
        while self.slot.game().tick() < tick && self.next().is_some() {}
    }

    /// The options in force.
    pub fn options(&self) -> &Options {
        self.slot.options()
    }

    /// Overwrites `out`, of [`Options::observation_bytes`], with the present observation.
    pub fn observe(&mut self, out: &mut [u8]) {
        self.slot.observe_as(self.player, out);
    }

    /// The environment as it is now.
    pub fn slot(&self) -> &Slot {
        &self.slot
    }

    /// The environment after its last step, which must be the whole replay's.
    pub(super) fn into_slot(self) -> Result<Slot, EnvError> {
        require(self.slot.game().hash() == self.last_hash, || {
            "the state's replay is incomplete".into()
        })?;
        Ok(self.slot)
    }
}

impl Iterator for Transitions {
    type Item = Transition;

    fn next(&mut self) -> Option<Transition> {
        (self.len() > 0).then(|| {
            self.step += 1;
            self.script.play(self.step - 1, &mut self.slot, self.player)
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let steps = self.script.steps() - self.step;
        (steps, Some(steps))
    }
}

impl ExactSizeIterator for Transitions {}
