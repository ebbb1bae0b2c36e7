//! Hill climbing, from the last step's plan.

use engine::seeds::Stream;

use super::plan::{PLAN_STEPS, Plan, mutate};
use super::rollout::Rollout;

/// Changed plans in a sweep. They differ from the best from one of its first `LATEST_CHANGE` steps on.
const TRIALS: usize = 13;
const LATEST_CHANGE: f32 = 12.0;
const MULTIPLAYER_SWEEPS: usize = 4;
/// While the best plan is worth less than the loss of `DANGER` ships, there are up to this many sweeps.
const MOST_SWEEPS: usize = 20;
const DANGER: f32 = 0.08;
/// A plan is given up once it is this far behind the best.
const SLACK: f32 = 1.0;

struct Best {
    plan: Plan,
    /// Its worth after each step.
    worths: [f32; PLAN_STEPS],
}

/// A plan that is at least as good as `plan`, played from `start`.
pub fn improve(plan: Plan, start: &Rollout, random: &mut Stream) -> Plan {
    let mut best = Best { plan, worths: [f32::MIN; PLAN_STEPS] };
    best.challenge(plan, start.clone());
    let fewest = if start.game.is_multiplayer() { MULTIPLAYER_SWEEPS } else { 1 };
    for sweep in 0..MOST_SWEEPS {
        if sweep >= fewest && best.worth() > -DANGER * start.scene.ship_worth {
            break;
        }
        best.sweep(start.clone(), random);
    }
    best.plan
}

impl Best {
    fn worth(&self) -> f32 {
        self.worths[PLAN_STEPS - 1]
    }

    /// Plays the rest of `plan`, and keeps it if it is the best yet.
    fn challenge(&mut self, plan: Plan, mut rollout: Rollout) {
        let mut worths = self.worths;
        while !rollout.has_ended() {
            let step = rollout.step;
            rollout.play(plan[step]);
            worths[step] = rollout.worth;
            if rollout.worth < self.worths[step].min(self.worth()) - SLACK {
                return;
            }
        }
        if rollout.worth > self.worth() {
            worths[rollout.step..].fill(rollout.worth);
            *self = Self { plan, worths };
        }
    }

    /// Tries changes at later and later steps, so that the steps before them are played only once.
    fn sweep(&mut self, mut prefix: Rollout, random: &mut Stream) {
        for trial in 0..TRIALS {
            let share = (trial * 256 + random.below(256)) as f32 / (TRIALS * 256) as f32;
            let step = (share * (0.2 + 0.8 * share) * LATEST_CHANGE) as usize;
            while prefix.step < step && !prefix.has_ended() {
                prefix.play(self.plan[prefix.step]);
            }
            if prefix.has_ended() {
                return;
            }
            let mut plan = self.plan;
            mutate(&mut plan[step..], &prefix, random);
            if plan != self.plan {
                self.challenge(plan, prefix.clone());
            }
        }
    }
}
