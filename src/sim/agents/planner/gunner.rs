//! Turns an order into an input: it leads a target, and fires only if the shot will hit.

use engine::game::{Body, Game, Input, Owner, Ship, Vector};
use engine::seeds::Stream;

use super::circles::{CAPACITY, members};
use super::geometry::{PX, first_touch, floats, intercept, length, turn_to, unit};
use super::plan::{Order, STEP_TICKS, Steering, Target, Trigger};
use super::scene::Scene;

/// A hit loses this share of its worth for each tick of flight, in which it keeps the gun waiting.
const FLIGHT_LOSS: f32 = 0.008;
/// A second shot follows one at a rock if the fragments will have spread by fewer radii than this.
const FOLLOW_UP_SPREAD: f32 = 1.3;
const FOLLOW_UP_WORTH: f32 = 0.7;
/// The room it leaves between its shots and a team-mate, who may swerve.
const TEAMMATE_MARGIN: u16 = 24 * PX as u16;
/// With no target in sight, it turns by this many radians a step.
const SCAN_ANGLE: f32 = 0.4;

/// A [`Target`] in one scene.
#[derive(Clone, Copy, PartialEq)]
enum Quarry {
    Circle(usize),
    Ship(usize),
}

#[derive(Clone)]
pub struct Gunner {
    quarry: Option<Quarry>,
    /// The scene's circles that are still there.
    pub present: u64,
    /// The circles that a shot is on its way to, and those of them for which it is the ship's own.
    claimed: u64,
    own_claims: u64,
    /// The claimed rocks at whose fragments no second shot has been fired.
    splitting: u64,
    /// The low bits of the tick at which each claimed circle will be hit.
    hit_ticks: [u16; CAPACITY],
}

impl Gunner {
    pub fn new(scene: &Scene, game: &Game) -> Self {
        let mut gunner = Self {
            quarry: None,
            present: scene.all,
            claimed: 0,
            own_claims: 0,
            splitting: 0,
            hit_ticks: [0; CAPACITY],
        };
        for shot in game.shots() {
            let among =
                if shot.owner == Owner::Saucer { scene.all & !scene.saucer } else { scene.all };
            let life = u64::from(shot.ticks_left);
            if let Some((ticks, index)) =
                gunner.first_hit(scene, among, &shot.body, game.tick(), life)
            {
                gunner.claim(
                    scene,
                    index,
                    game.tick() + ticks,
                    (shot.owner, shot.player) == (Owner::Ship, 0),
                );
            } else {
                gunner.follow_up(scene, game, &shot.body, game.tick(), life);
            }
        }
        gunner
    }

    pub fn unclaimed(&self) -> u64 {
        self.present & !self.claimed
    }

    pub fn target(&self, scene: &Scene) -> Option<Target> {
        self.quarry.map(|quarry| match quarry {
            Quarry::Circle(index) => scene.name_of(index),
            Quarry::Ship(player) => Target::Ship(player),
        })
    }

    pub fn switch_to(&mut self, target: Target, scene: &Scene) {
        self.quarry = match target {
            Target::Ship(player) => Some(Quarry::Ship(player)),
            _ => members(scene.all).find(|&it| scene.name_of(it) == target).map(Quarry::Circle),
        };
    }

    /// One of the quickest to hit, of those that it is not hunting.
    pub fn another_target(
        &self,
        scene: &Scene,
        game: &Game,
        random: &mut Stream,
    ) -> Option<Target> {
        let opponents = game.params().opponents_of(0);
        let player = random.below(game.players().len());
        if opponents.contains(player) {
            return Some(Target::Ship(player));
        }
        let mut among = self.unclaimed();
        if let Some(Quarry::Circle(index)) = self.quarry {
            among &= !(1 << index);
        }
        if among & scene.saucer != 0 && random.below(4) == 0 {
            return Some(Target::Saucer);
        }
        let some = among & random.take() & if random.below(2) == 0 { random.take() } else { !0 };
        quickest_to_hit(scene, game, if some == 0 { among } else { some })
            .map(|it| scene.name_of(it))
    }

    /// The input for an order, and the worth of the shot that it fires.
    pub fn obey(&mut self, order: Order, ship: &Ship, scene: &Scene, game: &Game) -> (Input, f32) {
        if let Steering::Switch(target) = order.steering {
            self.switch_to(target, scene);
        }
        let firing_tick = self.firing_tick(game).filter(|_| order.trigger != Trigger::Hold);
        let turn = match order.steering {
            Steering::Face(angle) => {
                self.quarry = None;
                level(scene, turn_to(ship.heading, floats(angle.direction())), STEP_TICKS)
            }
            _ => self.hunt(ship, scene, game, firing_tick),
        };
        let mut input = Input::empty().with_turn(turn);
        input.set(Input::THRUST, order.thrust);
        let worth = firing_tick.and_then(|ticks| self.shoot(*ship, input, ticks, scene, game));
        input.set(Input::FIRE, worth.is_some() || order.trigger == Trigger::Pull);
        (input, worth.unwrap_or(0.0))
    }

    /// The tick of this step, from 1, in which the gun would fire.
    fn firing_tick(&self, game: &Game) -> Option<u64> {
        let mut ticks = game.timers().gun.ticks_left(game.tick())?.max(1);
        if u64::from(ticks) > STEP_TICKS || game.ammo() == Some(0) {
            return None;
        }
        let own = game.shots().filter(|shot| (shot.owner, shot.player) == (Owner::Ship, 0));
        if own.count() >= game.params().ship_shots.into() {
            let wait = |index: usize| self.hit_ticks[index].wrapping_sub(game.tick() as u16);
            ticks = ticks
                .max(members(self.own_claims & self.present).map(wait).min()?.saturating_add(1));
        }
        Some(ticks.into()).filter(|&ticks| ticks <= STEP_TICKS)
    }

    /// The turn that leads the quarry, or that looks for one.
    fn hunt(&mut self, ship: &Ship, scene: &Scene, game: &Game, firing_tick: Option<u64>) -> i32 {
        let body_of = |quarry| match quarry {
            Quarry::Circle(index) if self.splitting >> index & 1 == 1 => {
                let (place, since, speed) = self.split_of(index, scene, game, game.tick());
                let wait = game.timers().gun.ticks_left(game.tick()).unwrap_or(0);
                let flight = length(place.position - ship.position())
                    / f32::from(game.params().shot_speed.max(1));
                let spread = speed * (since + f32::from(wait) + flight);
                (spread < 0.95 * f32::from(place.radius)).then_some(place)
            }
            Quarry::Circle(index) => {
                (self.unclaimed() >> index & 1 == 1).then(|| scene.circles.get(index, game.tick()))
            }
            Quarry::Ship(player) => game.player_at(player).ship.map(|ship| ship.body()),
        };
        let mut target = self.quarry.and_then(body_of);
        if target.is_none() {
            let quarry = nearest_opponent(ship, game)
                .map(Quarry::Ship)
                .or_else(|| quickest_to_hit(scene, game, self.unclaimed()).map(Quarry::Circle));
            (target, self.quarry) = (quarry.and_then(body_of), quarry);
        }
        let Some(target) = target else {
            return if scene.unseen.is_some() { level(scene, SCAN_ANGLE, STEP_TICKS) } else { 0 };
        };
        let delay = firing_tick.unwrap_or(STEP_TICKS + 1) - 1;
        let (aim, range) = intercept(&ship.body(), &target, delay, game.params().shot_speed.into());
        let angle = turn_to(ship.heading, aim);
        // A shot leaves partway through the step's turn.
        if let Some(ticks) = firing_tick {
            let turn = level(scene, angle, ticks);
            let error =
                angle - scene.turn_rate * (turn * ticks as i32) as f32 / Input::LIMIT as f32;
            if error.abs() * range < f32::from(target.radius) * 1.1 && range > 0.0 {
                return turn;
            }
        }
        level(scene, angle, STEP_TICKS)
    }

    /// Claims what a shot in `ticks` would hit, and gives its worth. `None` says to hold fire.
    fn shoot(
        &mut self,
        mut ship: Ship,
        input: Input,
        ticks: u64,
        scene: &Scene,
        game: &Game,
    ) -> Option<f32> {
        let params = game.params();
        ship.steer(input, params);
        for _ in 1..ticks {
            ship.advance();
            ship.steer(input, params);
        }
        let (direction, tick) = (ship.heading.direction(), game.tick() + ticks - 1);
        let shot = Body {
            id: 0,
            position: ship.position() + direction.with_length(params.muzzle(ship.radius)),
            velocity: ship.velocity() + direction.with_length(params.shot_speed),
            radius: params.shot_radius,
        };
        let hit = self.first_hit(scene, self.present, &shot, tick, params.shot_life.into());
        if game.is_multiplayer() {
            let range = hit.map_or(params.shot_life.into(), |(flight, _)| flight);
            for (player, other) in game.ships().filter(|it| it.0 > 0 && params.shots_kill(0, it.0))
            {
                let is_opponent = params.opponents_of(0).contains(player);
                let mut body = other.body();
                body.position = body.position.after(body.velocity, ticks - 1);
                body.radius += if is_opponent { 0 } else { TEAMMATE_MARGIN };
                if first_touch(&shot, &body, 0).is_some_and(|flight| flight <= range) {
                    return is_opponent.then_some(1.0);
                }
            }
        }
        if hit.is_none() {
            return self.follow_up(scene, game, &shot, tick, params.shot_life.into());
        }
        let (flight, index) = hit.filter(|&(_, index)| self.claimed >> index & 1 == 0)?;
        self.claim(scene, index, tick + flight, true);
        Some(scene.worth_of_hit(index, tick + flight) / (1.0 + flight as f32 * FLIGHT_LOSS))
    }

    /// For a claimed rock: a fragment at rest where it splits, the ticks from then to `tick`, and the
    /// fragments' top speed.
    fn split_of(&self, index: usize, scene: &Scene, game: &Game, tick: u64) -> (Body, f32, f32) {
        let (size, hit_tick) = (usize::from(scene.sizes[index]) + 1, self.hit_ticks[index]);
        let (rock, radius) =
            (scene.circles.get(index, hit_tick.into()), game.params().rock_radius[size]);
        let since = (tick as u16).wrapping_sub(hit_tick) as i16;
        (
            Body { velocity: Vector::default(), radius, ..rock },
            since.into(),
            game.params().rock_speed[size][1].into(),
        )
    }

    /// The worth of a shot that passes a split before the fragments can leave, if this is one.
    fn follow_up(
        &mut self,
        scene: &Scene,
        game: &Game,
        shot: &Body,
        tick: u64,
        life: u64,
    ) -> Option<f32> {
        for index in members(self.splitting) {
            let (place, since, speed) = self.split_of(index, scene, game, tick);
            let (offset, shot_speed) =
                (place.position - shot.position, length(shot.velocity) + 1.0);
            let flight = offset.dot(shot.velocity) as f32 / (shot_speed * shot_speed);
            let aside = offset.cross(shot.velocity).abs() as f32 / shot_speed;
            let (spread, radius) = (speed * (since + flight), f32::from(place.radius));
            let is_due = flight > 0.0 && flight < life as f32 && spread > 0.0;
            if is_due && spread + 0.8 * aside < FOLLOW_UP_SPREAD * radius {
                self.splitting &= !(1 << index);
                return Some(FOLLOW_UP_WORTH / (1.0 + flight * FLIGHT_LOSS));
            }
            if speed * since > FOLLOW_UP_SPREAD * radius {
                self.splitting &= !(1 << index);
            }
        }
        None
    }

    fn claim(&mut self, scene: &Scene, index: usize, tick: u64, is_own: bool) {
        self.claimed |= 1 << index;
        self.own_claims |= u64::from(is_own) << index;
        self.splitting |= u64::from(is_own && scene.sizes[index] < 2) << index;
        self.hit_ticks[index] = tick as u16;
    }

    /// The ticks after `tick` in which a shot hits something, and what.
    fn first_hit(
        &self,
        scene: &Scene,
        among: u64,
        shot: &Body,
        tick: u64,
        life: u64,
    ) -> Option<(u64, usize)> {
        // Offsets go the short way round the field, so they are taken some way along the shot's path.
        let speed = shot.velocity.x.unsigned_abs().max(shot.velocity.y.unsigned_abs());
        let ahead = u64::from(160 * PX as u16 / speed.max(1)).min(life / 2).min(50);
        let shot = Body { position: shot.position.after(shot.velocity, ahead), ..*shot };
        let hits = members(scene.circles.in_line(among, &shot, tick + ahead)).filter_map(|index| {
            let flight = first_touch(&shot, &scene.circles.get(index, tick + ahead), ahead)?;
            let lasts = self.hit_ticks[index].wrapping_sub(tick as u16) as i16;
            let is_gone = self.claimed >> index & 1 == 1 && flight as i64 > i64::from(lasts);
            (flight <= life && !is_gone).then_some((flight, index))
        });
        hits.min()
    }
}

/// The level of turn that comes nearest to `angle` in `ticks`.
fn level(scene: &Scene, angle: f32, ticks: u64) -> i32 {
    let share = (angle / (scene.turn_rate * ticks as f32)).clamp(-1.0, 1.0);
    let rounded = |value: f32| (value + 0.5f32.copysign(value)) as i32;
    if scene.is_analogue {
        rounded(share * Input::LIMIT as f32)
    } else {
        rounded(share) * Input::LIMIT
    }
}

fn quickest_to_hit(scene: &Scene, game: &Game, among: u64) -> Option<usize> {
    let (ship, speeds) = (game.ship()?, (game.params().shot_speed.into(), 1.0 / scene.turn_rate));
    scene.circles.quickest_to_hit(among, &ship.body(), game.tick(), unit(ship.heading), speeds)
}

fn nearest_opponent(ship: &Ship, game: &Game) -> Option<usize> {
    let params = game.params();
    let opponents = params.opponents_of(0).iter().filter(|&player| params.shots_kill(0, player));
    let offsets = opponents.filter_map(|player| {
        Some((game.player_at(player).ship?.position() - ship.position(), player))
    });
    offsets.min_by_key(|(offset, _)| offset.length_squared()).map(|(_, player)| player)
}
