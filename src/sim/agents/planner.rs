//! An agent that tries plans on copies of the game, and keeps improving the best one.
//!
//! Each copy is reseeded, so the planner knows the rules but not the coming random draws. It sees
//! the whole field, whatever the limits of sight. It expects other players to play as the autopilot
//! would against its best plan so far.

use engine::episode::{Reward, Tally, Terms, near_misses};
use engine::game::{Body, Event, Game, Input, Listener, MAX_PLAYERS, Owner, Players, RockSize};
use engine::seeds::{Purpose, Stream};

use super::Agent;
use super::autopilot::Pilot;
use super::random::any_input_but_jump;
use crate::options::{ActionSet, Options};

/// Ticks for which each input of a plan is held.
const STEP_TICKS: u64 = 4;
const PLAN_STEPS: usize = 36;
/// Changed plans tried at each step.
const TRIALS: usize = 48;
/// With one life or several players, this many of them end as the autopilot would play.
const PILOTED_TRIALS: usize = 3;
/// A fragment that takes this long to reach the ship can always be dodged.
const DODGE_TICKS: i64 = 60;
/// A plan that wins on one future is judged on this many, so that luck does not choose it.
const FUTURES: usize = 3;
/// In points.
const SHIP_WORTH: i64 = 5000;
const SHOT_COST: i64 = 12;

type Plan = [Input; PLAN_STEPS];

/// A reseeded copy of the game, and what the other players are expected to do in it.
struct Future {
    game: Game,
    others: Vec<Plan>,
}

impl Future {
    /// Plays one step of `game`, which began as this future, with `input` as the first player's.
    fn play(&self, game: &mut Game, step: usize, input: Input, events: &mut dyn Listener) {
        let players = 1 + self.others.len();
        let mut inputs = [input; STEP_TICKS as usize * MAX_PLAYERS];
        let inputs = &mut inputs[..STEP_TICKS as usize * players];
        for (other, plan) in self.others.iter().enumerate() {
            inputs[1 + other..].iter_mut().step_by(players).for_each(|it| *it = plan[step]);
        }
        game.play_slice(inputs, events);
    }
}

/// The searching agent.
#[derive(Clone, Debug)]
pub struct Planner {
    plan: Plan,
    /// The step of the game at which the plan starts.
    step: Option<u64>,
    pub(super) random: Stream,
    is_analogue: bool,
    /// The env's cost and its limit, if it has both.
    constraint: Option<(Reward, f64)>,
}

/// Adds up what a plan gains and loses, counting sooner for more.
struct Judge {
    weight: i64,
    total: i64,
    opponents: Players,
    tally: Tally,
    /// The latest rock to split, and its fragments' size.
    split: Option<(Body, usize)>,
}

/// The chance, out of 1,000, that a rock which has just split there sends a fragment into the ship
/// too soon to dodge. A few futures seldom show that, and the search favours those that do not.
fn risk(rock: Body, fragment_size: usize, game: &Game) -> i64 {
    let (Some(ship), params) = (game.ship(), game.params()) else { return 0 };
    let reach = i64::from(params.rock_radius[fragment_size] + ship.radius);
    let offset = rock.position - ship.position();
    let distance = offset.length_squared().isqrt().max(reach);
    let closing =
        i64::from(params.rock_speed[fragment_size][1]) + ship.velocity().dot(offset) / distance;
    let haste = (DODGE_TICKS - (distance - reach) / closing.max(1)).max(0);
    // Either of two fragments may take a direction within ±reach ÷ distance radians of the ship's.
    637 * reach / distance * haste.pow(2) / DODGE_TICKS.pow(2)
}

impl Listener for Judge {
    fn hear(&mut self, event: Event) {
        self.tally.hear(event);
        if let Event::RockDestroyed {
            body,
            size: size @ (RockSize::Large | RockSize::Medium),
            ..
        } = event
        {
            self.split = Some((body, size as usize + 1));
        }
        self.total += self.weight
            * match event {
                // Any rock is progress towards the next wave, whatever it scores.
                Event::RockDestroyed { points: 1.., credit, .. } if credit.contains(0) => 100,
                Event::SaucerDestroyed { points, credit, .. } if credit.contains(0) => {
                    i64::from(points).min(500)
                }
                Event::ShotFired { owner: Owner::Ship, player: 0, .. } => -SHOT_COST,
                Event::ShipLost { player: 0, .. } => -SHIP_WORTH,
                // Another player may not move as expected, so its loss is less sure than one's own.
                Event::ShipLost { player, credit, .. } if credit.contains(0) => {
                    if self.opponents.contains(player) { SHIP_WORTH / 2 } else { -SHIP_WORTH }
                }
                Event::ShipJumped { player: 0, .. } => -SHIP_WORTH / 3,
                _ => 0,
            };
    }
}

/// Where one mistake ends the game, it takes more time and fewer risks.
fn has_one_life(game: &Game) -> bool {
    game.params().ships == 1 && game.params().extra_ship_every.is_none()
}

impl Planner {
    /// A planner with a random stream of its own.
    pub fn new(seed: u64) -> Self {
        Self::in_env(seed, &Options::default())
    }

    /// One that uses an env's analogue controls, and minds its limit on cost.
    pub(super) fn in_env(seed: u64, options: &Options) -> Self {
        Self {
            plan: [Input::empty(); PLAN_STEPS],
            step: None,
            random: Stream::new(seed, Purpose::Agent),
            is_analogue: options.action_set == ActionSet::Continuous,
            constraint: options.cost.zip(options.cost_limit),
        }
    }

    fn worth(&self, plan: &Plan, future: &Future) -> i64 {
        let (is_wary, mut game) = (has_one_life(&future.game), future.game.clone());
        let (opponents, tally) = (game.params().opponents_of(0), Tally::of(0, game.params()));
        let mut judge = Judge { weight: 0, total: 0, opponents, tally, split: None };
        for (step, &input) in plan.iter().enumerate() {
            judge.weight = (PLAN_STEPS + PLAN_STEPS / 4 - step) as i64;
            future.play(&mut game, step, input, &mut judge);
            if let Some((rock, size)) = judge.split.take().filter(|_| is_wary) {
                judge.total -= judge.weight * SHIP_WORTH / 2 * risk(rock, size, &game) / 1000;
            }
            if let Some((cost, limit)) = self.constraint {
                let terms = Terms {
                    ticks_alive: STEP_TICKS as u32,
                    thrust_levels: STEP_TICKS as u32 * input.thrust() as u32,
                    near_misses: near_misses::count(&game, 0, STEP_TICKS),
                    ..std::mem::take(&mut judge.tally.step)
                };
                // To spend the whole limit is as bad as to lose the ship.
                let share = (cost.of(&terms) / limit).clamp(-1.0, 1.0);
                judge.total -= judge.weight * (SHIP_WORTH as f64 * share) as i64;
            }
            if game.ship().is_none() {
                break;
            }
        }
        // Speed leaves less time to react to what lies beyond the plan.
        judge.total - game.ship().map_or(0, |ship| ship.velocity().length_squared() / 16)
    }

    /// With analogue controls, gentle turns are as likely as hard ones.
    fn any_input(&mut self) -> Input {
        let buttons = any_input_but_jump(self.random.take());
        if !self.is_analogue {
            return buttons;
        }
        let hardest = Input::LIMIT as usize >> self.random.below(4);
        buttons.with_turn(buttons.turn().signum() * (1 + self.random.below(hardest) as i32))
    }

    /// The best plan with a stretch or two replaced, mostly near its start.
    fn variation(&mut self) -> Plan {
        let mut plan = self.plan;
        let latest = 1 + self.random.below(PLAN_STEPS);
        let mut start = self.random.below(latest);
        for _ in 0..=self.random.below(3) {
            let longest = 1 + self.random.below(12);
            let end = PLAN_STEPS.min(start + 1 + self.random.below(longest));
            plan[start..end].fill(self.any_input());
            start = end;
        }
        if self.random.below(32) == 0 {
            plan[0] = Input::HYPERSPACE;
        }
        plan
    }

    /// The best plan's beginning, and then what the autopilot would do.
    fn piloted(&mut self, future: &Future) -> Plan {
        let (mut plan, mut game) = (self.plan, future.game.clone());
        let latest = 1 + self.random.below(PLAN_STEPS);
        let start = self.random.below(latest);
        for (step, input) in plan.iter_mut().enumerate() {
            if step >= start {
                *input = self.pilot().act(&game);
            }
            future.play(&mut game, step, *input, &mut ());
        }
        plan
    }

    fn pilot(&self) -> Pilot {
        Pilot { hold_ticks: STEP_TICKS as i64, is_analogue: self.is_analogue, sight: None }
    }

    fn future(&mut self, game: &Game) -> Future {
        let others = vec![[Input::empty(); PLAN_STEPS]; game.players().len() - 1];
        let mut future = Future { game: game.clone(), others };
        future.game.reseed(self.random.take());
        if game.is_multiplayer() {
            let mut game = future.game.clone();
            for (step, &input) in self.plan.iter().enumerate() {
                for (plan, player) in future.others.iter_mut().zip(1..) {
                    plan[step] = self.pilot().act(&game.for_player(player));
                }
                future.play(&mut game, step, input, &mut ());
            }
        }
        future
    }

    fn improve(&mut self, game: &Game) {
        let futures: [Future; FUTURES] = std::array::from_fn(|_| self.future(game));
        let mut best = futures.each_ref().map(|future| self.worth(&self.plan, future));
        let in_danger = best.iter().any(|&worth| worth < -SHIP_WORTH);
        let piloted = if has_one_life(game) || game.is_multiplayer() { PILOTED_TRIALS } else { 0 };
        for trial in 0..if in_danger { 4 * TRIALS } else { TRIALS } {
            let plan = if trial < piloted { self.piloted(&futures[0]) } else { self.variation() };
            let first = self.worth(&plan, &futures[0]);
            if first <= best[0] && !(in_danger && first > -SHIP_WORTH) {
                continue;
            }
            let all = std::array::from_fn(|index| {
                if index == 0 { first } else { self.worth(&plan, &futures[index]) }
            });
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
