//! A plan at play on a copy of the game, and what it has been worth so far.

use arrayvec::ArrayVec;
use engine::episode::{Tally, Terms, near_misses};
use engine::fast::Lookahead;
use engine::game::{
    Body, Event, Game, Input, Listener, MAX_PLAYERS, Owner, Players, Position, Ship,
};

use super::circles::members;
use super::geometry::{PX, floats, length, unit};
use super::gunner::Gunner;
use super::plan::{Order, STEP_TICKS, Target};
use super::scene::Scene;

/// What each step leaves of the weights of later gains and losses. A late loss may yet be avoided.
const GAIN_DISCOUNT: f32 = 0.962;
const LOSS_DISCOUNT: f32 = 0.93;
/// In ships. A collision in the forecast is worse than risks that add up to 1.
const COLLISION_LOSS: f32 = 1.6;
/// In ships. An opponent may not move as expected, so its loss is less sure than one's own.
const KILL_WORTH: f32 = 0.25;
const SHOT_LOSS: f32 = 0.02;
/// For the square of the ship's speed, which leaves less time to react.
const SPEED_LOSS: f32 = 0.0045 / (PX * PX);
const DISTANCE_LOSS: f32 = 0.3 / (400.0 * PX);
/// Chances of losing the ship, at the least distance. The first is for a split, and the rest for a step.
const FRAGMENT_RISK: f32 = 0.55;
const SAUCER_RISK: f32 = 0.08;
/// At the edge where saucers enter.
const ENTRY_RISK: f32 = 0.007;
const OPPONENT_RISK: f32 = 0.1;
const HULL_RISK: f32 = 0.02;

/// A rock has split, and its fragments may be anywhere on a growing ring.
#[derive(Clone, Copy)]
struct Split {
    position: Position,
    tick: u64,
    fragment_size: usize,
}

#[derive(Clone)]
pub struct Rollout<'a> {
    pub scene: &'a Scene<'a>,
    pub game: Game,
    lookahead: Lookahead,
    pub gunner: Gunner,
    /// The steps played.
    pub step: usize,
    /// The guesses that the ship has neither looked at nor met.
    unchecked: u64,
    splits: ArrayVec<Split, 6>,
    pub worth: f32,
    /// Sooner counts for more.
    gain_weight: f32,
    loss_weight: f32,
}

/// What one step's events come to.
struct Outcome {
    tally: Option<Tally>,
    rocks: u64,
    /// Ships that the planner's has destroyed.
    victims: Players,
    shots: u8,
}

impl Listener for Outcome {
    fn hear(&mut self, event: Event) {
        self.tally.iter_mut().for_each(|tally| tally.hear(event));
        match event {
            Event::RockDestroyed { body, .. } => self.rocks |= 1 << body.id,
            Event::ShotFired { owner: Owner::Ship, player: 0, .. } => self.shots += 1,
            Event::ShipLost { player: player @ 1.., credit, .. } if credit.contains(0) => {
                self.victims = self.victims | Players::only(player);
            }
            _ => {}
        }
    }
}

fn squared(value: f32) -> f32 {
    value * value
}

/// From 1 at 0, down to 0 at `limit` and beyond.
fn nearness(value: f32, limit: f32) -> f32 {
    squared((1.0 - value / limit).max(0.0))
}

impl<'a> Rollout<'a> {
    pub fn new(scene: &'a Scene<'a>, game: &Game, target: Option<Target>) -> Self {
        let mut gunner = Gunner::new(scene, game);
        target.into_iter().for_each(|target| gunner.switch_to(target, scene));
        Self {
            scene,
            game: game.clone(),
            lookahead: Lookahead::default(),
            gunner,
            step: 0,
            unchecked: scene.unseen.map_or(0, |(_, guesses)| guesses.all),
            splits: ArrayVec::new(),
            worth: 0.0,
            gain_weight: 1.0,
            loss_weight: 1.0,
        }
    }

    pub fn has_ended(&self) -> bool {
        self.step >= self.scene.steps || self.game.ship().is_none() || self.game.is_over()
    }

    /// Plays one step, and gives the input that `order` came to.
    pub fn play(&mut self, order: Order) -> Input {
        let Some(&ship) = self.game.ship() else { return Input::empty() };
        let (input, mut gain) = self.gunner.obey(order, &ship, self.scene, &self.game);
        let outcome = self.advance(input);
        let mut loss = f32::from(outcome.shots) * SHOT_LOSS;
        for victim in outcome.victims.iter() {
            let is_opponent = self.game.params().opponents_of(0).contains(victim);
            loss += self.scene.ship_worth * if is_opponent { -KILL_WORTH } else { 1.0 };
        }
        if let (Some((cost, price)), Some(tally)) = (&self.scene.cost, outcome.tally) {
            let terms = Terms {
                ticks_alive: STEP_TICKS as u32,
                thrust_levels: STEP_TICKS as u32 * input.thrust() as u32,
                ..tally.step
            };
            loss += (price * cost.of(&terms) as f32).min(self.scene.ship_worth);
        }
        match self.game.ship().copied() {
            Some(ship) => {
                let (seen, met) = self.check_guesses(&ship);
                let body = ship.body();
                let mut risk = met + self.fragment_risk(&body) + self.saucer_risk(&body);
                if self.game.is_multiplayer() {
                    risk += self.players_risk(&body);
                }
                gain += seen - body.velocity.length_squared() as f32 * SPEED_LOSS;
                loss += risk * self.scene.ship_worth + self.near_miss_loss(&body);
            }
            None => loss += self.scene.ship_worth * COLLISION_LOSS,
        }
        self.worth += self.gain_weight * gain - self.loss_weight * loss;
        self.gain_weight *= GAIN_DISCOUNT;
        self.loss_weight *= LOSS_DISCOUNT;
        if self.step == self.scene.steps {
            self.worth -= self.distance_out_of_range() * DISTANCE_LOSS;
        }
        input
    }

    fn advance(&mut self, input: Input) -> Outcome {
        let (scene, players) = (self.scene, 1 + self.scene.others.len());
        let tally = scene.cost.map(|_| Tally::of(0, self.game.params()));
        let mut outcome = Outcome { tally, rocks: 0, victims: Players::default(), shots: 0 };
        let mut inputs = [input; STEP_TICKS as usize * MAX_PLAYERS];
        let inputs = &mut inputs[..STEP_TICKS as usize * players];
        for (other, plan) in scene.others.iter().enumerate() {
            inputs[1 + other..].iter_mut().step_by(players).for_each(|it| *it = plan[self.step]);
        }
        self.game.play_on(&mut self.lookahead, inputs, &mut outcome);
        self.step += 1;
        self.gunner.present &= !outcome.rocks;
        if self.game.saucer().is_none() {
            self.gunner.present &= !scene.saucer;
        }
        for index in members(outcome.rocks).filter(|&index| scene.sizes[index] < 2) {
            let tick = self.game.tick() - STEP_TICKS / 2;
            let (position, size) = (scene.circles.get(index, tick).position, scene.sizes[index]);
            let _ =
                self.splits.try_push(Split { position, tick, fragment_size: 1 + size as usize });
        }
        outcome
    }

    /// The price of a near miss, if it has one.
    fn near_miss_price(&self) -> Option<f32> {
        let (cost, price) = self.scene.cost.as_ref()?;
        (cost.near_misses > 0.0)
            .then(|| (cost.near_misses as f32 * price).min(self.scene.ship_worth))
    }

    fn near_miss_loss(&self, ship: &Body) -> f32 {
        let Some(price) = self.near_miss_price() else { return 0.0 };
        let room = self.scene.circles.clearance(self.gunner.present, ship, self.game.tick());
        let room = room - f32::from(near_misses::MARGIN);
        let is_possible = room <= 0.0 || self.scene.saucer != 0 || self.game.is_multiplayer();
        let count = if is_possible { near_misses::count(&self.game, 0, STEP_TICKS) } else { 0 };
        // Something that grazes the margin now may be within it between two steps.
        price * (count as f32 + 0.4 * nearness(room.abs(), 2.0 * PX))
    }

    /// The chance that a fragment arrives in this step, too soon after its split to be dodged.
    fn fragment_risk(&mut self, ship: &Body) -> f32 {
        let (params, now) = (self.game.params(), self.game.tick());
        let share = self.near_miss_price().map_or(0.0, |price| price / self.scene.ship_worth);
        let margin = 40.0 * PX * share.sqrt();
        let mut risk = 0.0;
        self.splits.retain(|split| {
            let (age, dodge_ticks) = ((now - split.tick) as f32, self.scene.dodge_ticks);
            let reach = f32::from(params.rock_radius[split.fragment_size] + ship.radius) + margin;
            let ring = age * f32::from(params.rock_speed[split.fragment_size][1]) + reach;
            let square = (split.position - ship.position).length_squared() as f32;
            if square >= ring * ring {
                return age < dodge_ticks;
            }
            let width = reach / (square.sqrt() - 0.6 * reach).max(reach / 2.0);
            risk += FRAGMENT_RISK * width * nearness(age, dodge_ticks);
            false
        });
        risk
    }

    /// The chance of being hit by a shot that the saucer has yet to fire. A shot may miss the
    /// saucer, so it is feared even once it is gone.
    fn saucer_risk(&self, ship: &Body) -> f32 {
        let Scene { circles, saucer, has_saucers, .. } = self.scene;
        let mut risk = 0.0;
        for index in members(*saucer) {
            let distance = length(circles.get(index, self.game.tick()).position - ship.position);
            risk += SAUCER_RISK * nearness(distance, self.shot_distance(80.0));
        }
        if *has_saucers && self.gunner.present & saucer == 0 {
            risk += ENTRY_RISK * nearness(f32::from(ship.position.x as i16).abs(), 400.0 * PX);
        }
        risk
    }

    /// The chance that another ship, which may not move as expected, shoots or rams this one.
    fn players_risk(&self, ship: &Body) -> f32 {
        let (params, mut risk) = (self.game.params(), 0.0);
        for (player, other) in self.game.ships().filter(|&(player, _)| player > 0) {
            let offset = ship.position - other.position();
            let distance = length(offset) + 1.0;
            if params.opponents_of(0).contains(player) {
                let ([x, y], [facing_x, facing_y]) = (floats(offset), unit(other.heading));
                let aim = squared(squared(((x * facing_x + y * facing_y) / distance).max(0.0)));
                risk += OPPONENT_RISK * aim * nearness(distance, self.shot_distance(40.0));
            }
            if params.hulls_kill(0, player) {
                risk += HULL_RISK * nearness(distance, 100.0 * PX);
            }
        }
        risk
    }

    fn shot_distance(&self, ticks: f32) -> f32 {
        ticks * f32::from(self.game.params().shot_speed.max(1))
    }

    /// The worth of looking at some guesses, and the chance that one that the ship meets is real.
    fn check_guesses(&mut self, ship: &Ship) -> (f32, f32) {
        let Some((sight, guesses)) = self.scene.unseen else { return (0.0, 0.0) };
        let (body, tick) = (ship.body(), self.game.tick());
        let sector = (sight.radius.into(), unit(sight.half_angle)[0]);
        let (met, seen) = guesses.circles.touching_and_ahead(
            self.unchecked,
            &body,
            tick,
            unit(ship.heading),
            sector,
        );
        self.unchecked &= !(met | seen);
        let urgency = |index: usize| {
            let distance = length(guesses.circles.get(index, tick).position - body.position);
            guesses.chances[index] * 200.0 * PX / distance.max(100.0 * PX)
        };
        let risk: f32 = members(met).map(|index| guesses.chances[index]).sum();
        (members(seen).map(urgency).sum::<f32>() * self.gain_weight, risk)
    }

    /// How far the ship has to fly before it can hit anything more.
    fn distance_out_of_range(&self) -> f32 {
        let (targets, params) = (self.gunner.unclaimed(), self.game.params());
        let Some(ship) = self.game.ship().filter(|_| targets != 0 && params.gun) else {
            return 0.0;
        };
        let range = 0.9 * f32::from(params.shot_speed) * f32::from(params.shot_life);
        (self.scene.circles.clearance(targets, &ship.body(), self.game.tick()) - range).max(0.0)
    }
}
