//! What all the plans of one step share: the game's objects, and what things are worth.
//!
//! Worths are in small rocks. The constants here and in `rollout` were fitted on the suite's tasks.

use engine::episode::{Reward, Sight};
use engine::game::units::FINE_BITS;
use engine::game::{Body, Game, Input};

use super::Env;
use super::circles::{CAPACITY, Circles};
use super::geometry::{PX, RADIANS_PER_UNIT};
use super::memory::{Guesses, Memory};
use super::plan::{PLAN_STEPS, Target};

/// The last ship's worth with this many ticks to go. It falls with what is left to earn.
const LAST_SHIP_WORTH: (f32, f32) = (100.0, 7200.0);
const SPARE_SHIP_WORTH: f32 = 50.0;
/// A rock that splits brings more targets, so it is worth more than its points say.
const ROCK_WORTHS: [f32; 3] = [1.35, 1.1, 1.0];
/// Over an episode's last ticks, rocks' worths go over to their points.
const HARVEST_TICKS: f32 = 1200.0;
const SAUCER_WORTH: f32 = 1.6;
/// A shot that arrives this long after the saucer may turn is as likely to miss as to hit.
const SAUCER_ESCAPE_TICKS: f32 = 22.0;
/// With several players, the end of a whole plan is too unsure to help.
const MULTIPLAYER_STEPS: usize = 24;

pub struct Scene<'a> {
    /// The rocks, by their ids, and then the saucer.
    pub circles: Circles,
    pub all: u64,
    /// The saucer's bit, or 0.
    pub saucer: u64,
    /// The size of each circle, as an index. The saucer counts as a small rock.
    pub sizes: [u8; CAPACITY],
    /// What each other player is expected to press at each step.
    pub others: Vec<[Input; PLAN_STEPS]>,
    pub unseen: Option<(Sight, &'a Guesses)>,
    /// How many of a plan's steps are played.
    pub steps: usize,
    pub is_analogue: bool,
    pub has_saucers: bool,
    /// In radians a tick.
    pub turn_rate: f32,
    /// A fragment that takes this long to reach the ship can always be dodged.
    pub dodge_ticks: f32,
    pub ship_worth: f32,
    /// The env's cost, and the worth of one unit of it.
    pub cost: Option<(Reward, f32)>,
    rock_worths: [f32; 3],
    /// The tick until which the saucer is known to hold its course.
    saucer_turns_at: u64,
    last_tick: u64,
}

impl<'a> Scene<'a> {
    /// That of `forecast`, which was made from `view`.
    pub fn new(view: &Game, forecast: &Game, env: &Env, memory: Option<&'a Memory>) -> Self {
        let (params, now) = (view.params(), view.tick());
        let (mut circles, mut sizes, mut rocks) = (Circles::default(), [2; CAPACITY], 0);
        for (index, rock) in forecast.rocks().enumerate() {
            circles.set(index, rock.body, now);
            (sizes[index], rocks) = (rock.size as u8, rocks | 1 << index);
        }
        let index = forecast.rocks().len();
        let saucer = forecast.saucer().filter(|_| index < CAPACITY).map_or(0, |saucer| {
            circles.set(index, saucer.body, now);
            1 << index
        });

        let turn_rate = f32::from(params.ship_turn_rate.max(1)) * RADIANS_PER_UNIT;
        let thrust = params.ship_thrust.max(1) as f32 / (1 << FINE_BITS) as f32;
        let sidestep_ticks = (2.0 * 40.0 * PX / thrust).sqrt();

        let ticks_left = env.last_tick.saturating_sub(now) as f32;
        let ship_worth = match view.is_multiplayer() || view.player().lives > 1 {
            true => SPARE_SHIP_WORTH,
            false => LAST_SHIP_WORTH.0 * (ticks_left / LAST_SHIP_WORTH.1).clamp(0.1, 1.0),
        };
        // To pass the limit is as bad as to lose the ship.
        let price = |left: f64| ship_worth / (1.3 * (left as f32).max(1e-6));
        Self {
            circles,
            all: rocks | saucer,
            saucer,
            sizes,
            others: vec![[Input::empty(); PLAN_STEPS]; view.players().len() - 1],
            unseen: memory.map(|memory| (memory.sight, &memory.guesses)),
            steps: if view.is_multiplayer() { MULTIPLAYER_STEPS } else { PLAN_STEPS },
            is_analogue: env.is_analogue,
            has_saucers: params.saucer,
            turn_rate,
            dodge_ticks: (15.0 + 1.2 * sidestep_ticks + 1.0 / turn_rate).min(240.0),
            ship_worth,
            cost: env.budget.map(|(cost, left)| (cost, price(left))),
            rock_worths: rock_worths(params.rock_points, ticks_left),
            saucer_turns_at: now + view.timers().saucer_course.ticks_left(now).map_or(0, u64::from),
            last_tick: env.last_tick,
        }
    }

    pub fn name_of(&self, index: usize) -> Target {
        let Body { position, velocity, .. } = self.circles.get(index, 0);
        if self.saucer == 1 << index { Target::Saucer } else { Target::Rock(position, velocity) }
    }

    /// The worth of a shot that will hit a circle at `tick`.
    pub fn worth_of_hit(&self, index: usize, tick: u64) -> f32 {
        if tick > self.last_tick {
            0.0
        } else if self.saucer == 1 << index {
            let unsure = tick.saturating_sub(self.saucer_turns_at) as f32 / SAUCER_ESCAPE_TICKS;
            SAUCER_WORTH / (1.0 + unsure * unsure)
        } else {
            self.rock_worths[usize::from(self.sizes[index])]
        }
    }
}

fn rock_worths(points: [u32; 3], ticks_left: f32) -> [f32; 3] {
    let points = points.map(|points| points as f32 + 1.0);
    let mean = (points[0] + 2.0 * points[1] + 4.0 * points[2]) / 7.0;
    let share = (ticks_left / HARVEST_TICKS).min(1.0);
    std::array::from_fn(|size| ROCK_WORTHS[size] * share + points[size] / mean * (1.0 - share))
}
