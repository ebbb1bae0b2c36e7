//! An episode's steps, made again from its replay.

use toml::Table;

use super::error::require;
use super::slot::OPTIONS_KEY;
use super::{ActionSet, EnvError, Options, Slot, actions};
use crate::game::Input;
use crate::replay::{EndReason, MAX_TICKS, Replay, ReplayError};

/// One step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Transition {
    /// What the agent asked for. Under the `"ale"` action set, [`actions::to_ale`] has it.
    pub action: Input,
    pub reward: f64,
    pub terminated: bool,
    pub truncated: bool,
}

/// Steps through a replay. [`Transitions::observe`] gives the observation before the next step.
#[derive(Clone, Debug)]
pub struct Transitions {
    options: Options,
    slot: Slot,
    actions: std::vec::IntoIter<Input>,
    last_hash: u64,
}

/// The options that `replay` was played with. Without any, every tick is a step of buttons.
fn recorded_options(replay: &Replay) -> Result<Options, EnvError> {
    if let Some(stored) = replay.metadata.get(OPTIONS_KEY) {
        return Options::from_json(stored);
    }
    let is_truncated = replay.end().is_some_and(|end| end.reason == EndReason::Truncated);
    let max_episode_ticks = if is_truncated { replay.ticks().max(1) } else { MAX_TICKS };
    Ok(Options {
        action_set: ActionSet::Buttons,
        frameskip: 1,
        max_episode_ticks,
        ..Options::default()
    })
}

impl Transitions {
    /// Uses the options that the replay was played with, but for `changes`. The replay is checked
    /// first; an incomplete one gives the steps that it has.
    pub fn new(replay: &Replay, changes: &Table) -> Result<Self, EnvError> {
        let options = recorded_options(replay)?.changed(changes)?;
        if let Some(departure) = replay.first_departure() {
            return Err(ReplayError::Departs(departure).into());
        }
        // A dry run finds the episode's end, and whether these options can play it at all.
        let blind = Options { obs_type: super::ObsType::Objects, ..options.clone() };
        let mut slot = Slot::new(replay.rules().clone(), &blind, replay.seed());
        let mut steps = Vec::new();
        for asked in replay.requested_inputs().chunks(options.frameskip as usize) {
            let (before, action) = (slot.game().tick(), asked[0]);
            slot.step(&blind, action);
            if slot.game().tick() > replay.ticks() {
                break;
            }
            require(
                asked.iter().take((slot.game().tick() - before) as usize).all(|&it| it == action),
                || {
                    format!(
                        "the input changes within the step after tick {before}: use frameskip=1"
                    )
                },
            )?;
            require(
                options.action_set == ActionSet::Buttons || actions::to_ale(action).is_some(),
                || {
                    format!(
                        r#"the input after tick {before} is no "ale" action: use action_set="buttons""#
                    )
                },
            )?;
            steps.push(action);
            if slot.has_ended() {
                break;
            }
        }
        let executed = slot.session().inputs_since(0);
        require(executed.iter().zip(replay.inputs()).all(|(ours, theirs)| ours == theirs), || {
            "these options do not give the recorded sticky actions".into()
        })?;
        Ok(Self {
            slot: Slot::new(replay.rules().clone(), &options, replay.seed()),
            actions: steps.into_iter(),
            last_hash: replay.end().map_or(0, |end| end.hash),
            options,
        })
    }

    /// The options in force.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Overwrites `out`, of [`Options::observation_bytes`], with the present observation.
    pub fn observe(&mut self, out: &mut [u8]) {
        self.slot.observe(out);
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
        let action = self.actions.next()?;
        let reward = self.slot.step(&self.options, action);
        let report = self.slot.report(reward);
        Some(Transition {
            action,
            reward,
            terminated: report.terminated,
            truncated: report.truncated,
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.actions.size_hint()
    }
}

impl ExactSizeIterator for Transitions {}
