//! An agent that tries plans on copies of the game, and keeps improving the best one.
//!
//! It knows the rules but not the coming random draws. Its copies leave out whatever would be drawn,
//! and a plan is charged for the risk instead. It expects other players to play as the autopilot
//! would against its best plan so far.

mod circles;
mod geometry;
mod gunner;
mod memory;
mod plan;
mod rollout;
mod scene;
mod search;
#[cfg(test)]
mod tests;

use engine::episode::{Reward, Sight, Terms};
use engine::game::{Game, Input};
use engine::seeds::{Purpose, Stream};
use memory::Memory;
use plan::{Order, PLAN_STEPS, Plan, STEP_TICKS, Target};
use rollout::Rollout;
use scene::Scene;

use super::Agent;
use super::autopilot::Pilot;
use crate::options::{ActionSet, Options};
use crate::replay::MAX_TICKS;

/// The searching agent.
#[derive(Clone, Debug)]
pub struct Planner {
    plan: Plan,
    /// What it is hunting as the plan starts.
    target: Option<Target>,
    /// The step of the game at which the plan starts, and the input for it.
    held: Option<(u64, Input)>,
    pub(super) random: Stream,
    memory: Option<Box<Memory>>,
    env: Env,
}

/// What it minds of an env's options.
#[derive(Clone, Debug)]
struct Env {
    sight: Option<Sight>,
    is_analogue: bool,
    /// The cost and how much more of it is allowed, if it has a limit.
    budget: Option<(Reward, f64)>,
    last_tick: u64,
}

impl Planner {
    /// A planner with a random stream of its own.
    pub fn new(seed: u64) -> Self {
        Self::in_env(seed, &Options::of_every_tick(MAX_TICKS))
    }

    /// One that has an env's sight and analogue controls, and minds its limits on cost and time.
    pub(super) fn in_env(seed: u64, options: &Options) -> Self {
        Self {
            plan: [Order::default(); PLAN_STEPS],
            target: None,
            held: None,
            random: Stream::new(seed, Purpose::Agent),
            memory: options.sight().map(|sight| Memory::new(sight).into()),
            env: Env {
                sight: options.sight(),
                is_analogue: options.action_set == ActionSet::Continuous,
                budget: options.cost.zip(options.cost_limit),
                last_tick: options.max_episode_ticks,
            },
        }
    }

    /// Takes a step's cost out of what is allowed.
    pub(super) fn spend(&mut self, step: &Terms) {
        if let Some((cost, left)) = &mut self.env.budget {
            *left -= cost.of(step);
        }
    }

    /// The game as the planner knows it, with nothing of the true random stream.
    fn forecast(&mut self, view: &Game) -> Game {
        let mut forecast = view.clone();
        forecast.reseed(self.random.take());
        if let Some(memory) = &mut self.memory {
            let held = self.held.map_or(Input::empty(), |(_, input)| input);
            return memory.update(forecast, held, &mut self.random);
        }
        forecast.make_predictable();
        forecast
    }

    /// What the autopilot would press in each other seat, against the plan.
    fn predict_others(&self, scene: &Scene, forecast: &Game) -> Vec<[Input; PLAN_STEPS]> {
        let Env { is_analogue, sight, .. } = self.env;
        let mut pilot = Pilot { hold_ticks: STEP_TICKS as i64, is_analogue, sight };
        let Rollout { mut game, mut gunner, .. } = Rollout::new(scene, forecast, self.target);
        let mut others = scene.others.clone();
        for (step, &order) in self.plan[..scene.steps].iter().enumerate() {
            let own = game.ship().map(|ship| gunner.obey(order, ship, scene, &game).0);
            let mut inputs = game.for_each_player(&[own.unwrap_or_default()]);
            for (plan, player) in others.iter_mut().zip(1..) {
                plan[step] = pilot.act(&game.for_player(player));
                inputs[player] = plan[step];
            }
            game.play_slice(&inputs.repeat(STEP_TICKS as usize), &mut ());
            gunner.present = game.rocks().fold(scene.saucer, |set, rock| set | 1 << rock.body.id);
        }
        others
    }

    fn choose(&mut self, view: &Game) -> Input {
        let forecast = self.forecast(view);
        if view.ship().is_none() || view.is_over() {
            return Input::empty();
        }
        let mut scene = Scene::new(view, &forecast, &self.env, self.memory.as_deref());
        if view.is_multiplayer() {
            scene.others = self.predict_others(&scene, &forecast);
        }
        let mut rollout = Rollout::new(&scene, &forecast, self.target);
        self.plan[scene.steps - 1..].fill(Order::default());
        self.plan = search::improve(self.plan, &rollout, &mut self.random);
        let input = rollout.play(self.plan[0]);
        self.target = rollout.gunner.target(&scene);
        // Hyperspace is the last resort.
        rollout.play(self.plan[1]);
        let can_jump = view.timers().hyperspace.is_due(view.tick() + STEP_TICKS);
        if can_jump && rollout.game.ship().is_none() { Input::HYPERSPACE } else { input }
    }
}

impl Agent for Planner {
    fn act(&mut self, game: &Game) -> Input {
        let step = game.tick() / STEP_TICKS;
        let passed = match self.held {
            Some((last, input)) if last == step => return input,
            Some((last, _)) => step.abs_diff(last).min(PLAN_STEPS as u64) as usize,
            None => 0,
        };
        self.plan.rotate_left(passed);
        self.plan[PLAN_STEPS - passed..].fill(Order::default());
        let input = Sight::through(self.env.sight, game, |view| self.choose(view));
        self.held = Some((step, input));
        input
    }
}
