//! A player: the ship, its gun and hyperspace, its loss and its return.

use super::rules::Scenario;
use super::{
    Angle, Body, Event, Game, Input, Kind, Listener, Owner, Params, Position, Ship, Timer, Vector,
};

/// A jump lands between these on each axis: the inner 80% of the field.
const JUMP_RANGE: (u16, u16) = (6554, 58982);
/// A jump draws a whole number below this.
const JUMP_DRAWS: u32 = 63;

/// Everything that belongs to one player.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Player {
    /// The ship, unless it is lost and waiting to return.
    pub ship: Option<Ship>,
    /// Points so far. They stand still once the game is over.
    pub score: u64,
    /// The ship in play and those in reserve.
    pub lives: u32,
    /// Shots left, where the rules limit them.
    pub ammo: Option<u16>,
    pub(super) gun: Timer,
    pub(super) hyperspace: Timer,
    pub(super) respawn: Timer,
    /// When the next ship stops waiting for safety.
    pub(super) respawn_limit: Timer,
}

impl Player {
    pub(super) fn new(params: &Params) -> Self {
        Self { lives: params.ships.into(), ammo: params.ammo, ..Self::default() }
    }

    pub(crate) fn is_gun_loaded(&self, shots_in_flight: usize, params: &Params) -> bool {
        self.ammo != Some(0) && shots_in_flight < params.ship_shots.into()
    }

    fn launch(&mut self, ship: Ship, now: u64, params: &Params) {
        self.ship = Some(ship);
        self.ammo = params.ammo;
        if params.gun {
            self.gun.arm(now, 0);
        }
        if params.hyperspace {
            self.hyperspace.arm(now, 0);
        }
    }
}

/// Whether a jump with this draw fails. The more rocks there are, the safer it is.
pub(super) fn jump_fails(draw: u32, rocks: usize, params: &Params) -> bool {
    draw >= rocks as u32 + u32::from(params.hyperspace_luck)
}

impl Game {
    /// The player.
    pub fn player(&self) -> &Player {
        &self.player
    }

    /// The ship, unless it is lost and waiting to return.
    pub fn ship(&self) -> Option<&Ship> {
        self.player.ship.as_ref()
    }

    /// Shots left, where the rules limit them.
    pub fn ammo(&self) -> Option<u16> {
        self.player.ammo
    }

    /// Turns, thrusts, fires and jumps, in that order.
    pub(super) fn apply_input(&mut self, input: Input, events: &mut dyn Listener) {
        let input = if self.is_over() { Input::empty() } else { input };
        let Some(ship) = &mut self.player.ship else { return };
        ship.steer(input, &self.params);

        if input.contains(Input::FIRE)
            && self.player.is_gun_loaded(self.shots_of(Owner::Ship), &self.params)
            && self.player.gun.fires(self.tick)
        {
            self.fire_gun(events);
        }
        if input.contains(Input::HYPERSPACE) && self.player.hyperspace.fires(self.tick) {
            self.jump(events);
        }
    }

    fn fire_gun(&mut self, events: &mut dyn Listener) {
        let Some(ship) = self.player.ship else { return };
        self.player.gun.arm(self.tick, self.params.gun_cooldown);
        self.player.ammo = self.player.ammo.map(|left| left - 1);
        self.fire(Owner::Ship, ship.body(), ship.heading.direction(), events);
    }

    fn jump(&mut self, events: &mut dyn Listener) {
        let Some(ship) = &mut self.player.ship else { return };
        let x = self.random.between(JUMP_RANGE.0, JUMP_RANGE.1);
        let y = self.random.between(JUMP_RANGE.0, JUMP_RANGE.1);
        ship.place(Position { x, y });
        if jump_fails(self.random.below(JUMP_DRAWS), self.rocks.len(), &self.params) {
            self.lose_ship(None, events);
        } else {
            self.player.hyperspace.arm(self.tick, self.params.hyperspace_recharge);
            events.hear(Event::ShipJumped { body: ship.body() });
        }
    }

    pub(super) fn lose_ship(&mut self, by: Option<Kind>, events: &mut dyn Listener) {
        let Some(ship) = self.player.ship.take() else { return };
        self.player.gun.cancel();
        self.player.hyperspace.cancel();
        if !self.is_over() {
            self.player.lives -= 1;
            self.player.respawn.arm(self.tick, self.params.ship_delay);
            self.player.respawn_limit.arm(self.tick, self.params.ship_wait_limit);
        }
        events.hear(Event::ShipLost { body: ship.body(), by });
    }

    pub(super) fn run_respawn_timer(&mut self, events: &mut dyn Listener) {
        if self.player.respawn.is_due(self.tick)
            && (self.player.respawn_limit.is_due(self.tick) || self.is_safe_to_emerge())
        {
            self.player.respawn.cancel();
            self.player.respawn_limit.cancel();
            let body = self.launch_ship(Position::CENTRE, Vector::default(), Angle::UP);
            events.hear(Event::ShipEmerged { body });
        }
    }

    fn is_safe_to_emerge(&self) -> bool {
        let is_near = |body: Body| body.touches(Position::CENTRE, self.params.clear_space);
        self.has_only_rocks() && !self.rocks().any(|rock| is_near(rock.body))
    }

    /// Whether there is no saucer and no shot.
    pub(crate) fn has_only_rocks(&self) -> bool {
        self.saucer.is_none() && self.shots.is_empty()
    }

    pub(super) fn place_first_ship(&mut self, scenario: &Scenario) {
        if self.player.lives > 0 {
            let start = scenario.ship.unwrap_or_default();
            self.launch_ship(start.motion.position(), start.motion.velocity(), start.angle());
        }
    }

    fn launch_ship(&mut self, position: Position, velocity: Vector, heading: Angle) -> Body {
        let body = Body { id: self.take_id(), position, velocity, radius: self.params.ship_radius };
        self.player.launch(Ship::new(body, heading), self.tick, &self.params);
        body
    }
}
