//! What a policy made of any step of a game.

use std::sync::Arc;

use sim::agents::{CostMeter, Policy, PolicyAgent};

use super::reel::Reel;

/// A policy's memory is kept at every multiple of this many steps.
const KEPT_EVERY: u64 = 128;

/// Shows a policy the game from one seat, from as far back as its choice depends on.
pub struct Decisions {
    pub policy: Arc<Policy>,
    seat: usize,
    /// The agent before step 0, and if it has a memory, before each later multiple of `KEPT_EVERY`.
    kept: Vec<PolicyAgent>,
    /// The latest step, the agent after it, and its outputs.
    latest: Option<(u64, PolicyAgent, Vec<f32>)>,
}

impl Decisions {
    pub fn new(policy: Arc<Policy>, seat: usize, reel: &Reel) -> Self {
        let agent = PolicyAgent::new(&policy, reel.shown().sight, reel.rules(), 0);
        Self { policy, seat, kept: vec![agent], latest: None }
    }

    /// The network's outputs in the step that led to the shown tick.
    pub fn outputs(&mut self, reel: &Reel) -> &[f32] {
        let step = reel.tick().saturating_sub(1) / u64::from(self.policy.options().frameskip);
        let latest = match self.latest.take() {
            Some(latest) if latest.0 == step => latest,
            latest => self.run_to(step, latest.filter(|it| it.0 < step), reel),
        };
        &self.latest.insert(latest).2
    }

    fn run_to(
        &mut self,
        step: u64,
        earlier: Option<(u64, PolicyAgent, Vec<f32>)>,
        reel: &Reel,
    ) -> (u64, PolicyAgent, Vec<f32>) {
        let (options, has_memory) = (self.policy.options(), self.policy.memory_size() > 0);
        let index = (step / KEPT_EVERY).min(self.kept.len() as u64 - 1);
        let needed = match has_memory {
            true => index * KEPT_EVERY,
            false => (step + 1).saturating_sub(options.stack_depth() as u64),
        };
        let (first, mut agent) = match earlier {
            Some((earlier, agent, _)) if earlier + 1 >= needed => (earlier + 1, agent),
            _ => (needed, self.kept[index as usize].clone()),
        };
        let (ticks, mut outputs) = (u64::from(options.frameskip), Vec::new());
        let mut game = reel.game_at(first * ticks);
        let mut meter = CostMeter::of(&self.policy, reel.rules(), reel.seed());
        for now in first..=step {
            if has_memory && now == self.kept.len() as u64 * KEPT_EVERY {
                self.kept.push(agent.clone());
            }
            game.play_slice(reel.inputs_in(game.tick()..now * ticks), &mut ());
            if let Some(meter) = &mut meter {
                agent.cost = meter.cost_after(reel.inputs_in(meter.tick()..now * ticks), self.seat);
            }
            agent.run(&game.for_player(self.seat), |values| outputs = values.to_vec());
        }
        (step, agent, outputs)
    }
}

#[cfg(test)]
mod tests {
    use sim::agents::{AgentKind, Lineup};
    use sim::env::Transitions;

    use super::*;

    #[test]
    fn any_order_of_seeks_gives_the_outputs_that_the_policy_had_in_play() {
        for path in ["tests/determinism/recurrent.npz", "fuzz/seeds/policy/pixels.npz"] {
            let policy = Arc::new(Policy::load(format!("../../{path}")).unwrap());
            let agent = AgentKind::Policy(policy.clone());
            let task = sim::tasks::Task::for_agent(&agent, None, &Default::default()).unwrap();
            let replay =
                task.record(Lineup::default().led_by(agent), 5, 2400, &mut || true).unwrap();
            let mut steps = Transitions::new(&replay, task.options().clone()).unwrap();
            let mut observation = vec![0; task.options().observation_bytes()];
            let (mut memory, mut in_play) = (vec![0.0; policy.memory_size()], Vec::new());
            while steps.len() > 0 {
                steps.observe(&mut observation);
                in_play.push(
                    policy.logits(&observation, &mut memory, &mut Default::default()).to_vec(),
                );
                steps.next();
            }

            let mut reel = super::super::reel_of(&replay);
            let mut decisions = Decisions::new(policy, 0, &reel);
            let last = in_play.len() - 1;
            assert!(last > KEPT_EVERY as usize, "{path}");
            for step in [3, last, 0, 1, 2, last / 2, last / 2 + 2, 128, 127, last - 1] {
                reel.seek(step as u64 * u64::from(task.options().frameskip) + 1);
                assert_eq!(decisions.outputs(&reel), in_play[step], "{path}, step {step}");
            }
        }
    }
}
