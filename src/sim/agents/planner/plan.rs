//! A plan: an order for each step. Orders name aims, not buttons, so that the rest of a plan still
//! makes sense when a part of it is changed.

use engine::game::{Angle, Position, Vector};
use engine::seeds::Stream;

use super::rollout::Rollout;

/// Ticks for which each input is held.
pub const STEP_TICKS: u64 = 4;
pub const PLAN_STEPS: usize = 32;

pub type Plan = [Order; PLAN_STEPS];

/// Something to shoot at, by a name that lasts from one step to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// Its place at tick 0 and its velocity. Under limited sight, rocks have no ids.
    Rock(Position, Vector),
    Saucer,
    Ship(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Steering {
    /// Lead the present target. With none, take the one that is quickest to hit.
    #[default]
    Hunt,
    /// Hunt this one from now on.
    Switch(Target),
    Face(Angle),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Trigger {
    /// Fire if the shot will hit something that no other shot is on its way to.
    #[default]
    IfHit,
    Hold,
    Pull,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Order {
    pub steering: Steering,
    pub thrust: bool,
    pub trigger: Trigger,
}

/// From 1 to `most`, and more often short.
fn span(random: &mut Stream, most: usize) -> usize {
    let longest = 1 + random.below(most);
    1 + random.below(longest)
}

/// Changes a stretch at the start of `orders`, which are those that `from` has yet to play.
pub fn mutate(orders: &mut [Order], from: &Rollout, random: &mut Stream) {
    let mut change = |steps: std::ops::Range<usize>, edit: &dyn Fn(&mut Order)| {
        orders.iter_mut().take(steps.end).skip(steps.start).for_each(edit);
    };
    match random.below(100) {
        0..8 => {
            let choices = [Trigger::Hold, Trigger::Hold, Trigger::IfHit, Trigger::Pull];
            let trigger = choices[random.below(3 + usize::from(from.game.is_multiplayer()))];
            change(0..span(random, 8), &|order| order.trigger = trigger);
        }
        8..28 => {
            let thrust = random.below(3) > 0;
            change(0..span(random, 20), &|order| order.thrust = thrust);
        }
        28..70 => {
            let thrust = random.below(4) == 0;
            change(0..span(random, 24), &|order| *order = Order { thrust, ..Order::default() });
            if let Some(target) = from.gunner.another_target(from.scene, &from.game, random) {
                change(0..1, &|order| order.steering = Steering::Switch(target));
            }
        }
        70..78 => change(0..span(random, 3 * PLAN_STEPS), &|order| *order = Order::default()),
        _ => {
            let turn = random.take() as i16 >> random.below(4);
            let heading = from.game.ship().map_or(0, |ship| ship.heading.0);
            let steering = Steering::Face(Angle(heading.wrapping_add_signed(turn)));
            let steps = span(random, 22);
            change(0..steps, &|order| *order = Order { steering, ..Order::default() });
            if random.below(4) > 0 {
                let burn = span(random, steps) - 1..steps + random.below(4);
                change(burn, &|order| order.thrust = true);
            }
        }
    }
}
