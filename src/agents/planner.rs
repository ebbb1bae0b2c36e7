//! An agent that tries plans on copies of the game, and keeps improving the best one.
//!
//! Each copy is reseeded, so the planner knows the rules but not what chance will bring.

use super::Agent;
use super::random::any_input_but_jump;
use crate::game::{Event, Game, Input, Listener, Owner};
use crate::seeds::{Purpose, Stream};

/// Ticks for which each input of a plan is held.
const STEP_TICKS: u64 = 4;
const PLAN_STEPS: usize = 36;
/// Changed plans tried at each step.
const TRIALS: usize = 48;
/// A plan that wins on one future is judged on this many, so that luck does not choose it.
const FUTURES: usize = 3;
/// In points.
const SHIP_WORTH: i64 = 5000;
const SHOT_COST: i64 = 12;

type Plan = [Input; PLAN_STEPS];

/// The searching agent.
#[derive(Clone, Debug)]
pub struct Planner {
    plan: Plan,
    /// The step of the game at which the plan starts.
    step: Option<u64>,
    random: Stream,
}

/// Adds up what a plan gains and loses, counting sooner for more.
struct Judge {
    weight: i64,
    total: i64,
}

impl Listener for Judge {
    fn hear(&mut self, event: Event) {
        self.total += self.weight
            * match event {
                // Any rock is progress towards the next wave, whatever it scores.
                Event::RockDestroyed { points, .. } if points > 0 => 100,
                Event::SaucerDestroyed { points, .. } => i64::from(points).min(500),
                Event::ShotFired { owner: Owner::Ship, .. } => -SHOT_COST,
                Event::ShipLost { .. } => -SHIP_WORTH,
                Event::ShipJumped { .. } => -SHIP_WORTH / 3,
                _ => 0,
            };
    }
}

fn worth(plan: &Plan, game: &Game) -> i64 {
    let mut game = game.clone();
    let mut judge = Judge { weight: 0, total: 0 };
    for (step, &input) in plan.iter().enumerate() {
        judge.weight = (PLAN_STEPS + PLAN_STEPS / 4 - step) as i64;
        game.play_slice(&[input; STEP_TICKS as usize], &mut judge);
        if game.ship().is_none() {
            break;
        }
    }
    // Speed leaves less time to react to what lies beyond the plan.
    judge.total - game.ship().map_or(0, |ship| ship.velocity().length_squared() / 16)
}

impl Planner {
    /// A planner with a random stream of its own.
    pub fn new(seed: u64) -> Self {
        Self {
            plan: [Input::empty(); PLAN_STEPS],
            step: None,
            random: Stream::new(seed, Purpose::Agent),
        }
    }

    /// The best plan with a stretch or two replaced, mostly near its start.
    fn variation(&mut self) -> Plan {
        let mut plan = self.plan;
        let latest = 1 + self.random.below(PLAN_STEPS);
        let mut start = self.random.below(latest);
        for _ in 0..=self.random.below(3) {
            let longest = 1 + self.random.below(12);
            let end = PLAN_STEPS.min(start + 1 + self.random.below(longest));
            plan[start..end].fill(any_input_but_jump(self.random.take()));
            start = end;
        }
        if self.random.below(32) == 0 {
            plan[0] = Input::HYPERSPACE;
        }
        plan
    }

    fn improve(&mut self, game: &Game) {
        let futures: [Game; FUTURES] = std::array::from_fn(|_| {
            let mut future = game.clone();
            future.reseed(self.random.take());
            future
        });
        let mut best = futures.each_ref().map(|future| worth(&self.plan, future));
        let in_danger = best.iter().any(|&worth| worth < -SHIP_WORTH);
        for _ in 0..if in_danger { 4 * TRIALS } else { TRIALS } {
            let plan = self.variation();
            let first = worth(&plan, &futures[0]);
            if first <= best[0] && !(in_danger && first > -SHIP_WORTH) {
                continue;
            }
            let all =
                std::array::from_fn(
                    |index| if index == 0 { first } else { worth(&plan, &futures[index]) },
                );
            if all.iter().sum::<i64>() > best.iter().sum::<i64>() {
                (self.plan, best) = (plan, all);
            }
        }
    }
}

impl Agent for Planner {
    fn act(&mut self, game: &Game) -> Input {
        let step = game.tick() / STEP_TICKS;
        let passed =
            self.step.replace(step).map_or(1, |last| step.abs_diff(last) as usize).min(PLAN_STEPS);
        if passed > 0 {
            self.plan.rotate_left(passed);
            self.plan[PLAN_STEPS - passed..].fill(Input::empty());
            if game.ship().is_some() {
                self.improve(game);
            }
        }
        self.plan[0]
    }
}
